//! Panics in observers, and in the commands that they give.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs::prelude::*;
use ecs::{Commands, On, OnAdd, OnLink, OnRemove, OnReplace, OnUnlink};

use super::fuse::{Site, Token, arm, assert_settled, disarm, trip};
use super::game::{ChildOf, Holder, Key, Sparse, Tabled, Tracked};

#[derive(Event)]
#[event(target = 0, bubble = ChildOf)]
struct Ping(Entity, Token);

#[system]
fn added(on: OnAdd<Tabled>, value: &Tabled, mut commands: Commands<Game>) {
    trip(Site::System);
    let child = commands.spawn(Sparse::of(value.number()));
    trip(Site::System);
    commands.link::<ChildOf>(child, on.entity());
}

#[system]
fn replaced(on: OnReplace<Tabled>, mut insert: Insert<Tracked>) {
    insert.insert(on.entity(), Tracked::of(on.previous().number()));
    trip(Site::System);
}

#[system]
fn removed(on: OnRemove<Tabled>, value: &Tabled, mut spawn: Spawn<Sparse>, mut despawn: Despawn) {
    spawn.spawn(Sparse::of(value.number()));
    despawn.try_despawn(on.entity());
    trip(Site::System);
}

#[system]
fn linked(on: OnLink<ChildOf>, mut commands: Commands<Game>) {
    commands.trigger(Ping(on.source(), Token::new(0)));
    trip(Site::System);
}

#[system]
fn unlinked(_: OnUnlink<ChildOf>) {
    trip(Site::System);
}

#[system]
fn pinged(on: On<Ping>) {
    on.1.number();
    trip(Site::System);
}

#[derive(Schema)]
#[schema(components(Tabled, Sparse, Tracked, Key), relations(ChildOf), events(Ping))]
#[schema(observers(added, replaced, removed, linked, unlinked, pinged))]
struct Game;

/// The world's values are alive, its observers work, and it has lost no handle.
fn assert_usable(world: &mut World<Game>) {
    for (tabled, sparse, tracked) in
        world.view::<(Option<&Tabled>, Option<&Sparse>, Option<&Tracked>)>()
    {
        _ = (
            tabled.map(|it| it.number()),
            sparse.map(|it| it.number()),
            tracked.map(|it| it.number()),
        );
    }
    let (before, new) = (world.len(), world.spawn(Tabled::of(1)));
    assert_eq!((world.len(), world.links::<ChildOf>().sources(new).len()), (before + 2, 1));
    while !world.is_empty() {
        world.clear();
    }
    let indices = BTreeSet::from_iter(world.spawn_batch([(); 64]).map(Entity::index));
    assert!(indices.into_iter().eq(0..64), "a slot is lost");
}

/// Runs `act` once for each call of user code that it makes, with a panic in that call.
#[track_caller]
fn inject<T>(act: impl Fn(&mut World<Game>, [Entity; 2]) -> T) {
    let mut sites = BTreeSet::new();
    for call in 0.. {
        let mut world = World::<Game>::new();
        let entities = [0, 1].map(|n| world.spawn(Tabled::of(n)));
        arm(call);
        let outcome = catch_unwind(AssertUnwindSafe(|| drop(act(&mut world, entities))));
        assert_eq!(disarm(), outcome.is_err());
        assert_usable(&mut world);
        drop(world);
        assert_settled();
        let Err(payload) = outcome else { break };
        sites.insert(*payload.downcast::<Site>().expect("the panic must be the injected one"));
    }
    assert!(sites.contains(&Site::System), "no observer ran");
}

#[test]
fn spawning_and_inserting() {
    inject(|world, _| world.try_spawn((Tabled::of(2), Key::of(2))).unwrap());
    inject(|world, _| world.spawn_batch([2, 3].map(Tabled::of)));
    inject(|world, _| {
        world.spawn_tree::<ChildOf>(WithChildren(Tabled::of(2), [Tabled::of(3)])).unwrap()
    });
    inject(|world, [one, _]| world.insert(one, (Tabled::of(2), Sparse::of(2))).unwrap());
    inject(|world, [one, _]| world.clone_tree::<ChildOf>(one).unwrap());
    inject(|world, _| world.insert_matching::<(), _>(Tabled::of(2)).unwrap());
}

#[test]
fn removing_and_despawning() {
    inject(|world, [one, _]| world.remove::<Tabled>(one).unwrap());
    inject(|world, [one, _]| world.exchange::<Tabled, _>(one, Key::of(2)).unwrap());
    inject(|world, [one, _]| world.despawn(one).unwrap());
    inject(|world, [one, _]| world.take(one).unwrap());
    inject(|world, _| world.despawn_matching::<With<Tabled>>());
    inject(|world, _| world.clear());
}

#[test]
fn linking_and_triggering() {
    inject(|world, [one, other]| {
        let child = world.links::<ChildOf>().descendants(one).next().unwrap();
        world.link::<ChildOf>(child, other).unwrap();
    });
    inject(|world, [one, _]| world.trigger(Ping(one, Token::new(0))).unwrap());
}

#[test]
fn observers_run_again_after_a_panic_without_them() {
    inject(|world, [one, other]| {
        world.without_observers(|world| {
            let before = world.len();
            world.without_observers(|world| world.insert(one, Tabled::of(2))).unwrap();
            world.try_spawn((Tabled::of(3), Key::of(3))).unwrap();
            assert_eq!(world.len(), before + 1, "an observer ran");
            world.despawn(other).unwrap();
        });
        world.despawn(one).unwrap();
    });
}

#[system]
fn command(
    In([one, other]): In<[Entity; 2]>,
    mut commands: Commands<Game>,
    mut spawn: Spawn<Tabled>,
) {
    commands.spawn(Tabled::of(2));
    spawn.spawn(Tabled::of(3));
    commands.despawn(one);
    commands.clone_entity(other);
}

#[test]
fn applying_commands() {
    inject(|world, entities| world.run_with::<command>(entities));
}
