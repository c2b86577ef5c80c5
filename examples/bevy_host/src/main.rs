//! Our world inside a Bevy app, as its fixed-step simulation: `cargo run`.
//!
//! Bevy owns the loop and the clock. Its entities mirror ours, so that its renderer could draw them.

mod changes;
mod plugin;
mod simulation;
#[cfg(test)]
mod tests;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};

use plugin::{MirrorOf, Simulation, Translation};
use simulation::Tap;

fn main() {
    let mut app = app(Duration::from_millis(200));
    app.add_systems(Update, report);
    (0..11).for_each(|_| app.update());
}

/// An app with no window, whose clock moves on by `frame` in each update.
fn app(frame: Duration) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin::plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .add_systems(FixedPreUpdate, work_the_tap);
    app
}

/// Input goes the other way: a Bevy system writes it into our world before the step.
fn work_the_tap(time: Res<Time>, mut simulation: ResMut<Simulation>) {
    simulation.0.resource_mut::<Tap>().is_open = time.elapsed() <= Duration::from_secs(1);
}

/// An ordinary Bevy system, which sees only Bevy's entities.
fn report(time: Res<Time>, mirrors: Query<(&MirrorOf, &Translation)>) {
    let highest = mirrors.iter().max_by(|(_, a), (_, b)| a.0[1].total_cmp(&b.0[1]));
    if let Some((MirrorOf(ours), Translation([_, height]))) = highest {
        let (seconds, count) = (time.elapsed_secs(), mirrors.iter().len());
        println!("{seconds:.1} s: {count:2} in Bevy, and the highest is {ours:?} at {height:.2} m");
    }
}
