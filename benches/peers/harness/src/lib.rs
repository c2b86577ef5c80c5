//! What every contender shares: the workloads' data and arithmetic, the check that all of them
//! compute the same thing, the interleaved timing and the targets.

mod components;
mod contender;
pub mod copies;
mod data;
mod figures;
pub mod ordinary;
mod quick;
mod rounds;
pub mod scaling;
mod scenarios;
mod targets;
pub mod tree;
mod workload;

pub use components::opaque_tally;
pub use contender::{Contender, Step, assert_agreement};
pub use data::{Value, digest_floats, digest_words, floats, pick, shuffled, sum_digests};
pub use figures::{Figure, Figures, RESULTS_FILE_VARIABLE, format_time};
pub use quick::quick_run;
pub use rounds::{compare, criterion, race};
pub use scenarios::{
    add_remove, build_and_drop, changed_percent, churn, churn_by_loop, random_get,
};
pub use targets::{
    Outcome, TARGETS, Target, ordinary_means, print_ordinary_means, print_outcomes, verdict,
};
pub use workload::{ALLOCATIONS, Workload, library, size, variant};
