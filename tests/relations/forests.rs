//! Propagation and cascades through forests that are both deep and branched.

use ecs::prelude::*;

#[derive(Component)]
struct Number(usize);
#[derive(Component)]
struct Tabled;
#[derive(Component)]
#[component(sparse)]
struct Sparse;

#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;

#[derive(Schema)]
#[schema(components(Number, Tabled, Sparse), relations(ChildOf))]
struct Forest;

const NODES: usize = 900;

/// Three trees, each a spine of 100 nodes with two leaves on every one.
fn parent(node: usize) -> Option<usize> {
    let spine = node - node % 3;
    if node != spine { Some(spine) } else { (!node.is_multiple_of(300)).then(|| node - 3) }
}

fn is_marked(node: usize) -> bool {
    node % 61 != 60
}

/// Children take the earlier rows, and siblings differ in their table.
fn forest() -> World<Forest> {
    let mut world = World::new();
    let spawn = |node| world.spawn((Number(node), is_marked(node).then_some((Tabled, Sparse))));
    let mut nodes: Vec<Entity> = (0..NODES).rev().map(spawn).collect();
    nodes.reverse();
    for node in 0..NODES {
        if let Some(parent) = parent(node) {
            world.link::<ChildOf>(nodes[node], nodes[parent]).unwrap();
        }
    }
    world
}

#[test]
fn each_match_inherits_once_from_its_parent_under_any_filter() {
    #[system]
    fn trace(
        mut all: Query<&Number>,
        mut tabled: Query<&Number, With<Tabled>>,
        mut sparse: Query<&Number, With<Sparse>>,
        mut unmarked: Query<&Number, Without<Sparse>>,
        links: Links<ChildOf>,
    ) {
        macro_rules! check {
            ($query:ident, $matches:expr) => {
                let mut seen = Vec::new();
                $query.propagate(links, None, |&above, number| {
                    seen.push((number.0, above));
                    Some(number.0)
                });
                seen.sort();
                let inherited = |node| (node, parent(node).filter(|&it| $matches(it)));
                assert_eq!(
                    seen,
                    Vec::from_iter((0..NODES).filter(|&it| $matches(it)).map(inherited))
                );
            };
        }
        check!(all, |_| true);
        check!(tabled, is_marked);
        check!(sparse, is_marked);
        check!(unmarked, |node| !is_marked(node));
    }
    forest().run::<trace>().unwrap();
}

#[test]
fn a_tree_that_is_wide_at_every_depth_is_propagated_whole() {
    const WIDTH: usize = 40;

    #[system]
    fn trace(mut all: Query<&Number>, links: Links<ChildOf>) -> Vec<(usize, Option<usize>)> {
        let mut seen = Vec::new();
        all.propagate(links, None, |&above, number| {
            seen.push((number.0, above));
            Some(number.0)
        });
        seen
    }

    let parent = |node: usize| (node != 0).then(|| node.saturating_sub(WIDTH));
    let mut world = World::<Forest>::new();
    let nodes = Vec::from_iter(world.spawn_batch((0..30 * WIDTH).map(Number)));
    for node in 1..nodes.len() {
        world.link::<ChildOf>(nodes[node], nodes[parent(node).unwrap()]).unwrap();
    }
    let mut seen = world.run_with::<trace>(());
    seen.sort();
    assert_eq!(seen, Vec::from_iter((0..nodes.len()).map(|node| (node, parent(node)))));
}

#[test]
fn a_cascade_takes_its_own_tree_and_leaves_the_others_whole() {
    let mut world = forest();
    let root = world.view::<(Entity, &Number)>().iter().find(|(_, it)| it.0 == 300).unwrap().0;
    world.despawn(root).unwrap();

    let number = |entity| world.get::<Number>(entity).unwrap().0;
    let with_parent = |it| (number(it), world.links::<ChildOf>().target(it).map(number));
    let mut left = Vec::from_iter(world.view::<Entity>().iter().map(with_parent));
    left.sort();
    let kept = || (0..300).chain(600..NODES);
    assert_eq!(left, Vec::from_iter(kept().map(|node| (node, parent(node)))));
    assert_eq!(world.view::<&Sparse>().count(), kept().filter(|&it| is_marked(it)).count());
}
