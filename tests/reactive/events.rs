//! Every reader sees every event once and in order, or is told why not.

use ecs::Error;
use ecs::prelude::*;

use super::app::*;
use crate::support::panic_of;

#[system]
fn send_tick(time: Time, mut writer: EventWriter<Ping>) {
    writer.send(Ping(time.ticks() as u32));
}

schedule! { Read for App { read: [pings, scarce] } }

#[test]
fn readers_before_and_after_the_writer_see_the_same() {
    schedule! { Tick for App { update: [pings, send_tick, pings] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    world.send(Ping(0)).unwrap();
    assert_eq!([(); 3].map(|()| step!(tick, world)), ["0 0 1", "1 2", "2 3"]);
}

#[test]
fn a_slower_stage_another_schedule_and_a_cursor_miss_nothing() {
    schedule! { Tick for App { write: [send_tick], #[every(3)] read: [pings] } }
    let ((mut world, _), mut tick, mut other) = (app(), Tick::new(), Read::new());
    other.attach(&mut world).unwrap();
    let mut cursor = world.subscribe::<Ping>();
    assert_eq!([(); 5].map(|()| step!(tick, world)), ["1", "", "", "2 3 4", ""]);
    assert_eq!([(); 2].map(|()| step!(other, world)), ["1 2 3 4 5", ""]);
    let mut take = |n| world.read(&mut cursor).unwrap().take(n).map(|p| p.0).collect::<Vec<_>>();
    assert_eq!([take(2), take(9), take(9)], [vec![1, 2], vec![3, 4, 5], vec![]]);
    assert_eq!(app().0.read(&mut cursor).err(), Some(Error::OtherWorld));
}

#[system]
fn one_step(mut log: ResMut<Log>) {
    log.note("step");
}

#[test]
fn a_fixed_reader_that_runs_zero_times_and_then_three_sees_each_event_once() {
    schedule! { Tick for App { write: [send_tick], #[fixed(hz = 100)] read: [one_step, pings] } }
    let ((mut world, clock), mut tick) = (app(), Tick::new());
    let logs = [0, 5, 25].map(|millis| {
        clock.pass(millis);
        step!(tick, world)
    });
    assert_eq!(logs, ["", "", "step 1 2 3 step step"]);
}

#[system]
fn flood(mut writer: EventWriter<Scarce>) {
    (0..3).for_each(|n| writer.send(Scarce(n)));
}

#[test]
fn senders_are_told_when_a_paused_clock_fills_the_queue() {
    schedule! { Tick for App { write: [flood], #[fixed(hz = 100)] read: [scarce] } }
    let ((mut world, clock), mut tick) = (app(), Tick::new());
    for expected in [None, Some(2), Some(3)] {
        assert_eq!(step!(tick, world), "");
        let refused = tick.skipped().first().map(|skipped| match skipped.reason {
            Error::EventsFull { event: "Scarce", refused, .. } => refused,
            _ => panic!("{skipped}"),
        });
        assert_eq!(refused, expected);
    }
    assert!(matches!(world.send(Scarce(9)), Err(Error::EventsFull { refused: 1, .. })));
    clock.pass(10);
    assert_eq!(step!(tick, world), "0 1 2 0");
    assert_eq!(world.send(Scarce(9)), Ok(()));
}

#[test]
fn a_stalled_reader_holds_nobody_up_and_learns_what_it_missed() {
    let ((mut world, _), mut lively, mut stalled) = (app(), Read::new(), Read::new());
    stalled.attach(&mut world).unwrap();
    let mut cursor = world.subscribe::<Scarce>();
    for n in 0..10 {
        world.send(Scarce(n)).unwrap();
        assert_eq!(step!(lively, world), n.to_string());
    }
    let missed = cause(stalled.run(&mut world));
    assert!(matches!(missed, Error::Missed { what: "Scarce", count: 6, .. }));
    assert_eq!([logged(&mut world), step!(stalled, world)], ["6 7 8 9", ""]);
    assert_eq!(world.read(&mut cursor).err(), Some(missed));
    assert_eq!(world.read(&mut cursor).unwrap().count(), 4);
}

#[test]
fn a_system_run_directly_reads_each_event_once() {
    let (mut world, _) = app();
    for n in 0..10 {
        world.send(Scarce(n)).unwrap();
        world.run::<scarce>().unwrap();
        assert_eq!(logged(&mut world), n.to_string());
    }
}

#[system]
fn send_and_stumble(gate: Res<Gate>, mut writer: EventWriter<Ping>) {
    writer.send(Ping(0));
    assert!(gate.0);
}

#[test]
fn a_writer_that_panics_sends_nothing_but_those_before_it_do() {
    schedule! { Tick for App { update: [send_tick, send_and_stumble, pings] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    panic_of(|| tick.run(&mut world));
    world.resource_mut::<Gate>().0 = true;
    assert_eq!(step!(tick, world), "1 2 0");
}
