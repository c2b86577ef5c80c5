//! Masked blocks, staged commands and fused passes give what the list says, one row at a time.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ecs::prelude::*;
use ecs::{Error, Kernel, Threading};

use crate::support::{Dice, in_pool, panic_of};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry(u16),
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(split, track)]
struct Body {
    heat: u32,
    mood: Mood,
    age: f64,
}
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(toggle)]
struct Stove(u32, u32);
#[derive(Component)]
#[component(sparse)]
struct Frozen;
#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Badge(u32);
#[derive(Relation)]
struct Follows;
#[derive(Event, Clone, Copy, Debug, PartialEq)]
struct Shout(Entity, u32);
#[derive(Resource, Default)]
struct Heard(Vec<Shout>, Vec<Entity>);

#[derive(Schema)]
#[schema(
    components(Body, Stove, Frozen, Badge),
    relations(Follows),
    events(Shout),
    resources(Heard)
)]
struct Game;

#[system]
fn warm(body: &mut Body, stove: &Stove) {
    body.heat = body.heat.wrapping_mul(stove.0).wrapping_add(stove.1) >> 3;
}

#[system]
fn fret(body: &mut Body, _: Without<Frozen>) {
    if body.heat.is_multiple_of(3) {
        body.mood = Mood::Angry(body.heat as u16);
        body.age += 0.1;
    }
}

/// Some rows shout once and some three times, which is more than is staged.
#[system]
fn shout(me: Entity, body: &Body, _: Unlinked<Follows>, mut shouts: EventWriter<Shout>) {
    for (nth, period) in (0..).zip([17, 34, 68]) {
        if body.heat.is_multiple_of(period) {
            shouts.send(Shout(me, nth));
        }
    }
}

/// What becomes of a row depends on the order of its commands, within and across parameters.
#[system]
fn judge(
    me: Entity,
    body: &Body,
    (mut award, mut strip): (Insert<Badge>, Remove<Badge>),
    mut despawn: Despawn,
) {
    match body.heat % 53 {
        0 => despawn.despawn(me),
        1 => {
            award.insert(me, Badge(1));
            strip.remove(me);
        }
        2 => {
            strip.remove(me);
            award.insert(me, Badge(2));
            award.insert(me, Badge(body.heat));
        }
        3 => {
            despawn.despawn(me);
            award.insert(me, Badge(3));
        }
        _ => {}
    }
}

#[system]
fn complain(body: &mut Body, _: With<Badge>) -> Result<(), u32> {
    body.heat += 1;
    if body.heat.is_multiple_of(7) { Err(body.heat) } else { Ok(()) }
}

#[system]
fn listen(
    mut shouts: EventReader<Shout>,
    changed: Query<Entity, Changed<Body>>,
    mut heard: ResMut<Heard>,
) {
    *heard = Heard(shouts.read().copied().collect(), changed.iter().collect());
}

schedule! {
    Fused for Game { update: [warm, fret, shout, judge, complain, listen] }
    // A budget has each system visit its entities one by one, outside the kernel.
    Plain for Game {
        update: [
            #[budget(items = 1_000_000)] warm,
            #[budget(items = 1_000_000)] fret,
            #[budget(items = 1_000_000)] shout,
            #[budget(items = 1_000_000)] judge,
            #[budget(items = 1_000_000)] complain,
            listen,
        ]
    }
}

fn populate(world: &mut World<Game>, dice: &mut Dice, count: u32) {
    for _ in 0..count {
        let body = Body { heat: dice.below(1 << 20), mood: Mood::Calm, age: 0.0 };
        let stove = (dice.below(9) != 0).then(|| Stove(dice.below(99) | 1, dice.below(1 << 20)));
        let (badge, frozen) = ((dice.below(50) == 0).then_some(Badge(0)), dice.below(20) == 0);
        let entity = world.spawn((body, stove, badge, frozen.then_some(Frozen)));
        if stove.is_some() && dice.below(20) == 0 {
            world.set_enabled::<Stove>(entity, false).unwrap();
        }
        if dice.below(30) == 0 {
            world.link::<Follows>(entity, entity).unwrap();
        }
    }
}

#[derive(Debug, PartialEq)]
struct Moment {
    result: Result<(), Error>,
    skipped: Vec<ecs::Skipped>,
    rows: Vec<(Entity, Body, Option<Badge>)>,
    shouts: Vec<Shout>,
    changed: Vec<Entity>,
}

fn history<P: ecs::Plan<Schema = Game>>(
    tick: &mut ecs::Schedule<P>,
    (size, ticks): (u32, u32),
    threading: Threading,
    kernel: Kernel,
) -> Vec<Moment> {
    let (mut world, mut dice) = (World::<Game>::new(), Dice(size.into()));
    world.set_threading(threading);
    world.set_kernel(kernel);
    populate(&mut world, &mut dice, size);
    let moment = |_| {
        // Newcomers take the slots of the dead, so that generations differ.
        populate(&mut world, &mut dice, size / 25);
        let result = tick.run(&mut world);
        let all = world.view::<(Entity, &Body, Option<&Badge>)>();
        let rows = all.iter().map(|(me, body, badge)| (me, *body, badge.map(|it| *it))).collect();
        let Heard(shouts, changed) = std::mem::take(world.resource_mut());
        Moment { result, skipped: tick.skipped().to_vec(), rows, shouts, changed }
    };
    (0..ticks).map(moment).collect()
}

#[track_caller]
fn assert_same(found: &[Moment], expected: &[Moment], case: &str) {
    let tick = found.iter().zip(expected).position(|(one, other)| one != other);
    assert_eq!(tick, None, "{case}");
}

#[test]
fn a_fused_pass_gives_what_one_row_at_a_time_does_on_any_threads() {
    let run = (1500, 6);
    let expected = history(&mut Plain::new(), run, Threading::Single, Kernel::Portable);
    assert!(expected.iter().any(|moment| moment.result.is_err()));
    assert!(expected.iter().all(|moment| moment.skipped.len() > 5 && moment.shouts.len() > 50));
    for kernel in [Kernel::Auto, Kernel::Portable] {
        for threading in [Threading::Single, Threading::Auto, Threading::Always] {
            for threads in [1, 2, 8] {
                let found = in_pool(threads, || history(&mut Fused::new(), run, threading, kernel));
                assert_same(&found, &expected, &format!("{threads}, {threading:?}, {kernel:?}"));
            }
        }
    }
}

#[test]
fn so_does_a_pass_that_is_cut_into_tiles() {
    let run = (101_000, 2);
    let expected = history(&mut Plain::new(), run, Threading::Single, Kernel::Portable);
    for (threads, threading) in [(1, Threading::Single), (2, Threading::Always)] {
        let found = in_pool(threads, || history(&mut Fused::new(), run, threading, Kernel::Auto));
        assert_same(&found, &expected, &format!("{threading:?}"));
    }
}

#[derive(Component)]
struct Number(u32);
#[derive(Component)]
struct Owned(Arc<()>);
/// Systems are seen from the inside, through a clock that the plan doesn't know they share.
#[derive(Resource, Default)]
struct Clock(Arc<AtomicU64>);
#[derive(Resource, Default)]
struct Probe {
    clock: Arc<AtomicU64>,
    first_of_second: AtomicU64,
}
#[derive(Resource, Default)]
struct Trap {
    token: Arc<()>,
    panics_at: Option<u32>,
}
#[derive(Event)]
struct Hit(u32);
#[derive(Resource, Default)]
struct Hits(Vec<u32>);

#[derive(Schema)]
#[schema(components(Number, Owned, Stove), events(Hit), resources(Clock, Probe, Trap, Hits))]
struct Bench;

#[system]
fn first(stove: &mut Stove, clock: Res<Clock>) {
    stove.0 += 1;
    clock.0.fetch_add(1, Relaxed);
}

#[system]
fn first_by_probe(_: &Stove, probe: Res<Probe>) {
    probe.clock.fetch_add(1, Relaxed);
}

#[system]
fn second(stove: &mut Stove, probe: Res<Probe>) {
    stove.1 += 1;
    let now = probe.clock.fetch_add(3, Relaxed);
    _ = probe.first_of_second.compare_exchange(0, now, Relaxed, Relaxed);
}

#[system(serial)]
fn second_in_order(stove: &mut Stove, probe: Res<Probe>) {
    second(stove, probe);
}

fn bench(rows: u32, threading: Threading) -> World<Bench> {
    let mut world = World::<Bench>::new();
    world.set_threading(threading);
    world.resource_mut::<Clock>().0 = world.resource::<Probe>().clock.clone();
    world.spawn_batch((0..rows).map(|n| (Number(n), Stove(0, 0))));
    world
}

#[test]
fn neighbours_share_a_pass_unless_their_order_could_show() {
    schedule! {
        Shared for Bench { update: [first, second] }
        Apart for Bench { update: [first, second_in_order] }
        Linked for Bench { update: [first_by_probe, second] }
    }
    let rows = 101_000;
    let (mut shared, mut apart) = (bench(rows, Threading::Single), bench(rows, Threading::Single));
    Shared::new().run(&mut shared).unwrap();
    Apart::new().run(&mut apart).unwrap();
    let rows_before_second =
        |world: World<Bench>| world.resource::<Probe>().first_of_second.load(Relaxed);
    assert!(rows_before_second(shared) < 5000);
    assert_eq!(rows_before_second(apart), u64::from(rows));
    let mut linked = bench(rows, Threading::Single);
    Linked::new().run(&mut linked).unwrap();
    assert_eq!(rows_before_second(linked), u64::from(rows));
}

#[test]
fn the_profile_times_each_system_of_a_pass() {
    schedule! { Tick for Bench { update: [first, second] } }
    let (mut world, mut tick) = (bench(101_000, Threading::Single), Tick::new());
    let clock = world.resource::<Probe>().clock.clone();
    world.set_clock(move || Duration::from_nanos(clock.load(Relaxed)));
    tick.set_profiling(true);
    tick.run(&mut world).unwrap();
    assert!(world.resource::<Probe>().first_of_second.load(Relaxed) < 5000);
    let rows = tick.profile().systems;
    let rows = Vec::from_iter(rows.iter().map(|row| (row.runs, row.time.as_nanos(), row.entities)));
    assert_eq!(rows, [(1, 101_000, Some(101_000)), (1, 303_000, Some(101_000))]);
}

#[system]
fn stumble(
    me: Entity,
    number: &Number,
    stove: &mut Stove,
    trap: Res<Trap>,
    (mut give, mut toggle): (Insert<Owned>, Toggle<Stove>),
    mut hits: EventWriter<Hit>,
) {
    stove.1 += 1;
    give.insert(me, Owned(trap.token.clone()));
    toggle.set(me, true);
    hits.send(Hit(number.0));
    assert_ne!(Some(number.0), trap.panics_at);
}

#[system]
fn count_hits(mut hits: EventReader<Hit>, mut all: ResMut<Hits>) {
    all.0.extend(hits.read().map(|hit| hit.0));
}

#[test]
fn a_panic_within_a_block_of_a_pass_leaves_the_world_usable() {
    schedule! { Tick for Bench { update: [first, stumble, second, count_hits] } }
    // With `Always`, odd ticks go by waves and even ones by passes.
    for (threads, ticks_before) in [(1, 0), (1, 1), (2, 0), (2, 1), (8, 1)] {
        in_pool(threads, || {
            let (mut world, mut tick) = (bench(0, Threading::Always), Tick::new());
            (0..ticks_before).for_each(|_| tick.run(&mut world).unwrap());
            let all =
                Vec::from_iter(world.spawn_batch((0..1000).map(|n| (Number(n), Stove(0, 0)))));
            world.set_enabled::<Stove>(all[500], false).unwrap();
            world.resource_mut::<Trap>().panics_at = Some(505);
            panic_of(|| tick.run(&mut world));
            let owners =
                |world: &World<Bench>| Arc::strong_count(&world.resource::<Trap>().token) - 1;
            assert_eq!((owners(&world), world.view::<&Owned>().count()), (0, 0));
            assert!(world.view::<AnyState<Stove>>().iter().all(|it| it.0 <= 1 && it.1 <= 2));

            world.resource_mut::<Trap>().panics_at = None;
            tick.run(&mut world).unwrap();
            assert_eq!((owners(&world), world.view::<&Owned>().count()), (999, 999));
            assert_eq!(world.resource::<Hits>().0, Vec::from_iter((0..1000).filter(|&n| n != 500)));
        });
    }
}

#[derive(SystemParam)]
struct Herald<'a>(EventWriter<'a, Hit>);

#[system]
fn two_writers(number: &Number, mut set: ParamSet<(EventWriter<Hit>, Herald)>) {
    match number.0 % 64 {
        0 => set.p0().send(Hit(number.0)),
        1 => set.p1().0.send(Hit(number.0)),
        _ => {}
    }
}

#[test]
fn two_writers_of_one_event_send_one_after_the_other_on_any_threads() {
    schedule! { Tick for Bench { update: [two_writers, count_hits] } }
    for (threads, threading) in
        [(1, Threading::Single), (2, Threading::Always), (8, Threading::Always)]
    {
        let mut world = bench(192, threading);
        in_pool(threads, || Tick::new().run(&mut world)).unwrap();
        assert_eq!(world.resource::<Hits>().0, [0, 64, 128, 1, 65, 129]);
    }
}

#[derive(Component, Clone, Copy)]
#[component(whole)]
struct Zeros([f32; 4]);
#[derive(Schema)]
#[schema(components(Zeros))]
struct Signs;

/// Optimised, its vector loop needs a scalar tail, and the two choose different zeros.
#[system]
fn cap(Zeros([a, b, c, d]): &mut Zeros) {
    *a = *b;
    (*b, *c) = (b.min(0.0), c.min(0.0));
    *d = *b;
}

#[test]
fn the_ends_of_chunks_dont_show_in_the_signs_of_zeros() {
    schedule! { Tick for Signs { update: [cap] } }
    let signs = |threads, threading| {
        let mut world = World::<Signs>::new();
        world.set_threading(threading);
        world.spawn_batch([Zeros([-0.0; 4]); 10_000]);
        in_pool(threads, || Tick::new().run(&mut world)).unwrap();
        Vec::from_iter(world.view::<&Zeros>().iter().map(|zeros| zeros.0.map(f32::to_bits)))
    };
    let expected = signs(1, Threading::Single);
    assert!([1, 2, 8].iter().all(|&threads| signs(threads, Threading::Always) == expected));
}
