//! What the explorer adds to a tick while no page is open: `cargo bench -p explorer-tests`.

use std::time::{Duration, Instant};

use ecs::explorer::Explorer;
use ecs::prelude::*;

const ROUNDS: usize = 301;
const TICKS: u32 = 2000;

#[derive(Component, Clone)]
struct Age(u32);

#[derive(Schema)]
#[schema(components(Age))]
struct Game;

#[system]
fn grow(age: &mut Age) {
    age.0 = age.0.wrapping_add(1);
}

schedule! { Tick for Game { update: [grow] } }

fn time(mut tick: impl FnMut()) -> Duration {
    let start = Instant::now();
    (0..TICKS).for_each(|_| tick());
    start.elapsed()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut explorer = Explorer::bind(([127, 0, 0, 1], 0))?.with_history(1 << 20);
    for entities in [1, 10_000] {
        let (mut tick, mut world) = (Tick::new(), World::<Game>::new());
        world.spawn_batch((0..entities).map(Age));
        // The two take turns, so that the machine's drift is the same for both.
        let (mut plain, mut served) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            plain.push(time(|| tick.run(&mut world).unwrap()));
            served.push(time(|| explorer.run(&mut tick, &mut world).unwrap()));
        }
        let [plain, served] = [plain, served].map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_secs_f64() * 1e9 / f64::from(TICKS)
        });
        let ratio = served / plain;
        println!("{entities} entities: {plain:.1} ns a tick, {served:.1} ns served, {ratio:.3}x");
    }
    Ok(())
}
