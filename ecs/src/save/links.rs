//! Checking saved links against what their relation allows.

use alloc::vec::Vec;

use super::SaveError;
use crate::collections::{End, Graph};
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::ComponentMeta;

/// A graph of these links, made in order, if the relation allows them. It takes linear time
/// whatever their shape. `entity` names a node in an error.
pub fn build_graph(
    relation: &ComponentMeta,
    links: &[[u32; 2]],
    entity: &dyn Fn(u32) -> Entity,
) -> Result<Graph, Error> {
    let linking = relation.role.linking().expect("it is a relation");
    let (relation, mut graph) = (relation.display_name(), Graph::new(linking.many_targets));
    for &[source, target] in links {
        if graph.contains(source, target)
            || !linking.many_targets && !graph.ring(End::Source, source).is_empty()
            || !linking.many_sources && !graph.ring(End::Target, target).is_empty()
        {
            let (source, target) = (entity(source), entity(target));
            let what = format_args!(
                "the link of entity {source} to {target} is there twice, or is one more than `{relation}` allows"
            );
            return Err(SaveError::invalid(what).about(relation).at_link(source, target).into());
        }
        graph.insert(source, target);
    }
    match linking.acyclic.then(|| link_on_a_cycle(&graph, links)).flatten() {
        Some([source, target]) => {
            Err(Error::Cycle { relation, source: entity(source), target: entity(target) })
        }
        None => Ok(graph),
    }
}

fn link_on_a_cycle(graph: &Graph, links: &[[u32; 2]]) -> Option<[u32; 2]> {
    // Take away each node with no targets left. The nodes that remain lead to a cycle.
    let last = *links.iter().flatten().max()?;
    let mut targets: Vec<_> = (0..=last).map(|node| graph.ring(End::Source, node).len()).collect();
    let mut sinks: Vec<_> = (0..=last).filter(|&node| targets[node as usize] == 0).collect();
    while let Some(node) = sinks.pop() {
        for source in graph.across(End::Target, node) {
            targets[source as usize] -= 1;
            sinks.extend((targets[source as usize] == 0).then_some(source));
        }
    }
    let mut node = (0..=last).find(|&node| targets[node as usize] != 0)?;
    let mut visited = alloc::vec![false; targets.len()];
    loop {
        let next = graph.across(End::Source, node).find(|&next| targets[next as usize] != 0)?;
        if core::mem::replace(&mut visited[node as usize], true) {
            return Some([node, next]);
        }
        node = next;
    }
}
