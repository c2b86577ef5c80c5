//! `DesyncFinder`, on systems that are planted to break determinism.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ecs::inspect::{Desync, DesyncFinder};
use ecs::prelude::*;
use ecs::{Error, Kernel, Threading};

use crate::game::{self, Game, Health, Mood, ORIGIN, Poisoned, Position, Window};

fn crowd() -> World<Game> {
    let mut world = World::new();
    world.spawn_batch((0..300).map(|it| (ORIGIN, Health(it))));
    world
}

/// The tick, the system, whether its commands did it, and the first difference.
fn verdict(found: Result<Option<Desync>, Error>) -> (u64, &'static str, bool, String) {
    let Desync { tick, system, diff, .. } = found.unwrap().expect("the runs part");
    let (name, is_commands) = system.map_or(("", false), |it| (it.system.name(), it.is_commands));
    (tick, name, is_commands, diff.differences[0].to_string())
}

#[system]
fn spread_the_damage(at: &mut Position, health: &Health) {
    at.y += health.0 as f32;
}

#[system]
fn idle(_: &mut Position) {}

#[test]
fn a_sound_game_agrees_under_every_setting() {
    let run = || (game::Tick::new(), crowd());
    let finder = || {
        DesyncFinder::new(run(), run()).inputs(|tick, world| {
            world.spawn((Health(tick as i32), Poisoned { by: None }));
        })
    };
    assert!(finder().kernels(Kernel::Portable, Kernel::Auto).rollback(2).run(5).unwrap().is_none());
    assert!(
        finder()
            .threading(Threading::Single, Threading::Always)
            .rollback(1)
            .run(5)
            .unwrap()
            .is_none()
    );
}

#[test]
fn a_system_that_reads_a_static_counter_is_named() {
    #[system]
    fn planted(me: Entity, health: &mut Health, time: Time) {
        static COUNTER: AtomicU32 = AtomicU32::new(0);
        if time.ticks() >= 3 && me.index() == 7 {
            health.0 = COUNTER.fetch_add(1, Relaxed) as i32;
        }
    }
    schedule! { Tick for Game { first: [idle], second: [planted, spread_the_damage] } }

    let finder = || DesyncFinder::new((Tick::new(), crowd()), (Tick::new(), crowd()));
    assert_eq!(verdict(finder().run(9)), (3, "planted", false, "7v1 Health: 0 -> 1".into()));
    let on_threads = verdict(finder().threading(Threading::Single, Threading::Always).run(9));
    assert_eq!(on_threads, (3, "planted", false, "7v1 Health: 4 -> 5".into()));
}

#[test]
fn a_command_is_traced_to_the_system_that_gave_it() {
    #[system]
    fn planted(mut spawn: Spawn<Mood>) {
        static COUNTER: AtomicU32 = AtomicU32::new(0);
        spawn.spawn(Mood { anger: COUNTER.fetch_add(1, Relaxed) as u8 });
    }
    #[system]
    fn innocent(mut spawn: Spawn<Health>) {
        spawn.spawn(Health(1));
    }
    schedule! { Tick for Game { update: [planted, innocent, idle] } }

    let run = || (Tick::new(), World::new());
    let desync = DesyncFinder::new(run(), run()).run(1).unwrap().unwrap();
    let expected =
        "the runs part in tick 1, at the commands of system `planted`:\n0v1 Mood.anger: 0 -> 1\n";
    assert_eq!(desync.to_string(), expected);
}

#[test]
fn a_condition_that_answers_differently_is_named() {
    #[condition]
    fn planted() -> bool {
        static COUNTER: AtomicU32 = AtomicU32::new(0);
        COUNTER.fetch_add(1, Relaxed) == 2
    }
    schedule! { Tick for Game { #[run_if(planted)] sometimes: [spread_the_damage], always: [idle] } }

    let run = || (Tick::new(), crowd());
    assert_eq!(
        verdict(DesyncFinder::new(run(), run()).run(5)),
        (2, "planted", false, "1v1 Position.y: 1.0 -> 0.0".into())
    );
}

#[test]
fn state_outside_a_snapshot_shows_only_with_rollback() {
    #[system]
    fn planted(mut all: Query<&mut Health>, window: Option<ResMut<Window>>) {
        let frames = &mut window.unwrap().into_inner().0;
        *frames += 1;
        all.iter_mut().for_each(|mut health| health.0 = *frames as i32);
    }
    schedule! { Tick for Game { update: [planted] } }

    let run = || {
        let mut world = crowd();
        world.insert_resource(Window(0));
        (Tick::new(), world)
    };
    assert!(DesyncFinder::new(run(), run()).run(3).unwrap().is_none());
    let found = DesyncFinder::new(run(), run()).rollback(2).run(3);
    assert_eq!(verdict(found), (1, "planted", false, "0v1 Health: 1 -> 3".into()));
}

#[test]
fn worlds_and_inputs_that_differ_blame_no_system() {
    let run = || (game::Tick::new(), crowd());
    let empty = (game::Tick::new(), World::new());
    assert_eq!(
        verdict(DesyncFinder::new(run(), empty).run(5)),
        (0, "", false, "0v1: (Position, Health) -> absent".into())
    );

    let mut calls = 0;
    let finder = DesyncFinder::new(run(), run()).inputs(|tick, world| {
        calls += u64::from(tick == 4);
        world.resource_mut::<game::Score>().points = calls;
    });
    assert_eq!(verdict(finder.run(5)), (4, "", false, "Score.points: 1 -> 2".into()));
}

#[test]
fn a_failure_in_both_runs_is_an_error_and_clocks_keep_the_given_pace() {
    #[system]
    fn give_up(time: Time) -> Result<(), String> {
        if time.elapsed() < Duration::from_secs(6) {
            Ok(())
        } else {
            Err(format!("in tick {}", time.ticks()))
        }
    }
    schedule! { Tick for Game { update: [give_up] } }

    let run = || (Tick::new(), World::new());
    let error =
        DesyncFinder::new(run(), run()).tick_length(Duration::from_secs(2)).run(9).unwrap_err();
    assert_eq!(error.to_string(), "system `give_up` failed: in tick 3");
}

#[test]
fn a_world_that_cannot_be_cloned_can_be_compared() {
    #[derive(Component, Debug)]
    struct Unique(u32);
    #[derive(Schema)]
    #[schema(components(Unique))]
    struct Plain;
    #[system]
    fn planted(unique: &mut Unique) {
        static COUNTER: AtomicU32 = AtomicU32::new(0);
        unique.0 = COUNTER.fetch_add(1, Relaxed);
    }
    schedule! { Tick for Plain { update: [planted] } }

    let run = || {
        let mut world = World::new();
        world.spawn(Unique(0));
        (Tick::new(), world)
    };
    assert_eq!(
        verdict(DesyncFinder::new(run(), run()).run(1)),
        (1, "planted", false, "0v1 Unique.0: 0 -> 1".into())
    );
}
