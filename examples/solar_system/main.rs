//! Moons on planets on a star: `cargo run --example solar_system`.
//!
//! It shows a hierarchy, transforms that are propagated down it, bodies found by name, a system
//! that answers a question, and a planet that takes its moons with it.

mod sky;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use ecs::prelude::*;
use sky::{Day, GlobalTransform, Name, Orbits, Sky, Tick, distance, populate};

fn main() -> Result<(), ecs::Error> {
    let (mut world, mut tick) = (World::<Sky>::new(), Tick::new());
    let sun = populate(&mut world)?;
    let mut story = String::new();

    for day in [0.0, 100.0, 200.0] {
        world.resource_mut::<Day>().0 = day;
        tick.run(&mut world)?;
        let far = world.run_with::<distance>(["Moon", "Europa"]).expect("both exist");
        story += &format!("Day {day:>3}: Europa is {far:.1} million km from the Moon.\n");
    }
    story += &format!("\n{}", chart(&world, sun));

    let jupiter = world.lookup::<Name>().get("Jupiter").expect("it exists");
    world.despawn(jupiter)?;
    story += &format!("\nWithout Jupiter:\n{}", chart(&world, sun));

    // Unlike `print!`, this doesn't panic when the reader has left.
    _ = io::stdout().write_all(story.as_bytes());
    Ok(())
}

/// A line for each body, indented below the one that it orbits.
fn chart(world: &World<Sky>, star: Entity) -> String {
    let (orbits, bodies) = (world.links::<Orbits>(), world.view::<(&Name, &GlobalTransform)>());
    let line = |body| {
        let (name, global) = bodies.get(body)?;
        let label = "  ".repeat(orbits.ancestors(body).count()) + name.0;
        let at = global.0.translation;
        Some(format!("{label:<12}{:>8.1}{:>8.1}\n", at.x, at.y))
    };
    [star].into_iter().chain(orbits.descendants(star)).filter_map(line).collect()
}
