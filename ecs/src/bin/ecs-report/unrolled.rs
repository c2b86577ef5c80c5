//! Loops over the rows of a block that LLVM has unrolled completely, as it often does for AArch64.
//!
//! Such a loop leaves a straight run of vector accesses in the loop over blocks. If that loop skips
//! blocks, as it does for a toggled component, the run's address has no stride.

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::{Component, Layout};
use crate::flow::FlowGraph;
use crate::instruction::Operation;
use crate::loops::Loop;
use crate::rows::NARROWEST_VECTOR;
use crate::strides::{Strided, Strides};

/// The bytes of half a block of `f32`s.
const SHORTEST_RUN: u32 = 128;

/// The accesses that form such runs, each with the length of its run as its stride.
pub fn accesses(
    graph: &FlowGraph<'_>,
    of: &Loop,
    strides: &Strides,
    components: &[Component],
) -> BTreeMap<usize, Strided> {
    let computes = of.own.iter().filter_map(|&at| graph.instructions[at].vector.as_ref());
    let computes = computes.map(|vector| vector.operation);
    let packed = computes.filter(|it| matches!(it, Operation::Arithmetic { packed: true, .. }));
    let could_be_row = |it: &Component| it.layout != Layout::Split && it.bytes >= SHORTEST_RUN;
    // A run with little arithmetic is the copy of a large value.
    if packed.count() < (SHORTEST_RUN / NARROWEST_VECTOR) as usize
        || components.iter().any(could_be_row)
    {
        return BTreeMap::new();
    }
    let is_vector = |at: usize| {
        graph.instructions[at].access.as_ref().is_some_and(|it| it.bytes == NARROWEST_VECTOR)
    };
    let vectors = || strides.irregular.iter().filter(|(at, _)| is_vector(**at));
    let mut offsets: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (_, address) in vectors() {
        offsets.entry(&address.terms).or_default().insert(address.constant);
    }
    let in_run = vectors().filter_map(|(&at, address)| {
        let neighbours = |step: i64| {
            let further = (1..).map(|nth| address.constant.wrapping_add(nth * step));
            further.take_while(|offset| offsets[&address.terms].contains(offset)).count() as u32
        };
        let step = i64::from(NARROWEST_VECTOR);
        let stride = NARROWEST_VECTOR * (neighbours(-step) + 1 + neighbours(step));
        (stride >= SHORTEST_RUN).then(|| (at, Strided { address: address.clone(), stride }))
    });
    in_run.collect()
}
