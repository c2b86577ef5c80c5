//! What one loop does, apart from the loops inside it.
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
use crate::panics::Panic;
use crate::strides::{self, Strided, Strides};

/// A split column's rows, and entities' indices, have one of these sizes.
const SCALAR_BYTES: [u32; 4] = [1, 2, 4, 8];
const NARROWEST_VECTOR: u32 = 16;
const BLOCK: u32 = 64;

#[derive(Default)]
pub struct LoopProfile {
    /// The width of the loop's vectors, if they hold several rows.
    pub vector_bits: Option<u32>,
    /// Whether the loop advances by exactly one row, so that any inner loop works within a row.
    pub steps_by_row: bool,
    /// Whether the loop loads from, or stores to, an array that it walks along.
    pub loads: bool,
    pub stores: bool,
    /// Whether the loop stores outside the stack, along an array or not.
    pub writes: bool,
    pub floats: bool,
    pub packed_floats: bool,
    pub masked_stores: bool,
    /// Whether the loop takes the fields of whole values one at a time.
    pub by_lane: bool,
    pub calls: BTreeSet<String>,
    pub panics: BTreeSet<Panic>,
    pub inner: Vec<LoopProfile>,
}

impl LoopProfile {
    pub fn of(graph: &FlowGraph<'_>, of: &Loop, components: &[Component]) -> Self {
        let strides = strides::of(graph, of);
        let whole = components.iter().filter(|it| it.layout != Layout::Split && it.bytes != 0);
        let rows = RowSizes { graph, strides: &strides, whole: whole.map(|it| it.bytes).collect() };
        let mut profile = Self {
            vector_bits: rows.vector_bits(of),
            steps_by_row: rows.steps_by_row(components),
            loads: rows.columns().any(|(access, _)| access.loads),
            stores: rows.columns().any(|(access, _)| access.stores),
            by_lane: rows.columns().any(|(access, strided)| rows.is_one_field(strided, access)),
            inner: of.inner.iter().map(|inner| Self::of(graph, inner, components)).collect(),
            ..Self::default()
        };
        let body: BTreeSet<_> = of.body.iter().collect();
        for &at in &of.own {
            match graph.instructions[at].vector.as_ref().map(|vector| vector.operation) {
                Some(Operation::Arithmetic { float, packed }) => {
                    profile.floats |= float;
                    profile.packed_floats |= float && packed;
                }
                Some(Operation::MaskedStore) => profile.masked_stores = true,
                _ => {}
            }
            let stores = graph.instructions[at].access.as_ref().is_some_and(|it| it.stores);
            profile.writes |= stores && !strides.on_stack.contains(&at);
            profile.calls.extend(graph.calls.get(&at).map(|call| call.callee.name().into()));
            let exits = graph.successors[at].iter().filter(|next| !body.contains(next));
            profile.panics.extend(exits.filter_map(|&exit| Panic::after(graph, exit)));
        }
        profile
    }
}

struct RowSizes<'a> {
    graph: &'a FlowGraph<'a>,
    strides: &'a Strides,
    /// The sizes of the system's whole components.
    whole: Vec<u32>,
}

impl RowSizes<'_> {
    /// The strided accesses, except any that may be of a mask, which is a word of bits for each
    /// block.
    fn columns(&self) -> impl Iterator<Item = (&Access, &Strided)> {
        self.strides.accesses.iter().filter_map(|(&at, strided)| {
            let instruction = &self.graph.instructions[at];
            let is_mask = strided.stride == BLOCK / 8 && instruction.vector.is_none();
            let access = instruction.access.as_ref()?;
            (!is_mask || access.bytes != strided.stride).then_some((access, strided))
        })
    }

    /// The sizes that a row of this array could have.
    fn row_sizes(&self, of: &Strided) -> impl Iterator<Item = u32> {
        // Only the fields of a split component are further apart than a stride.
        let is_split =
            self.columns().any(|(_, other)| distance(of, other) >= Some(of.stride.into()));
        let whole = self.whole.iter().copied().filter(move |_| !is_split);
        whole.chain(SCALAR_BYTES).filter(move |&bytes| of.stride.is_multiple_of(bytes))
    }

    /// The longest row that this array can have, if all arrays advance by equally many rows.
    fn row_bytes(&self, of: &Strided) -> u32 {
        let suits_all = |&bytes: &u32| {
            let rows = of.stride / bytes;
            self.columns().all(|(_, it)| self.row_sizes(it).any(|size| it.stride / size == rows))
        };
        let agreed = self.row_sizes(of).filter(suits_all).max();
        agreed.or_else(|| self.row_sizes(of).max()).unwrap_or(of.stride)
    }

    fn vector_bits(&self, of: &Loop) -> Option<u32> {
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

    fn is_one_field(&self, strided: &Strided, access: &Access) -> bool {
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

    fn steps_by_row(&self, components: &[Component]) -> bool {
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
