//! States with data, states on entries, and the simulated time of fixed stages.

use std::time::Duration;

use ecs::Threading;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::app::{Clock, ms};

#[derive(Resource, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Mode {
    #[default]
    Menu,
    Level(u32),
}
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Said(String);
#[derive(Schema)]
#[schema(resources(Mode, Said))]
struct Game;

#[system]
fn say<const WORD: char>(mut said: ResMut<Said>) {
    said.0.push(WORD);
}

#[condition]
fn in_menu(mode: Res<Mode>) -> bool {
    *mode == Mode::Menu
}

fn said<P: ecs::Plan<Schema = Game>>(
    tick: &mut ecs::Schedule<P>,
    world: &mut World<Game>,
) -> String {
    tick.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Said>().0)
}

schedule! { Levels for Game {
    #[on_exit(Mode::Level(_), each_value)] unload: [say<'u'>],
    #[on_exit(Mode::Level(_))] end: [say<'e'>],
    #[on_enter(Mode::Level(_))] begin: [say<'b'>],
    #[on_enter(Mode::Level(_), each_value)] load: [say<'l'>],
} }

#[test]
fn each_value_of_a_state_is_entered_and_left_only_where_that_is_asked_for() {
    let (mut world, mut tick) = (World::<Game>::new(), Levels::new());
    let modes =
        [Mode::Menu, Mode::Level(1), Mode::Level(1), Mode::Level(2), Mode::Level(2), Mode::Menu];
    let logs = modes.map(|mode| {
        world.insert_resource(mode);
        said(&mut tick, &mut world)
    });
    assert_eq!(logs, ["", "bl", "", "ul", "", "ue"]);
}

#[test]
fn snapshots_and_saves_keep_the_value_that_was_entered() {
    for (next, expected) in [(1, ""), (2, "ul")] {
        let (mut world, mut tick) = (World::<Game>::with_resources(Mode::Level(1)), Levels::new());
        assert_eq!(said(&mut tick, &mut world), "bl");
        world.insert_resource(Mode::Level(next));
        assert_eq!(tick.idle_for(&mut world).is_some(), next == 2);
        assert_eq!(said(&mut tick.clone(), &mut world.clone()), expected);
        tick.record_progress(&mut world).unwrap();
        let mut loaded = World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap();
        assert_eq!(said(&mut Levels::new(), &mut loaded), expected);
    }
}

#[system]
fn start(mut mode: ResMut<Mode>) {
    *mode = Mode::Level(1);
}

systems! {
    pub Screens: [#[in_state(Mode::Menu)] say<'m'>, #[in_state(Mode::Level(1..))] say<'p'>],
    #[in_state(Mode::Level(_))] Playing: [say<'g'>, #[run_if(in_menu)] say<'?'>],
}

#[test]
fn an_entrys_state_is_tested_at_the_start_of_the_tick() {
    schedule! { Tick for Game { update: [#[in_state(Mode::Menu)] start, Screens, Playing] } }
    for threading in [Threading::Single, Threading::Always] {
        let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
        world.set_threading(threading);
        assert_eq!(said(&mut tick, &mut world), "m");
        assert_eq!(tick.idle_for(&mut world), Some(Duration::ZERO));
        assert_eq!(said(&mut tick, &mut world), "pg");
        assert_eq!(tick.idle_for(&mut world), None);

        world.insert_resource(Mode::Menu);
        world.run::<Screens>().and(tick.run_stage(Tick::UPDATE, &mut world)).unwrap();
        assert_eq!(world.resource::<Said>().0, "mm");
    }
}

#[system]
fn tell(time: Time, mut said: ResMut<Said>) {
    said.0 += &format!("{} ", time.fixed_elapsed().as_millis());
}

schedule! { Physics for Game {
    before: [tell],
    #[fixed(hz = 100, catch_up = 3)] #[run_if(in_menu)] step: [tell],
} }

fn with_clock(mut world: World<Game>) -> (World<Game>, Clock) {
    let clock = Clock::default();
    let reader = clock.clone();
    world.set_clock(move || ms(reader.now()));
    (world, clock)
}

#[test]
fn simulated_time_counts_the_steps_that_ran() {
    let ((mut world, clock), mut tick) = (with_clock(World::new()), Physics::new());
    for (millis, mode, expected) in [
        (0, Mode::Menu, "0 "),
        (25, Mode::Menu, "0 10 20 "),
        (1000, Mode::Menu, "20 30 40 50 "),
        (20, Mode::Level(1), "50 "),
        (5, Mode::Menu, "50 60 "),
    ] {
        clock.pass(millis);
        world.insert_resource(mode);
        assert_eq!(said(&mut tick, &mut world), expected);
    }
    tick.run_stage(Physics::STEP, &mut world).unwrap();
    assert_eq!(world.resource::<Said>().0, "70 ");
}

#[test]
fn simulated_time_is_in_snapshots_and_saves_but_not_in_the_checksum() {
    let ((mut world, clock), mut tick) = (with_clock(World::new()), Physics::new());
    let checksum = world.checksum();
    for millis in [0, 20] {
        clock.pass(millis);
        said(&mut tick, &mut world);
    }
    assert_eq!(world.checksum(), checksum);
    let loaded = World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    for copy in [world.clone(), loaded] {
        let ((mut world, clock), mut tick) = (with_clock(copy), Physics::new());
        assert_eq!(said(&mut tick, &mut world), "20 ");
        clock.pass(10);
        assert_eq!(said(&mut tick, &mut world), "20 30 ");
    }
}

#[test]
fn each_fixed_stage_has_its_own_simulated_time() {
    schedule! { Tick for Game { #[fixed(hz = 100)] fast: [tell], #[fixed(hz = 40)] slow: [tell], draw: [tell] } }
    let ((mut world, clock), mut tick) = (with_clock(World::new()), Tick::new());
    let logs = [0, 30, 10].map(|millis| {
        clock.pass(millis);
        said(&mut tick, &mut world)
    });
    assert_eq!(logs, ["0 ", "10 20 30 25 25 ", "40 25 "]);
}
