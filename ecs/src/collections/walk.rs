//! Following links to any depth and finding cycles, with no recursion.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::graph::{End, Graph, Ring};

/// The nodes that can be reached from one, each once, depth first. The graph has no cycle.
pub struct Walk<'a> {
    graph: &'a Graph,
    end: End,
    current: Ring,
    /// Only rings with links left are kept, so a chain needs no memory.
    postponed: Vec<Ring>,
    /// Only where two paths can lead to one node.
    seen: Option<HashSet<u32>>,
}

impl Graph {
    /// Starts with these links, and goes on through those that have their nodes at this end.
    pub fn walk(&self, end: End, current: Ring) -> Walk<'_> {
        let seen = self.has_many_targets().then(HashSet::new);
        Walk { graph: self, end, current, postponed: Vec::new(), seen }
    }

    /// Whether a new link would close a cycle. It searches from both ends by turns, and so
    /// costs as much as the smaller search: a chain can be built from either end.
    #[inline]
    pub(crate) fn would_cycle(&self, source: u32, target: u32) -> bool {
        let (below, above) = (self.ring(End::Target, source), self.ring(End::Source, target));
        source == target
            || !below.is_empty()
                && !above.is_empty()
                && (self.walk(End::Target, below).zip(self.walk(End::Source, above)))
                    .any(|ends| ends.0 == target || ends.1 == source)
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

/// Why a relation can't have a link.
pub enum BadLink {
    /// The relation has the link already, or one end has the only link that it can have.
    Excess,
    Cycle,
}

impl Graph {
    /// A graph of these links, made in order, or one that the relation doesn't allow. It takes
    /// linear time whatever their shape.
    pub fn with_links(
        links: &[[u32; 2]],
        many_targets: bool,
        many_sources: bool,
        acyclic: bool,
    ) -> Result<Self, (BadLink, [u32; 2])> {
        let mut graph = Self::new(many_targets);
        for &[source, target] in links {
            if graph.contains(source, target)
                || !many_targets && !graph.ring(End::Source, source).is_empty()
                || !many_sources && !graph.ring(End::Target, target).is_empty()
            {
                return Err((BadLink::Excess, [source, target]));
            }
            graph.insert(source, target);
        }
        match acyclic.then(|| graph.link_on_a_cycle(links)).flatten() {
            Some(link) => Err((BadLink::Cycle, link)),
            None => Ok(graph),
        }
    }

    fn link_on_a_cycle(&self, links: &[[u32; 2]]) -> Option<[u32; 2]> {
        // Take away each node with no targets left. The nodes that remain lead to a cycle.
        let last = *links.iter().flatten().max()?;
        let mut targets: Vec<_> =
            (0..=last).map(|node| self.ring(End::Source, node).len()).collect();
        let mut sinks: Vec<_> = (0..=last).filter(|&node| targets[node as usize] == 0).collect();
        while let Some(node) = sinks.pop() {
            for source in self.across(End::Target, node) {
                targets[source as usize] -= 1;
                sinks.extend((targets[source as usize] == 0).then_some(source));
            }
        }
        let mut node = (0..=last).find(|&node| targets[node as usize] != 0)?;
        let mut visited = alloc::vec![false; targets.len()];
        loop {
            let next = self.across(End::Source, node).find(|&next| targets[next as usize] != 0)?;
            if core::mem::replace(&mut visited[node as usize], true) {
                return Some([node, next]);
            }
            node = next;
        }
    }
}
