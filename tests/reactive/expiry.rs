//! Events and changes that a reader passes over while it is held back.

use std::ops::DerefMut;

use ecs::inspect::Stepper;
use ecs::prelude::*;
use ecs::{Plan, Schedule, Threading, on_event};

use super::app::{Gate, Log, Mode, Ping, describe, is_open, logged, pings, step};

#[derive(Event)]
#[event(expire, capacity = 8)]
struct Key(u32);
#[derive(Component, Clone)]
#[component(track, previous, expire)]
struct Mood(u32);
/// What `type_keys` sends in its next run.
#[derive(Resource, Default)]
struct Typed(Vec<u32>);

#[derive(Schema)]
#[schema(components(Mood), resources(Log, Gate, Mode, Typed), events(Key, Ping))]
struct Game;

#[system]
fn keys(mut keys: EventReader<Key>, mut log: ResMut<Log>) {
    keys.read().for_each(|key| log.note(key.0));
}

#[system]
fn type_keys(mut typed: ResMut<Typed>, mut keys: EventWriter<Key>) {
    typed.0.drain(..).for_each(|key| keys.send(Key(key)));
}

#[system]
fn pause(mut keys: EventReader<Key>, mut mode: ResMut<Mode>, mut log: ResMut<Log>) {
    if keys.read().count() != 0 {
        *mode = Mode::Menu;
        log.note("pause");
    }
}

#[system]
fn resume(mut keys: EventReader<Key>, mut mode: ResMut<Mode>, mut log: ResMut<Log>) {
    if keys.read().count() != 0 {
        *mode = Mode::Play;
        log.note("resume");
    }
}

#[system]
fn moods(mut changes: Changes<Mood>, mut log: ResMut<Log>) {
    changes.read().for_each(|change| log.note(describe(&change, |mood| mood.0)));
}

/// Runs ticks on one thread, on several and by steps, and gives the log, which must be the same.
fn play<P: Plan<Schema = Game> + Default + DerefMut<Target = Schedule<P>>>(
    ticks: u32,
    before_tick: impl Fn(u32, &mut World<Game>),
) -> String {
    let [alone, threaded, stepped] =
        [Some(Threading::Single), Some(Threading::Always), None].map(|how| {
            let mut stepper = Stepper::new(P::default(), World::with_resources(Mode::Play));
            for tick in 0..ticks {
                let world = stepper.parts_mut().unwrap().1;
                before_tick(tick, world);
                if let Some(threading) = how {
                    world.set_threading(threading);
                    stepper.run().unwrap();
                } else {
                    while stepper.step().unwrap().is_some() {}
                }
            }
            logged(&mut stepper.into_parts().1)
        });
    assert_eq!([&threaded, &stepped], [&alone; 2]);
    alone
}

#[test]
fn one_escape_pauses_and_does_not_resume_in_any_order() {
    systems! { #[in_state(Mode::Play)] Playing: [pause], #[in_state(Mode::Menu)] Paused: [resume] }
    schedule! {
        First for Game { input: [type_keys], #[in_state(Mode::Menu)] a: [resume], #[in_state(Mode::Play)] b: [pause] }
        Between for Game { #[in_state(Mode::Menu)] a: [resume], input: [type_keys], #[in_state(Mode::Play)] b: [pause] }
        Last for Game { #[in_state(Mode::Play)] a: [pause], #[in_state(Mode::Menu)] b: [resume], input: [type_keys] }
        Entries for Game { update: [Playing, type_keys, Paused] }
        Together for Game { update: [type_keys, Playing, Paused] }
    }
    for play in [play::<First>, play::<Between>, play::<Last>, play::<Entries>, play::<Together>] {
        let escapes: fn(u32, &mut World<Game>) =
            |tick, world| world.resource_mut::<Typed>().0.extend((tick % 4 == 0).then_some(27));
        assert_eq!(play(12, escapes), "pause resume pause");
    }
}

#[test]
fn a_system_in_two_states_reads_each_event_once_in_any_order() {
    schedule! {
        After for Game { #[in_state(Mode::Menu)] a: [type_keys, keys], #[in_state(Mode::Play)] b: [type_keys, keys] }
        Before for Game { #[in_state(Mode::Menu)] a: [keys, type_keys], #[in_state(Mode::Play)] b: [keys, type_keys] }
        Entries for Game { update: [#[in_state(Mode::Menu)] keys, type_keys, #[in_state(Mode::Play)] keys] }
        Slow for Game { input: [type_keys], #[in_state(Mode::Menu)] #[every(3)] a: [keys], #[in_state(Mode::Play)] b: [keys] }
    }
    for play in [play::<After>, play::<Before>, play::<Entries>, play::<Slow>] {
        let script: fn(u32, &mut World<Game>) = |tick, world| {
            world.resource_mut::<Typed>().0.extend((tick < 8).then_some(tick));
            world.insert_resource(if [2, 3, 6].contains(&tick) { Mode::Menu } else { Mode::Play });
        };
        assert_eq!(play(9, script), "0 1 2 3 4 5 6 7");
    }
}

#[condition]
fn has_keys(keys: EventReader<Key>) -> bool {
    !keys.is_empty()
}

#[test]
fn whatever_holds_a_reader_back_nothing_is_kept_for_it() {
    systems! { #[run_if(is_open)] Gated: [keys] }
    schedule! {
        InState for Game { #[in_state(Mode::Menu)] menu: [keys] }
        OnEnter for Game { #[on_enter(Mode::Menu)] menu: [keys] }
        OnExit for Game { #[on_exit(Mode::Play)] menu: [keys] }
        Once for Game { #[once] #[run_if(is_open)] menu: [keys] }
        Slow for Game { #[every(100)] rare: [#[in_state(Mode::Menu)] keys] }
        InGroup for Game { update: [Gated] }
        Nested for Game { update: [#[run_if(is_open)] #[run_if(has_keys)] keys] }
    }
    let all = [
        play::<InState>,
        play::<OnEnter>,
        play::<OnExit>,
        play::<Once>,
        play::<Slow>,
        play::<InGroup>,
        play::<Nested>,
    ];
    for play in all {
        // The queue holds eight, so a send would fail if any were kept.
        let script: fn(u32, &mut World<Game>) = |tick, world| {
            world.send(Key(tick)).unwrap();
            if tick == 600 {
                world.insert_resource(Mode::Menu);
                world.insert_resource(Gate(true));
            }
        };
        assert_eq!(play(601, script), "600");
    }
}

#[test]
fn a_switch_holds_back_and_only_what_expires_is_passed_over() {
    schedule! { Tick for Game { menu: [keys, pings] } }
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let logs = [(1, false), (2, false), (3, true)].map(|(number, on)| {
        tick.set_enabled(Tick::MENU, on);
        world.send(Key(number)).and(world.send(Ping(number * 10))).unwrap();
        step!(tick, world)
    });
    assert_eq!(logs, ["", "", "3 10 20 30"]);
}

#[test]
fn a_slower_rate_and_a_budget_still_get_everything() {
    schedule! {
        Slow for Game { #[every(3)] rare: [keys] }
        Frugal for Game { update: [#[budget(items = 1)] keys] }
    }
    assert_eq!(play::<Slow>(4, |tick, world| world.send(Key(tick)).unwrap()), "0 1 2 3");
    let burst = |tick, world: &mut World<Game>| {
        (0..4).filter(|_| tick == 0).for_each(|key| world.send(Key(key)).unwrap());
    };
    assert_eq!(play::<Frugal>(4, burst), "0 1 2 3");
}

#[test]
fn a_reader_behind_on_event_gets_what_is_sent_after_its_turn() {
    schedule! { Tick for Game { update: [#[run_if(on_event<Key>)] keys, type_keys] } }
    let script = |tick, world: &mut World<Game>| {
        world.resource_mut::<Typed>().0.extend((tick % 2 == 0).then_some(tick));
    };
    assert_eq!(play::<Tick>(6, script), "0 2 4");
}

#[test]
fn a_tick_that_fails_still_passes_over() {
    #[system]
    fn fail() -> Result<(), &'static str> {
        Err("no")
    }
    schedule! { Tick for Game { check: [#[run_if(is_open)] fail], #[in_state(Mode::Play)] game: [keys] } }
    let (mut world, mut tick) = (World::<Game>::with_resources(Gate(true)), Tick::new());
    world.send(Key(1)).unwrap();
    assert!(tick.run(&mut world).is_err());
    world.insert_resource(Gate(false));
    world.insert_resource(Mode::Play);
    world.send(Key(2)).unwrap();
    assert_eq!(step!(tick, world), "2");
}

#[test]
fn changes_that_expire_count_as_read_and_filters_do_not_expire() {
    #[system]
    fn both(mood: &Mood, _: Changed<Mood>, mut changes: Changes<Mood>, mut log: ResMut<Log>) {
        log.note(format!("{}:{}", mood.0, changes.read().count()));
    }
    schedule! { Tick for Game { #[run_if(is_open)] watch: [moods, both] } }
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let [kept, doomed, brief] = [1, 2, 3].map(|mood| world.spawn(Mood(mood)));
    assert_eq!(step!(tick, world), "");
    world.insert(kept, Mood(4)).and(world.despawn(brief)).unwrap();
    assert_eq!(step!(tick, world), "");
    world.insert_resource(Gate(true));
    assert_eq!(step!(tick, world), "4:0 2:0");
    world.insert(kept, Mood(5)).and(world.despawn(doomed)).unwrap();
    assert_eq!(step!(tick, world), "-2 4>5 5:2");
}

#[test]
fn a_change_is_not_given_to_both_sides_of_a_change_of_state() {
    #[system]
    fn brood(mood: &mut Mood) {
        mood.0 += 1;
    }
    schedule! { Tick for Game { #[in_state(Mode::Menu)] a: [moods], update: [brood], #[in_state(Mode::Play)] b: [moods] } }
    let script = |tick, world: &mut World<Game>| match tick {
        0 => _ = world.spawn(Mood(0)),
        2 => _ = world.insert_resource(Mode::Menu),
        _ => {}
    };
    assert_eq!(play::<Tick>(4, script), "+1 1>2 2>3");
}
