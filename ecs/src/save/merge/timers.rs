//! The timers that a merge sets: those that the entities which it spawns own.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::handles::{HandleMap, Origin};
use crate::encoding::Guard;
use crate::entity::Entity;
use crate::error::Error;
use crate::raw::{Schema, World};
use crate::save::catalogue::{Catalogue, MemberEntry};
use crate::save::codec::EventCodec;
use crate::save::events::SetTimer;
use crate::save::image::{LATEST_DUE, Notes};
use crate::save::timer_ids::NewTimerIds;
use crate::save::{MemberKind, Queued, SaveError, Scene, Value};

struct PendingTimer<'a, S> {
    event: &'a Value<S>,
    old_id: u64,
    new_id: u64,
    /// With the new id and owner, and due by the world's clock.
    timer: Queued,
}

/// Timers that have been checked. Those of one event are in the order of their setting.
pub struct PendingTimers<'a, S>(Vec<PendingTimer<'a, S>>);

/// For each timer, the index of its event's cell, and what sets it there.
pub struct DecodedTimers(Vec<(usize, SetTimer)>);

impl<'a, S: Schema> PendingTimers<'a, S> {
    pub const NONE: Self = Self(Vec::new());

    pub fn new(
        world: &World<S>,
        scene: &'a Scene<S>,
        handles: &HandleMap<'_, S>,
    ) -> Result<Self, Error> {
        let (catalogue, timeline) = (Catalogue::of::<S>(), &world.state().timeline);
        let (mut pending, mut elapsed) = (Vec::new(), None);
        let events = scene.outline.notes.iter().filter(|notes| notes.kind == MemberKind::Event);
        let notes_by_position: BTreeMap<_, _> = events
            .filter_map(|notes| Some((catalogue.get(notes.kind, &notes.name)?.position, notes)))
            .collect();
        for entry in catalogue.saved(MemberKind::Event) {
            let notes = notes_by_position.get(&entry.position).copied().unwrap_or(Notes::NONE);
            let mut queue = queue_of(scene, entry, notes)?;
            queue.sort_by_key(|&(queued, _)| match queued {
                Queued::Timer { id, .. } => Some(id),
                _ => None,
            });
            let first = pending.len();
            let mut new_id = (event_codec(entry).timers_set)(world.cell_at(entry.index));
            for (queued, event) in queue {
                let Queued::Timer { id, in_ticks, due, length, owner: Some(owner), repeats } =
                    queued
                else {
                    continue;
                };
                let Some(owner) = handles.get(owner).filter(|it| it.origin == Origin::Spawned)
                else {
                    continue;
                };
                let (then, now) = if in_ticks {
                    (scene.outline.ticks.into(), timeline.time.ticks.into())
                } else {
                    let now = elapsed.get_or_insert_with(|| timeline.now());
                    (scene.outline.elapsed.as_nanos(), now.as_nanos())
                };
                let (due, owner) =
                    ((due + now).saturating_sub(then).min(LATEST_DUE), Some(owner.new));
                let timer = Queued::Timer { id: new_id, in_ticks, due, length, owner, repeats };
                pending.push(PendingTimer { event, old_id: id, new_id, timer });
                new_id += 1;
            }
            if pending.len() > first {
                check_room(world, entry, pending.len() - first)?;
            }
        }
        Ok(Self(pending))
    }

    pub fn events(&self) -> impl Iterator<Item = &'a Value<S>> {
        self.0.iter().map(|timer| timer.event)
    }

    /// A `TimerId` knows its event only by the name of the type, so the ids of two events whose types
    /// have one whole path aren't replaced.
    pub fn new_ids(&self) -> NewTimerIds {
        let mut ids = NewTimerIds::new();
        let resources = || S::MODULES.iter().flat_map(|module| module.resources);
        for timers in self.0.chunk_by(|one, next| one.event.member() == next.event.member()) {
            let info = resources().nth(timers[0].event.member().entry.index);
            let name = (info.expect("an event has a cell").type_name)();
            if resources().filter(|info| info.event && (info.type_name)() == name).count() == 1 {
                ids.insert(name, timers.iter().map(|it| (it.old_id, it.new_id)).collect());
            }
        }
        ids
    }

    pub fn decode(&self, remap: &dyn Fn(Entity) -> Entity) -> Result<DecodedTimers, SaveError> {
        let decode = |&PendingTimer { event, timer, .. }: &PendingTimer<'_, S>| {
            let (entry, guard) = (event.member().entry, Guard::new(event.as_bytes().len()));
            let decode = event_codec(entry).decode_timer;
            Ok((entry.index, event.read(&guard.remapping(remap), |from| decode(from, timer))?))
        };
        self.0.iter().map(decode).collect::<Result<_, _>>().map(DecodedTimers)
    }
}

impl DecodedTimers {
    /// Sets the timers, whose owners are about to be spawned.
    pub fn set<S: Schema>(self, world: &mut World<S>) {
        if !self.0.is_empty() {
            world.state_mut().timeline.start();
        }
        self.0.into_iter().for_each(|(cell, set)| set(world.cell_at_mut(cell)));
    }
}

fn event_codec(entry: &MemberEntry) -> &'static EventCodec {
    entry.resource_codec().events.as_ref().expect("it is an event")
}

/// The scene's queued values of one event, each with what it is.
fn queue_of<'a, S>(
    scene: &'a Scene<S>,
    entry: &MemberEntry,
    notes: &Notes,
) -> Result<Vec<(Queued, &'a Value<S>)>, SaveError> {
    notes.check(0)?;
    let values =
        scene.queued.iter().filter(|value| value.member().entry.position == entry.position);
    match values.clone().count() {
        count if count == notes.queue.len() => {
            Ok(notes.queue.iter().copied().zip(values).collect())
        }
        count => Err(SaveError::unheld_values(count, &entry.name)),
    }
}

/// Refuses more timers than the event's capacity leaves room for. A timer whose owner is dead takes
/// no room.
fn check_room<S: Schema>(world: &World<S>, entry: &MemberEntry, more: usize) -> Result<(), Error> {
    let (codec, mut total) = (event_codec(entry), more);
    let counted = (entry.resource_codec().visit)(world.cell_at(entry.index), &mut |_, queued| {
        if let Some(Queued::Timer { owner, .. }) = queued {
            total += usize::from(owner.is_none_or(|owner| world.contains(owner)));
        }
        Ok(())
    });
    counted.expect("only the visitor can fail");
    if total <= codec.capacity {
        return Ok(());
    }
    Err(Error::EventsFull { event: codec.name, refused: more, timer: true })
}
