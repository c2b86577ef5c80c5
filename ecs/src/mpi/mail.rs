//! Events that are addressed to an entity, on whichever rank the entity is.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding::{decode, encode_portable};
use super::{Error, GlobalId};
use crate::{Event, EventCursor, HasEvent, HasResource, Resource, Schema, World};

/// An event for the entity with this id, on whichever rank the entity is. The next exchange puts
/// the event in that rank's [`Mail`]. List `To<E>` and `Mail<E>` in the schema, and
/// [`route`](super::ShardBuilder::route) `E`.
///
/// ```
/// # use ecs::{mpi::{GlobalId, Mail, To}, prelude::*};
/// # #[derive(Component)] struct Owes(GlobalId);
/// # #[derive(Component)] struct Purse(u32);
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Coins(u32);
///
/// #[system]
/// fn pay(owes: &Owes, mut post: EventWriter<To<Coins>>) {
///     post.send(To(owes.0, Coins(5)));
/// }
///
/// #[system]
/// fn collect(id: &GlobalId, purse: &mut Purse, mail: Res<Mail<Coins>>) {
///     purse.0 += mail.to(*id).map(|coins| coins.0).sum::<u32>();
/// }
/// ```
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[event(crate = crate)]
pub struct To<E>(pub GlobalId, pub E);

/// A resource with the events that were sent [`To`] this rank's entities before this tick. The
/// events last for this tick only, since their entity may then move to another rank.
///
/// The events are in the order of their ids, and then of their encoded bytes. So the order owes
/// nothing to the ranks that sent the events, nor to the order of sending.
#[derive(Resource, Clone, Debug, Serialize, Deserialize)]
#[resource(crate = crate)]
pub struct Mail<E>(Vec<(GlobalId, E)>);

impl<E> Mail<E> {
    /// All the events, each with the id that it is for.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (GlobalId, &E)> + Clone {
        self.0.iter().map(|(id, event)| (*id, event))
    }

    /// The events for one entity.
    pub fn to(&self, id: GlobalId) -> impl Iterator<Item = &E> + Clone {
        let from = &self.0[self.0.partition_point(|(to, _)| *to < id)..];
        from.iter().take_while(move |(to, _)| *to == id).map(|(_, event)| event)
    }
}

impl<E> Default for Mail<E> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// An encoded event on its way to an entity. Events are delivered in sorted order, so the order of
/// these fields matters.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RoutedEvent {
    pub route: usize,
    pub to: GlobalId,
    body: Vec<u8>,
}

impl RoutedEvent {
    fn new<E: Serialize>(route: usize, to: GlobalId, event: &E) -> Result<Self, Error> {
        Ok(Self { route, to, body: encode_portable(event, Vec::new())? })
    }
}

/// What an exchange does with one type of addressed event.
pub trait Route<S: Schema> {
    /// Adds the events that have been sent since the last call.
    fn take_sent(&mut self, world: &World<S>, events: &mut Vec<RoutedEvent>) -> Result<(), Error>;

    /// Moves the delivered events from the world's [`Mail`] into `events`, to be delivered again.
    fn take_back(&self, world: &mut World<S>, events: &mut Vec<RoutedEvent>) -> Result<(), Error>;

    fn discard_mail(&self, world: &mut World<S>);

    fn deliver(&self, world: &mut World<S>, routed: &RoutedEvent) -> Result<(), Error>;
}

struct RouteOf<E> {
    number: usize,
    cursor: EventCursor<To<E>>,
}

pub fn open_route<S, E>(world: &mut World<S>, number: usize) -> Box<dyn Route<S>>
where
    S: Schema + HasEvent<To<E>> + HasResource<Mail<E>>,
    E: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    Box::new(RouteOf::<E> { number, cursor: world.subscribe() })
}

impl<S, E> Route<S> for RouteOf<E>
where
    S: Schema + HasEvent<To<E>> + HasResource<Mail<E>>,
    E: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    fn take_sent(&mut self, world: &World<S>, events: &mut Vec<RoutedEvent>) -> Result<(), Error> {
        for To(to, event) in world.read(&mut self.cursor).map_err(Error::data)? {
            events.push(RoutedEvent::new(self.number, *to, event)?);
        }
        Ok(())
    }

    fn take_back(&self, world: &mut World<S>, events: &mut Vec<RoutedEvent>) -> Result<(), Error> {
        for (to, event) in world.resource_mut::<Mail<E>>().0.drain(..) {
            events.push(RoutedEvent::new(self.number, to, &event)?);
        }
        Ok(())
    }

    fn discard_mail(&self, world: &mut World<S>) {
        world.resource_mut::<Mail<E>>().0.clear();
    }

    fn deliver(&self, world: &mut World<S>, routed: &RoutedEvent) -> Result<(), Error> {
        world.resource_mut::<Mail<E>>().0.push((routed.to, decode(&routed.body)?));
        Ok(())
    }
}
