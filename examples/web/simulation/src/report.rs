//! What the page shows of the simulation.

use ecs::inspect::SystemProfile;
use ecs::prelude::*;
use serde_json::{Value, json};

use crate::flock::{self, Position, Sky, Velocity};
use crate::input::Selected;
use crate::simulation::Simulation;

/// The position and the velocity of each boid.
pub fn boids(simulation: &Simulation) -> Vec<f32> {
    let boids = simulation.stepper.world().view::<(&Position, &Velocity)>();
    boids.iter().flat_map(|(at, velocity)| [at.0.x, at.0.y, velocity.0.x, velocity.0.y]).collect()
}

pub fn figures(simulation: &Simulation) -> Value {
    let world = simulation.stepper.world();
    json!({
        "ticks": simulation.ticks,
        "entities": world.len(),
        "paused": simulation.paused,
        "stepped": simulation.stepped,
        "sky": world.resource::<Sky>().size.to_array(),
        "checksum": format!("{:016x}", flock::checksum(world.view())),
        "profile": simulation.stepper.profile().systems.iter().map(cost).collect::<Value>(),
        "selected": selected(simulation),
    })
}

fn cost(system: &SystemProfile) -> Value {
    json!({
        "name": system.name,
        "ran": system.runs > 0,
        "micros": system.time.as_secs_f64() * 1e6,
        "entities": system.entities,
        "kernel": system.kernel.map(|kernel| kernel.to_string()),
    })
}

fn selected(simulation: &Simulation) -> Option<Value> {
    let world = simulation.stepper.world();
    let (boid, at) = world.view_filtered::<(Entity, &Position), With<Selected>>().single().ok()?;
    let components = world.inspect(boid).ok()?.components;
    let components: Value =
        components.iter().map(|it| json!({ "name": it.name, "value": it.to_string() })).collect();
    Some(json!({ "entity": boid.to_string(), "at": at.0.to_array(), "components": components }))
}
