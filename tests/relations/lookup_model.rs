//! Random changes to indexed components of each kind of storage, compared with a map.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use ecs::Error;
use ecs::prelude::*;

use crate::support::Dice;

const VALUES: u32 = 12;

#[derive(Component)]
struct Mark;

struct Held {
    value: u32,
    since: u32,
    enabled: bool,
}

/// Says whether the entity had the component.
type SetEnabled<S> = fn(&mut World<S>, Entity, bool) -> bool;

/// What differs from one kind of component to another.
struct Subject<S: ecs::Schema, C> {
    unique: bool,
    make: fn(u32) -> C,
    set_enabled: Option<SetEnabled<S>>,
}

fn compare<S, C>(Subject { unique, make, set_enabled }: Subject<S, C>)
where
    S: ecs::Schema + ecs::Has<C> + ecs::Has<Mark>,
    C: ecs::Indexed + Hash + Eq,
{
    let (mut world, mut dice) = (World::<S>::new(), Dice(3));
    let mut model = BTreeMap::<Entity, Held>::new();
    let mut handles = [(); 20].map(|()| world.spawn(()));
    let mut refusals = 0;
    for since in 0..4000 {
        let (slot, value) = (dice.below(20) as usize, dice.below(VALUES));
        let entity = handles[slot];
        let holder = model.iter().find(|(_, held)| unique && held.value == value).map(|(&e, _)| e);
        let mut check_refusal = |error, own| {
            assert!(matches!(error, Error::DuplicateKey { entity, holder: named, .. }
                if (entity, named) == (own, holder) && holder != own));
            refusals += 1;
        };
        match dice.below(10) {
            _ if !world.contains(entity) => match world.try_spawn(make(value)) {
                Ok(new) => {
                    assert_eq!(holder, None);
                    model.insert(new, Held { value, since, enabled: true });
                    handles[slot] = new;
                }
                Err(error) => check_refusal(error, None),
            },
            ..4 => match world.insert(entity, make(value)) {
                Ok(()) => {
                    assert!(holder.is_none_or(|holder| holder == entity));
                    let same = model.get(&entity).filter(|held| held.value == value);
                    let since = same.map_or(since, |held| held.since);
                    model.insert(entity, Held { value, since, enabled: true });
                }
                Err(error) => check_refusal(error, Some(entity)),
            },
            4 => assert_eq!(world.discard::<C>(entity).is_ok(), model.remove(&entity).is_some()),
            5 => {
                world.despawn(entity).unwrap();
                model.remove(&entity);
            }
            6 | 7 if let Some(set_enabled) = set_enabled => {
                let on = value % 2 == 0;
                let held = model.get_mut(&entity).map(|held| held.enabled = on);
                assert_eq!(set_enabled(&mut world, entity, on), held.is_some());
            }
            _ if world.has::<Mark>(entity) => world.discard::<Mark>(entity).unwrap(),
            _ => world.insert(entity, Mark).unwrap(),
        }

        for value in 0..VALUES {
            let holders = model.iter().filter(|(_, held)| held.enabled && held.value == value);
            let holders: BTreeMap<_, _> = holders.map(|(&e, held)| (held.since, e)).collect();
            let found: Vec<_> = world.lookup::<C>().all(&make(value)).collect();
            assert_eq!(found, holders.into_values().collect::<Vec<_>>());
            assert!(found.iter().all(|&e| *world.get::<C>(e).unwrap() == make(value)));
        }
    }
    assert_eq!(refusals > 0, unique);
}

macro_rules! components {
    ($($test:ident: [$role:ident, $($option:ident),*] $($set_enabled:ident)?;)*) => {$(
        #[test]
        fn $test() {
            #[derive(Component, Clone, Copy, PartialEq, Eq)]
            #[component($role, $($option),*)]
            struct Cell(u8, u32);
            // Half of each value is left out, so that unequal ones share a hash.
            impl Hash for Cell {
                fn hash<H: Hasher>(&self, state: &mut H) {
                    self.0.hash(state);
                }
            }
            #[derive(Schema)]
            #[schema(components(Cell, Mark))]
            struct Grid;

            compare(Subject::<Grid, Cell> {
                unique: stringify!($role) == "key",
                make: |value| Cell(value as u8 % 4, value / 4),
                set_enabled: components!(@toggle $($set_enabled)?),
            });
        }
    )*};
    (@toggle) => { None };
    (@toggle $call:ident) => { Some(|world, entity, on| world.$call::<Cell>(entity, on).is_ok()) };
}

components! {
    split_key: [key, split];
    whole_key: [key, whole];
    sparse_key: [key, sparse];
    toggled_key: [key, toggle] set_enabled;
    tracked_key: [key, track];
    sparse_toggled_tracked_key: [key, sparse, toggle, track] set_enabled;
    split_index: [index, split];
    whole_index: [index, whole];
    sparse_index: [index, sparse];
    toggled_index: [index, toggle] set_enabled;
    tracked_index: [index, track];
    sparse_toggled_tracked_index: [index, sparse, toggle, track] set_enabled;
}
