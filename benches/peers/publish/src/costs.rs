//! What each kind of loop costs us, for the manual's page on the fast path.

use harness::Workload::*;
use harness::ordinary::size::ENTITIES;
use harness::variant::{DEFAULT, PLAIN_SPRING, SPLIT};
use harness::{Figures, Workload};

use crate::page::{machine, table};

/// Each loop, whether it is vectorised, and the figure that measures it.
const LOOPS: &[(&str, &str, Workload, &str)] = &[
    ("a spring: two floats written from four", "SIMD", FusedMultiply, PLAIN_SPRING),
    ("the spring with `mul_add`", "SIMD", FusedMultiply, DEFAULT),
    ("the spring with an `assert!`", "scalar", ScalarAssert, DEFAULT),
    ("the spring with a lookup in a table", "scalar", ScalarLookup, DEFAULT),
    ("the spring, returning a `Result`", "scalar", ScalarResult, DEFAULT),
    ("`pos += vel` in a `for` loop", "SIMD", ForLoop, DEFAULT),
    ("the same per entity, with 5% toggled off", "SIMD", Toggled, DEFAULT),
    ("the same, without a sparse component that 2% have", "SIMD", WithoutSparse, DEFAULT),
    ("the same, on a tracked component", "SIMD", TrackedWrite, DEFAULT),
    ("a countdown that rarely despawns", "SIMD", MayDespawn, DEFAULT),
    ("a countdown that rarely sends an event", "SIMD", MaySend, DEFAULT),
    ("branches on an enum field, with `split`", "SIMD", EnumField, SPLIT),
    ("the same, left whole", "scalar", EnumField, DEFAULT),
    ("two floats beside an `Option`, with `split`", "SIMD", OptionField, SPLIT),
    ("the same, left whole", "partly", OptionField, DEFAULT),
    ("one field of ten written", "SIMD", ForLoopWide, DEFAULT),
    ("all ten written, in one row of 64", "SIMD", RareBranch, DEFAULT),
    ("ten fields passed to a function that isn't inlined", "scalar", HelperCall, DEFAULT),
];

pub fn markdown(figures: &Figures) -> String {
    let row = |&(work, code, workload, variant): &(&str, &str, Workload, &str)| {
        let nanos = figures.ours(workload.name(), variant)?.value * 1e9 / ENTITIES as f64;
        Some([work.into(), code.into(), format!("{nanos:.2}"), workload.name().into()])
    };
    let rows = Vec::from_iter(LOOPS.iter().filter_map(row));
    format!("{}\n\n{}", machine(), table(["Loop", "Code", "ns an entity", "Workload"], &rows))
}
