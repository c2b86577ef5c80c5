//! Following links to any depth, with no recursion.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::graph::{End, Graph, Ring};

/// The nodes that can be reached from one node, each once, depth first. The graph must be acyclic.
pub struct Walk<'a> {
    graph: &'a Graph,
    end: End,
    current: Ring,
    /// Only rings with links left are kept, so a chain needs no memory.
    postponed: Vec<Ring>,
    /// The nodes that were visited. They are kept only if two paths can lead to one node.
    seen: Option<HashSet<u32>>,
}

impl Graph {
    /// Follows the links that have `node` at `end`, and goes on likewise from each node reached.
    pub fn walk(&self, end: End, node: u32) -> Walk<'_> {
        let seen = self.has_many_targets().then(HashSet::new);
        Walk { graph: self, end, current: self.ring(end, node), postponed: Vec::new(), seen }
    }

    /// Whether a new link would close a cycle. The searches from the two ends alternate, so the
    /// cost is that of the smaller search, and a chain is cheap to build from either end.
    #[inline]
    pub(crate) fn would_cycle(&self, source: u32, target: u32) -> bool {
        let (below, above) = (self.ring(End::Target, source), self.ring(End::Source, target));
        source == target
            || !below.is_empty() && !above.is_empty() && self.searches_meet(source, target)
    }

    #[inline(never)]
    fn searches_meet(&self, source: u32, target: u32) -> bool {
        let mut searches = self.walk(End::Target, source).zip(self.walk(End::Source, target));
        searches.any(|ends| ends.0 == target || ends.1 == source)
    }
}

impl Iterator for Walk<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        loop {
            let Some(node) = self.graph.advance(self.end, &mut self.current) else {
                self.current = self.postponed.pop()?;
                continue;
            };
            if self.seen.as_mut().is_some_and(|seen| !seen.insert(node)) {
                continue;
            }
            let further = self.graph.ring(self.end, node);
            if !further.is_empty() {
                let rest = core::mem::replace(&mut self.current, further);
                self.postponed.extend((!rest.is_empty()).then_some(rest));
            }
            return Some(node);
        }
    }
}
