//! Structural changes from systems: when they take effect, and in what order.

use ecs::Error;
use ecs::prelude::*;

#[derive(Component, Debug, PartialEq)]
#[component(toggle)]
struct Level(u32);
#[derive(Component)]
#[component(requires(Level))]
struct Crown;
/// The handles that systems were given by `Spawn`.
#[derive(Resource, Default)]
struct Born(Vec<Entity>);
#[derive(Resource, Default)]
struct Counts(Vec<usize>);

#[derive(Schema)]
#[schema(components(Level, Crown), resources(Born, Counts))]
struct Game;

fn levels(world: &World<Game>) -> Vec<u32> {
    world.view::<&Level>().iter().map(|level| level.0).collect()
}

fn at_level_one() -> World<Game> {
    let mut world = World::new();
    world.spawn(Level(1));
    world
}

#[system]
fn breed(mut spawn: Spawn<Level>, mut born: ResMut<Born>) {
    born.0.push(spawn.spawn(Level(5)));
}

#[system]
fn count(all: Query<&Level>, mut counts: ResMut<Counts>) {
    counts.0.push(all.count());
}

#[system]
fn set_level<const N: u32>(me: Entity, _: With<Level>, mut insert: Insert<Level>) {
    insert.insert(me, Level(N));
}

#[test]
fn commands_wait_for_the_end_of_the_stage() {
    schedule! { Tick for Game { first: [breed, count], second: [count] } }
    let mut world = World::new();
    Tick::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Counts>().0, [0, 1]);
}

#[test]
fn an_exclusive_system_sees_the_commands_so_far() {
    #[system]
    fn inspect(world: &mut World<Game>) {
        let len = world.len();
        world.resource_mut::<Counts>().0.push(len);
        world.spawn(Level(0));
    }
    schedule! { Tick for Game { update: [breed, count, inspect, breed, count, inspect] } }
    let mut world = World::new();
    Tick::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Counts>().0, [0, 1, 2, 3]);
    assert_eq!(levels(&world), [5, 0, 5, 0]);
}

#[test]
fn calls_keep_their_order_across_parameters() {
    #[system]
    fn renew(me: Entity, mut insert: Insert<Level>, mut remove: Remove<Level>) {
        remove.remove(me);
        insert.insert(me, Level(2));
    }
    #[system]
    fn juggle(me: Entity, mut a: Insert<Level>, mut b: Insert<Level>, mut toggle: Toggle<Level>) {
        b.insert(me, Level(3));
        toggle.set(me, false);
        a.insert(me, Level(4));
        b.insert(me, Level(5));
        a.insert(me, Level(6));
    }
    let mut world = at_level_one();
    world.run::<renew>().unwrap();
    assert_eq!(levels(&world), [2]);
    world.run::<juggle>().unwrap();
    assert_eq!(levels(&world), [6]);
}

#[test]
fn calls_keep_their_order_through_custom_parameters_and_sets() {
    #[derive(SystemParam)]
    struct Nursery<'a> {
        spawn: Spawn<'a, Level>,
    }
    #[system]
    fn interleave(mut set: ParamSet<(Spawn<Level>, Spawn<Level>)>, mut nursery: Nursery) {
        nursery.spawn.spawn(Level(1));
        set.p1().spawn(Level(2));
        set.p0().spawn(Level(3));
        nursery.spawn.spawn(Level(4));
    }
    let mut world = World::new();
    world.run::<interleave>().unwrap();
    assert_eq!(levels(&world), [1, 2, 3, 4]);
}

#[test]
fn systems_apply_in_listed_order() {
    schedule! { Tick for Game { update: [set_level::<3>, parallel[set_level::<4>, set_level::<2>]] } }
    let mut world = at_level_one();
    Tick::new().run(&mut world).unwrap();
    assert_eq!(levels(&world), [2]);
}

#[test]
fn a_new_handle_can_be_used_at_once() {
    #[system]
    fn twins(mut despawn: Despawn, mut toggle: Toggle<Level>, mut spawn: Spawn<Level>) {
        let [first, second] = [1, 2].map(|level| spawn.spawn(Level(level)));
        despawn.despawn(first);
        toggle.set(second, false);
    }
    #[system]
    fn crown(born: Res<Born>, alive: Query<Entity>, mut insert: Insert<Crown>) {
        assert!(!alive.contains(born.0[0]));
        insert.insert(born.0[0], Crown);
    }
    schedule! { Tick for Game { update: [twins, breed, crown] } }
    let (mut world, mut tick) = (World::new(), Tick::new());
    tick.run(&mut world).unwrap();
    assert_eq!(tick.skipped(), []);
    assert_eq!((world.len(), levels(&world)), (2, vec![5]));
    assert!(world.has::<Crown>(world.resource::<Born>().0[0]));
}

#[test]
fn skips_are_listed_for_one_tick_with_system_entity_and_reason() {
    #[system]
    fn blunder(
        me: Entity,
        _: With<Level>,
        mut spawn: Spawn<(Crown, Option<Level>)>,
        mut remove: Remove<Crown>,
        mut despawn: Despawn,
        mut born: ResMut<Born>,
    ) {
        remove.remove(me);
        born.0.push(spawn.spawn((Crown, None)));
        despawn.despawn(me);
    }
    schedule! { Tick for Game { update: [blunder, set_level::<2>], after: [count] } }
    let (mut world, mut tick) = (World::new(), Tick::new());
    let victim = world.spawn(Level(1));
    tick.run(&mut world).unwrap();

    let stillborn = world.resource::<Born>().0[0];
    let culprits: Vec<_> = tick.skipped().iter().map(|skip| (skip.system, skip.entity)).collect();
    assert_eq!(culprits, [("blunder", victim), ("blunder", stillborn), ("set_level", victim)]);
    let reasons: Vec<_> = tick.skipped().iter().map(|skip| &skip.reason).collect();
    assert!(matches!(
        reasons[..],
        [Error::MissingComponent { .. }, Error::Requires { .. }, Error::NoSuchEntity { .. }]
    ));

    world.spawn_batch([(); 3]);
    assert!(!world.contains(stillborn));
    tick.run(&mut world).unwrap();
    assert_eq!(tick.skipped(), []);
}
