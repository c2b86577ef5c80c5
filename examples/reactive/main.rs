//! A dashboard of 100,000 mostly idle sensors: `cargo run --release --example reactive`.
//!
//! A worker thread feeds it messages. Each tick touches only what changed, stops after 2 ms
//! and leaves the rest for the next. Real threads and clocks decide what falls in which tick,
//! so the counts of ticks, draws and alarms vary from run to run.

#[path = "../common/cli.rs"]
mod cli;
mod dashboard;
mod feed;
mod renderer;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use cli::Flag;
use dashboard::{Alarm, Dashboard, Message};
use ecs::Pacer;
use renderer::Renderer;

const ABOUT: &str = "Reactive: keeps a dashboard of sensors up to date, then prints a summary.";
const FLAGS: [Flag; 4] = [
    Flag { name: "--sensors", help: "sensors at first", default: 100_000, range: 1..=10_000_000 },
    Flag { name: "--messages", help: "the most to send", default: 20_000, range: 0..=u64::MAX },
    Flag { name: "--seed", help: "which messages to send", default: 1, range: 0..=u64::MAX },
    Flag { name: "--headless", help: "switch the render stage off", default: 0, range: 0..=1 },
];
const TICKS_PER_SECOND: f64 = 120.0;
const INBOX_CAPACITY: usize = 1024;
/// A worker that has finished rings no bell, so the loop looks in on it this often.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

fn main() -> ExitCode {
    cli::run(ABOUT, &FLAGS, |[sensors, messages, seed, headless]| {
        let Dashboard { mut world, mut tick, sensors } =
            Dashboard::new(sensors as usize, headless == 1);
        let inbox = world.inbox::<Message>(INBOX_CAPACITY);
        let messages = feed::messages(sensors, seed).take(messages as usize);
        let worker = thread::spawn(move || feed::send_all(messages, &inbox));

        let mut listener = world.subscribe::<Alarm>();
        let mut pacer = Pacer::new(TICKS_PER_SECOND)?.sleep_when_idle(LONGEST_SLEEP);
        let (mut ticks, mut alarms, mut latest) = (0_u64, 0_u64, None);
        // In this order, so that the worker's last message can't slip between the two tests.
        while !worker.is_finished() || tick.idle_for(&mut world).is_some() {
            tick.run(&mut world)?;
            ticks += 1;
            for &Alarm(sensor) in world.read(&mut listener)? {
                (alarms, latest) = (alarms + 1, Some(sensor));
            }
            pacer.wait(&mut tick, &mut world);
        }
        let sent = worker.join().map_err(|_| "the worker panicked")?;

        let (renderer, mut out) = (world.resource::<Renderer>(), io::stdout().lock());
        writeln!(out, "messages: {sent}, ticks: {ticks}, sensors left: {}", world.len())?;
        writeln!(out, "handles in use: {}, draws: {}", renderer.in_use(), renderer.draws())?;
        let latest = latest.map_or_else(String::new, |sensor| format!(", the last from {sensor}"));
        Ok(writeln!(out, "alarms: {alarms}{latest}")?)
    })
}
