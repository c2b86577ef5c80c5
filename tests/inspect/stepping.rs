use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs::inspect::Stepper;
use ecs::prelude::*;
use ecs::{Error, Threading};

use super::arena::*;

fn contents(world: &World<Arena>) -> String {
    let all = world.view::<(Entity, &Position, &Velocity, &Health, Option<&Poisoned>)>();
    format!("{:?} {:?}", all.iter().collect::<Vec<_>>(), world.resource::<Log>())
}

/// The systems of one tick, and how it ended.
fn step_through(stepper: &mut Stepper<Tick>) -> (Vec<&'static str>, Result<(), Error>) {
    let mut names = Vec::new();
    loop {
        match stepper.step() {
            Ok(Some(ran)) => names.push(ran.system.name()),
            end => return (names, end.map(drop)),
        }
    }
}

#[test]
fn stepping_gives_the_world_of_run() {
    // After this many steps, the rest of each tick is left to `Stepper::run`.
    for steps in [0, 1, 3, 5, usize::MAX] {
        let (mut world, mut twin) = (World::<Arena>::new(), World::<Arena>::new());
        world.set_threading(Threading::Always);
        let (wait, twin_wait) = (manual_clock(&mut world), manual_clock(&mut twin));
        let (mut tick, mut stepper) = (Tick::new(), Stepper::new(Tick::new(), twin));
        let (mut skips, mut errors) = (0, 0);
        for _ in 0..14 {
            wait(25);
            twin_wait(25);
            let expected = tick.run(&mut world).map_err(|error| error.to_string());
            let end = (0..steps).find_map(|_| match stepper.step() {
                Ok(Some(_)) => None,
                end => Some(end.map(drop)),
            });
            let result = end.unwrap_or_else(|| stepper.run()).map_err(|error| error.to_string());
            assert_eq!(result, expected);
            assert_eq!(contents(stepper.world()), contents(&world));
            assert_eq!(stepper.skipped(), tick.skipped());
            skips += tick.skipped().len();
            errors += usize::from(expected.is_err());
        }
        assert_eq!((skips, errors, world.len()), (9, 1, 9));
    }
}

#[test]
fn a_step_is_a_system_or_condition_that_runs() {
    let mut world = World::<Arena>::new();
    let wait = manual_clock(&mut world);
    let mut stepper = Stepper::new(Tick::new(), world);
    let update = ["complain", "poison", "reap", "mourn", "census", "is_even"];
    assert_eq!(step_through(&mut stepper).0, [&["is_even"][..], &update, &["slow"]].concat());
    wait(25);
    let before = ["is_even", "populate", "movement", "movement"];
    let second = [&before[..], &update, &["is_crowded", "weather"]].concat();
    assert_eq!(step_through(&mut stepper), (second, Ok(())));
}

#[system]
fn fail() -> Result<(), String> {
    Err("no".into())
}

#[system]
fn explode(log: Res<Log>) {
    assert!(!log.0.is_empty(), "boom");
}

schedule! {
    Failing for Arena { first: [populate, fail, gust], second: [census] }
    Exploding for Arena { first: [populate, explode] }
}

#[test]
fn commands_and_errors_wait_for_the_end_of_the_stage() {
    let mut stepper = Stepper::new(Failing::new(), World::new());
    for (position, failed) in [false, true, false].into_iter().enumerate() {
        let ran = stepper.step().unwrap().unwrap();
        assert_eq!((ran.position, ran.failed, stepper.world().len()), (position, failed, 0));
        assert!(ran.stage == "first" && stepper.parts_mut().is_none());
    }
    assert!(matches!(stepper.step(), Err(Error::System { system: "fail", .. })));
    let (_, world) = stepper.parts_mut().unwrap();
    assert_eq!((world.len(), world.resource::<Log>().0.len()), (9, 0));
}

#[test]
fn an_abandoned_tick_leaves_no_commands_for_another_world() {
    let mut stepper = Stepper::new(Failing::new(), World::new());
    stepper.step().unwrap();
    let (mut tick, mut world) = stepper.into_parts();
    let mut other = World::<Arena>::new();
    other.spawn_batch((0..20).map(creature));
    assert!(tick.run(&mut other).is_err());
    assert_eq!((world.len(), other.len(), tick.skipped().len()), (0, 29, 0));
    assert!(world.spawn(()).index() < 9, "the reserved handles are free again");
}

#[test]
fn a_panic_ends_the_tick_and_drops_its_commands() {
    let mut stepper = Stepper::new(Exploding::new(), World::new());
    stepper.step().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| stepper.step())).is_err());
    let (_, world) = stepper.parts_mut().unwrap();
    *world = World::with_resources(Log(vec!["defused".into()]));
    stepper.run().unwrap();
    assert_eq!(stepper.world().len(), 9);
}

#[test]
fn a_schedule_that_belongs_to_another_world_takes_no_step() {
    let mut tick = Tick::new();
    tick.run(&mut World::new()).unwrap();
    let mut stepper = Stepper::new(tick, World::new());
    assert_eq!(stepper.step().unwrap_err(), Error::OtherWorld);
    assert!(stepper.parts_mut().is_some());
}
