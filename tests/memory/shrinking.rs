//! What stays allocated after entities have gone.

use ecs::Threading;
use ecs::prelude::*;

use crate::{Marker, growth};

const CROWD: u32 = 20_000;

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(track, previous, index)]
struct Badge(u32);
#[derive(Component)]
#[component(track, sparse, toggle)]
struct Mood;
#[derive(Relation)]
struct Follows;
#[derive(Event)]
struct Greeting(u64);

#[derive(Schema)]
#[schema(components(Badge, Mood), relations(Follows), events(Greeting))]
struct Fair;

#[system]
fn watch(mut badges: Changes<Badge>, mut moods: Changes<Mood>, mut news: EventReader<Greeting>) {
    badges.read().for_each(drop);
    moods.read().for_each(drop);
    assert!(news.read().all(|greeting| greeting.0 == 1));
}

#[system]
fn visit(_: &Badge, _: Changed<Badge>) {}

schedule! { Watch for Fair { update: [watch, #[budget(items = 15_000)] visit] } }

#[test]
fn a_world_and_its_schedule_shrink_to_20_bytes_for_each_entity_that_was() {
    // The crowd goes after its readers have seen it, or before.
    for ticks_while_alive in [1, 0] {
        let (mut world, mut tick) = (World::<Fair>::new(), Watch::new());
        world.set_threading(Threading::Single);
        tick.run(&mut world).unwrap();
        let bytes = growth(|| {
            let all = Vec::from_iter(world.spawn_batch((0..CROWD).map(|n| (Badge(n), Mood))));
            for &entity in &all {
                world.link::<Follows>(entity, all[0]).unwrap();
                world.send(Greeting(1)).unwrap();
            }
            (0..ticks_while_alive).for_each(|_| tick.run(&mut world).unwrap());
            world.clear();
            (0..2).for_each(|_| tick.run(&mut world).unwrap());
            world.shrink_to_fit();
            tick.run(&mut world).unwrap();
        });
        assert!(bytes < 21 * CROWD as isize, "{bytes} bytes");
    }
}

#[test]
fn writes_to_values_that_have_gone_take_no_room_in_the_next_tick() {
    let (mut world, mut tick) = (World::<Fair>::new(), Watch::new());
    world.spawn_batch((0..CROWD).map(Badge));
    world.clear();
    world.shrink_to_fit();
    let before = world.memory().total();
    tick.run(&mut world).unwrap();
    assert_eq!(world.memory().total(), before);
}

macro_rules! markers {
    ($($n:literal)*) => {
        #[derive(Schema)]
        #[schema(components($(Marker<$n>),*))]
        struct Marked;

        /// Has an entity pass through a table for each set of markers.
        fn visit_every_table(world: &mut World<Marked>) {
            for set in 0..1024 {
                let entity = world.spawn(());
                $(world.insert(entity, (set >> $n & 1 == 1).then_some(Marker::<$n>)).unwrap();)*
                world.despawn(entity).unwrap();
            }
        }
    };
}

markers!(0 1 2 3 4 5 6 7 8 9);

#[test]
fn empty_tables_are_counted_and_can_be_removed() {
    let mut world = World::<Marked>::new();
    let mut real = growth(|| visit_every_table(&mut world));
    for _ in 0..2 {
        let counted = world.memory().total() as isize;
        assert!((real - counted).abs() < real / 10, "{counted} bytes counted of {real}");
        assert_eq!(world.memory().empty_tables, 1023);
        real += growth(|| world.shrink_to_fit());
    }
    real += growth(|| assert_eq!(world.remove_empty_tables(), 1023));
    assert!(real < 256, "{real} bytes");
    assert_eq!((world.memory().empty_tables, world.remove_empty_tables()), (0, 0));
}
