//! Two teams of tanks fight in a wood: `cargo run --release --example tiny_tanks`.
//!
//! Read `components.rs` for the data, `systems.rs` for the rules, and `battle.rs` for the
//! schema and the schedule that join them.

mod battle;
#[path = "../common/cli.rs"]
mod cli;
mod components;
mod screen;
mod systems;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use battle::Battle;
use cli::Flag;

const ABOUT: &str = "Tiny Tanks: draws a battle in the terminal, then prints its summary.";
const FLAGS: [Flag; 3] = [
    Flag { name: "--ticks", help: "the longest it may last", default: 750, range: 0..=u64::MAX },
    Flag { name: "--tanks", help: "tanks in both teams together", default: 16, range: 2..=10_000 },
    Flag { name: "--seed", help: "which battle to fight", default: 1, range: 0..=u64::MAX },
];
const FRAME: Duration = Duration::from_millis(40);

fn main() -> ExitCode {
    cli::run(ABOUT, &FLAGS, |[ticks, tanks, seed]| {
        let mut out = io::stdout().lock();
        let watched = out.is_terminal();
        if watched {
            write!(out, "{}", screen::CLEAR)?;
        }

        let mut battle = Battle::new(tanks as usize, seed);
        while battle.ticks < ticks && !battle.summary().is_over() {
            battle.advance()?;
            if watched {
                write!(out, "{}", screen::frame(&battle))?;
                thread::sleep(FRAME);
            }
        }
        Ok(writeln!(out, "{}", battle.summary())?)
    })
}
