//! Wolves eat sheep, and sheep eat grass.

use ecs::space::{CellGrid, InvalidSize, OccupantsMut};
use ecs::{Random, Seed, Shuffled, SpawnDetached, prelude::*};

use crate::cell::Cell;

#[derive(Component, Clone, Copy)]
pub struct Animal {
    pub energy: f64,
    pub breeding: f64,
    pub gain: f64,
}
#[derive(Component)]
pub struct Sheep;
#[derive(Component)]
pub struct Wolf;
/// The steps until each cell's grass is grown.
#[derive(Resource)]
pub struct Grass(pub Vec<u16>);
/// The pairs are for the sheep and for the wolves.
#[derive(Resource, Clone, Copy)]
pub struct Settings {
    pub side: i32,
    pub regrowth: u16,
    pub counts: [usize; 2],
    pub breeding: [f64; 2],
}

#[derive(Schema)]
#[schema(components(Cell, Animal, Sheep, Wolf), resources(CellGrid<Cell>, Grass, Settings, Seed))]
pub struct Meadow;

impl Animal {
    #[inline]
    fn wander(&mut self, at: &mut Cell, grid: &CellGrid<Cell>, random: &mut Random) {
        *at = grid.random_around(*at, 1, random).unwrap_or(*at);
        self.energy -= 1.0;
    }

    /// Halves the energy if there is to be a copy.
    #[inline]
    fn breeds(&mut self, random: &mut Random) -> bool {
        random.chance(self.breeding).then(|| self.energy /= 2.0).is_some()
    }
}

#[system]
fn graze(
    (me, at, sheep, _): (Entity, &mut Cell, &mut Animal, With<Sheep>),
    (mut random, _): (Random, Shuffled),
    (grid, mut grass, settings): (Res<CellGrid<Cell>>, ResMut<Grass>, Res<Settings>),
    (mut born, mut dead): (SpawnDetached<(Cell, Animal, Sheep)>, Despawn),
) {
    sheep.wander(at, &grid, &mut random);
    let countdown = &mut grass.0[grid.index(*at).expect("it stays on the grid") as usize];
    if *countdown == 0 {
        (sheep.energy, *countdown) = (sheep.energy + sheep.gain, settings.regrowth);
    }
    if sheep.energy < 1.0 {
        dead.despawn(me);
    } else if sheep.breeds(&mut random) {
        born.spawn((*at, *sheep, Sheep));
    }
}

#[system]
fn hunt(
    (me, at, wolf, _): (Entity, &mut Cell, &mut Animal, With<Wolf>),
    (mut random, _): (Random, Shuffled),
    mut flock: OccupantsMut<Cell, (), With<Sheep>>,
    (mut born, mut dead): (SpawnDetached<(Cell, Animal, Wolf)>, Despawn),
) {
    wolf.wander(at, flock.grid(), &mut random);
    let nth = random.range(0..flock.at(*at).count());
    if let Some(prey) = { flock.at(*at).nth(nth) } {
        flock.remove(prey.entity);
        dead.despawn(prey.entity);
        wolf.energy += wolf.gain;
    }
    if wolf.energy < 0.0 {
        dead.despawn(me);
    } else if wolf.breeds(&mut random) {
        born.spawn((*at, *wolf, Wolf));
    }
}

#[system]
fn grow(mut grass: ResMut<Grass>) {
    grass.0.iter_mut().for_each(|countdown| *countdown = countdown.saturating_sub(1));
}

schedule! { pub Step for Meadow { sheep: [graze], wolves: [hunt, grow] } }

pub fn new(settings: Settings, seed: u64) -> Result<World<Meadow>, InvalidSize> {
    let (grid, mut random) = (CellGrid::<Cell>::bounded([settings.side; 2])?, Random::new(seed));
    let countdown =
        |_| if random.chance(0.5_f32) { 0 } else { random.range(1..=settings.regrowth) };
    let grass = Grass((0..grid.cell_count()).map(countdown).collect());
    let mut animal = |gain, breeding| {
        (
            grid.random_cell(&mut random),
            Animal { energy: random.range(1.0..=2.0 * gain), breeding, gain },
        )
    };
    let mut world = World::with_resources((grid, grass, settings, Seed(seed)));
    world.spawn_batch((0..settings.counts[0]).map(|_| (animal(5.0, settings.breeding[0]), Sheep)));
    world.spawn_batch((0..settings.counts[1]).map(|_| (animal(13.0, settings.breeding[1]), Wolf)));
    Ok(world)
}
