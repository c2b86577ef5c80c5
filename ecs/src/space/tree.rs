//! A tree of bounding boxes over points, with eight children to a node, so that each test is a vector's.
//!
//! It is packed: the points are sorted along a Hilbert curve, each eight make a leaf, and each eight
//! leaves or nodes make a node of the level above. So it has no cell size to choose, and a crowd or a far
//! outlier is no special case. A point's *slot* is its position in that order.

use alloc::vec::Vec;
use core::num::NonZeroU32;

use super::continuous::Period;
use super::gather::SlotMap;
use super::hilbert::HilbertSort;
use super::lanes::{FANOUT, Lanes};
use super::vector::{Vector, on_all_axes};
use crate::entity::Entity;
use crate::math::{Arithmetic, Float, select};
use crate::raw::TransposedVec;

/// A lane with no point has NaN for a position, and the entity and the data of another lane.
#[derive(Clone, Copy)]
pub struct BoxLeaf<V: Vector> {
    pub positions: Lanes<V>,
    pub indices: [u32; FANOUT],
    generations: [u32; FANOUT],
}

impl<V: Vector> BoxLeaf<V> {
    #[inline(always)]
    pub fn entity(&self, lane: usize) -> Entity {
        Entity::new(
            self.indices[lane],
            NonZeroU32::new(self.generations[lane]).unwrap_or(NonZeroU32::MAX),
        )
    }
}

/// The box around each child. That of a missing child is from infinity to minus infinity.
#[derive(Clone, Copy)]
pub struct BoxNode<V: Vector> {
    pub low: Lanes<V>,
    pub high: Lanes<V>,
}

pub struct BoxTree<V: Vector, T: Copy> {
    pub period: Period<V>,
    pub leaves: Vec<BoxLeaf<V>>,
    /// The data of each leaf.
    pub data: TransposedVec<T, FANOUT>,
    /// Level by level, from the parents of the leaves up to the root.
    pub nodes: Vec<BoxNode<V>>,
    /// Where each level starts among the nodes.
    pub levels: Vec<usize>,
    /// The points that the tree is built from.
    points: Vec<(Entity, V, T)>,
    sort: HilbertSort,
    /// Filled only for a tree that can be changed.
    slots: SlotMap,
    /// How many moves since the last build have stretched a leaf's box far.
    far_moves: usize,
}

impl<V: Vector<Scalar: Float>, T: Copy> Default for BoxTree<V, T> {
    fn default() -> Self {
        let (leaves, data, nodes, levels, points, sort, slots) = Default::default();
        Self {
            period: Period::none(),
            leaves,
            data,
            nodes,
            levels,
            points,
            sort,
            slots,
            far_moves: 0,
        }
    }
}

#[inline(always)]
fn splat<V: Vector<Scalar: Float>>(value: f64) -> V {
    V::from_axes(|_| V::Scalar::of(value))
}

/// The least box that holds two others. A NaN in the second is passed over.
#[inline(always)]
fn union<V: Vector<Scalar: Float>>((low, high): (V, V), (from, to): (V, V)) -> (V, V) {
    (
        V::from_axes(|axis| {
            select(from.axis(axis) < low.axis(axis), from.axis(axis), low.axis(axis))
        }),
        V::from_axes(|axis| {
            select(to.axis(axis) > high.axis(axis), to.axis(axis), high.axis(axis))
        }),
    )
}

impl<V: Vector<Scalar: Float>> BoxNode<V> {
    /// `part` gives a box within a child, for each lane of that child.
    #[inline(always)]
    fn around<C>(children: &[C], part: impl Fn(&C, usize) -> (V, V)) -> Self {
        let nothing = (splat(f64::INFINITY), splat(f64::NEG_INFINITY));
        let mut node =
            Self { low: Lanes::from_fn(|_| nothing.0), high: Lanes::from_fn(|_| nothing.1) };
        for (lane, child) in children.iter().enumerate().take(FANOUT) {
            node.set(lane, (0..FANOUT).fold(nothing, |all, lane| union(all, part(child, lane))));
        }
        node
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> (V, V) {
        (self.low.get(lane), self.high.get(lane))
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, (low, high): (V, V)) {
        self.low.set(lane, low);
        self.high.set(lane, high);
    }
}

impl<V: Vector<Scalar: Float>, T: Copy> BoxTree<V, T> {
    /// Starts a new list of points.
    pub fn clear(&mut self, period: Period<V>) {
        self.period = period;
        self.points.clear();
    }

    /// Lists a point, unless it isn't finite.
    #[inline(always)]
    pub fn push(&mut self, entity: Entity, position: V, data: T) {
        if let Some(position) = self.period.canonical(position) {
            self.points.push((entity, position, data));
        }
    }

    /// Builds the tree from the listed points.
    pub fn build(&mut self, can_change: bool) {
        let points = &self.points[..];
        let order = self.sort.sort(points.len(), |number| points[number as usize].1);
        self.leaves.clear();
        self.data.clear();
        self.leaves.extend(order.chunks(FANOUT).map(|numbers| {
            let point = |lane: usize| &points[*numbers.get(lane).unwrap_or(&numbers[0]) as usize];
            self.data.push(core::array::from_fn(|lane| point(lane).2));
            BoxLeaf {
                positions: Lanes::from_fn(|lane| {
                    if lane < numbers.len() { point(lane).1 } else { splat(f64::NAN) }
                }),
                indices: core::array::from_fn(|lane| point(lane).0.index()),
                generations: core::array::from_fn(|lane| point(lane).0.generation()),
            }
        }));
        for (slot, &number) in order.iter().enumerate().filter(|_| can_change) {
            self.slots.set(points[number as usize].0, slot);
        }

        let point = |leaf: &BoxLeaf<V>, lane| (leaf.positions.get(lane), leaf.positions.get(lane));
        self.nodes.clear();
        self.nodes.extend(self.leaves.chunks(FANOUT).map(|leaves| BoxNode::around(leaves, point)));
        self.levels.clear();
        self.levels.push(0);
        let mut level = 0..self.nodes.len();
        while level.len() > 1 {
            self.levels.push(level.end);
            for first in level.clone().step_by(FANOUT) {
                self.nodes.push(BoxNode::around(&self.nodes[first..level.end], BoxNode::get));
            }
            level = level.end..self.nodes.len();
        }
        self.far_moves = 0;
    }

    /// The entity, the position and the data in a slot, unless the slot is empty.
    #[inline(always)]
    pub fn point(&self, slot: usize) -> Option<(Entity, V, T)> {
        let (leaf, lane) = (self.leaves.get(slot / FANOUT)?, slot % FANOUT);
        let position = leaf.positions.get(lane);
        let is_present = !position.axis(0).widen().is_nan();
        is_present.then(|| (leaf.entity(lane), position, self.data.group(slot / FANOUT).get(lane)))
    }

    /// Moves an entity and replaces its data, or with `None` takes it out. It returns whether the entity was there.
    #[inline(always)]
    pub fn update(&mut self, entity: Entity, new: Option<(V, T)>) -> bool {
        let slot = self.slots.get(entity);
        if self.point(slot).is_none_or(|(found, ..)| found != entity) {
            return false;
        }
        let (leaf, lane) = (&mut self.leaves[slot / FANOUT], slot % FANOUT);
        match new.and_then(|(position, data)| Some((self.period.canonical(position)?, data))) {
            Some((position, data)) => {
                leaf.positions.set(lane, position);
                self.data.set(slot / FANOUT, lane, data);
                self.stretch(slot / FANOUT, position);
            }
            None => leaf.positions.set(lane, splat(f64::NAN)),
        }
        true
    }

    /// Grows the boxes above a leaf to hold a point. Searches slow down as boxes grow, so once the far
    /// moves have cost about as much as a build, it builds anew.
    #[inline(always)]
    fn stretch(&mut self, leaf: usize, position: V) {
        let is_within = |(low, high): (V, V), margin: V::Scalar| {
            on_all_axes::<V>(|axis| {
                (position.axis(axis) >= low.axis(axis) - margin)
                    & (position.axis(axis) <= high.axis(axis) + margin)
            })
        };
        let (low, high) = self.nodes[leaf / FANOUT].get(leaf % FANOUT);
        let side = |axis| high.axis(axis) - low.axis(axis);
        let is_near = is_within((low, high), side(0) + side(1) + side(V::AXES - 1));
        let mut child = leaf;
        for &start in &self.levels {
            let (node, lane) = (&mut self.nodes[start + child / FANOUT], child % FANOUT);
            // A needless store would hold up the next search's wide load.
            if is_within(node.get(lane), V::Scalar::of(0.0)) {
                break;
            }
            node.set(lane, union(node.get(lane), (position, position)));
            child /= FANOUT;
        }
        self.far_moves += usize::from(!is_near);
        if (self.far_moves as u64).pow(2) > 256 * self.leaves.len() as u64 {
            self.rebuild();
        }
    }

    #[cold]
    fn rebuild(&mut self) {
        let mut points = core::mem::take(&mut self.points);
        points.clear();
        points.extend((0..self.leaves.len() * FANOUT).filter_map(|slot| self.point(slot)));
        self.points = points;
        self.build(true);
    }
}
