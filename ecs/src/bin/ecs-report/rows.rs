//! How many rows a loop takes at a time.
//!
//! A packed instruction proves nothing: LLVM also packs two fields of one row, and copies or zeroes
//! a struct with vectors. A loop is vectorised across rows only if one vector holds several rows.
//! The loop's strides and the components' sizes give the length of a row, to compare with a
//! vector's.

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::{Component, Layout};
use crate::flow::FlowGraph;
use crate::instruction::{Access, Operation};
use crate::loops::Loop;
use crate::strides::{Strided, Strides, Symbol};

/// A split column's rows, and entities' indices, have one of these sizes.
const SCALAR_BYTES: [u32; 4] = [1, 2, 4, 8];
pub const NARROWEST_VECTOR: u32 = 16;
const BLOCK: u32 = 64;

pub struct RowSizes<'a> {
    graph: &'a FlowGraph<'a>,
    strides: &'a Strides,
    /// The sizes of the system's whole components.
    whole: Vec<u32>,
    /// The least and the greatest offset at which the loop accesses each array.
    extents: BTreeMap<BTreeMap<Symbol, i64>, [i64; 2]>,
    /// The distinct shapes of the accesses. An unrolled loop has hundreds of accesses, but few shapes.
    shapes: BTreeSet<Shape>,
}

/// All that the size of an array's rows depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    stride: u32,
    is_split: bool,
}

impl<'a> RowSizes<'a> {
    pub fn new(graph: &'a FlowGraph<'a>, strides: &'a Strides, components: &[Component]) -> Self {
        let whole = components.iter().filter(|it| it.layout != Layout::Split && it.bytes != 0);
        let whole = whole.map(|it| it.bytes).collect();
        let mut rows =
            Self { graph, strides, whole, extents: BTreeMap::new(), shapes: BTreeSet::new() };
        let mut extents = BTreeMap::new();
        for (_, Strided { address, .. }) in rows.columns() {
            let offset = address.constant;
            let [least, greatest] = extents.entry(address.terms.clone()).or_insert([offset; 2]);
            (*least, *greatest) = (offset.min(*least), offset.max(*greatest));
        }
        rows.extents = extents;
        rows.shapes = rows.columns().map(|(_, strided)| rows.shape(strided)).collect();
        rows
    }

    /// The strided accesses, except any that may be of a mask, which is a word of bits for each
    /// block.
    pub fn columns(&self) -> impl Iterator<Item = (&Access, &Strided)> {
        self.strides.accesses.iter().filter_map(|(&at, strided)| {
            let instruction = &self.graph.instructions[at];
            let is_mask = strided.stride == BLOCK / 8 && instruction.vector.is_none();
            let access = instruction.access.as_ref()?;
            (!is_mask || access.bytes != strided.stride).then_some((access, strided))
        })
    }

    fn shape(&self, of: &Strided) -> Shape {
        // Only the fields of a split component are further apart than a stride.
        let mut ends = self.extents.get(&of.address.terms).into_iter().flatten();
        let is_split = ends.any(|end| end.abs_diff(of.address.constant) >= of.stride.into());
        Shape { stride: of.stride, is_split }
    }

    /// The sizes that a row of such an array could have.
    fn row_sizes(&self, of: Shape) -> impl Iterator<Item = u32> {
        let whole = self.whole.iter().copied().filter(move |_| !of.is_split);
        whole.chain(SCALAR_BYTES).filter(move |&bytes| of.stride.is_multiple_of(bytes))
    }

    /// The longest row that this array can have, if all arrays advance by equally many rows.
    fn row_bytes(&self, of: &Strided) -> u32 {
        let of = self.shape(of);
        let suits_all = |&bytes: &u32| {
            let rows = of.stride / bytes;
            self.shapes.iter().all(|&it| self.row_sizes(it).any(|size| it.stride / size == rows))
        };
        let agreed = self.row_sizes(of).filter(suits_all).max();
        agreed.or_else(|| self.row_sizes(of).max()).unwrap_or(of.stride)
    }

    pub fn vector_bits(&self, of: &Loop) -> Option<u32> {
        // The array that each register's lanes were loaded from, until something is computed from
        // the lanes.
        let mut origins: BTreeMap<usize, &Strided> = BTreeMap::new();
        let (mut across_rows, mut bits) = (false, 0);
        for at in &of.own {
            let instruction = &self.graph.instructions[*at];
            let Some(vector) = &instruction.vector else { continue };
            let strided = self.strides.accesses.get(at);
            let held = vector.from.iter().filter_map(|register| origins.get(register).copied());
            let sources: Vec<_> = held.chain(strided).collect();
            across_rows = across_rows
                || vector.operation == Operation::Gather
                || strided
                    .zip(instruction.access.as_ref())
                    .is_some_and(|(it, access)| self.spans_rows(it, access))
                || (vector.operation == Operation::Shuffle && self.are_different_rows(&sources));
            bits = bits.max(vector.bits);
            let keeps_lanes = matches!(vector.operation, Operation::Move | Operation::Shuffle);
            match (vector.to, sources.first().filter(|_| keeps_lanes)) {
                (Some(to), Some(source)) => origins.insert(to, source),
                (Some(to), None) => origins.remove(&to),
                (None, _) => None,
            };
        }
        across_rows.then_some(bits)
    }

    fn spans_rows(&self, strided: &Strided, access: &Access) -> bool {
        access.bytes >= NARROWEST_VECTOR
            && strided.stride.is_multiple_of(NARROWEST_VECTOR)
            && access.bytes > self.row_bytes(strided)
    }

    pub fn is_one_field(&self, strided: &Strided, access: &Access) -> bool {
        let row = self.row_bytes(strided);
        access.bytes < row.min(NARROWEST_VECTOR)
            && row < strided.stride
            && self.whole.contains(&row)
    }

    fn are_different_rows(&self, sources: &[&Strided]) -> bool {
        let [first, rest @ ..] = sources else { return false };
        let mut distances = rest.iter().filter_map(|other| distance(first, other));
        distances.any(|it| it < first.stride.into() && it >= self.row_bytes(first).into())
    }

    pub fn steps_by_row(&self, components: &[Component]) -> bool {
        let is_row = |bytes| SCALAR_BYTES.contains(&bytes) || self.whole.contains(&bytes);
        // A large row may be touched only by an inner loop. A block of split rows has a stride too.
        let has_blocks = components.iter().any(|it| it.layout == Layout::Split);
        let is_large_row = |&step: &u32| {
            step > BLOCK
                && self.whole.contains(&step)
                && !(has_blocks && step.is_multiple_of(BLOCK))
        };
        self.columns().any(|(_, strided)| is_row(strided.stride))
            || self.strides.steps.iter().any(is_large_row)
    }
}

/// The bytes between two addresses in one array.
fn distance(one: &Strided, other: &Strided) -> Option<u64> {
    let (one, other) = (&one.address, &other.address);
    (one.terms == other.terms).then(|| one.constant.abs_diff(other.constant))
}
