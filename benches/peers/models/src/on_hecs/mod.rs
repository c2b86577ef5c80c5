//! The models on hecs, each with a hand-written grid that holds copies of what a neighbour is asked for.
//! They draw from our generator, so that the checksums agree.

mod flocking;
mod physics;
mod schelling;
mod wolf_sheep;

use ecs::Random;
use harness::Contender;
use hecs::{Entity, Query, World};

use crate::{Model, over_seeds};

pub fn contender((model, steps, seeds): (Model, u32, u64)) -> Contender {
    const NAME: &str = "hecs";
    match model {
        Model::WolfSheep(it) => over_seeds(
            NAME,
            seeds,
            move |seed| wolf_sheep::run(it, seed, steps),
            wolf_sheep::digest,
        ),
        Model::Schelling(it) => {
            over_seeds(NAME, seeds, move |seed| schelling::run(it, seed, steps), schelling::digest)
        }
        Model::Flocking(it) => over_seeds(
            NAME,
            seeds,
            move |seed| flocking::in_turn(it, seed, steps),
            flocking::digest,
        ),
        Model::BigFlock(it) => over_seeds(
            NAME,
            seeds,
            move |seed| flocking::together(it, seed, steps),
            flocking::digest,
        ),
        Model::NBody(it) => over_seeds(
            NAME,
            seeds,
            move |seed| physics::n_body(it, seed, steps),
            physics::digest_bodies,
        ),
        Model::Particles(it) => over_seeds(
            NAME,
            seeds,
            move |seed| physics::particles(it, seed, steps),
            physics::digest_particles,
        ),
    }
}

/// The streams of one run of one of our systems, derived as docs/reference/determinism.md says.
#[derive(Clone, Copy)]
struct Streams(u64);

impl Streams {
    fn new(seed: u64, module: &str, system: &str, step: u32) -> Self {
        let hash = |text: &str| {
            text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
                (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
            })
        };
        let mix = |a: u64, b: u64| {
            let x = a.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(b);
            let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            x ^ x >> 31
        };
        Self(seed ^ mix(mix(hash(module), hash(system)), u64::from(step) + 1) ^ mix(0, 0))
    }

    #[inline(always)]
    fn of(self, entity: Entity) -> Random {
        Random::with_stream(self.0, entity.id())
    }

    /// Fills `order` with the entities that match `Q`, in a random order.
    fn shuffle<Q: Query>(self, world: &mut World, order: &mut Vec<Entity>) {
        order.clear();
        order.extend(world.query_mut::<Entity>().with::<Q>());
        Random::with_stream(self.0, u32::MAX).shuffle(order);
    }
}
