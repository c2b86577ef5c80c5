//! Iteration in the order of a key, and over pairs.

use ecs::prelude::*;

use super::family::*;
use crate::support::SIZES;

#[test]
fn sorting_is_stable_and_puts_nan_last() {
    let mut world = World::<Family>::new();
    for (order, (top, bottom)) in [(0, 0), (4, 2), (1, 0), (2, 1), (-1, 1)].into_iter().enumerate()
    {
        world.spawn((Position(top, bottom), Offset(order as i32, 0)));
    }
    let (all, mut calls) = (world.view::<(&Position, &Offset)>(), 0);
    let sorted = all.sorted_by_key(|(at, _)| {
        calls += 1;
        at.0 as f32 / at.1 as f32
    });
    assert_eq!(sorted.map(|(_, order)| order.0).collect::<Vec<_>>(), [4, 1, 3, 2, 0]);
    assert_eq!(calls, 5);
}

#[test]
fn sorted_items_can_be_written_across_tables() {
    let mut world = World::<Family>::new();
    world.spawn_batch((0..200).map(|n| (Position(n * 77 % 200, -1), (n % 3 == 0).then_some(Lit))));
    let mut all = world.query::<&mut Position>();
    for (rank, mut at) in all.sorted_by_key_mut(|at| at.0).enumerate() {
        at.1 = rank as i32;
    }
    assert!(all.iter().all(|at| at.0 == at.1));
}

#[test]
fn each_two_matches_are_paired_once_with_the_earlier_first() {
    for size in SIZES {
        let mut world = World::<Family>::new();
        world
            .spawn_batch((0..size).map(|n| (Position(0, 0), Lit, (n % 3 == 0).then_some(Team(1)))));
        world.spawn((Position(0, 0), Off(Lit)));
        let mut lit = world.query_filtered::<(Entity, &mut Position), With<Lit>>();
        let order: Vec<_> = lit.iter().map(|(entity, _)| entity).collect();
        let mut expected = Vec::new();
        for (at, &first) in order.iter().enumerate() {
            expected.extend(order[at + 1..].iter().map(|&second| (first, second)));
        }
        assert!(lit.pairs().map(|(one, other)| (one.0, other.0)).eq(expected.iter().copied()));

        let mut visited = Vec::new();
        lit.for_each_pair(|(first, one), (second, other)| {
            visited.push((first, second));
            one.0 += 1;
            other.1 += 1;
        });
        assert_eq!(visited, expected);
        let counts = (0..size as i32).map(|at| Position(size as i32 - 1 - at, at));
        assert!(lit.iter().map(|(_, at)| *at).eq(counts));
    }
}
