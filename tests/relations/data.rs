//! Links that carry data.

use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use ecs::prelude::*;
use ecs::{Error, LinksMut, Threading};

use crate::support::in_pool;

#[derive(Relation, Clone, Copy, Debug, PartialEq)]
#[relation(data, acyclic, cascade)]
struct Stack {
    count: u32,
}

impl Default for Stack {
    fn default() -> Self {
        Self { count: 1 }
    }
}

#[derive(Relation, Clone, Default)]
#[relation(data, many_to_many)]
struct Shares(Arc<()>);

#[derive(Relation, Clone, Debug, Default, PartialEq)]
#[relation(data)]
enum Feels {
    #[default]
    Nothing,
    Fear(u8),
}

#[derive(Relation, Clone, Default)]
#[relation(data)]
struct Carries<T>(T);

/// Neither `Send` nor `Clone`, which a relation without data needn't be.
#[derive(Relation)]
struct Marks<T>(PhantomData<T>);

#[derive(Component, Clone, Copy)]
struct Number(u32);

#[derive(Schema)]
#[schema(components(Number), relations(Stack, Shares, Feels, Carries<u8>, Carries<String>, Marks<Rc<u8>>))]
struct Game;

fn world_of<const N: usize>() -> (World<Game>, [Entity; N]) {
    let mut world = World::new();
    let all = std::array::from_fn(|at| world.spawn(Number(at as u32)));
    (world, all)
}

fn count(world: &World<Game>, source: Entity, target: Entity) -> Option<u32> {
    world.links::<Stack>().get(source, target).map(|stack| stack.count)
}

#[test]
fn a_value_is_given_read_replaced_and_written() -> Result<(), Error> {
    let (mut world, [bag, arrows, coins]) = world_of();
    world.link_with(arrows, bag, Stack { count: 20 })?;
    world.link::<Stack>(coins, bag)?;
    assert_eq!([count(&world, arrows, bag), count(&world, coins, bag)], [Some(20), Some(1)]);

    world.link::<Stack>(arrows, bag)?;
    assert_eq!(count(&world, arrows, bag), Some(20));
    world.link_with(arrows, bag, Stack { count: 5 })?;
    world.links_mut::<Stack>().get_mut(arrows, bag).unwrap().count -= 1;
    assert_eq!(count(&world, arrows, bag), Some(4));
    assert!(world.links::<Stack>().sources(bag).eq([arrows, coins]));

    assert_eq!(count(&world, bag, arrows), None);
    world.despawn(arrows)?;
    let heir = world.spawn(());
    world.link::<Stack>(heir, bag)?;
    assert_eq!(world.links_mut::<Stack>().get_mut(arrows, bag), None);
    assert_eq!(world.links_mut::<Stack>().targets_mut(arrows).count(), 0);
    Ok(())
}

#[test]
fn a_refused_link_leaves_the_old_one_with_its_value() -> Result<(), Error> {
    let (mut world, [chest, bag, coins]) = world_of();
    world.link_with(bag, chest, Stack { count: 2 })?;
    world.link_with(coins, bag, Stack { count: 3 })?;
    assert!(matches!(world.link_with(bag, coins, Stack { count: 9 }), Err(Error::Cycle { .. })));
    let dead = world.link_with(bag, Entity::PLACEHOLDER, Stack { count: 9 });
    assert!(matches!(dead, Err(Error::DeadLink { .. })));
    let all = Vec::from_iter(world.links::<Stack>().iter().map(|it| (it.0, it.1, it.2.count)));
    assert_eq!(all, [(bag, chest, 2), (coins, bag, 3)]);
    Ok(())
}

#[test]
fn a_value_is_dropped_when_its_link_goes() -> Result<(), Error> {
    let ((mut world, [a, b, c]), owner) = (world_of(), Arc::new(()));
    let held = || Arc::strong_count(&owner) - 1;
    for (source, target) in [(a, b), (a, c), (b, c), (c, c), (c, a), (a, b)] {
        world.link_with(source, target, Shares(owner.clone()))?;
    }
    assert_eq!(held(), 5);
    let snapshot = world.clone();
    world.unlink::<Shares>(a, b)?;
    assert_eq!(held(), 5 + 4);
    world.link::<Stack>(c, b)?;
    world.despawn(b)?;
    assert_eq!(held(), 5);
    world.clone_from(&snapshot);
    assert!(Arc::ptr_eq(&world.links::<Shares>().get(c, a).unwrap().0, &owner));
    drop((world, snapshot));
    assert_eq!(held(), 0);
    Ok(())
}

#[test]
fn data_can_be_an_enum_or_generic() -> Result<(), Error> {
    #[system]
    fn mark(me: Entity, _: Links<Marks<Rc<u8>>>, mut marks: Link<Marks<Rc<u8>>>) {
        marks.link(me, me);
    }
    let (mut world, [a, b]) = world_of();
    world.link_with(a, b, Feels::Fear(3))?;
    world.link_with(a, b, Carries(7_u8))?;
    world.link_with(b, a, Carries("gold".to_owned()))?;
    world.run::<mark>()?;
    let world = world.clone();
    assert_eq!(world.links::<Feels>().get(a, b), Some(&Feels::Fear(3)));
    assert_eq!(world.links::<Carries<u8>>().get(a, b).unwrap().0, 7);
    assert_eq!(world.links::<Carries<String>>().get(b, a).unwrap().0, "gold");
    assert_eq!(world.links::<Marks<Rc<u8>>>().len(), 2);
    Ok(())
}

#[test]
fn a_tree_gets_the_default_value() -> Result<(), Error> {
    let mut world = World::<Game>::new();
    let bag = world.spawn_tree::<Stack>(WithChildren(Number(0), [Number(1), Number(2)]))?;
    assert!(world.links::<Stack>().iter().map(|it| (it.1, it.2.count)).eq([(bag, 1); 2]));
    Ok(())
}

#[system]
fn stack_up(
    me: Entity,
    number: &Number,
    all: Query<Entity, With<Number>>,
    mut stacks: Link<Stack>,
) {
    let bag = all.iter().next().unwrap();
    if me != bag {
        stacks.link_with(me, bag, Stack { count: number.0 });
    }
}

#[system]
fn double(me: Entity, _: With<Number>, mut stacks: LinksMut<Stack>) {
    stacks.targets_mut(me).for_each(|(_, stack)| stack.count *= 2);
}

#[system]
fn weigh(me: Entity, number: &mut Number, stacks: Links<Stack>) {
    number.0 += stacks.target(me).map_or(0, |bag| stacks.get(me, bag).unwrap().count);
}

schedule! { Tick for Game { link: [stack_up], update: [double, weigh] } }

#[test]
fn systems_give_one_result_on_any_number_of_threads() {
    for (threads, threading) in [(1, Threading::Single), (4, Threading::Always)] {
        let (mut world, all) = world_of::<300>();
        world.set_threading(threading);
        in_pool(threads, || Tick::new().run(&mut world)).unwrap();
        assert!(world.links::<Stack>().sources(all[0]).eq(all[1..].iter().copied()));
        assert!(world.view::<&Number>().iter().map(|it| it.0).eq((0..300).map(|it| 3 * it)));
    }
}
