//! Events that are sent later.

use ecs::Error;
use ecs::prelude::*;

use super::app::*;

schedule! { Read for App { read: [pings, scarce] } }

#[test]
fn timers_in_ticks_fire_once_or_repeatedly_until_cancelled() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    let mut timers = world.timers();
    let fired = timers.once(Delay::ticks(0), Ping(0)).unwrap();
    timers.once(Delay::ticks(4), Ping(4)).unwrap();
    let repeating = timers.repeat(Delay::ticks(2), Ping(2)).unwrap();
    let cancelled = timers.once(Delay::ticks(3), Ping(3)).unwrap();
    assert!(timers.cancel(cancelled));
    assert_eq!([(); 5].map(|()| step!(tick, world)), ["0", "2", "", "4 2", ""]);
    let stopped = [fired, cancelled, repeating].map(|timer| world.timers().cancel(timer));
    assert_eq!(stopped, [false, false, true]);
    assert_eq!(step!(tick, world), "");
}

#[test]
fn timers_in_time_survive_a_clock_that_jumps() {
    let ((mut world, clock), mut tick) = (app(), Read::new());
    world.timers().repeat(Delay::time(ms(10)), Ping(1)).unwrap();
    world.timers().once(Delay::time(ms(15)), Ping(2)).unwrap();
    world.timers().once(Delay::time(std::time::Duration::MAX), Ping(3)).unwrap();
    let logs = [9, 10, HOUR + 3, HOUR + 9, 0, 1].map(|now| {
        clock.set(now);
        step!(tick, world)
    });
    assert_eq!(logs, ["", "1", "2 1", "", "", "1"]);
}

#[system]
fn wind(me: Entity, health: &Health, _: Added<Health>, mut timers: Timers<Ping>) {
    timers.repeat(Delay::ticks(1).owned_by(me), Ping(health.0)).unwrap();
}

#[test]
fn a_timer_ends_with_its_owner_even_if_the_slot_is_reused() {
    schedule! { Tick for App { update: [wind, pings] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let [doomed, _] = crowd(&mut world);
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["", "0 1"]);
    world.despawn(doomed).unwrap();
    world.spawn(Tag);
    let late = world.timers().once(Delay::ticks(1).owned_by(doomed), Ping(9)).unwrap();
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["1", "1"]);
    assert!(!world.timers().cancel(late));
}

#[test]
fn the_timer_of_a_dead_entity_costs_a_slow_reader_no_event() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    let (mut slow, dead) = (world.subscribe::<Scarce>(), world.spawn(Tag));
    world.despawn(dead).unwrap();
    (0..4).for_each(|n| world.send(Scarce(n)).unwrap());
    world.timers().once(Delay::ticks(2).owned_by(dead), Scarce(9)).unwrap();
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["0 1 2 3", ""]);
    assert_eq!(world.read(&mut slow).unwrap().count(), 4);
}

#[test]
fn timers_are_bounded_and_wait_for_room() {
    let ((mut world, _), mut tick) = (app(), Read::new());
    for period in [Delay::ticks(0), Delay::time(ms(0))] {
        assert_eq!(world.timers().repeat(period, Scarce(0)), Err(Error::InvalidRate));
    }
    let set = [0, 1, 2, 3, 4].map(|n| world.timers().once(Delay::ticks(1), Scarce(n)));
    assert!(matches!(set, [Ok(_), Ok(_), Ok(_), Ok(_), Err(Error::EventsFull { .. })]));
    world.send(Scarce(9)).unwrap();
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["9 0 1 2", "3"]);
}
