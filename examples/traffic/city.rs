//! The simulation itself, which knows nothing of ranks.
//!
//! One-way streets, in alternate directions, form a square city whose edges join up. A street is
//! a row of cells, each of which holds one car. Cars follow the Nagel–Schreckenberg rules: speed
//! up, keep behind the car in front, and sometimes dawdle.

use ecs::{Random, prelude::*};
use serde::{Deserialize, Serialize};

/// Cells from one crossing to the next.
pub const BLOCK: u32 = 32;
/// Cells a tick, and so also the furthest that a driver looks.
pub const TOP_SPEED: u32 = 5;
/// Along each of a block's two streets.
const CARS_A_STREET: u32 = 4;
const GREEN_TICKS: u64 = 16;
const DAWDLE_CHANCE: f32 = 0.125;
const TURN_CHANCE: f32 = 0.25;

/// A schema that includes it also lists `Seed`.
#[derive(Schema)]
#[schema(components(Position, Car), resources(City, Roads))]
pub struct Traffic;

/// A cell, on a street.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(module = Traffic)]
pub struct Position {
    pub x: u32,
    pub y: u32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(module = Traffic)]
pub struct Car {
    pub plate: u32,
    pub speed: u32,
    /// Whether it drives along `y`.
    pub on_avenue: bool,
}

#[derive(Resource, Clone, Copy, Serialize, Deserialize)]
#[resource(module = Traffic)]
pub struct City {
    /// Along each side.
    pub blocks: u32,
    pub tick: u64,
}

impl City {
    pub fn holding(cars: u32) -> Self {
        let side = f64::from(cars.div_ceil(2 * CARS_A_STREET)).sqrt().ceil() as u32;
        Self { blocks: side.next_multiple_of(2), tick: 0 }
    }

    /// In cells.
    pub fn side(self) -> u32 {
        self.blocks * BLOCK
    }

    /// The cars at the start, spread evenly over the city.
    pub fn cars(self, count: u32) -> impl Iterator<Item = (Position, Car)> {
        let spaces = u64::from(self.blocks).pow(2) * u64::from(2 * CARS_A_STREET);
        (0..count).map(move |plate| {
            let space = (u64::from(plate) * spaces / u64::from(count)) as u32;
            let (street, nth) = (space / CARS_A_STREET, space % CARS_A_STREET);
            let (block, on_avenue) = (street / 2, street % 2 == 1);
            let offset =
                1 + nth * (BLOCK / CARS_A_STREET) + Random::with_stream(0, plate).range(0..6);
            let (x, y) = (block % self.blocks * BLOCK, block / self.blocks * BLOCK);
            let (x, y) = if on_avenue { (x, y + offset) } else { (x + offset, y) };
            (Position { x, y }, Car { plate, speed: 0, on_avenue })
        })
    }

    /// Whether the lights of this crossing let in the avenue, or else the street.
    pub fn avenue_has_green(self, crossing: Position) -> bool {
        let phase = u64::from(crossing.x / BLOCK * 5 + crossing.y / BLOCK * 11);
        ((self.tick + phase) / GREEN_TICKS).is_multiple_of(2)
    }

    /// The cell that lies `cells` further on.
    pub fn ahead(self, at: Position, on_avenue: bool, cells: u32) -> Position {
        let (along, across) = at.along_and_across(on_avenue);
        let along = if runs_forward(across) { along + cells } else { along + self.side() - cells };
        let along = if along >= self.side() { along - self.side() } else { along };
        if on_avenue { Position { y: along, ..at } } else { Position { x: along, ..at } }
    }
}

impl Position {
    fn along_and_across(self, on_avenue: bool) -> (u32, u32) {
        if on_avenue { (self.y, self.x) } else { (self.x, self.y) }
    }
}

fn runs_forward(across: u32) -> bool {
    (across / BLOCK).is_multiple_of(2)
}

/// A bit for each cell that has a car: for each block, a word for its street and its avenue.
#[derive(Resource, Default)]
#[resource(module = Traffic, transient)]
pub struct Roads {
    blocks: u32,
    taken: Vec<[u32; 2]>,
}

impl Roads {
    fn block(&self, at: Position) -> usize {
        (at.y / BLOCK * self.blocks + at.x / BLOCK) as usize
    }

    /// A car on a crossing blocks both ways.
    pub fn take(&mut self, at: Position) {
        let (block, x, y) = (self.block(at), at.x % BLOCK, at.y % BLOCK);
        let [street, avenue] = &mut self.taken[block];
        *street |= u32::from(y == 0) << x;
        *avenue |= u32::from(x == 0) << y;
    }

    /// How many cells are free in front of a car. Above `TOP_SPEED` it may be wrong.
    fn gap(&self, city: City, at: Position, on_avenue: bool) -> u32 {
        let word = |at| u64::from(self.taken[self.block(at)][usize::from(on_avenue)]);
        let (near, far) = (word(at), word(city.ahead(at, on_avenue, TOP_SPEED)));
        let (along, across) = at.along_and_across(on_avenue);
        if runs_forward(across) {
            ((far << BLOCK | near) >> (along % BLOCK + 1)).trailing_zeros()
        } else {
            ((near << BLOCK | far) << (BLOCK - along % BLOCK)).leading_zeros()
        }
    }
}

#[system]
fn begin(mut city: ResMut<City>, mut roads: ResMut<Roads>, mut cars: Query<&Position>) {
    city.tick += 1;
    roads.blocks = city.blocks;
    roads.taken.clear();
    roads.taken.resize(city.blocks.pow(2) as usize, [0; 2]);
    cars.for_each(|at| roads.take(*at));
}

#[system]
fn drive(at: &mut Position, car: &mut Car, city: Res<City>, roads: Res<Roads>, random: Random) {
    // A car has another handle on each rank, but its plate is the number of its global id.
    let mut random = random.keyed(car.plate.into());
    let (along, across) = at.along_and_across(car.on_avenue);
    let to_crossing =
        if runs_forward(across) { BLOCK - along % BLOCK } else { (along + BLOCK - 1) % BLOCK + 1 };
    let mut speed = (car.speed + 1).min(TOP_SPEED).min(roads.gap(*city, *at, car.on_avenue));
    speed -= u32::from(random.chance(DAWDLE_CHANCE) && speed > 0);

    let mut turns = false;
    if speed >= to_crossing {
        if city.avenue_has_green(city.ahead(*at, car.on_avenue, to_crossing)) != car.on_avenue {
            speed = to_crossing - 1;
        } else if random.chance(TURN_CHANCE) {
            (speed, turns) = (to_crossing, true);
        }
    }
    *at = city.ahead(*at, car.on_avenue, speed);
    car.speed = if turns { 1 } else { speed };
    car.on_avenue ^= turns;
}

systems! { pub Look: [begin] }
systems! { pub Drive: [drive] }
