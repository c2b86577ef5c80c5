//! Times every workload on every library. `cargo bench -- churn` times only churn.

use std::io;
use std::time::Duration;

use harness::{Figures, Workload, compare, print_outcomes};

fn main() -> io::Result<()> {
    heap::fix_thresholds();
    let mut criterion = harness::criterion(Duration::from_millis(1500));
    let mut figures = Figures::default();
    for &workload in Workload::ALL.iter().filter(|&&it| it != Workload::HeapBytes) {
        compare(&mut criterion, &mut figures, workload.name(), || peers::everyone(workload));
    }
    print_outcomes(&figures);
    figures.save_if_asked()
}
