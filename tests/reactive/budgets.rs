//! Work stops when its budget is spent, and none is lost or starved.

use std::collections::BTreeMap;

use ecs::prelude::*;

use super::app::*;
use crate::support::Dice;

/// Each entity takes a millisecond.
#[system]
fn visit(health: &Health, clock: Res<Clock>, mut log: ResMut<Log>) {
    clock.pass(1);
    log.note(health.0);
}

#[system]
fn slow_pings(mut reader: EventReader<Ping>, clock: Res<Clock>, mut log: ResMut<Log>) {
    for ping in reader.read() {
        clock.pass(1);
        log.note(format!("p{}", ping.0));
    }
}

#[test]
fn an_item_budget_goes_round_the_entities_whatever_comes_and_goes() {
    schedule! { Tick for App { update: [#[budget(items = 2)] visit] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let [visited, _, despawned, moved, stripped, _, _] = crowd(&mut world);
    assert_eq!(step!(tick, world), "0 1");
    world.despawn(visited).unwrap();
    world.despawn(despawned).unwrap();
    world.insert(moved, Tag).unwrap();
    world.discard::<Health>(stripped).unwrap();
    world.spawn(Health(9));
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["3 5", "6"]);
    let round = [(); 3].map(|()| step!(tick, world)).join(" ");
    assert_eq!(crate::support::sorted(round.split(' ')), ["1", "3", "5", "6", "9"]);
}

#[test]
fn no_entity_waits_more_than_two_rounds_under_churn() {
    schedule! { Tick for App { update: [#[budget(items = 5)] visit] } }
    let ((mut world, _), mut tick, mut dice) = (app(), Tick::new(), Dice(3));
    let mut all: Vec<_> = crowd::<30>(&mut world).into_iter().zip(0..).collect();
    let mut waits: BTreeMap<u32, u32> = (0..30).map(|n| (n, 0)).collect();
    for fresh in 30..500 {
        let (entity, number) = all.swap_remove(dice.below(30) as usize);
        world.despawn(entity).unwrap();
        waits.remove(&number);
        all.push((world.spawn(Health(fresh)), fresh));
        waits.insert(fresh, 0);
        waits.values_mut().for_each(|wait| *wait += 1);
        for number in step!(tick, world).split_whitespace() {
            assert!(waits.insert(number.parse().unwrap(), 0).is_some());
        }
        assert!(waits.values().all(|&wait| wait <= 12), "{waits:?}");
    }
}

#[test]
fn an_entity_that_keeps_changing_starves_no_other() {
    schedule! { Tick for App { #[budget(items = 1)] watch: [changed, history] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let [restless, doomed, _] = crowd(&mut world);
    assert_eq!(step!(tick, world), "0 +0");
    world.despawn(doomed).unwrap();
    let logs = [10, 11, 12, 13].map(|health| {
        set_health(&mut world, restless, health);
        step!(tick, world)
    });
    assert_eq!(logs, ["2 +2", "11 +1", "12 -1", "13 0>13"]);
}

#[test]
fn each_system_has_its_own_time_budget() {
    schedule! { Tick for App { #[budget(time = ms(2))] update: [visit, slow_pings] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    crowd::<3>(&mut world);
    (0..3).for_each(|n| world.send(Ping(n)).unwrap());
    assert_eq!([(); 3].map(|()| step!(tick, world)), ["0 1 p0 p1", "2 p2", "0 1"]);
}

#[test]
fn stages_share_a_deadline_and_the_last_still_gets_one_item() {
    schedule! { Tick for App {
        #[budget(shared)] first: [slow_pings],
        #[budget(shared, items = 3)] second: [visit],
    } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    crowd::<9>(&mut world);
    (0..4).for_each(|n| world.send(Ping(n)).unwrap());
    tick.set_shared_budget(Some(ms(3)));
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["p0 p1 p2 0", "p3 1 2"]);
    tick.set_shared_budget(Some(ms(0)));
    assert_eq!(step!(tick, world), "3");
    tick.set_shared_budget(None);
    assert_eq!(step!(tick, world), "4 5 6");
}
