//! How much each system and each fixed stage has run on a world.

use alloc::vec::Vec;
use core::num::NonZeroU64;

use crate::meta::mix;

/// Counters in the order of their stable ids: the runs of each system that asks for a count, and the
/// nanoseconds that each fixed stage has simulated.
#[derive(Default)]
pub struct Counters(Vec<(u64, u64)>);

clone_by_field!(Counters { 0 });

impl Counters {
    /// The counter of a system or a stage, which starts at zero.
    pub fn of_mut(&mut self, owner: u64) -> &mut u64 {
        let found = self.0.binary_search_by_key(&owner, |&(id, _)| id);
        let at = found.inspect_err(|&at| self.0.insert(at, (owner, 0))).unwrap_or_else(|at| at);
        &mut self.0[at].1
    }

    pub fn of(&self, owner: u64) -> u64 {
        self.0.binary_search_by_key(&owner, |&(id, _)| id).map_or(0, |at| self.0[at].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().copied()
    }
}

impl FromIterator<(u64, u64)> for Counters {
    fn from_iter<I: IntoIterator<Item = (u64, u64)>>(counts: I) -> Self {
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(id, _)| id);
        counts.dedup_by_key(|&mut (id, _)| id);
        Self(counts)
    }
}

/// Which run a system is in.
pub struct CurrentRun {
    /// The system's stable id, once it has been worked out.
    system: Option<NonZeroU64>,
    hash: u64,
}

impl CurrentRun {
    pub const UNCOUNTED: Self = Self { system: None, hash: 0 };

    /// A hash of the system's id and of its count of runs.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// Goes on to the system's next run on the world that has these counts.
    pub fn count(&mut self, stable_id: fn() -> u64, counts: &mut Counters) {
        let id = self.system.map_or_else(stable_id, NonZeroU64::get);
        let count = counts.of_mut(id);
        *count = count.wrapping_add(1);
        *self = Self { system: NonZeroU64::new(id), hash: mix(id, *count) };
    }
}
