//! Every view of a small world and its schedule: `cargo run --example inspect`.

#[path = "../common/cli.rs"]
mod cli;
mod fleet;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::process::ExitCode;

use cli::{Flag, Outcome};
use ecs::inspect::Stepper;
use ecs::prelude::*;
use fleet::{Hull, Tick, launch};

const FLAGS: [Flag; 1] = [Flag {
    name: "--dot",
    help: "print only the schedule, for Graphviz",
    default: 0,
    range: 0..=1,
}];

fn main() -> ExitCode {
    cli::run("Prints every view of a small world and its schedule.", &FLAGS, |[dot]| {
        let mut out = io::stdout().lock();
        match dot {
            0 => tour(&mut out),
            _ => Ok(write!(out, "{}", Tick::new().describe().to_dot())?),
        }
    })
}

fn tour(out: &mut impl Write) -> Outcome {
    let ((mut world, flagship), mut tick) = (launch()?, Tick::new());
    writeln!(out, "# Components\n\n{}", world.describe())?;
    writeln!(out, "# Systems\n\n{}", tick.describe())?;
    writeln!(out, "# Mermaid\n\n{}", tick.describe().to_mermaid())?;
    writeln!(out, "# DOT\n\n{}", tick.describe().to_dot())?;

    tick.set_profiling(true);
    tick.run(&mut world)?;
    tick.run(&mut world)?;
    writeln!(out, "# Sheet\n\n{}", world.sheet().limit(6))?;
    writeln!(out, "# CSV, of the ships\n\n{}", world.sheet_filtered::<With<Hull>>().to_csv())?;
    writeln!(out, "# One entity\n\n{}", world.inspect(flagship)?)?;

    writeln!(out, "# The third tick, step by step\n")?;
    let mut stepper = Stepper::new(tick, world);
    while let Some(ran) = stepper.step()? {
        let hulls: Vec<_> = stepper.world().view::<&Hull>().iter().map(|hull| hull.0).collect();
        writeln!(out, "after {:<13} the hulls are {hulls:?}", ran.system.name())?;
    }
    let (tick, mut world) = stepper.into_parts();
    writeln!(out, "\n# Profile\n\n{}", tick.profile())?;

    writeln!(out, "# Memory\n\n{}", world.memory())?;
    world.clear();
    let cleared = world.memory().total();
    world.shrink_to_fit();
    let shrunk = world.memory().total();
    Ok(writeln!(out, "With no entities it holds {cleared} bytes, and {shrunk} once shrunk.")?)
}
