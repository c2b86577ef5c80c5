//! Acyclic relations: cycles, walks, propagation and trees.

use ecs::Error;
use ecs::prelude::*;

use super::family::*;

#[test]
fn nothing_becomes_its_own_parent_or_its_descendants_child() {
    let (mut world, [top, root, child, grandchild]) = crowd();
    for (source, target) in [(root, top), (child, root), (grandchild, child)] {
        world.link::<ChildOf>(source, target).unwrap();
    }
    for parent in [root, child, grandchild] {
        let error = world.link::<ChildOf>(root, parent).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!(
                "linking entity {root} to {parent} would close a cycle in `ChildOf`, which is acyclic"
            )
        );
        assert!(matches!(error, Error::Cycle { source, target, .. }
            if (source, target) == (root, parent)));
        assert!(world.links::<ChildOf>().ancestors(grandchild).eq([child, root, top]));
    }
}

#[test]
fn a_diamond_is_no_cycle_and_is_walked_once() {
    let (mut world, [game, sound, art, core]) = crowd();
    for (source, target) in [(game, sound), (game, art), (sound, core), (art, core)] {
        world.link::<Needs>(source, target).unwrap();
    }
    assert!(world.link::<Needs>(core, game).is_err());
    assert!(world.links::<Needs>().ancestors(game).eq([sound, core, art]));
    assert!(world.links::<Needs>().descendants(core).eq([sound, game, art]));
}

#[test]
fn a_tree_is_one_expression_and_is_walked_depth_first() {
    let mut world = World::<Family>::new();
    let wheels = vec![Slug("left"), Slug("right")];
    let turret = WithChildren((Slug("turret"), Lit), [WithChildren(Slug("gun"), [Slug("sight")])]);
    let tank = WithChildren(Slug("tank"), (wheels, turret, [Slug("flag")]));
    let tank = world.spawn_tree::<ChildOf>(tank).unwrap();

    let name = |part| world.get::<Slug>(part).unwrap().0;
    let parts: Vec<_> = world.links::<ChildOf>().descendants(tank).map(name).collect();
    assert_eq!(parts, ["left", "right", "turret", "gun", "sight", "flag"]);
    let sight = world.lookup::<Slug>().get(&Slug("sight")).unwrap();
    assert!(world.links::<ChildOf>().ancestors(sight).map(name).eq(["gun", "turret", "tank"]));

    world.despawn(world.lookup::<Slug>().get(&Slug("turret")).unwrap()).unwrap();
    assert_eq!((world.len(), children(&world, tank).len()), (4, 3));
    assert_eq!(world.lookup::<Slug>().get(&Slug("sight")), None);
}

#[test]
fn a_tree_with_one_bad_bundle_spawns_nothing() {
    let mut world = World::<Family>::new();
    let old = world.try_spawn(Slug("old")).unwrap();

    let taken = world.spawn_tree::<ChildOf>(WithChildren(Slug("a"), [Slug("b"), Slug("old")]));
    assert!(matches!(taken, Err(Error::DuplicateKey { holder, .. }) if holder == Some(old)));
    let twice = WithChildren(Slug("a"), WithChildren(Slug("b"), vec![Slug("a")]));
    let twice = world.spawn_tree::<ChildOf>(twice);
    assert!(matches!(twice, Err(Error::DuplicateKey { holder: None, .. })));
    let young = [(Poisoned(1), Some(Health(1))), (Poisoned(1), None)];
    let broken = world.spawn_tree::<ChildOf>(WithChildren(Slug("a"), young));
    assert!(matches!(broken, Err(Error::Requires { .. })));

    assert_eq!((world.len(), world.lookup::<Slug>().get(&Slug("a"))), (1, None));
    world.spawn_tree::<ChildOf>(WithChildren(Team(1), [Team(1), Team(1)])).unwrap();
    assert_eq!(world.lookup::<Team>().all(&Team(1)).count(), 3);
}

#[test]
fn propagation_goes_parents_first_whatever_the_order_of_the_rows() {
    let mut world = World::<Family>::new();
    let [leaf, twig, bough, trunk, stone] =
        [1, 10, 100, 1000, 7].map(|x| world.spawn((Offset(x, 1), Position(0, 0))));
    world.insert(bough, Lit).unwrap();
    for (child, parent) in [(leaf, bough), (twig, bough), (bough, trunk)] {
        world.link::<ChildOf>(child, parent).unwrap();
    }
    let positions = |world: &mut World<Family>| {
        world.run::<place>().unwrap();
        [leaf, twig, trunk, stone].map(|part| world.get::<Position>(part).unwrap().0)
    };
    assert_eq!(positions(&mut world), [1101, 1110, 1000, 7]);
    world.link::<ChildOf>(leaf, twig).unwrap();
    assert_eq!(positions(&mut world), [1111, 1110, 1000, 7]);
    // Below a parent that doesn't match, the sum starts again.
    world.remove::<Offset>(bough).unwrap();
    assert_eq!(positions(&mut world), [11, 10, 1000, 7]);
}

#[test]
#[should_panic(expected = "another world's")]
fn propagation_refuses_the_links_of_another_world() {
    let (mut world, other) = (World::<Family>::new(), World::<Family>::new());
    world.query::<&mut Position>().propagate(other.links::<ChildOf>(), (), |(), _| ());
}

#[test]
fn a_cascade_is_heard_of_as_removals() {
    #[system]
    fn mourn(mut changes: Changes<Health>, mut seen: ResMut<Seen>) {
        for change in changes.read() {
            if let Change::Removed { entity, .. } = change {
                seen.0.push(entity);
            }
        }
    }
    schedule! { Tick for Family { update: [mourn] } }

    let (mut world, mut tick) = (World::<Family>::new(), Tick::new());
    let parent = world.spawn_tree::<ChildOf>(WithChildren(Health(1), [Health(2)])).unwrap();
    let child = children(&world, parent)[0];
    tick.run(&mut world).unwrap();
    world.despawn(parent).unwrap();
    tick.run(&mut world).unwrap();
    assert_eq!(take_seen(&mut world), [parent, child]);
}
