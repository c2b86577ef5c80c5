//! Random histories, compared with a plain model, for readers that run at random moments.

use std::collections::{BTreeMap, BTreeSet};

use ecs::prelude::*;

use super::app::{Health, Ping, Tag};
use crate::support::Dice;

/// What one reader was given. Each value of `Health` is the number of its addition times
/// `LIFE`, plus its writes, so that it tells which addition it came from.
#[derive(Resource, Default)]
struct Seen {
    mirror: BTreeMap<Entity, u32>,
    removed: Vec<(Entity, u32)>,
    updated: BTreeSet<Entity>,
    changed: BTreeSet<Entity>,
    added: BTreeSet<Entity>,
    events: Vec<u32>,
}

const LIFE: u32 = 10_000;

#[derive(Schema)]
#[schema(components(Health, Tag), resources(Seen), events(Ping))]
struct Game;

#[system]
fn follow(mut changes: Changes<Health>, mut pings: EventReader<Ping>, mut seen: ResMut<Seen>) {
    seen.events.extend(pings.read().map(|ping| ping.0));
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
    new: Query<Entity, Added<Health>>,
    changed: Query<Entity, Changed<Health>>,
    mut seen: ResMut<Seen>,
) {
    (seen.added, seen.changed) = (new.iter().collect(), changed.iter().collect());
}

#[derive(Default)]
struct Model {
    entities: Vec<Entity>,
    healths: BTreeMap<Entity, u32>,
    removed: Vec<(Entity, u32)>,
    events: Vec<u32>,
}

impl Model {
    fn act(&mut self, world: &mut World<Game>, dice: &mut Dice, turn: u32) {
        if self.entities.len() < 40 {
            self.entities.push(world.spawn(()));
        }
        let at = dice.below(self.entities.len() as u32) as usize;
        let entity = self.entities[at];
        let mut forget = || self.removed.extend(self.healths.remove_entry(&entity));
        match dice.below(9) {
            0 => {
                forget();
                world.despawn(self.entities.swap_remove(at)).unwrap();
            }
            1 => {
                forget();
                _ = world.remove::<Health>(entity);
            }
            2 => world.insert(entity, Tag).unwrap(),
            3 => {
                self.events.push(turn);
                world.send(Ping(turn)).unwrap();
            }
            4 | 5 => {
                world.get_mut::<Health>(entity).into_iter().for_each(|mut health| health.0 += 1);
                self.healths.entry(entity).and_modify(|health| *health += 1);
            }
            _ => {
                let health = self.healths.entry(entity).and_modify(|health| *health += 1);
                world.insert(entity, Health(*health.or_insert(turn * LIFE))).unwrap();
            }
        }
    }

    fn check(&self, seen: &Seen) {
        assert_eq!((&seen.mirror, &seen.removed), (&self.healths, &self.removed));
        assert_eq!(seen.events, self.events);
    }

    /// The entities whose value differs from that in `before`, counted in `unit`s.
    fn differing(&self, before: &BTreeMap<Entity, u32>, unit: u32) -> BTreeSet<Entity> {
        let differs = |e, now: u32| before.get(e).is_none_or(|then| then / unit != now / unit);
        self.healths.iter().filter(|&(e, &now)| differs(e, now)).map(|(&e, _)| e).collect()
    }
}

schedule! { Eager for Game { read: [follow, filter] } }
schedule! { Thrifty for Game { #[budget(items = 2)] read: [follow] } }

#[test]
fn readers_at_any_pace_agree_with_a_plain_model() {
    for seed in 0..12 {
        let (mut world, mut model, mut dice) = (World::new(), Model::default(), Dice(seed));
        let mut readers = [2, 10, 150].map(|odds| (Eager::new(), Seen::default(), odds));
        let mut thrifty = Thrifty::new();
        readers.iter_mut().for_each(|(reader, ..)| reader.attach(&mut world).unwrap());
        thrifty.attach(&mut world).unwrap();
        for turn in 0..2000 {
            model.act(&mut world, &mut dice, turn);
            for (reader, seen, _) in readers.iter_mut().filter(|r| dice.below(r.2) == 0) {
                let before = seen.mirror.clone();
                std::mem::swap(seen, world.resource_mut());
                reader.run(&mut world).unwrap();
                std::mem::swap(seen, world.resource_mut());
                model.check(seen);
                assert_eq!(seen.added, model.differing(&before, LIFE));
                assert_eq!(seen.changed, model.differing(&before, 1));
                assert_eq!(std::mem::take(&mut seen.updated), &seen.changed - &seen.added);
            }
            if dice.below(3 + 3 * seed as u32) == 0 {
                thrifty.run(&mut world).unwrap();
            }
        }
        while thrifty.idle_for(&mut world).is_some() {
            thrifty.run(&mut world).unwrap();
        }
        model.check(world.resource());
    }
}
