//! Each part of the simulation kit on one thread, at one size and at ten times that size.

use ecs::Threading;
use harness::Contender;
use harness::library::OURS;
use harness::scaling::{HUNDRED_THOUSAND, TEN_THOUSAND};

use crate::{particles, schelling, searches, wolf_sheep};

/// A contender for each size, which takes one step of the schedule on what `$new` gives for that size.
macro_rules! at_both_sizes {
    ($Step:ty, |$count:ident| $new:expr) => {
        Vec::from([(10_000_usize, TEN_THOUSAND), (100_000, HUNDRED_THOUSAND)].map(
            |($count, name)| {
                let (mut world, mut step) = ($new, <$Step>::new());
                world.set_threading(Threading::Single);
                // The worlds differ, so there is only this to compare.
                let is_filled = |world: &mut ecs::World<_>| u64::from(!world.is_empty());
                Contender::new(OURS, world, move |world| step.run(world).unwrap(), is_filled)
                    .variant(name)
            },
        ))
    };
}

/// `math`, `Random` and `Reduce`.
pub fn particles() -> Vec<Contender> {
    at_both_sizes!(particles::Step, |count| particles::new(count, 1))
}

/// `Neighbours`, by radius.
pub fn within() -> Vec<Contender> {
    at_both_sizes!(searches::Within, |count| searches::plane(count))
}

/// `Neighbours`, by count.
pub fn nearest() -> Vec<Contender> {
    at_both_sizes!(searches::Nearest, |count| searches::plane(count))
}

/// `Shuffled` and `OccupantsMut`. So many agents are needed that none ever settles.
pub fn schelling() -> Vec<Contender> {
    at_both_sizes!(schelling::Step, |agents| {
        let side = (agents * 5 / 4).isqrt() as i32;
        schelling::new(schelling::Settings { side, agents, radius: 2, needed: 25 }, 1).unwrap()
    })
}

/// `Shuffled` and `SpawnDetached`. With no wolves, the sheep soon have a steady number.
pub fn grazing() -> Vec<Contender> {
    at_both_sizes!(wolf_sheep::Step, |count| {
        let (side, counts) = ((2 * count).isqrt() as i32, [count, 0]);
        wolf_sheep::new(
            wolf_sheep::Settings { side, regrowth: 10, counts, breeding: [0.4, 0.0] },
            1,
        )
        .unwrap()
    })
}
