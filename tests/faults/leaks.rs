//! Guards, iterators and parameters whose `Drop` never runs.

use std::sync::Mutex;

use ecs::prelude::*;

use super::fuse::{Token, assert_settled};
use super::game::*;
use super::health::assert_healthy;

/// As `mem::forget`, but a leak checker can still reach what the value owns.
fn leak<T>(value: T) {
    static LEAKED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    LEAKED.lock().unwrap().push(Box::into_raw(Box::new(value)).expose_provenance());
}

/// Leaks an iterator that has given one item, and that item.
fn leak_midway(mut items: impl Iterator) {
    leak(items.next().expect("it has an item"));
    leak(items);
}

fn assert_harmless(act: impl FnOnce(&mut Fixture)) {
    let mut fixture = Fixture::new();
    act(&mut fixture);
    assert_healthy(&mut fixture.world, &mut fixture.watch);
    drop(fixture);
    assert_settled();
}

#[test]
fn a_leaked_guard_keeps_a_whole_write_and_loses_a_split_one() {
    assert_harmless(|Fixture { world, child, .. }| {
        let mut whole = world.get_mut::<Tracked>(*child).unwrap();
        *whole = Tracked::of(9);
        leak(whole);
        let mut split = world.get_mut::<Twins>(*child).unwrap();
        split.0 = 9;
        leak(split);
        leak((world.get::<Tracked>(*child), world.get::<Twins>(*child)));
        let (whole, split) = world.query_one::<(&Tracked, &Twins)>(*child).unwrap();
        assert_eq!((whole.number(), split.0), (9, 1));
    });
}

#[test]
fn leaked_queries_and_their_iterators_change_nothing() {
    assert_harmless(|Fixture { world, parent, child, .. }| {
        let before = world.checksum().unwrap();
        let mut query = world.query::<(&mut Twins, &mut Tracked, Option<&mut Sparse>)>();
        leak_midway(query.iter_mut());
        leak_midway(query.sorted_by_key_mut(|(twins, ..)| twins.0));
        leak(query.get_disjoint_mut([*parent, *child]).unwrap());
        leak(query);
        leak_midway(world.query::<(&mut Twins, &mut Tabled)>().blocks_mut());
        leak_midway(world.view::<&Tabled>().pairs());
        leak_midway(world.links::<ChildOf>().descendants(*parent));
        leak_midway(world.lookup::<Team>().all(&Team::of(0)));
        assert_eq!(world.checksum().unwrap(), before);
    });
}

#[test]
fn the_entities_of_a_leaked_batch_exist() {
    assert_harmless(|Fixture { world, .. }| {
        let before = world.len();
        leak_midway(world.spawn_batch((0..70).map(Tabled::of)));
        leak_midway(world.spawn_batch((0..3).map(keyless)));
        assert_eq!(world.len(), before + 73);
    });
}

#[test]
fn the_commands_and_events_of_leaked_parameters_take_effect() {
    #[system]
    fn careless(
        mut spawn: Spawn<Keyless>,
        mut insert: Insert<Key>,
        mut parcels: EventWriter<Parcel>,
        mut set: ParamSet<(Query<&mut Tracked>, Query<&mut Tracked>)>,
        others: (ResMut<Treasure>, Local<Token>, Timers<Parcel>),
    ) {
        insert.insert(spawn.spawn(keyless(8)), Key::of(8));
        parcels.send(Parcel(Token::new(8)));
        leak(set.p0());
        leak_midway(set.p1().iter_mut());
        leak((spawn, insert, parcels, set, others));
    }
    schedule! { Careless for Game { update: [careless] } }

    assert_harmless(|Fixture { world, .. }| {
        let mut cursor = world.subscribe::<Parcel>();
        Careless::new().run(world).unwrap();
        assert!(world.lookup::<Key>().get(&Key::of(8)).is_some());
        assert_eq!(world.read(&mut cursor).unwrap().last().unwrap().0.number(), 8);
    });
}

#[test]
fn a_leaked_reader_has_read_just_what_it_gave() {
    #[system]
    fn nibble(
        mut changes: Changes<Twins>,
        mut parcels: EventReader<Parcel>,
        mut log: ResMut<Mirror>,
    ) {
        let (mut unread, mut undelivered) = (changes.read(), parcels.read());
        let Some(Change::Added { entity, .. }) = unread.next() else { panic!("all are new") };
        log.0.insert(entity, undelivered.next().unwrap().0.number());
        leak((unread, undelivered));
        leak((changes, parcels));
    }
    schedule! { Nibble for Game { update: [nibble] } }

    let (mut world, mut tick) = (World::<Game>::new(), Nibble::new());
    let all = [0, 1, 2].map(|n| (world.spawn(Twins(n, n)), n));
    (0..3).for_each(|n| world.send(Parcel(Token::new(n))).unwrap());
    (0..3).for_each(|_| tick.run(&mut world).unwrap());
    assert_eq!(world.resource::<Mirror>().0, all.into());
    drop((world, tick));
    assert_settled();
}

#[test]
fn a_leaked_cursor_or_inbox_holds_nobody_up() {
    assert_harmless(|Fixture { world, watch, .. }| {
        let mut cursor = world.subscribe::<Parcel>();
        leak_midway(world.read(&mut cursor).unwrap());
        leak((cursor, world.inbox::<Parcel>(1)));
        for n in 0..20 {
            watch.run(world).unwrap();
            world.send(Parcel(Token::new(n))).unwrap();
        }
    });
}
