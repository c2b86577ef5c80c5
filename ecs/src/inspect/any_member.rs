//! [`AnyMember`]: reading a world's members by name, whatever traits they have.

use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::components::ComponentDescription;
use super::labels::infos;
use super::resource_printer::ResourcePrinter;
use super::value_text::ValueText;
use crate::collections::End;
use crate::entity::Entity;
use crate::meta::VTables;
use crate::raw::{ColumnSlice, Printer, Schema, World};
use crate::save::{Member, MemberKind, Queued, Value};

/// A component, relation, resource or event of the schema `S`, for a tool that knows no types.
/// Feature `serde`.
///
/// Unlike a [`Member`], it needs no trait of any member. Values read as JSON through serde, or else
/// through `Debug`. A method that is for another kind of member finds nothing, or is refused.
///
/// ```
/// # use ecs::prelude::*;
/// use ecs::inspect::AnyMember;
///
/// #[derive(Component, serde::Serialize, serde::Deserialize)]
/// struct Armour { rating: u32 }
/// # #[derive(Schema)] #[schema(components(Armour))] struct Game;
///
/// let mut world = World::<Game>::new();
/// let suit = world.spawn(Armour { rating: 3 });
/// let armour = AnyMember::<Game>::all().find(|member| member.name() == "Armour").unwrap();
/// armour.insert(&mut world, suit, r#"{ "rating": 4 }"#)?;
/// assert_eq!(armour.value(&world, suit).unwrap().text, r#"{"rating":4}"#);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct AnyMember<S> {
    pub(super) member: Member<S>,
    description: Option<ComponentDescription>,
    printer: Option<&'static Printer>,
    resource_printer: Option<&'static ResourcePrinter>,
    is_external: bool,
}

/// An event that some reader has yet to see, or that a timer will send.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PendingEvent {
    /// The event.
    pub value: ValueText,
    /// For a timer that counts ticks, the tick in which it is due.
    pub due_tick: Option<u64>,
    /// For a timer that counts time, the age of the world at which it is due.
    pub due_time: Option<Duration>,
}

impl<S: Schema> AnyMember<S> {
    /// The components and relations in the order of the schema, and then the resources and events.
    pub fn all() -> impl Iterator<Item = Self> {
        let mut components = infos(S::MODULES).zip(VTables::components(S::PRINTERS));
        let resources = S::MODULES.iter().flat_map(|module| module.resources);
        let mut resources = resources.zip(VTables::resources(S::PRINTERS));
        Member::every().map(move |member| {
            let component = components.next();
            let resource = component.is_none().then(|| resources.next()).flatten();
            Self {
                member,
                description: (component.filter(|_| member.kind() == MemberKind::Component))
                    .map(|(info, _)| ComponentDescription(info)),
                printer: component.and_then(|(_, printer)| printer),
                resource_printer: resource.and_then(|(_, printer)| printer?.0.downcast_ref()),
                is_external: resource.is_some_and(|(info, _)| info.external),
            }
        })
    }

    /// The member's stable name, which no other member of its kind has.
    pub fn name(self) -> &'static str {
        self.member.name()
    }

    /// The member's kind.
    pub fn kind(self) -> MemberKind {
        self.member.kind()
    }

    /// What the declaration of a component says.
    pub fn description(self) -> Option<ComponentDescription> {
        self.description
    }

    /// Whether it is an external resource, which may be absent, and is in no snapshot.
    pub fn is_external(self) -> bool {
        self.is_external
    }

    /// Whether its values read as JSON and can be written. That takes serde, and a member that isn't
    /// external.
    pub fn is_editable(self) -> bool {
        self.member.has_codec() && !self.is_external
    }

    /// Whether an entity's component is enabled, or `None` if the entity lacks it.
    #[inline]
    pub fn is_enabled(self, world: &World<S>, entity: Entity) -> Option<bool> {
        self.description?;
        let storage = world.storage();
        storage.store(self.member.index()).state(storage.slots().find(entity)?)
    }

    /// The value of an entity's component, enabled or not. It is `None` if the entity lacks the
    /// component, or if that has neither serde nor `Debug`.
    pub fn value(self, world: &World<S>, entity: Entity) -> Option<ValueText> {
        self.text(self.member.encode_row(self.row(world, entity)?), || self.row(world, entity))
    }

    /// The data of a link. It is `None` if there is no such link, or if the relation has no data with
    /// serde or `Debug`.
    pub fn link_value(self, world: &World<S>, source: Entity, target: Entity) -> Option<ValueText> {
        let id = self.link_with_data(world, [source, target])?;
        self.text(self.member.encode_link(world, id), || {
            Some(world.idle().link_value(self.member.index(), id))
        })
    }

    /// The id of a link, if the relation has data.
    pub(super) fn link_with_data(self, world: &World<S>, ends: [Entity; 2]) -> Option<u32> {
        let (storage, index) = (world.storage(), self.member.index());
        let has_data = self.kind() == MemberKind::Relation && storage.linking(index).data;
        has_data.then(|| storage.find_link(index, ends).ok())?
    }

    /// A value that JSON can't hold, and that has no `Debug`, reads as RON.
    fn text<'w>(
        self,
        encoded: Option<Value<S>>,
        place: impl Fn() -> Option<ColumnSlice<'w>>,
    ) -> Option<ValueText> {
        encoded.as_ref().and_then(ValueText::json).or_else(|| {
            let Some(print) = self.printer else { return encoded.map(ValueText::printed) };
            Some(ValueText::printed(fmt::from_fn(|f| print(place().ok_or(fmt::Error)?, f))))
        })
    }

    pub(super) fn row(self, world: &World<S>, entity: Entity) -> Option<ColumnSlice<'_>> {
        self.description?;
        let (storage, index) = (world.idle(), self.member.index());
        let store = storage.store(index);
        let (table, row) = store.find(store.info().sparse, storage.slots().find(entity)?)?;
        Some(storage.values(index, table).only(row))
    }

    /// The value of a resource. It is `None` if that is absent, or has neither serde nor `Debug`.
    pub fn resource(self, world: &World<S>) -> Option<ValueText> {
        let (_, mut values) =
            self.cell(world, 1).filter(|_| self.kind() == MemberKind::Resource)?;
        values.pop().map(|(value, _)| value)
    }

    /// How many events and timers wait, and the first `limit` of them. It is `None` if the event has
    /// neither serde nor `Debug`.
    pub fn events(self, world: &World<S>, limit: usize) -> Option<(usize, Vec<PendingEvent>)> {
        let (count, values) =
            self.cell(world, limit).filter(|_| self.kind() == MemberKind::Event)?;
        let pending = |(value, queued)| {
            let (due_tick, due_time) = match queued {
                Some(Queued::Timer { in_ticks: true, due, .. }) => (Some(due as u64), None),
                Some(Queued::Timer { due, .. }) => {
                    (None, Some(Duration::from_nanos_u128(due.min(Duration::MAX.as_nanos()))))
                }
                _ => (None, None),
            };
            PendingEvent { value, due_tick, due_time }
        };
        Some((count, values.into_iter().map(pending).collect()))
    }

    /// How many values the cell of a resource or an event holds, and the first `limit` of them.
    pub(super) fn cell(self, world: &World<S>, limit: usize) -> Option<(usize, CellValues)> {
        let (mut count, mut encoded) = (0, Vec::new());
        let has_codec = !self.is_external
            && (self.member)
                .encode_cell(world, &mut |encode, queued| {
                    count += 1;
                    encoded.extend((count <= limit).then(|| (encode(), queued)));
                })
                .is_some();
        let as_json = encoded
            .iter()
            .map(|(value, queued)| Some((ValueText::json(value.as_ref()?)?, *queued)));
        if let Some(values) = as_json.collect::<Option<_>>().filter(|_| has_codec) {
            return Some((count, values));
        }
        let Some(ResourcePrinter(print)) = self.resource_printer else {
            let as_ron = encoded
                .into_iter()
                .map(|(value, queued)| Some((ValueText::printed(value?), queued)));
            return Some((count, as_ron.collect::<Option<_>>().filter(|_| has_codec)?));
        };
        let (mut count, mut values) = (0, Vec::new());
        print(world.cell_at(self.member.index()), &mut |value, queued| {
            count += 1;
            values.extend((count <= limit).then(|| (ValueText::printed(value), queued)));
        });
        Some((count, values))
    }

    /// The entities that `source` is linked to by a relation, in order.
    pub fn targets(self, world: &World<S>, source: Entity) -> impl Iterator<Item = Entity> {
        self.across(world, End::Source, source)
    }

    /// The entities that are linked to `target` by a relation, in order.
    pub fn sources(self, world: &World<S>, target: Entity) -> impl Iterator<Item = Entity> {
        self.across(world, End::Target, target)
    }

    fn across(self, world: &World<S>, end: End, entity: Entity) -> impl Iterator<Item = Entity> {
        let storage = world.storage();
        let is_linkable = self.kind() == MemberKind::Relation && world.contains(entity);
        let others =
            is_linkable.then(|| storage.links(self.member.index()).across(end, entity.index()));
        others.into_iter().flatten().map(|other| storage.slots().handle(other))
    }
}

/// The values in a cell, each with the queue or the timer that holds it.
pub(super) type CellValues = Vec<(ValueText, Option<Queued>)>;

impl<S: Schema> World<S> {
    /// The entities whose [index](Entity::index) is `first` or more, in the order of their indices.
    /// A tool can walk a large world in parts this way, while the world changes in between. Feature `serde`.
    pub fn entities_from(&self, first: u32) -> impl Iterator<Item = Entity> {
        let slots = self.storage().slots();
        let occupied = (first..slots.count() as u32).filter(|&at| slots.find_index(at).is_some());
        occupied.map(|at| slots.handle(at))
    }
}

always_copy!(AnyMember<S>);

impl<S> fmt::Debug for AnyMember<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.member.fmt(f)
    }
}
