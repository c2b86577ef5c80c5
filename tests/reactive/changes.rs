//! `Changes`: each addition, update and removal once.

use ecs::Error;
use ecs::prelude::*;

use super::app::*;
use crate::support::panic_of;

schedule! { History for App { watch: [history] } }

#[test]
fn each_way_of_leaving_gives_the_last_value() {
    let ((mut world, _), mut tick) = (app(), History::new());
    let [a, b, c, _] = crowd(&mut world);
    assert_eq!(step!(tick, world), "+0 +1 +2 +3");
    set_health(&mut world, a, 5);
    set_health(&mut world, a, 6);
    world.insert(b, Health(7)).unwrap();
    assert_eq!(step!(tick, world), "0>6 1>7");
    set_health(&mut world, a, 8);
    world.despawn(a).unwrap();
    assert_eq!(world.remove::<Health>(b).unwrap().0, 7);
    world.discard::<Health>(c).unwrap();
    world.clear();
    assert_eq!(step!(tick, world), "-8 -7 -2 -3");
    assert_eq!(step!(tick, world), "");
}

#[test]
fn a_slot_that_is_reused_between_runs_tells_of_each_holder() {
    let ((mut world, _), mut tick) = (app(), History::new());
    let mut holder = world.spawn(Health(0));
    assert_eq!(step!(tick, world), "+0");
    for health in 1..4 {
        world.despawn(holder).unwrap();
        holder = world.spawn(Health(health));
    }
    assert_eq!(step!(tick, world), "-0 +1 -1 +2 -2 +3");
}

#[system]
fn moves(mut changes: Changes<Position>, mut shields: Changes<Shield>, mut log: ResMut<Log>) {
    changes.read().for_each(|change| log.note(describe(&change, |at| 10 * at.x + at.y)));
    shields.read().for_each(|change| log.note(describe(&change, |_| 0)));
}

#[test]
fn split_and_disabled_zero_sized_components_are_reported() {
    schedule! { Tick for App { watch: [moves] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let [a, _] = [1, 3].map(|x| world.spawn(Position { x, y: x + 1 }));
    world.insert(a, Off(Shield)).unwrap();
    assert_eq!(step!(tick, world), "+12 +34 +0");
    world.get_mut::<Position>(a).unwrap().y = 9;
    world.set_enabled::<Shield>(a, true).unwrap();
    assert_eq!(step!(tick, world), "12>19 >0");
    world.despawn(a).unwrap();
    assert_eq!(step!(tick, world), "-19 -0");
}

#[system]
fn reap(me: Entity, _: Changed<Health>, mut despawn: Despawn) {
    despawn.despawn(me);
}

#[system]
fn decorate(me: Entity, _: Changed<Health>, mut tags: Insert<Tag>) {
    tags.insert(me, Tag);
}

#[test]
fn later_reactions_cope_with_one_that_despawns_its_trigger() {
    schedule! { Tick for App { react: [reap, decorate, history], later: [changed, history] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let entity = world.spawn(Health(4));
    assert_eq!(step!(tick, world), "+4 +4 -4");
    let [skipped] = tick.skipped() else { panic!("{:?}", tick.skipped()) };
    assert_eq!((skipped.system, skipped.entity), ("decorate", entity));
    assert_eq!(step!(tick, world), "-4");
}

#[system]
fn fragile(mut changes: Changes<Health>, gate: Res<Gate>, mut log: ResMut<Log>) {
    for change in changes.read() {
        log.note(describe(&change, |health| health.0));
        assert!(gate.0);
    }
}

#[test]
fn a_reader_that_panics_goes_on_where_it_stopped() {
    schedule! { Tick for App { watch: [fragile] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    crowd::<3>(&mut world);
    panic_of(|| tick.run(&mut world));
    world.resource_mut::<Gate>().0 = true;
    assert_eq!(step!(tick, world), "+0 +1 +2");
}

#[system]
fn count(mut changes: Changes<Health>, mut log: ResMut<Log>) {
    log.note(changes.read().count());
}

#[test]
fn a_stalled_reader_is_told_how_many_removals_it_missed() {
    const KEPT: usize = 1 << 20;
    schedule! { Tick for App { watch: [count] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    tick.attach(&mut world).unwrap();
    for _ in 0..KEPT + 3 {
        let entity = world.spawn(Health(0));
        world.despawn(entity).unwrap();
    }
    assert!(matches!(cause(tick.run(&mut world)), Error::Missed { what: "Health", count: 3, .. }));
    assert_eq!(logged(&mut world), (2 * KEPT).to_string());
}

#[system]
fn replace_world(world: &mut World<App>) {
    *world = World::new();
    world.spawn(Health(9));
}

#[test]
fn a_schedule_with_a_place_refuses_any_other_world() {
    let ((mut world, _), (mut other, _), mut tick) = (app(), app(), History::new());
    crowd::<1>(&mut world);
    crowd::<2>(&mut other);
    tick.attach(&mut world).unwrap();
    assert_eq!(tick.run(&mut other), Err(Error::OtherWorld));
    assert_eq!(tick.run_stage(History::WATCH, &mut other), Err(Error::OtherWorld));
    assert_eq!([logged(&mut other), step!(tick, world)], ["", "+0"]);

    schedule! { Swap for App { all: [history, replace_world, history, changed, pings] } }
    assert_eq!(cause(Swap::new().run(&mut world)), Error::OtherWorld);
    assert_eq!(logged(&mut world), "");
}
