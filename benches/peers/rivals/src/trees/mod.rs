//! The tree workloads, on the peers that have hierarchies.

mod on_bevy;
mod on_flecs;

use harness::library::PLAIN;
use harness::tree::{self, IDENTITY, Pose, Tree, compose};
use harness::{Contender, Workload};

harness::tree_components!(#[derive(bevy_ecs::component::Component, flecs_ecs::macros::Component)]);

pub fn contenders(workload: Workload) -> Vec<Contender> {
    let groups = match workload {
        Workload::TreeBuild | Workload::TreeDespawn => {
            vec![on_bevy::build_or_despawn(workload), on_flecs::build_or_despawn(workload)]
        }
        Workload::TreePropagate => {
            vec![on_bevy::propagate(), on_flecs::propagate(), vec![propagate_on_vecs()]]
        }
        _ => Vec::new(),
    };
    groups.into_iter().flatten().collect()
}

/// One array, in which every parent comes before its children.
fn propagate_on_vecs() -> Contender {
    struct Node {
        parent: u32,
        local: Pose,
        global: Pose,
    }

    let mut nodes = Vec::new();
    tree::plant(&mut nodes, |nodes, tree: &Tree, handles| {
        let node = |(&parent, &local)| Node { parent: parent as u32, local, global: IDENTITY };
        nodes.extend(tree.parents.iter().zip(&tree.poses).map(node));
        handles.push(());
    });
    let run = |nodes: &mut Vec<Node>| {
        nodes[0].global = compose(IDENTITY, nodes[0].local);
        for at in 1..nodes.len() {
            nodes[at].global = compose(nodes[nodes[at].parent as usize].global, nodes[at].local);
        }
    };
    Contender::new(PLAIN, nodes, run, |nodes| {
        let digest = |(at, node): (usize, &Node)| {
            let parent = (at != 0).then(|| nodes[node.parent as usize].local);
            tree::digest(node.local, node.global, parent)
        };
        nodes.iter().enumerate().map(digest).fold(0, u64::wrapping_add)
    })
}
