//! Sending and reading events from outside any system.

use core::marker::PhantomData;

use crate::collections::{Channel, Position, Subscription};
use crate::error::Error;
use crate::events::{Event, Timers};
use crate::raw::{Events, HasEvent, Schema, World};
use crate::time::{Allowance, Time, Timeline};

/// The place of a reader that isn't a system: see [`World::subscribe`].
pub struct EventCursor<E>(Subscription, PhantomData<fn() -> E>);

opaque_debug!(EventCursor<E>);

impl<S: Schema> World<S> {
    /// Sends an event to every reader of its type.
    ///
    /// # Errors
    ///
    /// [`Error::EventsFull`], if the queue is at its capacity and nobody has read the oldest.
    pub fn send<E: Event>(&mut self, event: E) -> Result<(), Error>
    where
        S: HasEvent<E>,
    {
        let was_sent = self.resource_mut::<Events<E>>().send(event);
        if was_sent { Ok(()) } else { Err(Events::<E>::full(1)) }
    }

    /// A new reader, for [`read`](Self::read). It starts at the oldest event that is still
    /// kept, and events are kept for it until it is dropped.
    pub fn subscribe<E: Event>(&mut self) -> EventCursor<E>
    where
        S: HasEvent<E>,
    {
        EventCursor(self.resource_mut::<Events<E>>().channel_mut().subscribe_cursor(), PhantomData)
    }

    /// The events that the cursor has yet to see, in order.
    ///
    /// # Errors
    ///
    /// [`Error::Missed`], once, if it fell so far behind that events were dropped; the next
    /// call gives the rest. [`Error::OtherWorld`] for a cursor of another world.
    pub fn read<'a, E: Event>(
        &'a self,
        cursor: &'a mut EventCursor<E>,
    ) -> Result<Unread<'a, E>, Error>
    where
        S: HasEvent<E>,
    {
        let channel = self.resource::<Events<E>>().channel();
        let position = channel.position(&cursor.0).ok_or(Error::OtherWorld)?;
        match position.take_missed() {
            0 => Ok(Unread { channel, position, budget: None }),
            count => Err(Error::Missed { what: E::NAME.written, count }),
        }
    }

    /// The timers that send this event. A span of time counts from this moment.
    pub fn timers<E: Event>(&mut self) -> Timers<'_, E>
    where
        S: HasEvent<E>,
    {
        self.state_mut().timeline.start();
        let time = Time { elapsed: self.state().timeline.now(), ..self.state().timeline.time };
        let (events, core) = self.resource_and_core::<Events<E>>();
        let pending = events.timers_mut();
        pending.owners.clear_unspawned();
        Timers::new(pending, core.storage().slots(), time)
    }
}

/// The events that a reader has yet to see. Those that it isn't asked for stay unread.
#[must_use = "events count as read only as they are iterated"]
pub struct Unread<'a, E> {
    pub(crate) channel: &'a Channel<E>,
    pub(crate) position: &'a Position,
    pub(crate) budget: Option<(&'a mut Allowance, &'a Timeline)>,
}

impl<'a, E> Iterator for Unread<'a, E> {
    type Item = &'a E;

    #[inline]
    fn next(&mut self) -> Option<&'a E> {
        if let Some((allowance, timeline)) = &mut self.budget
            && (self.channel.unread(self.position) == 0 || !allowance.spend(timeline))
        {
            return None;
        }
        self.channel.next(self.position)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.channel.unread(self.position)))
    }
}

opaque_debug!(Unread<'_, E>);

#[cfg(feature = "std")]
impl<S: Schema> World<S> {
    /// A handle through which any thread can send this event. What was sent is taken in at
    /// the start of the next tick; at most `capacity` events wait for that, and at least one.
    pub fn inbox<E: Event>(&mut self, capacity: usize) -> crate::events::Inbox<E>
    where
        S: HasEvent<E>,
    {
        let notifier = alloc::sync::Arc::clone(self.state_mut().notifier.get_or_insert_default());
        self.resource_mut::<Events<E>>().inboxes_mut().open(capacity, notifier)
    }
}
