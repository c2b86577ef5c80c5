//! `Added` and `Changed`, and each way of writing that they must notice.

use ecs::prelude::*;

use super::app::*;

#[system]
fn added(health: &Health, _: Added<Health>, mut log: ResMut<Log>) {
    log.note(format!("+{}", health.0));
}

schedule! { Watch for App { watch: [added, changed] } }

#[system]
fn visit(_health: &mut Health, _: With<Tag>) {}

#[system]
fn visit_optional(_health: Option<&mut Health>, _: With<Tag>) {}

#[system]
fn write_odd(mut health: Mut<Health>) {
    if health.0 % 2 == 1 {
        health.0 += 10;
    }
}

#[test]
fn each_way_of_writing_marks_just_its_entities() {
    type Write = fn(&mut World<App>, Entity);
    let writes: [(Write, &str); 13] = [
        (|w, _| w.run::<visit>().unwrap(), "1"),
        (|w, _| w.run::<visit_optional>().unwrap(), "1"),
        (|w, _| w.run::<write_odd>().unwrap(), "11"),
        (|w, e| set_health(w, e, 7), "7"),
        (|w, e| assert_eq!(w.get_mut::<Health>(e).unwrap().0, 1), ""),
        (|w, e| w.get_mut::<Health>(e).unwrap().into_inner().0 = 8, "8"),
        (|w, e| drop(w.query::<&mut Health>().get_mut(e)), "1"),
        (|w, _| w.query::<&mut Health>().iter_mut().take(2).for_each(drop), "0 2"),
        (|w, _| w.query::<Mut<Health>>().iter_mut().for_each(drop), ""),
        (|w, _| w.query_filtered::<&mut Health, Without<Tag>>().blocks_mut().for_each(drop), "0 2"),
        (|w, _| w.query::<&mut Health>().blocks().for_each(drop), ""),
        (|w, e| w.insert(e, Health(9)).unwrap(), "9"),
        (|w, e| w.discard::<Tag>(e).unwrap(), ""),
    ];
    for (case, (write, expected)) in writes.into_iter().enumerate() {
        let ((mut world, _), mut tick) = (app(), Watch::new());
        let [_, tagged, _] = crowd(&mut world);
        world.insert(tagged, Tag).unwrap();
        world.spawn(Tag);
        assert_eq!(step!(tick, world), "+0 +1 +2 0 1 2");
        write(&mut world, tagged);
        assert_eq!(step!(tick, world), expected, "case {case}");
        assert_eq!(step!(tick, world), "", "case {case}");
    }
}

#[test]
fn a_batch_and_a_second_insertion_are_additions() {
    let ((mut world, _), mut tick) = (app(), Watch::new());
    let all: Vec<_> = world.spawn_batch((0..3).map(Health)).collect();
    assert_eq!(step!(tick, world), "+0 +1 +2 0 1 2");
    world.remove::<Health>(all[0]).unwrap();
    world.insert(all[0], Health(5)).unwrap();
    set_health(&mut world, all[1], 6);
    world.despawn(all[1]).unwrap();
    world.spawn(Tag);
    assert_eq!(step!(tick, world), "+5 5");
}

#[system]
fn either(health: &Health, _: Or<(Changed<Shield>, Changed<Position>)>, mut log: ResMut<Log>) {
    log.note(health.0);
}

#[test]
fn enabling_is_a_change_and_or_gives_each_entity_once() {
    schedule! { Tick for App { watch: [either] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let all: [_; 4] = crowd(&mut world);
    all.iter().for_each(|&e| world.insert(e, (Shield, Position { x: 0, y: 0 })).unwrap());
    assert_eq!(step!(tick, world), "0 1 2 3");
    world.set_enabled::<Shield>(all[0], false).unwrap();
    world.set_enabled::<Shield>(all[1], true).unwrap();
    assert_eq!(step!(tick, world), "");
    world.set_enabled::<Shield>(all[0], true).unwrap();
    world.get_mut::<Position>(all[0]).unwrap().x = 1;
    world.get_mut::<Position>(all[3]).unwrap().y = 1;
    assert_eq!(step!(tick, world), "0 3");
}

#[system]
fn survey(
    fresh: Query<&Health, Changed<Health>>,
    wider: Query<Entity, Or<(Changed<Health>, With<Tag>)>>,
    mut log: ResMut<Log>,
) {
    let by_iter: u32 = fresh.iter().map(|health| health.0).sum();
    let by_blocks: u32 = fresh.blocks().flatten().map(|health| health.0).sum();
    log.note(format!("{} {by_iter} {by_blocks} {}", fresh.count(), wider.count()));
}

#[test]
fn a_query_filters_by_change_however_it_is_read() {
    schedule! { Tick for App { watch: [survey] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    let all: [_; 200] = crowd(&mut world);
    world.spawn(Tag);
    assert_eq!(step!(tick, world), "200 19900 19900 201");
    [0, 63, 64, 199].into_iter().for_each(|at| set_health(&mut world, all[at], 5));
    assert_eq!(step!(tick, world), "4 20 20 5");
    assert_eq!(step!(tick, world), "0 0 0 1");
}

#[system]
fn bump(health: &mut Health, _: Changed<Health>) {
    health.0 += 1;
}

#[test]
fn a_system_sees_the_writes_of_others_but_not_its_own() {
    schedule! { Tick for App { update: [changed, bump, changed] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    world.spawn(Health(0));
    assert_eq!([(); 3].map(|()| step!(tick, world)), ["0 1", "1", ""]);
}

#[test]
fn a_watcher_that_sleeps_past_a_sixteen_bit_count_misses_and_invents_nothing() {
    let ((mut world, _), mut busy, mut sleepy) = (app(), Watch::new(), Watch::new());
    let [_, once, often] = crowd(&mut world);
    assert_eq!(step!(busy, world), step!(sleepy, world));
    set_health(&mut world, once, 7);
    assert_eq!(step!(busy, world), "7");
    for n in 0..=70_000 {
        set_health(&mut world, often, n);
        assert_eq!(step!(busy, world), n.to_string());
    }
    assert_eq!(step!(sleepy, world), "7 70000");
}

#[test]
fn a_system_can_command_the_entities_that_changed_or_have_a_marker() {
    #[derive(Component)]
    #[component(track)]
    struct Hp(u32);
    #[derive(Component)]
    struct Doomed;
    #[derive(Schema)]
    #[schema(components(Hp, Doomed))]
    struct Game;

    #[system]
    fn reap(entity: Entity, _: Or<(Changed<Hp>, With<Doomed>)>, mut despawn: Despawn) {
        despawn.despawn(entity);
    }
    schedule! { Tick for Game { update: [reap] } }

    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    for _ in 0..2 {
        world.spawn_batch((0..100).map(Hp));
        world.spawn(Doomed);
        assert_eq!(world.view::<&Hp>().iter().map(|hp| hp.0).max(), Some(99));
        tick.run(&mut world).unwrap();
        assert!(world.is_empty());
    }
}
