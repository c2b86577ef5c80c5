//! Events that a per-entity system reads as each entity's own.

use ecs::prelude::*;
use ecs::{Received, Threading};

use super::app::{Gate, Health, Log, Tag, is_open, logged, step};

#[derive(Event)]
#[event(target = 0)]
struct Hit(Entity, u32);
#[derive(Event)]
#[event(target = patient, expire)]
struct Heal {
    patient: Entity,
}

#[derive(Schema)]
#[schema(components(Health, Tag), resources(Log, Gate), events(Hit, Heal))]
struct Game;

#[system]
fn suffer(health: &Health, _: Without<Tag>, hits: Received<Hit>, mut log: ResMut<Log>) {
    log.note(format!("{}:{:?}", health.0, Vec::from_iter(hits.map(|hit| hit.1))));
}

schedule! { Tick for Game { update: [suffer] } }

#[test]
fn only_the_targets_are_visited_each_once_with_its_own_events() {
    for threading in [Threading::Single, Threading::Always] {
        let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
        world.set_threading(threading);
        let all = Vec::from_iter(world.spawn_batch((0..1000).map(Health)));
        for (target, damage) in [(700, 1), (3, 2), (700, 3)] {
            world.send(Hit(all[target], damage)).unwrap();
        }
        assert_eq!([(); 2].map(|()| step!(tick, world)), ["700:[1, 3] 3:[2]", ""]);
    }
}

#[test]
fn an_event_for_a_dead_or_unfit_target_is_passed_over() {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let (dead, tagged) = (world.spawn(Health(1)), world.spawn((Health(2), Tag)));
    world.despawn(dead).unwrap();
    let heir = world.spawn(Health(3));
    assert_eq!(heir.index(), dead.index());
    for (target, damage) in [(dead, 1), (tagged, 2), (heir, 3), (Entity::PLACEHOLDER, 4)] {
        world.send(Hit(target, damage)).unwrap();
    }
    assert_eq!(step!(tick, world), "3:[3]");
    world.remove::<Tag>(tagged).unwrap();
    assert_eq!(step!(tick, world), "");
}

#[test]
fn two_readers_visit_the_targets_of_either_and_one_can_expire() {
    #[system]
    fn tally(health: &mut Health, hits: Received<Hit>, heals: Received<Heal>) {
        health.0 += heals.count() as u32 * 10;
        for hit in hits {
            health.0 -= hit.1;
        }
        health.0 += 100;
    }
    schedule! { Tick for Game { update: [#[run_if(is_open)] tally] } }
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let all @ [both, healed, late, _] = [5; 4].map(|health| world.spawn(Health(health)));
    world.send(Hit(both, 1)).and(world.send(Heal { patient: late })).unwrap();
    tick.run(&mut world).unwrap();
    world.insert_resource(Gate(true));
    [both, healed].into_iter().for_each(|patient| world.send(Heal { patient }).unwrap());
    tick.run(&mut world).unwrap();
    assert_eq!(all.map(|it| world.get::<Health>(it).unwrap().0), [114, 115, 5, 5]);
}

#[test]
fn a_filter_on_changes_still_applies() {
    #[system]
    fn fresh(health: &Health, _: Changed<Health>, _: Received<Hit>, mut log: ResMut<Log>) {
        log.note(health.0);
    }
    schedule! { Tick for Game { update: [fresh] } }
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let [old, new] = [1, 2].map(|health| world.spawn(Health(health)));
    assert_eq!(step!(tick, world), "");
    world.insert(new, Health(3)).unwrap();
    world.send(Hit(old, 0)).and(world.send(Hit(new, 0))).unwrap();
    assert_eq!(step!(tick, world), "3");
}

#[test]
fn it_runs_on_demand() {
    let mut world = World::<Game>::new();
    let [one, other] = [1, 2].map(|health| world.spawn(Health(health)));
    world.send(Hit(one, 8)).and(world.send(Hit(other, 9))).unwrap();
    world.run_on::<suffer>(other).unwrap();
    assert_eq!(logged(&mut world), "2:[9]");
}
