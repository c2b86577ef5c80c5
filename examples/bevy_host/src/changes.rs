//! Collects what has changed in our world, in a form that can leave it.

use ecs::prelude::*;

use crate::simulation::{Fountain, Position};

pub enum Edit {
    Spawn(Entity, Position),
    Move(Entity, Position),
    Despawn(Entity),
}

/// It is external, so it is in no snapshot or save.
#[derive(Resource, Default)]
#[resource(external)]
pub struct Outbox(pub Vec<Edit>);

#[system]
fn collect(mut positions: Changes<Position>, outbox: Option<ResMut<Outbox>>) {
    let Some(mut outbox) = outbox else { return };
    outbox.0.extend(positions.read().map(|change| match change {
        Change::Added { entity, value } => Edit::Spawn(entity, *value),
        Change::Updated { entity, current, .. } => Edit::Move(entity, *current),
        Change::Removed { entity, .. } => Edit::Despawn(entity),
    }));
}

// A schedule remembers which changes it has read. `world.run` would find everything new each time.
schedule! { pub Collect for Fountain { update: [collect] } }
