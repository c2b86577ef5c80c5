//! [`World::diff`]: what differs between two worlds.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

use super::any_member::AnyMember;
use super::text_table::joined;
use super::value_text::{ValueText, join};
use crate::entity::Entity;
use crate::raw::{Schema, World};
use crate::save::{MemberKind, Queued};

/// The most differences that a diff's text lists.
const LISTED: usize = 50;

/// What differs between two worlds. It displays as a line for each of the first 50 differences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// The differences of each entity, by index, and then those of the resources and events.
    pub differences: Vec<Difference>,
    /// The members that have values, but neither serde nor `Debug` to compare them by.
    pub uncompared: Vec<&'static str>,
}

/// One thing that two worlds disagree on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What sort of thing it is.
    pub kind: DifferenceKind,
    /// The entity, which for a link is its source. `None` for a resource or an event.
    pub entity: Option<Entity>,
    /// The stable name of the component, relation, resource or event. `None` for an entity that only
    /// one world has.
    pub member: Option<&'static str>,
    /// The [path](ValueText) of the field, which is empty for a whole value.
    pub field: String,
    /// What the first world has there, if anything.
    pub left: Option<String>,
    /// What the second world has there, if anything.
    pub right: Option<String>,
}

/// What a [`Difference`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// Only one world has the entity. Its text lists its components.
    Entity,
    /// The entity has the component in only one world.
    Component,
    /// The component is enabled in only one world.
    Enabled,
    /// A field of a component.
    Field,
    /// The link to this target: only one world has it, or a field of its data differs.
    Link(Entity),
    /// The entity has the same targets, or the same sources, in another order.
    LinkOrder,
    /// A field of a resource.
    Resource,
    /// An event or a timer that waits. The path starts with its place in the queue.
    Event,
}

impl Diff {
    /// Whether the worlds agree.
    pub fn is_empty(&self) -> bool {
        self.differences.is_empty()
    }
}

impl<S: Schema> World<S> {
    /// The entities, components, fields, links, resources and waiting events that differ from those
    /// of `other`. Feature `serde`.
    ///
    /// Entities are matched by handle. Values are compared through serde, as a
    /// [checksum](Self::checksum) does, or else through `Debug`. Transient and external members are
    /// left out.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// #[derive(Component, Clone, Debug)]
    /// struct Hull { armour: u32 }
    /// # #[derive(Schema)] #[schema(components(Hull))] struct Game;
    ///
    /// let mut world = World::<Game>::new();
    /// let tank = world.spawn(Hull { armour: 5 });
    /// let before = world.clone();
    /// world.get_mut::<Hull>(tank).unwrap().armour -= 1;
    /// assert_eq!(before.diff(&world).to_string(), "0v1 Hull.armour: 5 -> 4\n");
    /// ```
    pub fn diff(&self, other: &Self) -> Diff {
        let members: Vec<_> = AnyMember::all().filter(|it| it.member.is_saved()).collect();
        let mut comparison = Comparison { worlds: [self, other], diff: Diff::default() };
        let mut entities: Vec<_> = self.entities_from(0).collect();
        entities.extend(other.entities_from(0).filter(|&entity| !self.contains(entity)));
        entities.sort();
        for entity in entities {
            comparison.entity(entity, &members);
        }
        for member in members {
            match member.kind() {
                MemberKind::Resource => comparison.cell(DifferenceKind::Resource, member),
                MemberKind::Event => comparison.cell(DifferenceKind::Event, member),
                _ => {}
            }
        }
        comparison.diff
    }
}

struct Comparison<'w, S: Schema> {
    worlds: [&'w World<S>; 2],
    diff: Diff,
}

/// A difference's kind, entity and member.
type DiffSubject = (DifferenceKind, Option<Entity>, Option<&'static str>);

impl<S: Schema> Comparison<'_, S> {
    fn entity(&mut self, entity: Entity, members: &[AnyMember<S>]) {
        if !self.worlds.iter().all(|world| world.contains(entity)) {
            let names = |world: &World<S>| {
                let held = members.iter().filter(|it| it.is_enabled(world, entity).is_some());
                world
                    .contains(entity)
                    .then(|| format!("({})", joined(held.map(|it| it.name()), ", ")))
            };
            return self.note(
                (DifferenceKind::Entity, Some(entity), None),
                "",
                self.worlds.map(names),
            );
        }
        for &member in members {
            match member.kind() {
                MemberKind::Component => self.component(member, entity),
                MemberKind::Relation => self.links(member, entity),
                _ => {}
            }
        }
    }

    fn component(&mut self, member: AnyMember<S>, entity: Entity) {
        let (worlds, subject) = (self.worlds, |kind| (kind, Some(entity), Some(member.name())));
        match worlds.map(|world| member.is_enabled(world, entity)) {
            [None, None] => return,
            [Some(left), Some(right)] if left == right => {}
            [Some(left), Some(right)] => {
                let states =
                    [left, right].map(|on| Some(if on { "enabled" } else { "disabled" }.into()));
                self.note(subject(DifferenceKind::Enabled), "", states);
            }
            _ => {
                let sides = worlds.map(|world| {
                    member
                        .is_enabled(world, entity)
                        .map(|_| text_or_present(member.value(world, entity)))
                });
                return self.note(subject(DifferenceKind::Component), "", sides);
            }
        }
        if member.description().is_some_and(|it| it.size() != 0) {
            let digests = worlds.map(|world| member.member.digest_row(member.row(world, entity)?));
            let values = || worlds.map(|world| member.value(world, entity));
            self.values(subject(DifferenceKind::Field), member, digests, values);
        }
    }

    /// Compares two values by their digests if they have any, since their texts cost far more.
    fn values(
        &mut self,
        subject: DiffSubject,
        member: AnyMember<S>,
        digests: [Option<u64>; 2],
        texts: impl FnOnce() -> [Option<ValueText>; 2],
    ) {
        if digests[0].is_none() || digests[0] != digests[1] {
            match texts() {
                [Some(left), Some(right)] => {
                    self.fields(subject, "", [&left, &right], digests[0].is_some())
                }
                _ => self.note_uncompared(member),
            }
        }
    }

    fn links(&mut self, member: AnyMember<S>, entity: Entity) {
        let (worlds, subject) = (self.worlds, |kind| (kind, Some(entity), Some(member.name())));
        let targets = worlds.map(|world| Vec::from_iter(member.targets(world, entity)));
        let sources = worlds.map(|world| Vec::from_iter(member.sources(world, entity)));
        let sorted = |lists: &[Vec<Entity>; 2]| {
            lists.clone().map(|mut list| {
                list.sort_unstable();
                list
            })
        };
        let known = sorted(&targets);
        let added = targets[1].iter().filter(|target| known[0].binary_search(target).is_err());
        for &target in targets[0].iter().chain(added) {
            let has = known.each_ref().map(|list| list.binary_search(&target).is_ok());
            let (subject, values) = (subject(DifferenceKind::Link(target)), |world| {
                member.link_value(world, entity, target)
            });
            if has != [true; 2] {
                let sides =
                    [0, 1].map(|side| has[side].then(|| text_or_present(values(worlds[side]))));
                self.note(subject, "", sides);
            } else if member.link_with_data(worlds[0], [entity, target]).is_some() {
                let digest = |world| {
                    member
                        .member
                        .digest_link(world, member.link_with_data(world, [entity, target])?)
                };
                self.values(subject, member, worlds.map(digest), || worlds.map(values));
            }
        }
        for (end, lists) in [("targets", targets), ("sources", sources)] {
            if lists[0] != lists[1]
                && let [left, right] = sorted(&lists)
                && left == right
            {
                let sides = lists.map(|list| Some(joined(list, ", ")));
                self.note(subject(DifferenceKind::LinkOrder), end, sides);
            }
        }
    }

    fn cell(&mut self, kind: DifferenceKind, member: AnyMember<S>) {
        let (worlds, subject) = (self.worlds, (kind, None, Some(member.name())));
        let digests = worlds.map(|world| member.member.digest_cell(world));
        if digests[0].is_some() && digests[0] == digests[1] {
            return;
        }
        let [Some((_, left)), Some((_, right))] =
            worlds.map(|world| member.cell(world, usize::MAX))
        else {
            return self.note_uncompared(member);
        };
        for at in 0..left.len().max(right.len()) {
            let path = if kind == DifferenceKind::Event { at.to_string() } else { String::new() };
            let (Some(ours), Some(theirs)) = (left.get(at), right.get(at)) else {
                self.note(
                    subject,
                    &path,
                    [&left, &right].map(|it| Some(it.get(at)?.0.text.clone())),
                );
                continue;
            };
            let [own, other] = digests.each_ref().map(|it| Some(it.as_ref()?.get(at)?.0));
            if own.is_none() || own != other {
                self.fields(subject, &path, [&ours.0, &theirs.0], own.is_some());
            }
            let timers = [ours.1, theirs.1].map(timer_text);
            if timers[0] != timers[1] {
                self.note(subject, &join(&path, "timer"), timers);
            }
        }
    }

    /// Notes the fields that differ. Values that are known to differ are noted even if they read alike.
    fn fields(
        &mut self,
        subject: DiffSubject,
        prefix: &str,
        values: [&ValueText; 2],
        must_differ: bool,
    ) {
        let changes = values[0].changes(values[1]);
        if changes.is_empty() && must_differ {
            self.note(subject, prefix, values.map(|value| Some(value.text.clone())));
        }
        for (path, left, right) in changes {
            self.note(
                subject,
                &join(prefix, &path),
                [left, right].map(|text| text.map(String::from)),
            );
        }
    }

    fn note(
        &mut self,
        (kind, entity, member): DiffSubject,
        field: &str,
        [left, right]: [Option<String>; 2],
    ) {
        self.diff.differences.push(Difference {
            kind,
            entity,
            member,
            field: field.into(),
            left,
            right,
        });
    }

    fn note_uncompared(&mut self, member: AnyMember<S>) {
        if !self.diff.uncompared.contains(&member.name()) {
            self.diff.uncompared.push(member.name());
        }
    }
}

fn text_or_present(value: Option<ValueText>) -> String {
    value.map_or_else(|| "present".into(), |value| value.text)
}

/// The end of a timer in real time depends on the clock, so it is left out.
fn timer_text(queued: Option<Queued>) -> Option<String> {
    let Some(Queued::Timer { id, in_ticks, due, length, owner, repeats }) = queued else {
        return None;
    };
    let span = if in_ticks {
        format!("{length} ticks, due in tick {due}")
    } else {
        format!("{length} ns")
    };
    let owner = owner.map(|owner| format!(", owned by {owner}")).unwrap_or_default();
    Some(format!("timer {id} of {span}{owner}{}", if repeats { ", repeating" } else { "" }))
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let member = match (self.kind, self.member) {
            (DifferenceKind::Link(target), Some(relation)) => Some(format!("{relation}({target})")),
            (_, member) => member.map(String::from),
        };
        let path = member.map(|member| join(&member, &self.field));
        let place = joined(self.entity.map(|it| it.to_string()).into_iter().chain(path), " ");
        let [left, right] =
            [&self.left, &self.right].map(|side| side.as_deref().unwrap_or("absent"));
        write!(f, "{place}: {left} -> {right}")
    }
}

impl Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.differences.iter().take(LISTED).try_for_each(|it| writeln!(f, "{it}"))?;
        match self.differences.len() {
            0 => writeln!(f, "no differences")?,
            1..=LISTED => {}
            count => writeln!(f, "and {} more", count - LISTED)?,
        }
        if !self.uncompared.is_empty() {
            let names = joined(&self.uncompared, ", ");
            writeln!(f, "not compared, for lack of serde and `Debug`: {names}")?;
        }
        Ok(())
    }
}
