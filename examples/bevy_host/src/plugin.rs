//! The Bevy side. `Entity`, `Component` and the like are Bevy's in this file, and ours have `ecs::`.

use std::collections::HashMap;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::changes::{Collect, Edit, Outbox};
use crate::simulation::{self, Fountain, STEPS_PER_SECOND, Step};

/// Our world, as one of Bevy's resources.
#[derive(Resource)]
pub struct Simulation(pub ecs::World<Fountain>);

/// Leads from a Bevy entity back to the entity of ours that it shows.
#[derive(Component)]
pub struct MirrorOf(pub ecs::Entity);

/// Stands in for `Transform`, which would bring in more of Bevy.
#[derive(Component)]
pub struct Translation(pub [f32; 2]);

pub fn plugin(app: &mut App) {
    let mut world = simulation::start();
    world.insert_resource(Outbox::default());
    app.insert_resource(Simulation(world))
        .insert_resource(Time::<Fixed>::from_hz(STEPS_PER_SECOND.into()))
        .add_systems(FixedUpdate, run_step)
        // Once a frame, however many steps it had, and before `Update` looks at the entities.
        .add_systems(RunFixedMainLoop, mirror.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}

/// A schedule isn't `Sync`, as a resource must be, so it is a `Local` of the system that runs it.
fn run_step(mut simulation: ResMut<Simulation>, mut step: Local<Step>) -> Result {
    Ok(step.run(&mut simulation.0)?)
}

fn mirror(
    mut simulation: ResMut<Simulation>,
    mut collect: Local<Collect>,
    mut mirrors: Local<HashMap<ecs::Entity, Entity>>,
    mut commands: Commands,
) -> Result {
    collect.run(&mut simulation.0)?;
    let outbox = simulation.0.get_resource_mut::<Outbox>().ok_or("the outbox is gone")?;
    // An entity's `Spawn` comes before its other edits, so the lookups can't fail.
    for edit in outbox.0.drain(..) {
        match edit {
            Edit::Spawn(ours, at) => {
                let theirs = commands.spawn((MirrorOf(ours), Translation([at.x, at.y])));
                mirrors.insert(ours, theirs.id());
            }
            Edit::Move(ours, at) => {
                commands.entity(mirrors[&ours]).insert(Translation([at.x, at.y]));
            }
            Edit::Despawn(ours) => {
                commands.entity(mirrors[&ours]).despawn();
                mirrors.remove(&ours);
            }
        }
    }
    Ok(())
}
