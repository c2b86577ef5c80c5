//! Building a tree, propagating transforms through it, and despawning it.

use ecs::prelude::*;
use harness::library::OURS;
use harness::tree::{self, IDENTITY, Tree, compose};
use harness::variant::DEFAULT;
use harness::{Contender, Workload};

harness::tree_components!(#[derive(Component)]);

#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;

#[derive(Schema)]
#[schema(components(Local, Global), relations(ChildOf))]
struct Scene;

#[system]
fn placing(mut nodes: Query<(&Local, &mut Global)>, links: Links<ChildOf>) {
    nodes.propagate(links, IDENTITY, |&above, (local, global)| {
        global.0 = compose(above, local.0);
        global.0
    });
}

schedule! { Tick for Scene { update: [placing] } }

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::TreeBuild | Workload::TreeDespawn => {
            let despawn = |world: &mut World<Scene>, root| world.despawn(root).unwrap();
            vec![tree::build_or_despawn(OURS, workload, World::new(), build, despawn, checksum)]
        }
        Workload::TreePropagate => ticking!(DEFAULT, Tick, planted(), checksum),
        _ => Vec::new(),
    }
}

fn build(world: &mut World<Scene>, tree: &Tree, handles: &mut Vec<Entity>) {
    handles.extend(world.spawn_batch(tree.poses.iter().copied().map(node)));
    for (&child, &parent) in handles.iter().zip(&tree.parents).skip(1) {
        world.link::<ChildOf>(child, handles[parent]).unwrap();
    }
}

fn planted() -> World<Scene> {
    let mut world = World::new();
    tree::plant(&mut world, build);
    world
}

fn checksum(world: &mut World<Scene>) -> u64 {
    let (nodes, links) = (world.view::<(Entity, &Local, &Global)>(), world.links::<ChildOf>());
    let digests = nodes.iter().map(|(entity, local, global)| {
        let parent = links.target(entity).map(|parent| world.get::<Local>(parent).unwrap().0);
        tree::digest(local.0, global.0, parent)
    });
    digests.fold(0, u64::wrapping_add)
}
