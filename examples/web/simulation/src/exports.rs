//! What JavaScript can ask of the module.

use std::cell::RefCell;

use glam::Vec2;

use crate::input::{Click, Populate, Scare};
use crate::simulation::Simulation;
use crate::{host, report};

thread_local! {
    static SIMULATION: RefCell<Option<Simulation>> = const { RefCell::new(None) };
}

fn with_simulation(act: impl FnOnce(&mut Simulation) -> Result<(), ecs::Error>) {
    SIMULATION.with_borrow_mut(|simulation| {
        act(simulation.as_mut().expect("`start` comes first"))
            .unwrap_or_else(|error| panic!("{error}"));
    });
}

#[unsafe(no_mangle)]
extern "C" fn start(boids: usize, seed: u64) {
    host::forward_panics();
    SIMULATION.set(Some(Simulation::new(boids, seed)));
}

/// Advances unless paused, and hands the host what to draw.
#[unsafe(no_mangle)]
extern "C" fn frame() {
    with_simulation(|simulation| {
        if !simulation.paused {
            simulation.run_tick()?;
        }
        host::show(&report::boids(simulation), &report::figures(simulation).to_string());
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn toggle_pause() {
    with_simulation(|simulation| {
        simulation.paused = !simulation.paused;
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn step_tick() {
    with_simulation(|simulation| {
        simulation.paused = true;
        simulation.run_tick()
    });
}

#[unsafe(no_mangle)]
extern "C" fn step_system() {
    with_simulation(|simulation| {
        simulation.paused = true;
        simulation.run_system()
    });
}

#[unsafe(no_mangle)]
extern "C" fn click(x: f32, y: f32) {
    with_simulation(|simulation| simulation.send(Click(Vec2::new(x, y))));
}

#[unsafe(no_mangle)]
extern "C" fn scare(x: f32, y: f32) {
    with_simulation(|simulation| simulation.send(Scare(Vec2::new(x, y))));
}

#[unsafe(no_mangle)]
extern "C" fn populate(boids: usize) {
    with_simulation(|simulation| simulation.send(Populate(boids)));
}
