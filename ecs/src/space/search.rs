//! Searches of a [`BoxTree`]. Each goes through the slots in order, but for the search for the nearest.
//!
//! The gap to a box is computed with the same roundings as the offset to a point in that box, and is never
//! the larger. So a search finds exactly what testing every point would.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::ops::Range;

use super::continuous::Period;
use super::lanes::{FANOUT, Lanes};
use super::summand::Summand;
use super::tree::{BoxLeaf, BoxNode, BoxTree};
use super::vector::{Vector, on_all_axes};
use crate::collections::set_bits;
use crate::entity::Entity;
use crate::math::{Arithmetic, Float, select};
use crate::raw::{NO_ENTITY, Transposed};

/// An entity that a search has found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour<V: Vector, T> {
    /// Its handle.
    pub entity: Entity,
    /// The way to it from the point of the search, which on a torus is the short way round.
    pub offset: V,
    /// The square of that offset's length.
    pub distance_squared: V::Scalar,
    /// The copies of its components.
    pub data: T,
}

/// Two entities that are near each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pair<V: Vector, T> {
    /// Their handles.
    pub entities: [Entity; 2],
    /// The way from the first to the second, which on a torus is the short way round.
    pub offset: V,
    /// The square of that offset's length.
    pub distance_squared: V::Scalar,
    /// The copies of their components.
    pub data: [T; 2],
}

/// A leaf with its data.
type LeafView<'t, V, T> = (&'t BoxLeaf<V>, Transposed<'t, T, FANOUT>);

/// What a search looks for: the points within a radius, but for that of one entity.
#[derive(Clone, Copy)]
pub struct Ball<V: Vector> {
    centre: V,
    /// It is finite, so that no missing child is within it, and negative if nothing can be.
    radius_squared: V::Scalar,
    period: Period<V>,
    excluded: u32,
    /// [`FANOUT`], hidden from the optimiser. It would unroll a loop of a known length, and then pair each
    /// point's coordinates where it should vectorise across the lanes.
    lanes: usize,
}

#[inline(always)]
fn length_squared<V: Vector<Scalar: Float>>(vector: V) -> V::Scalar {
    let square = |axis| vector.axis(axis) * vector.axis(axis);
    if V::AXES == 2 { square(0) + square(1) } else { square(0) + square(1) + square(2) }
}

#[inline(always)]
fn larger<T: Float>(a: T, b: T) -> T {
    select(a > b, a, b)
}

impl<V: Vector<Scalar: Float>> Ball<V> {
    /// A bit for each lane that passes.
    #[inline(always)]
    fn lanes_where(&self, passes: impl Fn(usize) -> bool) -> u32 {
        let mut lanes = 0;
        for lane in 0..self.lanes & FANOUT {
            lanes |= u32::from(passes(lane)) << lane as u32;
        }
        lanes
    }

    /// Adds the term of each point of a leaf that the search finds.
    #[inline(always)]
    fn add_terms<T: Copy, S: Summand, F: Fn(Neighbour<V, T>) -> S>(
        &self,
        sums: &mut Lanes<S>,
        leaf: LeafView<'_, V, T>,
        term: &F,
    ) {
        for lane in 0..self.lanes & FANOUT {
            let (neighbour, is_found) = self.test(leaf, lane);
            sums.set(lane, sums.get(lane).plus(term(neighbour), is_found));
        }
    }

    #[inline(always)]
    pub fn new(period: Period<V>, centre: V, radius: V::Scalar, excluded: u32) -> Self {
        let (canonical, square) = (period.canonical(centre), radius * radius);
        let is_valid = canonical.is_some() & (radius >= V::Scalar::of(0.0));
        let square = select(square < V::Scalar::LARGEST, square, V::Scalar::LARGEST);
        let radius_squared = select(is_valid, square, V::Scalar::of(-1.0));
        let lanes = core::hint::black_box(FANOUT);
        Self { centre: canonical.unwrap_or(centre), radius_squared, period, excluded, lanes }
    }

    /// Whether no point in the ball is reached by going round a torus.
    #[inline(always)]
    fn is_direct(&self) -> bool {
        on_all_axes::<V>(|axis| {
            let (at, side) = (self.centre.axis(axis), self.period.0.axis(axis));
            // With some room for rounding.
            let margin = select(at < side - at, at, side - at);
            (side > V::Scalar::LARGEST)
                | (margin * margin > self.radius_squared * V::Scalar::of(1.1))
        })
    }

    /// The square of the distance to the box of one child.
    #[inline(always)]
    fn gap_to(&self, node: &BoxNode<V>, lane: usize) -> V::Scalar {
        let (low, high) = node.get(lane);
        length_squared(V::from_axes(
            #[inline(always)]
            |axis| {
                let (below, above) = (
                    low.axis(axis) - self.centre.axis(axis),
                    self.centre.axis(axis) - high.axis(axis),
                );
                let direct = larger(larger(below, above), V::Scalar::of(0.0));
                let round = self.period.0.axis(axis) + select(below < above, below, above);
                select(round < direct, round, direct)
            },
        ))
    }

    /// The point in one lane, and whether the search finds it.
    #[inline(always)]
    fn test<T: Copy>(
        &self,
        (leaf, data): LeafView<'_, V, T>,
        lane: usize,
    ) -> (Neighbour<V, T>, bool) {
        let offset = self.period.offset(self.centre, leaf.positions.get(lane));
        let distance_squared = length_squared(offset);
        let is_found =
            (distance_squared <= self.radius_squared) & (leaf.indices[lane] != self.excluded);
        (
            Neighbour { entity: leaf.entity(lane), offset, distance_squared, data: data.get(lane) },
            is_found,
        )
    }
}

/// How many nodes of a level, or leaves, a search lists at a time. Each list has room for one more node's children.
const BATCH: usize = 32;

/// For each set of lanes, its members in order, and how many there are.
static MEMBERS: [([u8; FANOUT], u8); 1 << FANOUT] = {
    let (mut table, mut set) = ([([0; FANOUT], 0); 1 << FANOUT], 0);
    while set < table.len() {
        let (members, count) = &mut table[set];
        let mut left = set;
        while left != 0 {
            members[*count as usize] = left.trailing_zeros() as u8;
            (*count, left) = (*count + 1, left & (left - 1));
        }
        set += 1;
    }
    table
};

/// The number of each leaf whose box a ball reaches, in order.
///
/// It goes down a level at a time, so that the tests of a level's nodes overlap and need no branch. If a
/// level has too many, it leaves the later ones for another descent.
struct NearLeaves<'t, V: Vector, T: Copy> {
    tree: &'t BoxTree<V, T>,
    ball: Ball<V>,
    /// The lists of the even levels, which end with the leaves, and of the odd ones.
    lists: [[u32; BATCH + FANOUT]; 2],
    left: Range<usize>,
    /// The first leaf that is left for another descent.
    resume: Option<u32>,
}

impl<V: Vector<Scalar: Float>, T: Copy> NearLeaves<'_, V, T> {
    #[inline(always)]
    fn descend(&mut self, from: u32) {
        let (levels, ball, mut len) = (&self.tree.levels, &self.ball, 1);
        self.lists[levels.len() % 2][0] = 0;
        for (level, &start) in levels.iter().enumerate().rev() {
            let (first, mut found) = (from >> (3 * level), 0);
            for nth in 0..len {
                let number = self.lists[(level + 1) % 2][nth];
                let children = number * FANOUT as u32;
                if found > BATCH {
                    self.resume = Some(children << (3 * level));
                    break;
                }
                let node = &self.tree.nodes[start + number as usize];
                let near = ball.lanes_where(
                    #[inline(always)]
                    |lane| ball.gap_to(node, lane) <= ball.radius_squared,
                );
                let (members, count) = &MEMBERS
                    [usize::from((near & u32::MAX << first.saturating_sub(children)) as u8)];
                for (listed, lane) in
                    self.lists[level % 2][found..][..FANOUT].iter_mut().zip(members)
                {
                    *listed = children + u32::from(*lane);
                }
                found += usize::from(*count);
            }
            len = found;
        }
        self.left = 0..len;
    }
}

impl<V: Vector<Scalar: Float>, T: Copy> Iterator for NearLeaves<'_, V, T> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(nth) = self.left.next() {
                return Some(self.lists[0][nth] as usize);
            }
            let from = self.resume.take()?;
            self.descend(from);
        }
    }
}

impl<V: Vector<Scalar: Float>, T: Copy> BoxTree<V, T> {
    #[inline(always)]
    fn leaf(&self, number: usize) -> LeafView<'_, V, T> {
        (&self.leaves[number], self.data.group(number))
    }

    #[inline(always)]
    fn near_leaves(&self, ball: Ball<V>) -> NearLeaves<'_, V, T> {
        let resume = (!self.nodes.is_empty()).then_some(0);
        NearLeaves { tree: self, ball, lists: [[0; BATCH + FANOUT]; 2], left: 0..0, resume }
    }

    /// Each point in the ball, with its slot.
    #[inline(always)]
    pub fn within(&self, ball: Ball<V>) -> impl Iterator<Item = (usize, Neighbour<V, T>)> {
        let (mut leaves, mut number, mut found) = (self.near_leaves(ball), 0, 0);
        core::iter::from_fn(
            #[inline(always)]
            move || {
                while found == 0 {
                    number = leaves.next()?;
                    let leaf = self.leaf(number);
                    found = ball.lanes_where(
                        #[inline(always)]
                        |lane| ball.test(leaf, lane).1,
                    );
                }
                let lane = found.trailing_zeros() as usize % FANOUT;
                found &= found - 1;
                Some((number * FANOUT + lane, ball.test(self.leaf(number), lane).0))
            },
        )
    }

    /// Keeps a sum for each lane of a leaf, on every platform, and adds those up by halves.
    #[inline(always)]
    pub fn sum_within<S: Summand>(&self, ball: Ball<V>, term: impl Fn(Neighbour<V, T>) -> S) -> S {
        let mut sums = Lanes::<S>::ZEROS;
        let is_direct = ball.is_direct();
        for number in self.near_leaves(ball) {
            // Two builds of the loop, since going round a torus takes a third of its work.
            match is_direct {
                true => Ball { period: Period::none(), ..ball }.add_terms(
                    &mut sums,
                    self.leaf(number),
                    &term,
                ),
                false => ball.add_terms(&mut sums, self.leaf(number), &term),
            }
        }
        // A copy, since LLVM gives up on showing that `sums` overlaps no leaf if it has many uses.
        let mut sums = core::hint::black_box(sums);
        for half in [4, 2, 1] {
            for lane in 0..half {
                sums.set(lane, sums.get(lane).plus(sums.get(lane + half), true));
            }
        }
        sums.get(0)
    }

    pub fn pairs(&self, radius: V::Scalar) -> impl Iterator<Item = Pair<V, T>> {
        let points =
            (0..self.leaves.len() * FANOUT).filter_map(|slot| Some((slot, self.point(slot)?)));
        points.flat_map(move |(slot, (entity, position, data))| {
            let near = self.within(Ball::new(self.period, position, radius, NO_ENTITY));
            near.filter(move |&(other, _)| other > slot).map(move |(_, other)| Pair {
                entities: [entity, other.entity],
                offset: other.offset,
                distance_squared: other.distance_squared,
                data: [data, other.data],
            })
        })
    }

    /// The `count` nearest points of the ball, nearest first, and otherwise in the order of their slots.
    pub fn nearest(&self, ball: Ball<V>, count: usize) -> Vec<Neighbour<V, T>> {
        let best = BinaryHeap::with_capacity(count.min(self.leaves.len() * FANOUT));
        let mut search = NearestSearch {
            tree: self,
            ball,
            count,
            best,
            bound: rank(ball.radius_squared, usize::MAX),
        };
        if count != 0 && !self.nodes.is_empty() && ball.radius_squared >= V::Scalar::of(0.0) {
            search.visit(self.levels.len() - 1, 0);
        }
        let slots = search.best.into_sorted_vec().into_iter().map(|rank| rank as u64 as usize);
        slots.map(|slot| ball.test(self.leaf(slot / FANOUT), slot % FANOUT).0).collect()
    }
}

/// A number that orders points by distance, and then by slot. Floats that aren't negative have the order of their bits.
#[inline(always)]
fn rank<T: Float>(distance_squared: T, slot: usize) -> u128 {
    u128::from(distance_squared.widen().to_bits()) << 64 | slot as u128
}

struct NearestSearch<'t, V: Vector, T: Copy> {
    tree: &'t BoxTree<V, T>,
    /// It shrinks to the farthest of the best points, once there are enough of those.
    ball: Ball<V>,
    count: usize,
    /// The [`rank`] of each of the best points so far.
    best: BinaryHeap<u128>,
    /// The rank that a point must be below to be one of them.
    bound: u128,
}

impl<V: Vector<Scalar: Float>, T: Copy> NearestSearch<'_, V, T> {
    /// Visits a node's children, the nearest first, while one could hold a better point.
    fn visit(&mut self, level: usize, number: usize) {
        let node = &self.tree.nodes[self.tree.levels[level] + number];
        let gaps: [_; FANOUT] = core::array::from_fn(|lane| self.ball.gap_to(node, lane));
        let mut left =
            u64::from(self.ball.lanes_where(|lane| gaps[lane] <= self.ball.radius_squared));
        while let Some(lane) =
            set_bits(left).reduce(|best, lane| select(gaps[lane] < gaps[best], lane, best))
        {
            let child = number * FANOUT + lane;
            if rank(gaps[lane], child << (3 * level + 3)) >= self.bound {
                return;
            }
            match level.checked_sub(1) {
                Some(below) => self.visit(below, child),
                None => self.visit_leaf(child),
            }
            left &= u64::from(self.ball.lanes_where(|lane| gaps[lane] <= self.ball.radius_squared))
                & !(1 << lane);
        }
    }

    fn visit_leaf(&mut self, number: usize) {
        let (leaf, ball) = (self.tree.leaf(number), self.ball);
        let distances: [_; FANOUT] =
            core::array::from_fn(|lane| ball.test(leaf, lane).0.distance_squared);
        for lane in set_bits(ball.lanes_where(|lane| ball.test(leaf, lane).1).into()) {
            let found = rank(distances[lane], number * FANOUT + lane);
            if self.best.len() < self.count {
                self.best.push(found);
            } else if let Some(mut worst) = self.best.peek_mut().filter(|worst| found < **worst) {
                *worst = found;
            }
        }
        if let Some(&worst) = self.best.peek().filter(|_| self.best.len() == self.count) {
            self.bound = worst;
            self.ball.radius_squared = V::Scalar::of(f64::from_bits((worst >> 64) as u64));
        }
    }
}
