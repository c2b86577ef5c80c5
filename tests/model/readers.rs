//! Readers of changes and events, each at a pace of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{swap, take};

use ecs::prelude::*;

use super::kinds::{Game, Journaled, Kind};
use super::plain::{Model, present};
use super::systems::Note;

/// A value of `Journaled` is the number of its addition times this, plus its writes, so that it
/// tells which addition it came from.
const LIFE: u64 = 10_000;

/// What one reader was given.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Seen {
    mirror: BTreeMap<Entity, u64>,
    removed: Vec<(Entity, u64)>,
    updated: BTreeSet<Entity>,
    changed: BTreeSet<Entity>,
    added: BTreeSet<Entity>,
    notes: Vec<u16>,
}

impl Seen {
    fn assert_has_all(&self, model: &Model) {
        let value = |(&entity, row)| Some((entity, present(row, Kind::Journaled)?));
        assert_eq!(self.mirror, model.rows.iter().filter_map(value).collect());
        // No tick runs beside these readers, so the model still has every note.
        assert_eq!((&self.removed, &self.notes), (&model.removed, &model.unread));
    }

    /// The entities whose value differs from that in `before`, counted in `unit`s.
    fn differing(&self, before: &BTreeMap<Entity, u64>, unit: u64) -> BTreeSet<Entity> {
        let differs = |e, now: u64| before.get(e).is_none_or(|then| then / unit != now / unit);
        self.mirror.iter().filter(|&(e, &now)| differs(e, now)).map(|(&e, _)| e).collect()
    }
}

#[system]
fn follow(mut changes: Changes<Journaled>, mut notes: EventReader<Note>, mut seen: ResMut<Seen>) {
    seen.notes.extend(notes.read().map(|note| note.0));
    for change in changes.read() {
        match change {
            Change::Added { entity, value } => {
                assert_eq!(seen.mirror.insert(entity, value.0), None)
            }
            Change::Updated { entity, previous, current } => {
                let previous = previous.unwrap().0;
                assert_eq!(seen.mirror.insert(entity, current.0), Some(previous));
                assert!(previous < current.0 && previous / LIFE == current.0 / LIFE);
                seen.updated.insert(entity);
            }
            Change::Removed { entity, value } => {
                assert_eq!(seen.mirror.remove(&entity).unwrap() / LIFE, value.0 / LIFE);
                seen.removed.push((entity, value.0));
            }
        }
    }
}

#[system]
fn filter(
    new: Query<Entity, Added<Journaled>>,
    changed: Query<Entity, Changed<Journaled>>,
    mut seen: ResMut<Seen>,
) {
    (seen.added, seen.changed) = (new.iter().collect(), changed.iter().collect());
}

schedule! { Eager for Game { read: [follow, filter] } }
schedule! { Thrifty for Game { #[budget(items = 2)] read: [follow] } }

pub struct Readers {
    eager: [(Eager, Seen); 3],
    /// What it has seen stays in the world.
    thrifty: Thrifty,
    additions: u64,
}

impl Readers {
    pub fn attached_to(world: &mut World<Game>) -> Self {
        let (mut eager, mut thrifty) =
            ([(); 3].map(|()| (Eager::new(), Seen::default())), Thrifty::new());
        eager.iter_mut().for_each(|(reader, _)| reader.attach(world).unwrap());
        thrifty.attach(world).unwrap();
        Self { eager, thrifty, additions: 0 }
    }

    /// The value of `Journaled` that follows this one.
    pub fn value_after(&mut self, value: Option<u64>) -> u64 {
        self.additions += u64::from(value.is_none());
        value.map_or(self.additions * LIFE, |value| value + 1)
    }

    pub fn read(&mut self, which: usize, world: &mut World<Game>, model: &Model) {
        let (reader, seen) = &mut self.eager[which];
        let before = seen.mirror.clone();
        swap(seen, world.resource_mut());
        reader.run(world).unwrap();
        swap(seen, world.resource_mut());
        seen.assert_has_all(model);
        assert_eq!(seen.added, seen.differing(&before, LIFE));
        assert_eq!(seen.changed, seen.differing(&before, 1));
        assert_eq!(take(&mut seen.updated), &seen.changed - &seen.added);
    }

    pub fn read_on_budget(&mut self, world: &mut World<Game>) {
        self.thrifty.run(world).unwrap();
    }

    pub fn finish(mut self, world: &mut World<Game>, model: &Model) {
        while self.thrifty.idle_for(world).is_some() {
            self.read_on_budget(world);
        }
        world.resource::<Seen>().assert_has_all(model);
    }
}
