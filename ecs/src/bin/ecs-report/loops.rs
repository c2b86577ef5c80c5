//! The loops of a control-flow graph, and how they nest.
//!
//! A loop is a strongly connected part of the graph. Cutting the back edges to a loop's head leaves
//! its inner loops. Unlike a search by dominators, this method also finds a loop with several
//! entries.

use std::collections::BTreeSet;

use crate::flow::FlowGraph;

pub struct Loop {
    /// The loop's instructions in reverse postorder, so the head is first. The instructions of
    /// inner loops are included.
    pub body: Vec<usize>,
    /// The instructions that are in no inner loop, in the same order.
    pub own: Vec<usize>,
    pub inner: Vec<Loop>,
}

/// The outermost loops.
pub fn find(graph: &FlowGraph<'_>) -> Vec<Loop> {
    match graph.instructions.is_empty() {
        true => Vec::new(),
        false => among(graph, &reverse_postorder(graph, 0, |_| true), None),
    }
}

fn reverse_postorder(
    graph: &FlowGraph<'_>,
    start: usize,
    admits: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let (mut order, mut seen, mut path) = (Vec::new(), BTreeSet::from([start]), vec![(start, 0)]);
    while let Some((at, edge)) = path.pop() {
        let Some(&next) = graph.successors[at].get(edge) else {
            order.push(at);
            continue;
        };
        path.push((at, edge + 1));
        if admits(next) && seen.insert(next) {
            path.push((next, 0));
        }
    }
    order.reverse();
    order
}

/// The loops among `nodes`, which are in reverse postorder, leaving out `head`. This is Kosaraju's
/// algorithm.
fn among(graph: &FlowGraph<'_>, nodes: &[usize], head: Option<usize>) -> Vec<Loop> {
    let mut free: BTreeSet<_> = nodes.iter().copied().filter(|&at| Some(at) != head).collect();
    let mut loops = Vec::new();
    for &first in nodes {
        if !free.remove(&first) {
            continue;
        }
        let (mut members, mut pending) = (BTreeSet::from([first]), vec![first]);
        while let Some(at) = pending.pop() {
            for &earlier in graph.predecessors[at].iter().filter(|earlier| free.remove(earlier)) {
                members.insert(earlier);
                pending.push(earlier);
            }
        }
        if members.len() > 1 {
            let body = reverse_postorder(graph, first, |at| members.contains(&at));
            let inner = among(graph, &body, Some(first));
            let nested: BTreeSet<_> = inner.iter().flat_map(|it| &it.body).collect();
            let own = body.iter().copied().filter(|at| !nested.contains(at)).collect();
            loops.push(Loop { body, own, inner });
        }
    }
    loops
}
