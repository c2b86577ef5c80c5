//! Composition in place of inheritance: `cargo run --example killer_bunny`.
//!
//! A Killer Bunny hops like a Bunny and kills like a Killer Whale. In a class hierarchy it
//! would inherit swimming too. Here it has the components that it needs, and no others.

mod creatures;
mod rules;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use creatures::*;
use ecs::prelude::*;
use rules::{Story, age, fall, go_blind, hop, kill, poison, swim};

#[derive(Schema)]
#[schema(
    components(Name, Position, Falls, Age, Health, Sight, Hops, Swims, Kills, Poisoned, Blinded),
    resources(Story)
)]
struct Shore;

schedule! {
    Day for Shore {
        ail: [age, poison, go_blind],
        roam: [hop, swim, fall, kill],
    }
}

fn main() -> Result<(), ecs::Error> {
    let mut world = World::<Shore>::new();
    world.spawn(Bunny::new("Bunny", -6));
    world.spawn(Whale::new("Whale", 9));
    world.spawn(KillerWhale::new("Killer Whale", 2));
    let killer_bunny = world.spawn(KillerBunny::new("Killer Bunny", -12));
    world.spawn((Name("Coconut"), Position { x: -3, height: 20 }, Falls::default(), Age(0)));

    let mut day = Day::new();
    for today in 1..=14 {
        match today {
            2 => world.insert(killer_bunny, Poisoned { days: 3 })?,
            10 => world.insert(killer_bunny, Blinded)?,
            _ => {}
        }
        day.run(&mut world)?;
        for line in world.resource_mut::<Story>().0.drain(..) {
            say(format_args!("Day {today:>2}: {line}"));
        }
    }
    for (name, age, at) in &world.view::<(&Name, &Age, &Position)>() {
        say(format_args!("{} is {} days old, at {}.", name.0, age.0, at.x));
    }
    Ok(())
}

/// Unlike `println!`, this doesn't panic when the reader has left.
fn say(line: std::fmt::Arguments) {
    _ = writeln!(io::stdout(), "{line}");
}
