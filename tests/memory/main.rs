//! What a world costs in memory, seen through a counting allocator.

mod commands;
mod shrinking;
mod soak;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ecs::Threading;
use ecs::prelude::*;

// Counted for each thread, so that tests which run side by side don't see each other.
thread_local! {
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How many more bytes are allocated after `work` than before.
fn growth(work: impl FnOnce()) -> isize {
    let before = LIVE_BYTES.get();
    work();
    LIVE_BYTES.get() - before
}

#[derive(Component, Clone, Copy, Default)]
struct Position(f32, f32);
#[derive(Component)]
struct Marker<const N: u8>;
#[derive(Component)]
struct Rare {
    _bytes: [u8; 256],
}
#[derive(Component)]
#[component(sparse)]
struct RareSparse {
    _bytes: [u8; 256],
}
#[derive(Component)]
#[component(toggle)]
struct Fuse(u32);
#[derive(Resource, Default)]
struct Total(f32);

#[derive(Schema)]
#[schema(components(Position, Marker<0>, Marker<1>, Rare, RareSparse, Fuse), resources(Total))]
struct Game;

const RARE: Rare = Rare { _bytes: [0; 256] };
const RARE_SPARSE: RareSparse = RareSparse { _bytes: [0; 256] };
const CROWD: usize = 100_000;

fn crowd(size: usize) -> (World<Game>, Vec<Entity>) {
    let mut world = World::new();
    world.set_threading(Threading::Single);
    let all = world.spawn_batch((0..size).map(|_| Position::default())).collect();
    (world, all)
}

#[test]
fn markers_take_no_memory_per_entity() {
    let (mut plain, mut marked) = (World::<Game>::new(), World::<Game>::new());
    let positions = || (0..CROWD).map(|_| Position::default());
    let without = growth(|| drop(plain.spawn_batch(positions())));
    let bundles = positions().map(|position| (position, Marker::<0>, Marker::<1>));
    let with = growth(|| drop(marked.spawn_batch(bundles)));
    assert!(without >= (CROWD * size_of::<Position>()) as isize);
    assert!(with - without < 1024, "{with} bytes with markers, {without} without");
}

#[test]
fn a_rare_component_costs_in_proportion_to_its_holders() {
    let givers: [fn(&mut World<Game>, Entity) -> _; 2] = [
        |world, entity| world.insert(entity, RARE),
        |world, entity| world.insert(entity, RARE_SPARSE),
    ];
    for give in givers {
        for holders in [10, 100] {
            let (mut world, all) = crowd(CROWD);
            let mut scattered = all.iter().rev().step_by(CROWD / holders);
            let bytes = growth(|| scattered.try_for_each(|&e| give(&mut world, e)).unwrap());
            // Room for the value and its share of an index, both doubled by growth.
            assert!(bytes < 8192 + 1536 * holders as isize, "{bytes} bytes for {holders}");
        }
    }
}

#[test]
fn a_roaming_sparse_component_leaves_no_trail() {
    let (mut world, all) = crowd(CROWD);
    let bytes = growth(|| {
        for &entity in all.iter().step_by(50) {
            world.insert(entity, RARE_SPARSE).unwrap();
            world.remove::<RareSparse>(entity).unwrap();
        }
    });
    assert!(bytes < 32 * 1024, "{bytes} bytes");
}

#[system]
fn drift(position: &mut Position, _: Without<RareSparse>) {
    position.0 += 1.0 + position.1;
}

#[system]
fn sum(all: Query<&Position>, mut total: ResMut<Total>) {
    total.0 = all.iter().map(|position| position.0).sum();
}

#[system]
fn burn(me: Entity, fuse: &mut Fuse, mut despawn: Despawn, mut flare: Insert<(Rare, RareSparse)>) {
    fuse.0 -= 1;
    match fuse.0 {
        0 => despawn.despawn(me),
        2 => flare.insert(me, (RARE, RARE_SPARSE)),
        _ => {}
    }
}

#[system]
fn light(mut spawn: Spawn<(Position, Fuse)>) {
    for n in 0..100 {
        spawn.spawn((Position::default(), Fuse(1 + n % 5)));
    }
}

#[test]
fn a_tick_with_no_structural_change_allocates_nothing() {
    schedule! { Tick for Game { update: [parallel[drift, burn]], report: [sum] } }
    let ((mut world, all), mut tick) = (crowd(1000), Tick::new());
    world.insert(all[0], (Fuse(1000), RARE_SPARSE)).unwrap();
    // A debug build makes room for its borrow records in the first tick.
    tick.run(&mut world).unwrap();

    let before = ALLOCATIONS.get();
    (0..20).for_each(|_| tick.run(&mut world).unwrap());
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(world.resource::<Total>().0, 999.0 * 21.0);
}

#[test]
fn churn_holds_memory_flat_and_a_dropped_world_frees_it_all() {
    schedule! { Churn for Game { update: [light, burn, drift] } }
    let left = growth(|| {
        let ((mut world, _), mut tick) = (crowd(100), Churn::new());
        let mut run = |ticks| growth(|| (0..ticks).for_each(|_| tick.run(&mut world).unwrap()));
        assert!(run(50) > 0);
        assert_eq!(run(500), 0);
    });
    assert_eq!(left, 0);
}

#[derive(Component)]
#[component(track)]
struct Heat(u32);
#[derive(Event)]
#[event(capacity = 64)]
struct Letter(Vec<u8>);

#[derive(Schema)]
#[schema(components(Heat), resources(Total), events(Letter))]
struct Reactive;

const LETTER_BYTES: isize = 1000;

fn letter() -> Letter {
    Letter(vec![0; LETTER_BYTES as usize])
}

fn reactive_world(size: u32) -> World<Reactive> {
    let mut world = World::new();
    world.set_threading(Threading::Single);
    world.spawn_batch((0..size).map(Heat));
    world
}

#[system]
fn open_letters(mut letters: EventReader<Letter>, mut total: ResMut<Total>) {
    total.0 += letters.read().filter(|letter| !letter.0.is_empty()).count() as f32;
}

#[system]
fn cool(heat: &mut Heat, _: Changed<Heat>) {
    heat.0 /= 2;
}

#[system]
fn count_changes(mut changes: Changes<Heat>, mut total: ResMut<Total>) {
    total.0 += changes.read().count() as f32;
}

schedule! { Post for Reactive { read: [open_letters] } }

#[test]
fn events_are_freed_by_the_tick_after_they_are_read() {
    let (mut world, mut tick) = (reactive_world(0), Post::new());
    (0..50).for_each(|_| world.send(letter()).unwrap());
    tick.run(&mut world).unwrap();
    assert_eq!(growth(|| tick.run(&mut world).unwrap()), -50 * LETTER_BYTES);
}

#[test]
fn a_stalled_reader_holds_no_more_events_than_the_capacity() {
    let (mut world, mut tick) = (reactive_world(0), Post::new());
    let _stalled = world.subscribe::<Letter>();
    let bytes = growth(|| {
        for _ in 0..1000 {
            world.send(letter()).unwrap();
            tick.run(&mut world).unwrap();
        }
    });
    assert!((64 * LETTER_BYTES..80 * LETTER_BYTES).contains(&bytes), "{bytes} bytes");
}

#[test]
fn watchers_that_lag_or_stall_hold_memory_for_entities_and_not_for_writes() {
    schedule! { Lagging for Reactive { watch: [#[budget(items = 1)] cool] } }
    let (mut world, mut tick, mut stalled) = (reactive_world(500), Lagging::new(), Lagging::new());
    stalled.run(&mut world).unwrap();
    let mut churn = |ticks| {
        for _ in 0..ticks {
            let passing = world.spawn_batch((0..100).map(Heat));
            tick.run(&mut world).unwrap();
            passing.for_each(|entity| world.despawn(entity).unwrap());
        }
    };
    churn(50);
    let bytes = growth(|| churn(400));
    assert!(bytes < 4096, "{bytes} bytes");
}

#[system]
fn ignore_changes(_changes: Changes<Heat>) {}

#[test]
fn a_reader_that_reads_no_changes_keeps_only_the_removals() {
    schedule! { Deaf for Reactive { watch: [ignore_changes] } }
    let cost = |ticks_while_alive: bool| {
        let (mut world, mut tick) = (reactive_world(0), Deaf::new());
        growth(|| {
            for _ in 0..3000 {
                let entity = world.spawn(Heat(0));
                if ticks_while_alive {
                    tick.run(&mut world).unwrap();
                }
                world.despawn(entity).unwrap();
                tick.run(&mut world).unwrap();
            }
        })
    };
    let (unseen, seen) = (cost(false), cost(true));
    assert!(seen < unseen + 8192, "{seen} bytes against {unseen}");
}

#[condition]
fn has_begun(total: Res<Total>) -> bool {
    total.0 >= 0.0
}

#[test]
fn an_idle_reactive_tick_allocates_nothing() {
    schedule! { Idle for Reactive {
        #[run_if(has_begun)] update: [#[budget(items = 5000, shared)] cool],
        #[every(2)] report: [count_changes, open_letters],
    } }
    let (mut world, mut tick) = (reactive_world(1000), Idle::new());
    let _inbox = world.inbox::<Letter>(4);
    world.timers().once(Delay::ticks(1000), letter()).unwrap();
    tick.run(&mut world).unwrap();

    let before = ALLOCATIONS.get();
    (0..20).for_each(|_| tick.run(&mut world).unwrap());
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(world.resource::<Total>().0, 1000.0);
}

#[test]
fn cursors_that_replace_each_other_between_ticks_keep_no_event_that_was_read() {
    let (mut world, mut tick) = (reactive_world(0), Post::new());
    for _ in 0..3 {
        let mut cursor = world.subscribe::<Letter>();
        world.send(letter()).unwrap();
        tick.run(&mut world).unwrap();
        assert_eq!(world.read(&mut cursor).unwrap().count(), 1);
    }
}
