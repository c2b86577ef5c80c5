//! A quick run of the workloads of ordinary code: `cargo run --release -p ordinary -- frame toggled`.

use harness::{Workload, quick_run};

fn main() -> std::process::ExitCode {
    heap::fix_thresholds();
    quick_run(Workload::ORDINARY, |workload| {
        let peers = ordinary_rivals::contenders(workload);
        ordinary::contenders(workload).into_iter().chain(peers).collect()
    })
}
