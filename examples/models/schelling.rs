//! Schelling's segregation: an agent with too few of its own group around it moves elsewhere.

use ecs::space::{CellGrid, InvalidSize, OccupantsMut};
use ecs::{Random, Seed, Shuffled, prelude::*};

use crate::cell::Cell;

#[derive(Component, Clone, Copy, PartialEq)]
pub enum Group {
    Orange,
    Blue,
}
#[derive(Component, Clone, Copy)]
pub struct Happy(pub bool);
#[derive(Resource, Clone, Copy)]
pub struct Settings {
    pub side: i32,
    pub agents: usize,
    pub radius: u32,
    pub needed: usize,
}

#[derive(Schema)]
#[schema(components(Cell, Group, Happy), resources(CellGrid<Cell>, Settings, Seed))]
pub struct Town;

#[system]
fn settle(
    (me, at, &group, happy): (Entity, &mut Cell, &Group, &mut Happy),
    (mut random, _): (Random, Shuffled),
    mut town: OccupantsMut<Cell, Group>,
    settings: Res<Settings>,
) {
    happy.0 = town.count_around(*at, settings.radius, |other| other == group) >= settings.needed;
    if !happy.0
        && let Some(free) = town.random_free(&mut random)
    {
        town.move_to(me, at, free).expect("the cell is free");
    }
}

schedule! { pub Step for Town { update: [settle] } }

pub fn new(settings: Settings, seed: u64) -> Result<World<Town>, InvalidSize> {
    let grid = CellGrid::<Cell>::bounded([settings.side; 2])?;
    let mut cells = Vec::from_iter(grid.cells());
    Random::new(seed).shuffle(&mut cells);
    let group = |nth| if nth < settings.agents / 2 { Group::Orange } else { Group::Blue };
    let mut world = World::with_resources((grid, settings, Seed(seed)));
    world.spawn_batch(
        (0..settings.agents).zip(cells).map(|(nth, at)| (at, group(nth), Happy(false))),
    );
    Ok(world)
}
