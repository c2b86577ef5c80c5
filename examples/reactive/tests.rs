use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::dashboard::{ALARM_LEVEL, Alarm, Dashboard, Dial, Level, Message};
use crate::feed;
use crate::renderer::Renderer;

const SENSORS: usize = 500;

/// A dashboard whose clock moves only when it is read, so that a tick has room for 50 items.
fn dashboard(headless: bool) -> Dashboard {
    let (mut dashboard, readings) = (Dashboard::new(SENSORS, headless), AtomicU64::new(0));
    let clock = move || Duration::from_micros(40 * readings.fetch_add(1, Ordering::Relaxed));
    dashboard.world.set_clock(clock);
    dashboard.world.set_threading(ecs::Threading::Single);
    dashboard
}

/// Sends the messages, and returns how many ticks it takes until nothing is left to do.
fn settle(Dashboard { world, tick, .. }: &mut Dashboard, messages: &[Message]) -> usize {
    let inbox = world.inbox(messages.len());
    messages.iter().for_each(|&message| inbox.send(message).unwrap());
    let is_settled = |_: &usize| {
        tick.run(world).unwrap();
        tick.idle_for(world).is_none()
    };
    (1..1000).find(is_settled).expect("the work comes to an end")
}

#[test]
fn work_is_spread_over_ticks_and_none_is_lost() {
    for headless in [false, true] {
        let mut dashboard = dashboard(headless);
        let messages: Vec<_> = feed::messages(dashboard.sensors.clone(), 1).take(600).collect();
        let mut expected: HashMap<_, _> = dashboard.sensors.iter().map(|&id| (id, 0.0)).collect();
        for &message in &messages {
            match message {
                Message::Reading(sensor, level) => expected.insert(sensor, level),
                Message::Retire(sensor) => expected.remove(&sensor),
            };
        }
        assert!(settle(&mut dashboard, &messages) > SENSORS / 50);

        let (world, renderer) = (&dashboard.world, dashboard.world.resource::<Renderer>());
        assert!(expected.len() < SENSORS);
        assert_eq!((world.len(), renderer.in_use()), (expected.len(), expected.len()));
        for (sensor, level) in expected {
            assert_eq!(world.get::<Level>(sensor).unwrap().0, level);
            let shown = renderer.shown(&world.get::<Dial>(sensor).unwrap().0);
            assert_eq!(shown, (!headless).then_some(level));
        }
    }
}

#[test]
fn a_reading_costs_one_draw_and_only_a_rise_raises_an_alarm() {
    let mut dashboard = dashboard(false);
    let (sensor, mut listener) = (dashboard.sensors[7], dashboard.world.subscribe::<Alarm>());
    settle(&mut dashboard, &[]);
    for (level, is_alarming) in [(ALARM_LEVEL, false), (0.99, true), (1.0, false)] {
        let draws = dashboard.world.resource::<Renderer>().draws();
        settle(&mut dashboard, &[Message::Reading(sensor, level)]);
        assert_eq!(dashboard.world.resource::<Renderer>().draws(), draws + 1);
        let alarms = dashboard.world.read(&mut listener).unwrap().map(|alarm| alarm.0);
        assert!(alarms.eq(is_alarming.then_some(sensor)), "at {level}");
    }
}
