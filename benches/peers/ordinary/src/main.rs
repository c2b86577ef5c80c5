//! A quick run of the workloads of ordinary code, for tuning the library.
//!
//! `cargo run --release -p ordinary -- frame toggled` runs those whose names start with an
//! argument, or all of them if there is none, and prints a line for each.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use harness::{Figures, TARGETS, Workload, format_time, print_ordinary_means, race, verdict};

const TIME_A_WORKLOAD: Duration = Duration::from_millis(800);

fn main() -> ExitCode {
    let prefixes = Vec::from_iter(env::args().skip(1));
    let names = Vec::from_iter(Workload::ORDINARY.iter().map(|workload| workload.name()));
    if let Some(unknown) =
        prefixes.iter().find(|&it| !names.iter().any(|name| name.starts_with(it)))
    {
        eprintln!("No workload starts with `{unknown}`. They are: {}.", names.join(", "));
        return ExitCode::FAILURE;
    }

    heap::fix_thresholds();
    let mut figures = Figures::default();
    for &workload in Workload::ORDINARY {
        if prefixes.is_empty() || prefixes.iter().any(|it| workload.name().starts_with(it)) {
            let mut contenders = ordinary::contenders(workload);
            contenders.extend(ordinary_rivals::contenders(workload));
            race(&mut figures, workload.name(), contenders, TIME_A_WORKLOAD);
            print_line(workload, &figures);
        }
    }
    print_ordinary_means(&figures);
    ExitCode::SUCCESS
}

fn print_line(workload: Workload, figures: &Figures) {
    let targets = TARGETS.iter().filter(|target| target.workload == workload);
    let verdicts = Vec::from_iter(targets.filter_map(|target| {
        let (outcome, least) = (target.outcome(figures)?, target.ratio?);
        let verdict = verdict(outcome.ratio >= least);
        Some(format!("{} {:.2}x, target {least}x {verdict}", outcome.ours.variant, outcome.ratio))
    }));
    let times = figures.iter().filter(|figure| figure.workload == workload.name());
    let times =
        Vec::from_iter(times.map(|it| format!("{} {}", it.contender(), format_time(it.value))));
    println!("{:<19}{:<34} | {}", workload.name(), verdicts.join("; "), times.join(", "));
}
