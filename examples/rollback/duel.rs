//! The game: two ships that slide along opposite walls and shoot. It knows nothing of rollback.

use ecs::prelude::*;
use serde::{Deserialize, Serialize};

const WIDTH: i32 = 12;
const HEIGHT: i32 = 9;
const RELOAD_TICKS: u64 = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Input {
    pub steer: i32,
    pub fire: bool,
}

/// It is set before each tick, so it is no part of the state to compare.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Inputs(pub [Input; 2]);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Score([u32; 2]);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Position {
    x: i32,
    y: i32,
}
#[derive(Component, Clone, Serialize, Deserialize)]
struct Ship {
    player: usize,
}
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(toggle)]
struct Gun;
#[derive(Component, Clone, Serialize, Deserialize)]
struct Shot {
    player: usize,
}
#[derive(Event, Clone, Serialize, Deserialize)]
struct Reloaded(Entity);

#[derive(Schema)]
#[schema(components(Position, Ship, Gun, Shot), resources(Inputs, Score), events(Reloaded))]
pub struct Duel;

#[system]
fn steer(at: &mut Position, ship: &Ship, inputs: Res<Inputs>) {
    at.x = (at.x + inputs.0[ship.player].steer).clamp(0, WIDTH);
}

#[system]
fn fire(
    armed: Query<(Entity, &Position, &Ship), With<Gun>>,
    inputs: Res<Inputs>,
    mut shots: Spawn<(Position, Shot)>,
    mut guns: Toggle<Gun>,
    mut timers: Timers<Reloaded>,
) -> Result<(), ecs::Error> {
    for (entity, at, ship) in armed.iter().filter(|(.., ship)| inputs.0[ship.player].fire) {
        shots.spawn((*at, Shot { player: ship.player }));
        guns.set(entity, false);
        timers.once(Delay::ticks(RELOAD_TICKS), Reloaded(entity))?;
    }
    Ok(())
}

#[system]
fn reload(mut reloaded: EventReader<Reloaded>, mut guns: Toggle<Gun>) {
    reloaded.read().for_each(|ship| guns.set(ship.0, true));
}

#[system]
fn fly(
    me: Entity,
    at: &mut Position,
    shot: &Shot,
    ships: Query<&Position, (With<Ship>, Without<Shot>)>,
    mut score: ResMut<Score>,
    mut spent: Despawn,
) {
    at.y += [1, -1][shot.player];
    if at.y % HEIGHT == 0 {
        let hits = ships.iter().any(|ship| ship.y == at.y && ship.x.abs_diff(at.x) <= 1);
        score.0[shot.player] += u32::from(hits);
        spent.despawn(me);
    }
}

schedule! { pub Tick for Duel { update: [reload, steer, fire, fly] } }

pub fn start() -> World<Duel> {
    let mut world = World::new();
    for (player, y) in [0, HEIGHT].into_iter().enumerate() {
        world.spawn((Position { x: WIDTH / 2, y }, Ship { player }, Gun));
    }
    world
}

pub fn score(world: &World<Duel>) -> [u32; 2] {
    world.resource::<Score>().0
}
