//! Panics while bundles are removed and exchanged, entities are cloned and moved, and whole tables change.

use ecs::prelude::*;
use ecs::{Commands, DynamicBundle};

use super::fuse::{Site, trip};
use super::game::*;
use super::health::assert_healthy;
use super::inject::Leaves::{AllOrNothing, AnyPart};
use super::inject::{inject, inject_with};

use Site::{Clone, Closure, Drop, Eq, Hash, Iterator, System};

fn without_keys(it: &mut Fixture) {
    it.world.remove_matching::<(), Key>().unwrap();
}

#[test]
fn removing_a_bundle() {
    inject(AllOrNothing, &[Drop, Clone], |it| {
        it.world.remove_bundle::<Everything>(it.loner).unwrap()
    });
    inject(AllOrNothing, &[Drop], |it| it.world.discard_bundle::<Everything>(it.child).unwrap());
}

#[test]
fn exchanging_bundles() {
    inject(AllOrNothing, &[Drop, Clone, Hash, Eq], |it| {
        let new = (Migrated::of(8), Team::of(1), Sparse::of(8));
        it.world.exchange::<(Tabled, Tracked, Key), _>(it.loner, new).unwrap()
    });
}

#[test]
fn inserting_what_is_absent() {
    inject(AllOrNothing, &[Drop, Hash, Eq], |it| {
        it.world.insert_if_absent(it.bare, keyless(8)).unwrap()
    });
}

#[test]
fn a_dynamic_bundle() {
    inject(AllOrNothing, &[Drop, Clone, Hash, Eq], |it| {
        let mut bundle = DynamicBundle::new();
        bundle.insert(keyless(7)).insert(everything(8));
        it.world.spawn_dynamic(bundle.try_clone().unwrap()).unwrap()
    });
}

#[test]
fn cloning_entities() {
    let sites = &[Clone, Hash, Eq];
    inject_with(AllOrNothing, sites, without_keys, |it, ()| {
        it.world.clone_entity(it.loner).unwrap()
    });
    inject_with(AnyPart, sites, without_keys, |it, ()| {
        it.world.clone_tree::<ChildOf>(it.parent).unwrap()
    });
}

#[test]
fn taking_and_moving_entities() {
    inject(AllOrNothing, &[Drop, Clone], |it| it.world.take(it.loner).unwrap());

    /// The world that entities move to, which is checked when it is dropped.
    struct Target(Fixture);

    impl std::ops::Drop for Target {
        fn drop(&mut self) {
            assert_healthy(&mut self.0.world, &mut self.0.watch);
        }
    }

    let target = |_: &mut Fixture| {
        let mut target = Fixture::new();
        without_keys(&mut target);
        Target(target)
    };
    inject_with(AnyPart, &[Clone, Hash, Eq], target, |it, target| {
        it.world.move_to(&mut target.0.world, [it.parent]).unwrap()
    });
}

#[test]
fn changing_whole_tables() {
    inject(AnyPart, &[Drop, Clone], |it| {
        it.world.insert_matching::<With<Tabled>, _>(Migrated::of(8)).unwrap()
    });
    inject(AnyPart, &[Drop, Clone], |it| {
        it.world.insert_matching::<With<Tabled>, _>(Sparse::of(8)).unwrap()
    });
    inject(AnyPart, &[Drop], |it| it.world.remove_matching::<(), Tabled>().unwrap());
    inject(AnyPart, &[Drop], |it| it.world.remove_matching::<(), Keyless>().unwrap());
    inject(AnyPart, &[Drop], |it| it.world.despawn_matching::<With<Tabled>>());
    inject(AnyPart, &[Drop], |it| it.world.despawn_matching::<With<Sparse>>());
}

#[test]
fn spawning_columns() {
    inject(AnyPart, &[Iterator], |it| {
        let tabled = (0..4).inspect(|_| trip(Iterator)).map(Tabled::of);
        it.world.spawn_columns((tabled, [0, 1, 2, 3].map(Migrated::of))).unwrap()
    });
}

#[test]
fn a_resource_scope() {
    inject(AllOrNothing, &[Closure], |it| {
        it.world.resource_scope(|_, _: &mut Treasure| trip(Closure))
    });
}

#[system]
fn command(In(loner): In<Entity>, mut commands: Commands<Game>, mut despawn: Despawn) {
    let new = commands.spawn(everything(8));
    commands.insert(new, keyless(9));
    trip(System);
    commands.spawn_tree::<ChildOf>(WithChildren(keyless(5), [keyless(6)]));
    commands.remove::<Key>(loner);
    let clone = commands.clone_entity(loner);
    despawn.despawn(clone);
    commands.exchange::<Tabled, _>(new, Migrated::of(1));
    commands.spawn(everything(0));
    trip(System);
}

#[test]
fn commands_of_every_kind() {
    inject(AnyPart, &[System, Drop, Clone, Hash, Eq], |it| it.world.run_with::<command>(it.loner));
}
