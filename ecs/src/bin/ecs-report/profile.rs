//! What one loop does, apart from the loops inside it.

use std::collections::BTreeSet;

use crate::facts::Component;
use crate::flow::FlowGraph;
use crate::instruction::Operation;
use crate::loops::Loop;
use crate::panics::Panic;
use crate::rows::RowSizes;
use crate::{strides, unrolled};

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
        let mut strides = strides::of(graph, of);
        let unrolled = unrolled::accesses(graph, of, &strides, components);
        strides.accesses.extend(unrolled);
        let rows = RowSizes::new(graph, &strides, components);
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
        let mut has_packed = false;
        for &at in &of.own {
            match graph.instructions[at].vector.as_ref().map(|vector| vector.operation) {
                Some(Operation::Arithmetic { float, packed }) => {
                    has_packed |= packed;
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
        // To sum floats in order on AArch64, LLVM loads several rows at once and adds them one by one.
        if profile.floats && !has_packed && !profile.stores {
            profile.vector_bits = None;
        }
        profile
    }
}
