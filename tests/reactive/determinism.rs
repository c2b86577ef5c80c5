//! A reactive schedule does the same on any number of threads.

use ecs::Threading;
use ecs::prelude::*;

use super::app::*;
use crate::support::{Dice, in_pool};

#[system]
fn wound(
    me: Entity,
    mut health: Mut<Health>,
    time: Time,
    mut writer: EventWriter<Ping>,
    mut despawn: Despawn,
) {
    match Dice(u64::from(health.0) * 7919 + time.ticks()).below(1 << 30) % 40 {
        0 => despawn.despawn(me),
        1..=3 => writer.send(Ping(health.0)),
        4..=20 => health.0 += 1,
        _ => {}
    }
}

#[system]
fn shout(
    me: Entity,
    at: &mut Position,
    _: Changed<Health>,
    mut writer: EventWriter<Scarce>,
    mut shields: Toggle<Shield>,
) {
    at.x += 1;
    writer.send(Scarce(at.y));
    // It is skipped, for want of a shield, and must keep its place among the refused events.
    if at.y.is_multiple_of(50) {
        shields.set(me, true);
    }
}

#[system]
fn breed(
    mut reader: EventReader<Ping>,
    mut timers: Timers<Ping>,
    mut spawn: Spawn<(Health, Position)>,
) {
    for &Ping(n) in reader.read() {
        let child = spawn.spawn((Health(n), Position { x: 0, y: n }));
        timers.once(Delay::ticks((n % 5).into()).owned_by(child), Ping(n / 2)).unwrap();
    }
}

#[system]
fn settle(at: &mut Position, _: Changed<Position>) {
    at.y += at.x;
}

#[system]
fn swing(time: Time, mut gate: ResMut<Gate>) {
    gate.0 = !time.ticks().is_multiple_of(3);
}

schedule! { Tick for App {
    update: [swing, wound, #[run_if(is_open)] shout, #[budget(items = 40)] breed, #[budget(items = 90)] settle],
    #[every(2)] report: [#[budget(items = 300)] history, changed, pings, scarce],
} }

fn play(seed: u64, threading: Threading) -> Vec<String> {
    let ((mut world, _), mut tick, mut dice) = (app(), Tick::new(), Dice(seed));
    world.set_threading(threading);
    world.spawn_batch((0..1500).map(|y| (Health(dice.below(9999)), Position { x: 0, y })));
    let ticks = (0..16).map(|_| {
        let log = step!(tick, world);
        let all: Vec<_> = world.view::<(Entity, &Health, &Position)>().into_iter().collect();
        format!("{log} {:?} {all:?}", tick.skipped())
    });
    ticks.collect()
}

#[test]
fn worlds_logs_and_skips_are_the_same_on_one_two_and_eight_threads() {
    for seed in 0..2 {
        let expected = play(seed, Threading::Single);
        assert!(expected[1].contains("EventsFull") && expected[1].contains("MissingComponent"));
        for threads in [1, 2, 8] {
            let found = in_pool(threads, || play(seed, Threading::Always));
            let first_difference = found.iter().zip(&expected).position(|(a, b)| a != b);
            assert_eq!(first_difference, None, "seed {seed} on {threads} threads");
        }
    }
}

#[system]
fn heal_tagged(mut tagged: Query<&mut Health, With<Tag>>) {
    tagged.par_for_each(|health| health.0 += 1);
}

#[system]
fn heal_fresh(health: &mut Health, _: Without<Tag>, _: Changed<Health>) {
    health.0 += 1;
}

#[system]
fn tally(changed: Query<&Health, Changed<Health>>, mut log: ResMut<Log>) {
    log.note(changed.iter().map(|health| health.0).sum::<u32>());
}

#[test]
fn a_watcher_beside_a_disjoint_writer_loses_no_change() {
    schedule! { Before for App { update: [parallel[heal_fresh, heal_tagged], tally] } }
    schedule! { After for App { update: [parallel[heal_tagged, heal_fresh], tally] } }
    in_pool(8, || {
        let ((mut world, _), mut before, mut after) = (app(), Before::new(), After::new());
        world.set_threading(Threading::Always);
        // Alternating, so that both systems mark the same words.
        world.spawn_batch((0..2000).map(|n| (Health(0), (n % 2 == 0).then_some(Tag))));
        assert_eq!(step!(before, world), "2000");
        (2..30).for_each(|n| assert_eq!(step!(before, world), (1000 * n).to_string()));
        assert_eq!(step!(after, world), "32000");
        (31..60).for_each(|n| assert_eq!(step!(after, world), (1000 * n).to_string()));
    });
}
