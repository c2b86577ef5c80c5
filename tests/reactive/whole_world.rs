//! `&World` in systems and conditions, and `Local` beside `&mut World`.

use ecs::Threading;
use ecs::inspect::{Cause, Data};
use ecs::prelude::*;

use super::app::*;

#[system]
fn heal(health: &mut Health) {
    health.0 += 1;
}

#[system]
fn recruit(mut spawn: Spawn<Health>) {
    spawn.spawn(Health(100));
}

#[system]
fn total(world: &World<App>, mut runs: Local<u32>, mut pings: EventWriter<Ping>) {
    *runs += 1;
    pings.send(Ping(*runs * 1000 + world.view::<&Health>().iter().map(|it| it.0).sum::<u32>()));
}

#[condition]
fn is_crowded(world: &World<App>) -> bool {
    world.len() > 2
}

#[test]
fn a_shared_world_shows_earlier_writes_and_no_queued_command() {
    schedule! { Tick for App { update: [heal, recruit, total, #[run_if(!is_crowded)] heal, pings] } }
    for threading in [Threading::Single, Threading::Always] {
        let ((mut world, _), mut tick) = (app(), Tick::new());
        world.set_threading(threading);
        crowd::<2>(&mut world);
        assert_eq!([(); 3].map(|()| step!(tick, world)), ["1003", "2108", "3212"]);
    }
}

#[test]
fn a_shared_world_has_a_wave_to_itself() {
    #[system]
    fn close(mut gate: ResMut<Gate>) {
        gate.0 = false;
    }
    schedule! { Tick for App { update: [heal, close, total, recruit, history] } }
    let stage = Tick::new().describe().stages().next().unwrap();
    assert_eq!(stage.waves(), [vec![0, 1], vec![2], vec![3, 4]]);
    let system = stage.systems().nth(2).unwrap();
    assert_eq!((system.reads(), system.is_exclusive()), (vec![Data::World], false));
    let orderings = stage.orderings().into_iter();
    let by_world = orderings.filter(|it| it.causes == [Cause::Shares(Data::World)]);
    assert_eq!(
        Vec::from_iter(by_world.map(|it| (it.before, it.after))),
        [(0, 2), (1, 2), (2, 3), (2, 4)]
    );
}

#[test]
fn spawns_beside_a_shared_world_get_the_handles_that_they_would_without() {
    #[system]
    fn copy(
        me: Entity,
        _: With<Health>,
        world: &World<App>,
        mut spawn: (Spawn<Health>, Spawn<Tag>),
    ) {
        spawn.0.spawn(*world.get::<Health>(me).unwrap());
        spawn.1.spawn(Tag);
    }
    #[system]
    fn copy_plainly(health: &Health, mut spawn: (Spawn<Health>, Spawn<Tag>)) {
        spawn.0.spawn(*health);
        spawn.1.spawn(Tag);
    }
    #[system]
    fn found(world: &World<App>, mut spawn: Spawn<Health>) -> Entity {
        spawn.spawn(Health(world.len() as u32))
    }
    schedule! {
        Shared for App { update: [recruit, copy, recruit, #[budget(items = 1)] copy] }
        Plain for App { update: [recruit, copy_plainly, recruit, #[budget(items = 1)] copy_plainly] }
    }
    let [mut shared, mut plain] = [(); 2].map(|()| {
        let (mut world, _) = app();
        crowd::<7>(&mut world)[..4].iter().for_each(|&it| world.despawn(it).unwrap());
        world
    });
    Shared::new().run(&mut shared).and(Plain::new().run(&mut plain)).unwrap();
    assert_eq!(shared.run_with::<found>(()), plain.spawn(Health(13)));
    let [shared, plain] = [shared, plain].map(|mut world| {
        world.spawn(Health(0));
        Vec::from_iter(world.view::<(Entity, &Health)>().iter().map(|(me, it)| (me, it.0)))
    });
    assert_eq!(shared, plain);
}

#[test]
fn an_exclusive_system_can_have_locals() {
    #[system]
    fn count(mut runs: Local<u32>, world: &mut World<App>, mut made: (Local<Vec<Entity>>,)) {
        *runs += 1;
        made.0.push(world.spawn(Tag));
        let alive = made.0.iter().filter(|&&it| world.contains(it)).count();
        world.resource_mut::<Log>().note(format!("{}/{alive}", *runs));
    }
    schedule! { Tick for App { update: [count] } }
    let ((mut world, _), mut tick) = (app(), Tick::new());
    assert_eq!([(); 2].map(|()| step!(tick, world)), ["1/1", "2/2"]);
}

#[test]
fn an_observer_can_take_the_world_beside_commands() {
    use ecs::{Commands, OnAdd};

    #[derive(Component)]
    struct Egg;
    #[derive(Component)]
    struct Shell(usize);
    #[derive(Schema)]
    #[schema(components(Egg, Shell), observers(hatch))]
    struct Nest;

    #[system]
    fn hatch(_: OnAdd<Egg>, world: &World<Nest>, mut commands: Commands<Nest>) {
        commands.spawn(Shell(world.view::<&Egg>().count()));
    }

    let mut world = World::<Nest>::new();
    let eggs = [world.spawn(Egg), world.spawn(Egg)];
    assert_eq!(eggs.map(|egg| egg.index()), [0, 2]);
    assert_eq!(Vec::from_iter(world.view::<&Shell>().iter().map(|shell| shell.0)), [1, 2]);
}
