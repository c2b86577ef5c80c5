//! A quick run of the whole models: `cargo run --release -p whole-models -- flocking`.

use harness::{Workload, quick_run};
use whole_models::{ours, peers};

fn main() -> std::process::ExitCode {
    heap::fix_thresholds();
    quick_run(Workload::MODELS, |workload| {
        ours(workload).into_iter().chain(peers(workload)).collect()
    })
}
