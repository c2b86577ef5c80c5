//! A quick run of some workloads, for tuning the library.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use crate::{
    Contender, Figures, TARGETS, Workload, format_time, print_ordinary_means, race, verdict,
};

const TIME_A_WORKLOAD: Duration = Duration::from_millis(800);

/// Runs those of the workloads whose names start with an argument of this program, or all of them if
/// there is none, and prints a line for each.
pub fn quick_run(workloads: &[Workload], contenders: fn(Workload) -> Vec<Contender>) -> ExitCode {
    let prefixes = Vec::from_iter(env::args().skip(1));
    let names = Vec::from_iter(workloads.iter().map(|workload| workload.name()));
    if let Some(unknown) =
        prefixes.iter().find(|&it| !names.iter().any(|name| name.starts_with(it)))
    {
        eprintln!("No workload starts with `{unknown}`. They are: {}.", names.join(", "));
        return ExitCode::FAILURE;
    }

    let mut figures = Figures::default();
    for &workload in workloads {
        if prefixes.is_empty() || prefixes.iter().any(|it| workload.name().starts_with(it)) {
            race(&mut figures, workload.name(), contenders(workload), TIME_A_WORKLOAD);
            print_line(workload, &figures);
        }
    }
    print_ordinary_means(&figures);
    ExitCode::SUCCESS
}

fn print_line(workload: Workload, figures: &Figures) {
    let targets = TARGETS.iter().filter(|target| target.workload == workload);
    let verdicts = Vec::from_iter(targets.filter_map(|target| {
        let outcome = target.outcome(figures)?;
        let judge = |least| format!(", target {least}x {}", verdict(outcome.ratio >= least));
        let judgement = target.ratio.map(judge).unwrap_or_default();
        Some(format!("{} {:.2}x{judgement}", outcome.ours.variant, outcome.ratio))
    }));
    let times = figures.iter().filter(|figure| figure.workload == workload.name());
    let times =
        Vec::from_iter(times.map(|it| format!("{} {}", it.contender(), format_time(it.value))));
    println!("{:<19}{:<34} | {}", workload.name(), verdicts.join("; "), times.join(", "));
}
