//! Three published agent models, and a sweep of one parameter of each over many seeds.
//!
//! ```sh
//! cargo run --release --example models -- schelling --from 4 --to 16 --seeds 50
//! ```
//!
//! The rules and sizes follow the declarations of JuliaDynamics/ABMFrameworksComparison.

mod cell;
mod experiments;
mod flocking;
mod schelling;
mod sweep;
#[cfg(test)]
mod tests;
mod wolf_sheep;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::{ArgMatches, Command, arg, value_parser};

use crate::experiments::{EXPERIMENTS, Failure};

const MOST_RUNS: u64 = 10_000_000;

fn command() -> Command {
    let models = EXPERIMENTS.iter().map(|it| {
        let (from, to) = (it.values.start(), it.values.end());
        format!(
            "  {:<12}sweeps `{}` from {from} to {to}, for {} steps",
            it.model, it.parameter, it.steps
        )
    });
    Command::new("models")
        .about("Sweeps a model's parameter over many seeds, and writes MODEL.csv and MODEL.svg")
        .after_help(format!("Unless told otherwise:\n{}", Vec::from_iter(models).join("\n")))
        .arg_required_else_help(true)
        .args([
            arg!(<MODEL>).value_parser(EXPERIMENTS.map(|it| it.model)),
            arg!(--from <N> "The parameter's first value").value_parser(value_parser!(u16)),
            arg!(--to <N> "Its last value").value_parser(value_parser!(u16)),
            arg!(--seeds <N> "Runs for each value")
                .value_parser(value_parser!(u64).range(1..=MOST_RUNS))
                .default_value("20"),
            arg!(--steps <N> "Steps in a run").value_parser(value_parser!(u32)),
            arg!(--out <FOLDER> "Where to write")
                .value_parser(value_parser!(PathBuf))
                .default_value("."),
        ])
}

/// Returns the paths of the files that it wrote.
fn run(request: &ArgMatches) -> Result<[PathBuf; 2], Failure> {
    const GIVEN: &str = "clap requires it or has a default";
    let model: &String = request.get_one("MODEL").expect(GIVEN);
    let experiment = EXPERIMENTS.iter().find(|it| it.model == model).expect(GIVEN);
    let from = *request.get_one("from").unwrap_or(experiment.values.start());
    let to = *request.get_one("to").unwrap_or(experiment.values.end().max(&from));
    let steps = *request.get_one("steps").unwrap_or(&experiment.steps);
    let seeds: u64 = *request.get_one("seeds").expect(GIVEN);
    let total = (from..=to).len() as u64 * seeds;
    if !(1..=MOST_RUNS).contains(&total) {
        let asked = format!("{seeds} seeds for each value from {from} to {to}");
        return Err(format!("{asked} make {total} runs; a sweep has 1 to {MOST_RUNS}").into());
    }
    let folder: &PathBuf = request.get_one("out").expect(GIVEN);
    let at = |path: &PathBuf, why: Failure| format!("can't write {}: {why}", path.display());
    // Before the sweep, so that a bad folder wastes no work.
    std::fs::create_dir_all(folder).map_err(|why| at(folder, why.into()))?;

    let done = Mutex::new(0);
    let runs = sweep::sweep(experiment, from..=to, seeds, steps, || {
        let mut done = done.lock().expect("no thread panics with the lock");
        *done += 1;
        show_progress(*done, total);
    })?;
    let [table, plot] = ["csv", "svg"].map(|kind| folder.join(model).with_extension(kind));
    sweep::write_csv(&table, experiment, &runs).map_err(|why| at(&table, why))?;
    sweep::write_plot(&plot, experiment, &runs).map_err(|why| at(&plot, why))?;
    Ok([table, plot])
}

/// Rewrites one line in a terminal. A log gets a line for each tenth.
fn show_progress(done: u64, total: u64) {
    let (parts, end) =
        if io::stderr().is_terminal() && done < total { (1000, '\r') } else { (10, '\n') };
    if done * parts / total != (done - 1) * parts / total {
        _ = write!(io::stderr(), "{done} of {total} runs{end}");
    }
}

fn main() -> ExitCode {
    match run(&command().get_matches()) {
        Ok([table, plot]) => {
            _ = writeln!(io::stdout(), "wrote {} and {}", table.display(), plot.display());
            ExitCode::SUCCESS
        }
        Err(why) => {
            eprintln!("error: {why}");
            ExitCode::FAILURE
        }
    }
}
