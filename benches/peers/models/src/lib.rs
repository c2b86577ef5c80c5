//! The whole models on `ecs` and on hecs, and searches for neighbours beside kiddo.
//!
//! The three published models are those of `examples/models`. A run sets up and steps one world for
//! each of a few seeds.

#[path = "../../../../examples/models/cell.rs"]
mod cell;
#[path = "../../../../examples/models/flocking.rs"]
mod flocking;
#[path = "../../../../examples/models/schelling.rs"]
mod schelling;
#[path = "../../../../examples/models/wolf_sheep.rs"]
mod wolf_sheep;

mod big_flock;
mod n_body;
mod on_hecs;
mod particles;
pub mod scaling;
mod searches;

use ecs::prelude::*;
use ecs::{Plan, Schedule, Threading};
use glam::DVec2;
use harness::library::OURS;
use harness::variant::{DEFAULT, on_one_thread};
use harness::{Contender, Workload, digest_words};

use crate::cell::Cell;
use crate::flocking::{BIRD, Bird, Position};

/// What a workload simulates.
#[derive(Clone, Copy)]
enum Model {
    WolfSheep(wolf_sheep::Settings),
    Schelling(schelling::Settings),
    Flocking(Flock),
    BigFlock(Flock),
    NBody(usize),
    Particles(usize),
}

#[derive(Clone, Copy)]
struct Flock {
    side: f64,
    birds: usize,
    bird: Bird,
}

/// A workload's model, its steps and its number of seeds.
fn model(workload: Workload) -> Option<(Model, u32, u64)> {
    let meadow = |side, regrowth, counts, breeding| {
        Model::WolfSheep(wolf_sheep::Settings { side, regrowth, counts, breeding })
    };
    let town = |side, agents, radius, needed| {
        Model::Schelling(schelling::Settings { side, agents, radius, needed })
    };
    let flock = |side, birds, sight| Flock { side, birds, bird: Bird { sight, ..BIRD } };
    Some(match workload {
        Workload::SmallWolfSheep => (meadow(25, 20, [60, 40], [0.2, 0.1]), 100, 16),
        Workload::LargeWolfSheep => (meadow(100, 10, [1000, 500], [0.4, 0.2]), 100, 2),
        Workload::SmallSchelling => (town(40, 1000, 1, 3), 20, 16),
        Workload::LargeSchelling => (town(100, 8000, 2, 8), 20, 4),
        Workload::SmallFlocking => (Model::Flocking(flock(100.0, 200, 5.0)), 100, 8),
        Workload::LargeFlocking => (Model::Flocking(flock(150.0, 400, 15.0)), 100, 4),
        Workload::HugeFlocking => (Model::BigFlock(flock(1060.0, 20_000, 15.0)), 10, 1),
        Workload::NBody => (Model::NBody(1024), 8, 1),
        Workload::Particles => (Model::Particles(100_000), 20, 1),
        _ => return None,
    })
}

/// A contender whose run replaces one world for each seed. `digest` sums up a finished world.
fn over_seeds<W: 'static>(
    library: &'static str,
    seeds: u64,
    simulate: impl Fn(u64) -> W + 'static,
    digest: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    let run = move |worlds: &mut Vec<W>| {
        worlds.clear();
        worlds.extend((0..seeds).map(&simulate));
    };
    Contender::new(library, Vec::new(), run, move |worlds| {
        harness::ordinary::combine(worlds.iter_mut().map(&digest))
    })
}

/// A checksum of entities in any order, each given as some numbers.
fn digest_all<const N: usize>(entities: impl Iterator<Item = [f64; N]>) -> u64 {
    let words = |number: f64| [number.to_bits() as u32, (number.to_bits() >> 32) as u32];
    entities
        .fold(1, |sum, numbers| sum.wrapping_add(digest_words(numbers.into_iter().flat_map(words))))
}

/// Contenders add floats in different orders, so those are compared to this many decimal places.
fn rounded(number: f64, places: i32) -> f64 {
    (number * 10_f64.powi(places)).round() + 0.0
}

fn digest_birds(positions: impl Iterator<Item = DVec2>) -> u64 {
    digest_all(positions.map(|at| at.to_array().map(|it| rounded(it, 3))))
}

fn after<P: Plan>(
    steps: u32,
    threading: Threading,
    step: &mut Schedule<P>,
    mut world: World<P::Schema>,
) -> World<P::Schema> {
    world.set_threading(threading);
    (0..steps).for_each(|_| step.run(&mut world).unwrap());
    world
}

fn on_ecs((model, steps, seeds): (Model, u32, u64), threading: Threading) -> Contender {
    macro_rules! contender {
        ($module:ident, |$seed:ident| $new:expr, $digest:expr) => {
            over_seeds(
                OURS,
                seeds,
                move |$seed| after(steps, threading, &mut $module::Step::new(), $new),
                $digest,
            )
        };
    }
    let sky = |Flock { side, birds, bird }, seed| flocking::new(side, birds, bird, seed).unwrap();
    let birds = |world: &mut World<flocking::Sky>| {
        digest_birds(world.view::<&Position>().iter().map(|at| at.0))
    };
    match model {
        Model::WolfSheep(settings) => {
            contender!(wolf_sheep, |seed| wolf_sheep::new(settings, seed).unwrap(), |world| {
                let animals = world.view::<(&Cell, &wolf_sheep::Animal)>().into_iter();
                digest_all(
                    animals.map(|(at, it)| [at.0[0].into(), at.0[1].into(), it.energy, it.gain]),
                )
            })
        }
        Model::Schelling(settings) => {
            contender!(schelling, |seed| schelling::new(settings, seed).unwrap(), |world| {
                let agents =
                    world.view::<(&Cell, &schelling::Group, &schelling::Happy)>().into_iter();
                digest_all(agents.map(|(at, group, happy)| {
                    [at.0[0], at.0[1], *group as i32, happy.0.into()].map(f64::from)
                }))
            })
        }
        Model::Flocking(flock) => contender!(flocking, |seed| sky(flock, seed), birds),
        Model::BigFlock(flock) => contender!(big_flock, |seed| sky(flock, seed), birds),
        Model::NBody(count) => contender!(n_body, |seed| n_body::new(count, seed), n_body::digest),
        Model::Particles(count) => {
            contender!(particles, |seed| particles::new(count, seed), particles::digest)
        }
    }
}

/// Our contenders for `workload`: with default settings, and kept on one thread.
pub fn ours(workload: Workload) -> Vec<Contender> {
    let contender = |threading| {
        model(workload)
            .map(|it| on_ecs(it, threading))
            .or_else(|| searches::ours(workload, threading))
    };
    let alone = contender(Threading::Single).map(|it| it.variant(on_one_thread(DEFAULT)));
    contender(Threading::Auto).into_iter().chain(alone).collect()
}

/// Everyone that we are compared with on `workload`.
pub fn peers(workload: Workload) -> Vec<Contender> {
    model(workload)
        .map(on_hecs::contender)
        .into_iter()
        .chain(searches::on_kiddo(workload))
        .collect()
}
