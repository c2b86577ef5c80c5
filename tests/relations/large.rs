//! A million deep and a million wide. Recursion would overflow a test's stack here, and
//! quadratic work would never end.

use ecs::prelude::*;

use super::family::*;
use crate::support::Dice;

const MILLION: usize = 1_000_000;

fn million() -> (World<Family>, Vec<Entity>) {
    let mut world = World::<Family>::new();
    let all = world.spawn_batch((0..MILLION).map(|_| (Offset(1, -1), Position(0, 0))));
    (world, all.collect())
}

fn shuffled(mut entities: Vec<Entity>) -> Vec<Entity> {
    let mut dice = Dice(1);
    (1..entities.len()).for_each(|at| entities.swap(at, dice.below(at as u32 + 1) as usize));
    entities
}

fn check_chain(mut world: World<Family>, chain: &[Entity]) {
    let (top, bottom) = (chain[0], chain[MILLION - 1]);
    assert!(world.link::<ChildOf>(top, bottom).is_err());
    let links = world.links::<ChildOf>();
    assert!(links.descendants(top).eq(chain[1..].iter().copied()));
    assert!(links.ancestors(bottom).eq(chain.iter().rev().skip(1).copied()));
    world.run::<place>().unwrap();
    assert_eq!(*world.get::<Position>(bottom).unwrap(), Position(1_000_000, -1_000_000));
    world.despawn(top).unwrap();
    assert!(world.is_empty() && world.links::<ChildOf>().is_empty());
}

#[test]
fn a_chain_is_built_from_the_top() {
    let (mut world, chain) = million();
    chain.windows(2).for_each(|pair| world.link::<ChildOf>(pair[1], pair[0]).unwrap());
    check_chain(world, &chain);
}

#[test]
fn a_chain_is_built_from_the_bottom() {
    let (mut world, chain) = million();
    chain.windows(2).rev().for_each(|pair| world.link::<ChildOf>(pair[1], pair[0]).unwrap());
    check_chain(world, &chain);
}

#[test]
fn a_chain_is_built_from_short_pieces() {
    let (mut world, chain) = million();
    for pair in chain.chunks(2).chain(chain[1..].chunks_exact(2)) {
        world.link::<ChildOf>(pair[1], pair[0]).unwrap();
    }
    check_chain(world, &chain);
}

#[test]
fn children_are_unlinked_moved_and_despawned_in_any_order() {
    let (mut world, young) = million();
    let (parent, aunt) = (world.spawn(()), world.spawn(()));
    young.iter().for_each(|&child| world.link::<ChildOf>(child, parent).unwrap());
    assert_eq!(children(&world, parent), young);

    let (first, rest) = young.split_at(MILLION / 4);
    let (middle, last) = rest.split_at(MILLION / 2);
    for (at, child) in shuffled(middle.to_vec()).into_iter().enumerate() {
        match at % 2 {
            0 => world.despawn(child).unwrap(),
            _ => world.link::<ChildOf>(child, aunt).unwrap(),
        }
    }
    assert_eq!(children(&world, parent), [first, last].concat());
    last.iter().rev().for_each(|&child| world.despawn(child).unwrap());
    first.iter().for_each(|&child| world.unlink::<ChildOf>(child, parent).unwrap());
    assert_eq!(children(&world, parent), []);
    world.despawn(aunt).unwrap();
    assert_eq!(world.len(), 1 + first.len());
}

#[test]
fn a_source_loses_a_million_targets_in_any_order() {
    let (mut world, parts) = million();
    let machine = world.spawn(());
    parts.iter().for_each(|&part| world.link::<Needs>(machine, part).unwrap());
    assert_eq!(world.links::<Needs>().targets(machine).len(), MILLION);
    shuffled(parts).into_iter().for_each(|part| world.unlink::<Needs>(machine, part).unwrap());
    assert!(world.links::<Needs>().is_empty());
}

#[test]
fn a_million_with_one_value_leave_its_index_in_any_order() {
    let mut world = World::<Family>::new();
    let team: Vec<_> = world.spawn_batch((0..MILLION).map(|_| Team(1))).collect();
    assert!(world.lookup::<Team>().all(&Team(1)).eq(team.iter().copied()));
    shuffled(team).into_iter().for_each(|member| world.despawn(member).unwrap());
    assert_eq!(world.lookup::<Team>().all(&Team(1)).next(), None);
}
