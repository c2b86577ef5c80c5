//! Knowing when there is nothing to do, and sleeping until there is.

use std::sync::mpsc;
use std::thread;

use ecs::prelude::*;
use ecs::{Error, Pacer};

use super::app::*;

schedule! { React for App {
    #[budget(items = 1)] react: [pings, changed, history],
    #[on_enter(Mode::Play)] begin: [],
} }

#[test]
fn each_kind_of_work_ends_idleness_until_it_is_done() {
    type Stir = fn(&mut World<App>);
    let ((mut world, _), mut tick) = (app(), React::new());
    let stirs: [(Stir, usize); 8] = [
        (|_| {}, 1),
        (|w| (0..2).for_each(|n| w.send(Ping(n)).unwrap()), 2),
        (|w| w.inbox(1).send(Ping(0)).unwrap(), 1),
        (|w| assert!(w.timers().once(Delay::ticks(3), Ping(0)).is_ok()), 3),
        (|w| assert_eq!(w.spawn_batch((0..3).map(Health)).count(), 3), 3),
        (|w| w.query::<&mut Health>().for_each(|health| health.0 += 1), 3),
        (World::clear, 3),
        (|w| *w.resource_mut::<Mode>() = Mode::Play, 1),
    ];
    for (case, (stir, ticks)) in stirs.into_iter().enumerate() {
        stir(&mut world);
        for _ in 0..ticks {
            assert_eq!(tick.idle_for(&mut world), Some(ms(0)), "case {case}");
            tick.run(&mut world).unwrap();
        }
        assert_eq!(tick.idle_for(&mut world), None, "case {case}");
    }
}

#[test]
fn idleness_lasts_until_the_next_timer_or_fixed_step() {
    schedule! { Tick for App { #[fixed(hz = 10)] physics: [pings] } }
    let ((mut world, clock), mut tick) = (app(), Tick::new());
    tick.run(&mut world).unwrap();
    world.timers().once(Delay::time(ms(250)), Ping(0)).unwrap();
    clock.pass(30);
    assert_eq!(tick.idle_for(&mut world), Some(ms(70)));
    tick.set_enabled(Tick::PHYSICS, false);
    world.send(Ping(1)).unwrap();
    assert_eq!(tick.idle_for(&mut world), Some(ms(220)));
}

#[test]
fn a_pacer_refuses_a_rate_that_is_not_above_zero_and_finite() {
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(Pacer::new(rate).err(), Some(Error::InvalidRate));
    }
    let too_high = Pacer::new(2e9).err().unwrap();
    assert!(too_high.to_string().contains("at most a billion"), "{too_high}");
}

#[test]
fn an_idle_pacer_sleeps_until_an_inbox_wakes_it() {
    let (mut world, _) = app();
    let (inbox, (report, logs)) = (world.inbox(1), mpsc::channel());
    thread::spawn(move || {
        let (mut tick, mut pacer) =
            (React::new(), Pacer::new(1e4).unwrap().sleep_when_idle(ms(HOUR)));
        report.send(step!(tick, world)).unwrap();
        for _ in 0..3 {
            pacer.wait(&mut tick, &mut world);
            report.send(step!(tick, world)).unwrap();
        }
    });
    let next_log = || logs.recv_timeout(ms(60_000)).unwrap();
    assert_eq!(next_log(), "");
    for n in 0..3 {
        // A pacer that didn't sleep would log an empty tick meanwhile.
        thread::sleep(ms(5));
        inbox.send(Ping(n)).unwrap();
        assert_eq!(next_log(), n.to_string());
    }
}
