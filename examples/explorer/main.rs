//! The tank battle, in the explorer: `cargo run --release --example explorer`.
//!
//! The tanks and their rules are those of `tiny_tanks`. `campaign.rs` adds armies and
//! reinforcements, so that there are links and events to look at, and the battle never ends.

mod campaign;
#[path = "../common/cli.rs"]
mod cli;
#[path = "../tiny_tanks/components.rs"]
mod components;
#[path = "../tiny_tanks/systems.rs"]
mod systems;
mod traits;

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use campaign::Tick;
use cli::Flag;
use ecs::explorer::Explorer;
use ecs::template::Templates;

const ABOUT: &str = "Serves a tank battle to the explorer, and prints the page's address.";
const FLAGS: [Flag; 5] = [
    Flag {
        name: "--port",
        help: "the port, or 0 for any free one",
        default: 8642,
        range: 0..=65_535,
    },
    Flag { name: "--tanks", help: "tanks in both armies together", default: 24, range: 0..=10_000 },
    Flag {
        name: "--grass",
        help: "tufts of grass, for a large world",
        default: 0,
        range: 0..=10_000_000,
    },
    Flag {
        name: "--history",
        help: "MiB for time travel, or 0 for none",
        default: 256,
        range: 0..=2047,
    },
    Flag { name: "--paused", help: "wait before the first tick", default: 0, range: 0..=1 },
];
const FRAME: Duration = Duration::from_millis(40);

fn main() -> ExitCode {
    cli::run(ABOUT, &FLAGS, |[port, tanks, grass, history, paused]| {
        let mut templates = Templates::new();
        templates.load_bytes("templates.json", include_str!("templates.json"))?;
        let mut explorer =
            Explorer::bind((Ipv4Addr::LOCALHOST, port as u16))?.with_templates(templates);
        if history != 0 {
            explorer = explorer.with_history((history as usize) << 20);
        }
        if paused == 1 {
            explorer.pause();
        }
        let (mut tick, mut world) =
            (Tick::new(), campaign::muster(tanks as usize, grass as usize)?);
        writeln!(io::stdout(), "{}", explorer.url())?;

        loop {
            let start = Instant::now();
            explorer.run(&mut tick, &mut world)?;
            thread::sleep(FRAME.saturating_sub(start.elapsed()));
        }
    })
}
