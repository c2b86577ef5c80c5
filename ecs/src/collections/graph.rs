//! Links between numbers, which can be followed both ways, and made or cut in constant time.
//!
//! Each link is in two rings: its source's ring, and its target's ring. A new link is last in
//! both, and can then be moved within either. A link has an *id* until it is cut, or the graph shrinks.

use alloc::vec::Vec;
use core::hash::BuildHasher;
use core::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::capacity::allocated;
use super::lanes::{first_if_consecutive, lanes_where};

/// One end of a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Source,
    Target,
}

use End::{Source, Target};

#[derive(Clone, Copy)]
struct GraphLink {
    ends: [u32; 2],
    next: [u32; 2],
    previous: [u32; 2],
}

/// The links that have one node at one end, or the part of those links that is yet to be visited.
#[derive(Clone, Copy, Default)]
pub struct Ring {
    first: u32,
    len: u32,
}

impl Ring {
    #[inline]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

/// The default graph allows each source one target.
#[derive(Default)]
pub struct Graph {
    rings: [Vec<Ring>; 2],
    links: Vec<GraphLink>,
    /// The positions in `links` of the links that were cut, for reuse.
    vacant: Vec<u32>,
    /// Every link by its ends, if a source can have several targets.
    by_ends: Option<ByEnds>,
}

#[derive(Default)]
struct ByEnds {
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl ByEnds {
    #[inline]
    fn find(&self, ends: [u32; 2], links: &[GraphLink]) -> Option<u32> {
        let has_ends = |link: &u32| links[*link as usize].ends == ends;
        self.table.find(self.hasher.hash_one(ends), has_ends).copied()
    }

    fn insert(&mut self, id: u32, links: &[GraphLink]) {
        let hash = |link: &u32| self.hasher.hash_one(links[*link as usize].ends);
        self.table.insert_unique(hash(&id), id, hash);
    }
}

clone_by_field!(ByEnds { table, hasher });

clone_by_field!(Graph { rings, links, vacant, by_ends });

impl Graph {
    pub(crate) fn new(many_targets: bool) -> Self {
        Self { by_ends: many_targets.then(ByEnds::default), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.links.len() - self.vacant.len()
    }

    pub fn has_many_targets(&self) -> bool {
        self.by_ends.is_some()
    }

    /// The links that have `node` at this end.
    #[inline]
    pub fn ring(&self, end: End, node: u32) -> Ring {
        self.rings[end as usize].get(node as usize).copied().unwrap_or_default()
    }

    /// A bit for each of a block's nodes that is the source of a link.
    #[inline(never)]
    pub fn sources_among(&self, nodes: &[u32]) -> u64 {
        let Some(first) = first_if_consecutive(nodes) else {
            return lanes_where(nodes, |&node| !self.ring(Source, node).is_empty());
        };
        let rings = self.rings[Source as usize].get(first..).unwrap_or_default();
        lanes_where(&rings[..nodes.len().min(rings.len())], |ring| !ring.is_empty())
    }

    /// Takes the first link from a ring of this end, and returns the link's other node.
    #[inline]
    pub fn advance(&self, end: End, ring: &mut Ring) -> Option<u32> {
        ring.len = ring.len.checked_sub(1)?;
        let link = &self.links[ring.first as usize];
        ring.first = link.next[end as usize];
        Some(link.ends[1 - end as usize])
    }

    /// The other node of each link that has `node` at this end.
    #[inline]
    pub fn across(&self, end: End, node: u32) -> Across<'_> {
        let ring = self.ring(end, node);
        Across { graph: self, end, ring, after_last: ring.first }
    }

    /// The id of each link that has `node` at this end.
    #[inline]
    pub fn ids(&self, end: End, node: u32) -> impl Iterator<Item = u32> {
        self.ids_in(end, self.ring(end, node))
    }

    #[inline]
    fn ids_in(&self, end: End, mut ring: Ring) -> impl Iterator<Item = u32> {
        core::iter::from_fn(move || {
            Some(ring.first).filter(|_| self.advance(end, &mut ring).is_some())
        })
    }

    /// The source and the target of a link.
    #[inline]
    pub fn ends_of(&self, id: u32) -> [u32; 2] {
        self.links[id as usize].ends
    }

    /// A range that has every source in it.
    pub fn source_nodes(&self) -> Range<u32> {
        0..self.rings[Source as usize].len() as u32
    }

    /// The first target of a source.
    #[inline]
    pub fn target(&self, source: u32) -> Option<u32> {
        self.advance(Source, &mut self.ring(Source, source))
    }

    #[inline]
    pub fn contains(&self, source: u32, target: u32) -> bool {
        self.find([source, target]).is_some()
    }

    /// The id of the link with this source and target.
    #[inline(always)]
    pub fn find(&self, ends: [u32; 2]) -> Option<u32> {
        match &self.by_ends {
            Some(by_ends) => by_ends.find(ends, &self.links),
            None => {
                let ring = self.ring(Source, ends[0]);
                (!ring.is_empty() && self.ends_of(ring.first) == ends).then_some(ring.first)
            }
        }
    }

    /// Makes a link that doesn't exist, last in both of its rings, and returns its id.
    #[inline(always)]
    pub(crate) fn insert(&mut self, source: u32, target: u32) -> u32 {
        let ends = [source, target];
        for (rings, node) in self.rings.iter_mut().zip(ends) {
            if rings.len() <= node as usize {
                rings.resize(node as usize + 1, Ring::default());
            }
        }
        let id = self.vacant.pop().unwrap_or_else(|| {
            let id = u32::try_from(self.links.len()).ok().filter(|&id| id != u32::MAX);
            self.links.push(GraphLink { ends, next: ends, previous: ends });
            id.expect("a relation has room for 2^32 - 1 links")
        });
        // Indexing the vectors would load their addresses and lengths again after each store.
        let ([sources, targets], links) = (&mut self.rings, &mut *self.links);
        let rings = [&mut sources[source as usize], &mut targets[target as usize]];
        let mut link = GraphLink { ends, next: [id; 2], previous: [id; 2] };
        for (end, ring) in rings.into_iter().enumerate() {
            let Ring { first, len } = *ring;
            if len == 0 {
                *ring = Ring { first: id, len: 1 };
            } else {
                ring.len = len + 1;
                let last = core::mem::replace(&mut links[first as usize].previous[end], id);
                links[last as usize].next[end] = id;
                (link.previous[end], link.next[end]) = (last, first);
            }
        }
        links[id as usize] = link;
        if let Some(by_ends) = &mut self.by_ends {
            by_ends.insert(id, links);
        }
        id
    }

    /// Moves a link to a position in its ring of this end, or to the back if the ring is shorter.
    /// It takes time in proportion to the distance from the front or the back.
    pub(crate) fn place(&mut self, end: End, id: u32, position: usize) {
        let (end, links) = (end as usize, &mut self.links);
        let GraphLink { ends, next, previous } = links[id as usize];
        let ring = &mut self.rings[end][ends[end] as usize];
        let others = ring.len() - 1;
        if others == 0 {
            return;
        }
        links[previous[end] as usize].next[end] = next[end];
        links[next[end] as usize].previous[end] = previous[end];
        let first = if ring.first == id { next[end] } else { ring.first };
        let after = if position <= others / 2 {
            (0..position).fold(first, |link, _| links[link as usize].next[end])
        } else {
            (position..others).fold(first, |link, _| links[link as usize].previous[end])
        };
        let before = core::mem::replace(&mut links[after as usize].previous[end], id);
        links[before as usize].next[end] = id;
        (links[id as usize].previous[end], links[id as usize].next[end]) = (before, after);
        ring.first = if position == 0 { id } else { first };
    }

    /// Cuts the first link that has `node` at this end, and returns the link's other node.
    #[inline(always)]
    pub(crate) fn pop(&mut self, end: End, node: u32) -> Option<u32> {
        let ring = self.ring(end, node);
        (!ring.is_empty()).then(|| self.cut(ring.first)[1 - end as usize])
    }

    /// Cuts a link that exists, and returns its source and its target.
    #[inline]
    pub(crate) fn cut(&mut self, id: u32) -> [u32; 2] {
        let GraphLink { ends, next, previous } = self.links[id as usize];
        self.vacant.push(id);
        for end in 0..2 {
            self.links[previous[end] as usize].next[end] = next[end];
            self.links[next[end] as usize].previous[end] = previous[end];
            let ring = &mut self.rings[end][ends[end] as usize];
            ring.len -= 1;
            if ring.first == id {
                ring.first = next[end];
            }
        }
        if let Some(ByEnds { table, hasher }) = &mut self.by_ends
            && let Ok(entry) = table.find_entry(hasher.hash_one(ends), |&other| other == id)
        {
            entry.remove();
        }
        ends
    }

    /// Every link's source and target, in the order of [`LinkOrder::made`].
    pub fn in_order(&self) -> Vec<[u32; 2]> {
        self.order().made.into_iter().map(|id| self.ends_of(id)).collect()
    }

    /// How to make the same rings again. It depends only on the rings, and not on their history.
    pub fn order(&self) -> LinkOrder {
        let mut left = self.rings.clone();
        let mut order = Vec::with_capacity(self.len());
        let mut due = Vec::new();
        for source in 0..left[Source as usize].len() {
            due.push(left[Source as usize][source]);
            // A link is listed once it is first in both of its rings.
            while let Some(ring) = due.pop() {
                let Some(link) = self.links.get(ring.first as usize) else { continue };
                let is_first = |end: End| {
                    let remaining = left[end as usize][link.ends[end as usize] as usize];
                    !remaining.is_empty() && remaining.first == ring.first
                };
                if !ring.is_empty() && is_first(Source) && is_first(Target) {
                    order.push(ring.first);
                    for end in [Source, Target] {
                        let ring = &mut left[end as usize][link.ends[end as usize] as usize];
                        self.advance(end, ring);
                        due.push(*ring);
                    }
                }
            }
        }
        // Links are left only if moves have given the rings an order that no making could.
        let rest =
            |end: End| left[end as usize].iter().flat_map(move |&ring| self.ids_in(end, ring));
        order.extend(rest(Target));
        LinkOrder { made: order, moved: rest(Source).collect() }
    }

    /// Both ends of every link, and perhaps of some links that have been removed.
    pub fn ends(&self) -> impl Iterator<Item = u32> {
        self.links.iter().flat_map(|link| link.ends)
    }

    pub fn bytes(&self) -> usize {
        self.rings.iter().map(allocated).sum::<usize>()
            + allocated(&self.links)
            + allocated(&self.vacant)
            + self.by_ends.as_ref().map_or(0, |by_ends| by_ends.table.allocation_size())
    }

    /// Makes the same rings again, with no vacant links among them. It returns each link's old id,
    /// by its new one.
    #[inline]
    pub fn shrink(&mut self) -> Vec<u32> {
        let (mut packed, order) = (Self::new(self.has_many_targets()), self.order());
        for [source, target] in order.made.iter().map(|&id| self.ends_of(id)) {
            packed.insert(source, target);
        }
        order.moved.iter().for_each(|&id| packed.make_last_target(self.ends_of(id)));
        packed.trim();
        *self = packed;
        order.made
    }

    /// Moves a link to the back of its source's ring, if there is such a link.
    pub fn make_last_target(&mut self, ends: [u32; 2]) {
        if let Some(id) = self.find(ends) {
            self.place(Source, id, usize::MAX);
        }
    }

    /// Frees spare capacity, and leaves the links where they are.
    pub(super) fn trim(&mut self) {
        self.rings.iter_mut().for_each(Vec::shrink_to_fit);
        self.links.shrink_to_fit();
    }
}

/// The ids of a graph's links, as the steps that make its rings again.
pub struct LinkOrder {
    /// Every link. Making them in this order gives each target its sources in their order.
    pub made: Vec<u32>,
    /// The links that must then go to the back of their sources' rings, one after another. There
    /// are none unless a source has several targets, and links have been moved.
    pub moved: Vec<u32>,
}

/// The iterator of [`Graph::across`].
#[derive(Clone)]
pub struct Across<'a> {
    graph: &'a Graph,
    end: End,
    ring: Ring,
    after_last: u32,
}

impl Iterator for Across<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.graph.advance(self.end, &mut self.ring)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.ring.len(), Some(self.ring.len()))
    }

    fn count(self) -> usize {
        self.ring.len()
    }
}

impl DoubleEndedIterator for Across<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        self.ring.len = self.ring.len.checked_sub(1)?;
        self.after_last = self.graph.links[self.after_last as usize].previous[self.end as usize];
        Some(self.graph.links[self.after_last as usize].ends[1 - self.end as usize])
    }
}

impl ExactSizeIterator for Across<'_> {}
