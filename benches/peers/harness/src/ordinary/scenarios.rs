//! The workloads that need work off the clock to stay in a steady state.

use super::{combine, size};
use crate::{Contender, Step};

/// Times `tick`, which despawns a few entities. Off the clock, `spawn` replaces each of them.
pub fn may_despawn<W: 'static>(
    library: &'static str,
    world: W,
    tick: impl FnMut(&mut W) + 'static,
    population: impl Fn(&mut W) -> usize + 'static,
    spawn: impl Fn(&mut W) + 'static,
    checksum: impl FnMut(&mut W) -> u64 + 'static,
) -> Contender {
    let refill =
        move |world: &mut W| (population(world)..size::ENTITIES).for_each(|_| spawn(world));
    Contender::reversible(library, world, tick, refill, checksum).timing_only(Step::Apply)
}

/// Times `write`. Off the clock, `count_changed` takes in the changes, so that each write finds
/// its rows unmarked. The checksum covers that count.
pub fn tracked_write<W: 'static>(
    library: &'static str,
    mut world: W,
    mut write: impl FnMut(&mut W) + 'static,
    mut count_changed: impl FnMut(&mut W) -> usize + 'static,
    checksum: impl Fn(&mut W) -> u64 + 'static,
) -> Contender {
    // The first count is of the additions.
    count_changed(&mut world);
    Contender::reversible(
        library,
        (world, 0),
        move |(world, _)| write(world),
        move |(world, changed)| *changed = count_changed(world),
        move |(world, changed)| combine([checksum(world), *changed as u64]),
    )
    .timing_only(Step::Apply)
}
