//! Conditions, states, rates and switches.

use ecs::inspect::{Cause, Stepper};
use ecs::prelude::*;
use ecs::{Threading, on_event};

use super::app::*;

#[system]
fn say<const WORD: char>(mut log: ResMut<Log>) {
    log.note(WORD);
}

#[system]
fn flip(mut gate: ResMut<Gate>) {
    gate.0 = !gate.0;
}

#[system]
fn exclusive(world: &mut World<App>) {
    world.resource_mut::<Log>().note('x');
}

systems! { Pair: [say<'b'>, exclusive, #[run_if(!is_open)] say<'?'>, say<'c'>] }

#[test]
fn a_condition_sees_the_writes_before_it_and_none_after() {
    schedule! { Tick for App {
        entries: [flip, #[run_if(is_open)] say<'a'>, #[run_if(is_open)] Pair, #[run_if(!is_open)] say<'n'>],
        #[run_if(is_open)] whole: [flip, say<'d'>, flip],
    } }
    for threading in [Threading::Single, Threading::Always] {
        let ((mut world, _), mut tick) = (app(), Tick::new());
        world.set_threading(threading);
        for _ in 0..50 {
            assert_eq!([(); 2].map(|()| step!(tick, world)), ["a b x c d", "n"]);
        }
    }
}

#[test]
fn a_stage_that_runs_once_waits_for_its_condition() {
    schedule! { Tick for App {
        #[once] #[run_if(is_open)] start: [say<'o'>],
        #[once] inner: [#[run_if(is_open)] say<'?'>, say<'i'>],
    } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["i", ""]);
    world.resource_mut::<Gate>().0 = true;
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["o", ""]);
}

#[condition]
fn was_pinged(mut reader: EventReader<Ping>) -> bool {
    reader.read().count() != 0
}

#[test]
fn changes_wait_for_a_system_that_a_condition_holds_back() {
    schedule! { Tick for App { #[run_if(was_pinged)] watch: [changed, history] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    crowd::<1>(&mut world);
    assert_eq!(step!(tick, world), "");
    world.send(Ping(0)).unwrap();
    assert_eq!(step!(tick, world), "0 +0");
    crowd::<1>(&mut world);
    assert_eq!(step!(tick, world), "");
}

#[test]
fn on_event_holds_once_for_each_batch_and_takes_nothing_from_other_readers() {
    schedule! { Tick for App { #[run_if(on_event<Ping>)] react: [say<'!'>, pings] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    assert_eq!(step!(tick, world), "");
    world.send(Ping(1)).and(world.send(Ping(2))).unwrap();
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["! 1 2", ""]);
}

#[condition]
fn is_playing(mode: Res<Mode>) -> bool {
    matches!(*mode, Mode::Play)
}

#[test]
fn one_of_several_conditions_is_enough() {
    schedule! { Tick for App {
        entry: [#[run_if(is_open || is_playing)] say<'a'>, #[run_if(!is_open || !is_playing)] say<'b'>],
        #[run_if(is_open || on_event<Ping> || is_playing)] #[run_if(!is_open)] stage: [say<'c'>],
        #[once] #[run_if(is_playing || is_open)] start: [say<'o'>],
    } }
    for threading in [Threading::Single, Threading::Always] {
        let ((mut world, _), mut tick) = (app(), Tick::new());
        world.set_threading(threading);
        let cases =
            [(false, Mode::Menu), (false, Mode::Play), (true, Mode::Menu), (true, Mode::Play)];
        let logs = cases.map(|(gate, mode)| {
            world.insert_resource(Gate(gate));
            world.insert_resource(mode);
            step!(tick, world)
        });
        assert_eq!(logs, ["b", "a b c o", "a b", "a"]);
    }
}

#[test]
fn after_a_condition_that_holds_only_readers_are_asked() {
    schedule! { Tick for App { update: [#[run_if(is_open || is_playing || on_event<Ping>)] say<'a'>] } }
    let mut stepper = Stepper::new(Tick::new(), World::<App>::with_resources(Gate(true)));
    stepper.parts_mut().unwrap().1.send(Ping(0)).unwrap();
    let asked = std::iter::from_fn(|| stepper.step().unwrap()).map(|ran| ran.system.name());
    assert_eq!(Vec::from_iter(asked), ["is_open", "on_event", "say"]);
    let (mut tick, mut world) = stepper.into_parts();
    world.insert_resource(Gate(false));
    assert_eq!(step!(tick, world), "a");

    let orderings = tick.describe().stages().next().unwrap().orderings();
    let edges = orderings.iter().map(|it| (it.before, it.after, it.causes[0]));
    let [no, yes] = [false, true].map(Cause::Condition);
    assert_eq!(
        Vec::from_iter(edges),
        [(0, 1, no), (1, 2, no), (0, 3, yes), (1, 3, yes), (2, 3, yes)]
    );
}

#[test]
fn an_order_can_apply_only_if_the_other_system_is_listed() {
    #[system(after_if_listed = flip, before_if_listed = exclusive)]
    fn report(gate: Res<Gate>, mut log: ResMut<Log>) {
        log.note(gate.0);
    }
    schedule! {
        Alone for App { update: [report] }
        Between for App { update: [flip, report, exclusive] }
    }
    let (mut world, _) = app();
    assert_eq!([step!(Alone::new(), world), step!(Between::new(), world)], ["false", "true x"]);
}

#[test]
fn stages_run_once_or_every_few_ticks_and_can_be_switched_off() {
    schedule! { Tick for App { #[once] start: [say<'o'>], #[every(2)] slow: [say<'e'>], render: [say<'r'>] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    assert_eq!([(); 3].map(|()| step!(tick, world)), ["o e r", "r", "e r"]);
    tick.set_enabled(Tick::RENDER, false);
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["", "e"]);
    tick.set_enabled(Tick::RENDER, true);
    assert_eq!(step!(tick, world), "r");
    tick.run_stage(Tick::START, &mut world).unwrap();
    assert_eq!(logged(&mut world), "o");
}

#[system]
fn play(mut mode: ResMut<Mode>) {
    *mode = Mode::Play;
}

#[test]
fn a_state_is_entered_and_left_at_the_start_of_the_next_tick() {
    schedule! { Tick for App {
        #[on_enter(Mode::Menu)] open: [say<'m'>, play],
        #[on_exit(Mode::Menu)] close: [say<'x'>],
        #[on_enter(Mode::Play)] begin: [say<'b'>],
        #[in_state(Mode::Play)] game: [say<'p'>],
        #[on_exit(Mode::Play)] end: [say<'e'>],
    } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    assert_eq!([(); 3].map(|()| step!(tick, world)), ["m", "x b p", "p"]);
    *world.resource_mut::<Mode>() = Mode::Menu;
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["m e", "x b p"]);
}

#[system]
fn simulate(time: Time, mut log: ResMut<Log>) {
    log.note(time.delta().as_millis());
}

#[system]
fn interpolate(time: Time, mut log: ResMut<Log>) {
    log.note(format!("{:.1}@{}", time.overstep(), time.elapsed().as_millis()));
}

schedule! { Fixed for App { #[fixed(hz = 100, catch_up = 3)] physics: [simulate], draw: [interpolate] } }

#[test]
fn a_fixed_step_never_spirals_whatever_the_clock_does() {
    let ((mut world, clock), mut tick) = (app(), Fixed::new());
    for (now, expected) in [
        (0, "0.0@0"),
        (4, "0.4@4"),
        (25, "10 10 0.5@25"),
        (1, "0.5@25"),
        (7, "10 0.1@31"),
        (HOUR + 7, "10 10 10 0.1@3600031"),
        (HOUR + 8, "0.2@3600032"),
    ] {
        clock.set(now);
        assert_eq!(step!(tick, world), expected);
    }
}

#[test]
fn time_does_not_pass_for_a_stage_that_is_off() {
    let ((mut world, clock), mut tick) = (app(), Fixed::new());
    tick.set_enabled(Fixed::DRAW, false);
    let logs = [(true, 0), (false, 500), (true, 10)].map(|(on, millis)| {
        tick.set_enabled(Fixed::PHYSICS, on);
        clock.pass(millis);
        step!(tick, world)
    });
    assert_eq!(logs, ["", "", "10"]);
}
