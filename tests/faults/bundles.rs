//! Panics in the `Drop` of a derived bundle, on each way into a world.

use ecs::prelude::*;

use super::fuse::{Site, trip};
use super::game::*;
use super::inject::Leaves::{AllOrNothing, AnyPart};
use super::inject::inject;

use Site::{Drop, Eq, Hash};

/// Only a struct whose fields are `Copy` can have both a `Drop` and the derive.
#[derive(Bundle)]
struct Guarded(Twins);

impl std::ops::Drop for Guarded {
    fn drop(&mut self) {
        trip(Drop);
    }
}

#[derive(Bundle)]
struct Hollow;

impl std::ops::Drop for Hollow {
    fn drop(&mut self) {
        trip(Drop);
    }
}

/// It has values on both sides of the `Drop`.
#[derive(Bundle)]
struct Nested(Sparse, Option<Guarded>, Tabled);

fn nested(n: u32) -> Nested {
    Nested(Sparse::of(n), Some(Guarded(Twins(n, n))), Tabled::of(n))
}

/// It takes the fast path for ordinary columns.
fn plain(n: u32) -> (Migrated, Hollow, Tabled) {
    (Migrated::of(n), Hollow, Tabled::of(n))
}

#[test]
fn spawning() {
    inject(AllOrNothing, &[Drop], |it| it.world.spawn(plain(8)));
    inject(AllOrNothing, &[Drop], |it| it.world.spawn(nested(8)));
    inject(AllOrNothing, &[Drop, Hash], |it| it.world.try_spawn((nested(8), Key::of(8))).unwrap());
}

#[test]
fn spawning_a_batch() {
    inject(AnyPart, &[Drop], |it| it.world.spawn_batch((0..5).map(plain)));
    inject(AnyPart, &[Drop], |it| it.world.spawn_batch((0..5).map(nested)));
}

#[test]
fn spawning_a_tree() {
    let tree = || WithChildren(nested(8), ([plain(9)], vec![nested(10), nested(11)]));
    inject(AllOrNothing, &[Drop], |it| it.world.spawn_tree::<ChildOf>(tree()).unwrap());
}

#[test]
fn inserting() {
    inject(AllOrNothing, &[Drop], |it| it.world.insert(it.loner, plain(8)).unwrap());
    inject(AllOrNothing, &[Drop, Hash, Eq], |it| {
        it.world.insert(it.bare, (nested(8), Team::of(1))).unwrap()
    });
}

#[system]
fn breed(mut spawn: Spawn<Nested>, mut insert: Insert<(Hollow, Migrated)>) {
    let new = spawn.spawn(nested(8));
    insert.insert(new, (Hollow, Migrated::of(8)));
}

#[test]
fn applying_commands() {
    inject(AnyPart, &[Drop], |it| it.world.run::<breed>().unwrap());
}
