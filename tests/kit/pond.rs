//! A simulation that uses every part of the kit. It is also run in WebAssembly.

use ecs::prelude::*;
use ecs::space::{CellGrid, InSpace, Neighbours, NeighboursMut, OccupantsMut, OnGrid, Space};
use ecs::{Combine, Random, Reduce, Seed, Shuffled, SpawnDetached, math};
use serde::{Deserialize, Serialize};

/// What [`after`] gives for [`TICKS`] of [`new`], on every platform and in every release.
pub const CHECKSUM: u64 = 0x9349_8ccf_11f1_8a13;
pub const TICKS: u32 = 6;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Fish([f32; 2]);
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Mood {
    single: f32,
    double: f64,
}
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Pad([i32; 2]);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Warmth(f32, f64);

impl InSpace for Fish {
    type Vector = [f32; 2];

    fn position(&self) -> [f32; 2] {
        self.0
    }
}

impl OnGrid for Pad {
    type Vector = [i32; 2];

    fn cell(&self) -> [i32; 2] {
        self.0
    }

    fn from_cell(cell: [i32; 2]) -> Self {
        Self(cell)
    }
}

impl Combine for Warmth {
    fn combine(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }
}

#[derive(Schema)]
#[schema(components(Fish, Mood, Pad), resources(Seed, Warmth, Space<Fish>, CellGrid<Pad>))]
pub struct Pond;

#[inline(always)]
fn every_function<T: math::Float>(x: T, noise: T, zero: T, one: T) -> T {
    let waves = math::sin(x) + math::cos(noise) + math::tanh(math::tan(x)) + math::atan2(noise, x);
    let powers = math::powf(math::exp(-x * x), noise * noise) + math::ln(one + x * x);
    let zeros = math::atan2(math::min(x * zero, zero), math::max(noise * zero, -zero));
    math::wrap(waves + powers + zeros, -one..one + one)
}

#[system]
fn brood(mood: &mut Mood, mut random: Random, mut warmth: Reduce<Warmth>) {
    mood.single = every_function(mood.single, random.normal(0.0, 1.0), 0.0, 1.0);
    mood.double = every_function(mood.double, random.normal(0.0, 1.0), 0.0, 1.0);
    warmth.add(Warmth(mood.single, mood.double));
}

#[system]
fn spawn(
    me: Entity,
    fish: &Fish,
    mood: &Mood,
    mut random: Random,
    mut born: SpawnDetached<(Fish, Mood)>,
    mut dead: Despawn,
) {
    match random.range(0..20_usize) {
        0 => born.spawn((*fish, *mood)),
        1 => dead.despawn(me),
        _ => {}
    }
}

#[system]
fn school(fish: &mut Fish, mood: &mut Mood, near: Neighbours<Fish, Mood>) {
    let [dx, dy] =
        near.sum_within(fish.0, 2.0, |other| other.offset.map(|way| way * other.data.single));
    mood.double +=
        near.nearest(fish.0, 3).iter().fold(0.0, |sum, other| sum / 2.0 + other.data.double);
    fish.0 = near.space().confine([fish.0[0] + dx, fish.0[1] + dy]);
}

#[system]
fn dart(me: Entity, fish: &mut Fish, mut near: NeighboursMut<Fish>, _: Shuffled) {
    let Some(other) = near.within(fish.0, 1.0).next() else { return };
    fish.0 = near.space().confine([fish.0[0] - other.offset[0], fish.0[1] - other.offset[1]]);
    near.update(me, fish, ());
}

#[system]
fn hop(me: Entity, pad: &mut Pad, mut pads: OccupantsMut<Pad>, mut random: Random, _: Shuffled) {
    let next = match pads.count_around(*pad, 1, |()| true) {
        0..5 => pads.grid().random_around(*pad, 2, &mut random),
        _ => pads.random_free(&mut random),
    };
    _ = next.map(|next| pads.move_to(me, pad, next));
}

schedule! { pub Tick for Pond { update: [brood, spawn, school, dart, hop] } }

pub fn new() -> World<Pond> {
    let (space, grid) =
        (Space::<Fish>::torus([30.0, 20.0]).unwrap(), CellGrid::<Pad>::bounded([12, 9]).unwrap());
    let (mut world, mut random) = (World::with_resources((space, grid, Seed(17))), Random::new(17));
    world.spawn_batch((0..600).map(|_| {
        (
            Fish([random.range(0.0..30.0), random.range(0.0..20.0)]),
            Mood { single: random.f32(), double: random.f64() },
        )
    }));
    world.spawn_batch(grid.cells().step_by(2));
    world
}

/// The checksum of the world after some ticks of a new schedule.
pub fn after(ticks: u32, world: &mut World<Pond>) -> u64 {
    let mut tick = Tick::new();
    (0..ticks).for_each(|_| tick.run(world).unwrap());
    world.checksum().unwrap()
}
