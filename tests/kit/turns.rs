//! `SpawnDetached` and `Shuffled`.

use ecs::prelude::*;
use ecs::{Error, Seed, Shuffled, SpawnDetached, Threading};

use crate::support::{in_pool, sorted};

#[derive(Component, Clone, Copy)]
struct Number(u32);
#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
#[component(key)]
struct Name(u32);
#[derive(Component)]
#[component(sparse)]
struct Resting;
#[derive(Resource, Default)]
struct Order(Vec<u32>);

#[derive(Schema)]
#[schema(components(Number, Name, Resting), resources(Seed, Order))]
struct Village;

fn village(count: u32) -> World<Village> {
    let mut world = World::new();
    world.spawn_batch((0..count).map(Number));
    world
}

#[test]
fn detached_spawns_get_the_handles_that_a_plain_loop_would() {
    #[system]
    fn divide(me: Entity, number: &Number, mut born: SpawnDetached<Number>, mut dead: Despawn) {
        if number.0.is_multiple_of(5) {
            dead.despawn(me);
        }
        (0..number.0 % 3).for_each(|nth| born.spawn(Number(number.0 * 2 + nth + 1)));
    }

    schedule! { Tick for Village { update: [divide] } }
    let all = |world: &World<Village>| {
        Vec::from_iter(
            world.view::<(Entity, &Number)>().iter().map(|(entity, number)| (entity, number.0)),
        )
    };
    let mut plain = village(700);
    for _ in 0..2 {
        for (entity, number) in all(&plain) {
            if number % 5 == 0 {
                plain.despawn(entity).unwrap();
            }
            (0..number % 3).for_each(|nth| _ = plain.spawn(Number(number * 2 + nth + 1)));
        }
    }
    for threads in [1, 2, 8] {
        let (mut world, mut tick) = (village(700), Tick::new());
        world.set_threading(Threading::Always);
        in_pool(threads, || (0..2).try_for_each(|_| tick.run(&mut world))).unwrap();
        assert_eq!(all(&world), all(&plain), "{threads} threads");
    }
    assert!(Tick::new().describe().systems().all(|system| system.may_spread()));
}

#[test]
fn a_detached_spawn_that_is_refused_is_listed() {
    #[system]
    fn christen(number: &Number, mut born: SpawnDetached<Name>) {
        born.spawn(Name(number.0 / 2));
    }

    let mut world = village(3);
    world.run::<christen>().unwrap();
    let [skipped] = world.skipped() else { panic!("{:?}", world.skipped()) };
    assert!(
        skipped.entity == Entity::PLACEHOLDER
            && matches!(skipped.reason, Error::DuplicateKey { .. })
    );
    assert_eq!(world.spawn(Number(0)).index(), 5);
}

#[system]
fn speak(number: &mut Number, mut order: ResMut<Order>, _: Without<Resting>, _: Shuffled) {
    order.0.push(number.0);
}

schedule! { Meeting for Village { update: [speak] } }

fn next_order(world: &mut World<Village>) -> Vec<u32> {
    Meeting::new().run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Order>().0)
}

#[test]
fn each_run_visits_every_match_once_in_a_new_order() {
    let orders = |seed, threads| {
        let mut world = village(100);
        world.spawn_batch((100..200).map(|number| (Number(number), Resting)));
        (100..150).for_each(|number| _ = world.try_spawn((Number(number), Name(number))).unwrap());
        world.insert_resource(Seed(seed));
        world.set_threading(Threading::Always);
        in_pool(threads, || [next_order(&mut world), next_order(&mut world)])
    };
    let [first, second] = orders(1, 1);
    assert!(
        first != second && !first.is_sorted() && first[..50].iter().any(|&number| number >= 100)
    );
    assert_eq!(
        [sorted(first.clone()), sorted(second.clone())],
        [(); 2].map(|()| Vec::from_iter(0..150))
    );
    assert_ne!(orders(2, 1)[0], first);
    assert_eq!([orders(1, 2), orders(1, 8)], [(); 2].map(|()| [first.clone(), second.clone()]));
}

#[test]
fn everyone_goes_first_about_as_often() {
    let (mut world, mut firsts) = (village(4), [0; 4]);
    (0..2000).for_each(|_| firsts[next_order(&mut world)[0] as usize] += 1);
    assert!(firsts.iter().all(|count| (420..580).contains(count)), "{firsts:?}");
    assert_eq!(next_order(&mut village(0)), [0_u32; 0]);
}

#[test]
fn a_custom_parameter_can_shuffle_and_commands_follow_the_order() {
    #[derive(SystemParam)]
    struct InTurn<'a> {
        order: ResMut<'a, Order>,
        _shuffled: Shuffled,
    }

    #[system]
    fn echo(number: &Number, mut turn: InTurn, mut born: SpawnDetached<Name>) {
        turn.order.0.push(number.0);
        born.spawn(Name(number.0));
    }

    let mut world = village(80);
    world.run::<echo>().unwrap();
    let order = &world.resource::<Order>().0;
    assert!(
        !order.is_sorted()
            && world.view::<&Name>().iter().map(|name| name.0).eq(order.iter().copied())
    );
}
