//! Counters at their limits, which an edited scene reaches without the wait.

use ecs::prelude::*;
use ecs::save::Record;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Health(u32);
#[derive(Resource, Clone, Default)]
#[resource(transient)]
struct Seen(Vec<u32>);
#[derive(Schema)]
#[schema(components(Health), resources(Seen))]
struct Game;

#[system]
fn watch(health: &Health, _: Changed<Health>, mut seen: ResMut<Seen>) {
    seen.0.push(health.0);
}

schedule! { Tick for Game { update: [watch] } }

fn seen_by(tick: &mut Tick, world: &mut World<Game>) -> Vec<u32> {
    tick.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Seen>().0)
}

#[test]
fn a_slot_whose_generations_run_out_is_never_used_again() {
    let mut world = World::<Game>::new();
    let first = world.spawn(Health(0));
    let mut scene = world.to_scene().unwrap();
    let second_last = Entity::from_bits(first.to_bits() + u64::from(u32::MAX) - 2).unwrap();
    scene.entities = vec![(second_last, Record::new())];
    world.load_scene(&scene).unwrap();

    world.despawn(second_last).unwrap();
    let last = world.spawn(Health(1));
    assert_eq!((last.index(), last.generation()), (first.index(), u32::MAX));
    world.despawn(last).unwrap();

    let loaded = World::from_bytes(&world.to_bytes().unwrap()).unwrap();
    for mut world in [world.clone(), loaded, world] {
        let mut new = vec![world.spawn(Health(2))];
        new.extend(world.spawn_batch([(); 3]));
        assert!(new.iter().all(|new| new.index() != first.index()));
        assert_eq!([first, second_last, last].map(|old| world.contains(old)), [false; 3]);
    }
}

#[test]
fn no_change_is_missed_or_invented_as_the_counter_passes_32_bits_or_the_most_that_is_loaded() {
    for limit in [1_u64 << 31, 1 << 32, 1 << 62] {
        let mut world = World::<Game>::new();
        let [_, once, often] = [1, 2, 3].map(|n| world.spawn(Health(n)));
        let (mut busy, mut sleepy) = (Tick::new(), Tick::new());
        assert_eq!(seen_by(&mut busy, &mut world), [1, 2, 3]);
        busy.record_progress(&mut world).unwrap();
        let mut scene = world.to_scene().unwrap();
        let mut outline = serde_json::to_value(&scene.outline).unwrap();
        *outline.pointer_mut("/notes/0/count").unwrap() = (limit - 3).into();
        scene.outline = serde_json::from_value(outline).unwrap();
        world.load_scene(&scene).unwrap();

        assert!(seen_by(&mut busy, &mut world).is_empty());
        assert_eq!(seen_by(&mut sleepy, &mut world), [1, 2, 3]);
        for (n, entity) in (10..).zip([once].into_iter().chain([often; 6])) {
            world.get_mut::<Health>(entity).unwrap().0 = n;
            assert_eq!(seen_by(&mut busy, &mut world), [n]);
            assert!(seen_by(&mut busy, &mut world).is_empty());
        }
        assert_eq!(seen_by(&mut sleepy, &mut world), [10, 16]);
        if limit < 1 << 62 {
            busy.record_progress(&mut world).unwrap();
            let outline = serde_json::to_value(world.to_scene().unwrap().outline).unwrap();
            assert_eq!(outline["notes"][0]["count"], limit + 4);
        }
    }
}
