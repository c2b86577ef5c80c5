//! Cars that follow each other and queue at lights: `cargo run --release --example traffic`.
//!
//! Built with `--features mpi`, it also runs under `mpiexec`, and ends in the same state on any
//! number of ranks. See `docs/reference/mpi.md`.

#[cfg(any(test, not(feature = "mpi")))]
#[cfg_attr(feature = "mpi", allow(dead_code, reason = "only the tests use it"))]
mod alone;
mod census;
mod city;
#[path = "../common/cli.rs"]
mod cli;
#[cfg(feature = "mpi")]
mod ranks;
#[cfg(test)]
mod tests;

use std::fmt::Write as _;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

#[cfg(not(feature = "mpi"))]
use alone::Simulation;
use city::City;
use cli::{Flag, Outcome};
#[cfg(feature = "mpi")]
use ranks::Simulation;

const ABOUT: &str = "Traffic: simulates the cars of a city, alone or under `mpiexec`.";
const FLAGS: [Flag; 6] = [
    Flag { name: "--cars", help: "cars in the city", default: 100_000, range: 1..=1_000_000_000 },
    Flag { name: "--ticks", help: "the tick to stop at", default: 500, range: 1..=u32::MAX as u64 },
    Flag { name: "--threads", help: "threads a rank, or 0 for all", default: 1, range: 0..=256 },
    Flag {
        name: "--save",
        help: "checkpoint in the current folder every N ticks, or 0 for never",
        default: 0,
        range: 0..=u64::MAX,
    },
    Flag { name: "--restore", help: "go on from that checkpoint", default: 0, range: 0..=1 },
    Flag { name: "--list", help: "print every car at the end", default: 0, range: 0..=1 },
];

fn main() -> ExitCode {
    cli::run(ABOUT, &FLAGS, |[cars, ticks, threads, save, restore, list]| {
        #[cfg(feature = "mpi")]
        let cluster = ecs::mpi::Cluster::join()?;
        #[cfg(feature = "mpi")]
        let mut simulation = Simulation::new(&cluster, cars as u32)?;
        #[cfg(not(feature = "mpi"))]
        let mut simulation = Simulation::new(cars as u32);

        if threads == 1 {
            simulation.world.set_threading(ecs::Threading::Single);
        } else {
            rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global()?;
        }
        if restore == 1 {
            simulation.restore()?;
        }
        run(&mut simulation, ticks, save)?;
        if list == 1 { list_cars(&simulation) } else { Ok(()) }
    })
}

fn run(simulation: &mut Simulation, last: u64, save_every: u64) -> Outcome {
    let City { blocks, tick: first } = *simulation.world.resource::<City>();
    let ranks = simulation.rank_and_size().1;
    say(simulation, &format!("{blocks} by {blocks} blocks, ranks: {ranks}, from tick {first}"))?;

    let mut spent = Duration::ZERO;
    for tick in first + 1..=last {
        let start = Instant::now();
        simulation.advance()?;
        spent += start.elapsed();
        if tick.is_multiple_of(last.div_ceil(10)) || tick == last {
            say(simulation, &format!("tick {tick} of {last}: {}", simulation.census()?))?;
        }
        if tick.is_multiple_of(save_every) {
            simulation.checkpoint()?;
            say(simulation, &format!("saved at tick {tick}"))?;
        }
    }

    if last > first {
        let ticks = (last - first) as f64;
        let [messages, bytes] = simulation.sent()?.map(|total| total as f64 / ticks);
        say(simulation, &format!("ticks per second: {:.1}", ticks / spent.as_secs_f64()))?;
        say(simulation, &format!("sent each tick: {bytes:.0} bytes in {messages:.1} messages"))?;
    }
    say(simulation, &format!("checksum: {:016x}", simulation.census()?.checksum))
}

fn list_cars(simulation: &Simulation) -> Outcome {
    let (mut cars, mut text) = (simulation.cars()?, String::new());
    cars.sort_by_key(|(_, car)| car.plate);
    for (at, car) in cars {
        let way = if car.on_avenue { "avenue" } else { "street" };
        writeln!(text, "car {}: {way} at {}, {}, speed {}", car.plate, at.x, at.y, car.speed)?;
    }
    say(simulation, text.trim_end())
}

/// Prints on the first rank only.
fn say(simulation: &Simulation, text: &str) -> Outcome {
    let is_first = simulation.rank_and_size().0 == 0;
    let printed = if is_first { writeln!(io::stdout(), "{text}") } else { Ok(()) };
    simulation.agree(printed.map_err(Into::into))
}
