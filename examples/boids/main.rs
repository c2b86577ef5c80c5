//! 100,000 flocking agents: `cargo run --release --example boids -- --threads 4`.
//!
//! The checksum at the end is the same for any number of threads, and in `examples/web` and
//! `examples/bare_metal`, which fly the same flock.

#[path = "../common/cli.rs"]
mod cli;
mod flock;
mod simulation;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use cli::Flag;
use simulation::Simulation;

const ABOUT: &str = "Boids: simulates a flock, then prints its speed and a checksum of its state.";
const FLAGS: [Flag; 4] = [
    Flag { name: "--threads", help: "threads, or 0 for one a core", default: 0, range: 0..=256 },
    Flag { name: "--ticks", help: "ticks to simulate", default: 200, range: 1..=u64::MAX },
    Flag { name: "--boids", help: "size of the flock", default: 100_000, range: 1..=10_000_000 },
    Flag { name: "--seed", help: "which flock to start from", default: 1, range: 0..=u64::MAX },
];

fn main() -> ExitCode {
    cli::run(ABOUT, &FLAGS, |[threads, ticks, boids, seed]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build()?;
        let mut simulation = Simulation::new(boids as usize, seed);

        // A schedule uses whichever rayon pool it is run in.
        let start = Instant::now();
        pool.install(|| (0..ticks).try_for_each(|_| simulation.advance()))?;
        let rate = ticks as f64 / start.elapsed().as_secs_f64();

        let mut out = io::stdout().lock();
        writeln!(out, "boids: {boids}, ticks: {ticks}, threads: {}", pool.current_num_threads())?;
        writeln!(out, "ticks per second: {rate:.1}")?;
        Ok(writeln!(out, "checksum: {:016x}", simulation.checksum())?)
    })
}
