//! The game: raiders march on a gate, and a tower shoots at them. It knows of no mod.

use ecs::prelude::*;
use motion::{Position, Velocity};

const RAIDERS: u32 = 12;
const GATE: f32 = 40.0;
const TOWER_RANGE: f32 = 10.0;
const RELOAD_TICKS: u32 = 6;

/// What an application includes to use this module, along with [`motion::Motion`].
#[derive(Schema)]
#[schema(components(Raider, Tower, Cooldown), resources(Score))]
pub struct Siege;

/// One of the attackers.
#[derive(Component)]
#[component(module = Siege)]
pub struct Raider;

/// Shoots a raider in range whenever its [`Cooldown`] is over.
#[derive(Component)]
#[component(module = Siege)]
pub struct Tower;

/// The ticks until a tower can shoot again.
#[derive(Component)]
#[component(module = Siege)]
pub struct Cooldown(pub u32);

/// What became of the raiders.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[resource(module = Siege)]
pub struct Score {
    /// How many were shot.
    pub shot: u32,
    /// How many reached the gate.
    pub through: u32,
}

systems! {
    /// Run once, to set the scene.
    pub Setup: [build_tower, muster],
    /// Run each tick, after things have moved.
    pub Fight: [shoot, storm_gate],
}

#[system]
fn build_tower(mut towers: Spawn<(Tower, Position, Cooldown)>) {
    towers.spawn((Tower, Position(GATE - TOWER_RANGE - 2.0), Cooldown(0)));
}

#[system]
fn muster(mut raiders: Spawn<(Raider, Position, Velocity)>) {
    for rank in 0..RAIDERS {
        raiders.spawn((Raider, Position(-(rank as f32)), Velocity(1.0)));
    }
}

#[system(after = motion::travel)]
fn shoot(
    cooldown: &mut Cooldown,
    tower: &Position,
    _: With<Tower>,
    raiders: Query<(Entity, &Position), With<Raider>>,
    mut fallen: Despawn,
    mut score: ResMut<Score>,
) {
    cooldown.0 = cooldown.0.saturating_sub(1);
    if cooldown.0 == 0
        && let Some((raider, _)) =
            raiders.iter().find(|(_, at)| (at.0 - tower.0).abs() <= TOWER_RANGE)
    {
        fallen.despawn(raider);
        score.shot += 1;
        cooldown.0 = RELOAD_TICKS;
    }
}

#[system]
fn storm_gate(
    me: Entity,
    at: &Position,
    _: With<Raider>,
    mut inside: Despawn,
    mut score: ResMut<Score>,
) {
    if at.0 >= GATE {
        inside.despawn(me);
        score.through += 1;
    }
}
