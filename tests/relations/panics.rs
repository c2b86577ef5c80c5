//! A `Drop`, a `Hash` or an `Eq` that panics leaves links and indices right.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ecs::prelude::*;

use crate::support::panic_of;

#[derive(Clone, Copy, PartialEq)]
enum Fails {
    Never,
    InHash,
    InEq,
    InDrop,
}

/// A key that counts its live values in its `Arc`.
#[derive(Component)]
#[component(key)]
struct Badge(u32, Fails, #[allow(dead_code)] Arc<()>);

impl Hash for Badge {
    fn hash<H: Hasher>(&self, state: &mut H) {
        assert!(self.1 != Fails::InHash);
        self.0.hash(state);
    }
}

impl PartialEq for Badge {
    fn eq(&self, other: &Self) -> bool {
        assert!(self.1 != Fails::InEq && other.1 != Fails::InEq);
        self.0 == other.0
    }
}

impl Eq for Badge {}

impl Drop for Badge {
    fn drop(&mut self) {
        assert!(self.1 != Fails::InDrop);
    }
}

#[derive(Component, PartialEq, Eq, Hash)]
#[component(index, sparse)]
struct Rank(u32);
#[derive(Relation)]
#[relation(acyclic, cascade)]
struct Under;
#[derive(Relation)]
struct Salutes;
#[derive(Schema)]
#[schema(components(Badge, Rank), relations(Under, Salutes))]
struct Army;

fn find(world: &World<Army>, number: u32) -> Option<Entity> {
    world.lookup::<Badge>().get(&Badge(number, Fails::Never, Arc::default()))
}

#[test]
fn a_cascade_is_finished_wherever_a_drop_panics() {
    for faulty in 0..4 {
        let (mut world, live) = (World::<Army>::new(), Arc::new(()));
        let [root, left, right, leaf] = [0, 1, 2, 3].map(|number| {
            let fails = if number == faulty { Fails::InDrop } else { Fails::Never };
            (Badge(number, fails, live.clone()), Rank(1))
        });
        let tree = WithChildren(root, (WithChildren(left, [leaf]), [right]));
        let root = world.spawn_tree::<Under>(tree).unwrap();
        let bystander = world.spawn(Rank(1));
        world.link::<Salutes>(bystander, find(&world, 3).unwrap()).unwrap();

        panic_of(|| world.despawn(root));
        assert_eq!((world.len(), Arc::strong_count(&live)), (1, 1));
        assert!(world.links::<Under>().is_empty() && world.links::<Salutes>().is_empty());
        assert!(world.lookup::<Rank>().all(&Rank(1)).eq([bystander]));
        let heir = world.try_spawn(Badge(faulty, Fails::Never, live)).unwrap();
        assert_eq!(find(&world, faulty), Some(heir));
    }
}

#[test]
fn a_hash_or_an_eq_that_panics_changes_nothing() {
    #[system]
    fn enlist(In(badge): In<Badge>, mut recruits: Spawn<(Rank, Badge)>) {
        recruits.spawn((Rank(2), badge));
    }
    for fails in [Fails::InHash, Fails::InEq] {
        let (mut world, live) = (World::<Army>::new(), Arc::new(()));
        let badge = |number, fails| Badge(number, fails, live.clone());
        let [one, two] =
            [1, 2].map(|n| world.try_spawn((Rank(1), badge(n, Fails::Never))).unwrap());

        panic_of(|| world.try_spawn((Rank(2), badge(1, fails))));
        panic_of(|| world.insert(two, (Rank(2), badge(1, fails))));
        panic_of(|| world.spawn_tree::<Under>(WithChildren(Rank(2), [badge(1, fails)])));
        panic_of(|| world.run_with::<enlist>(badge(1, fails)));

        assert_eq!((world.len(), Arc::strong_count(&live)), (2, 3));
        assert_eq!([1, 2].map(|number| find(&world, number)), [Some(one), Some(two)]);
        let three = world.spawn(Rank(3));
        let ranks = [1, 2, 3].map(|n| world.lookup::<Rank>().all(&Rank(n)).collect::<Vec<_>>());
        assert_eq!(ranks, [vec![one, two], vec![], vec![three]]);
    }
}

#[test]
fn a_replaced_key_whose_drop_panics_has_left_the_index() {
    let (mut world, live) = (World::<Army>::new(), Arc::new(()));
    let soldier = world.try_spawn(Badge(1, Fails::InDrop, live.clone())).unwrap();
    panic_of(|| world.insert(soldier, (Badge(2, Fails::Never, live.clone()), Rank(1))));
    assert_eq!((find(&world, 1), find(&world, 2)), (None, Some(soldier)));
    assert!(world.lookup::<Rank>().all(&Rank(1)).eq([soldier]));
    assert_eq!(Arc::strong_count(&live), 2);
}
