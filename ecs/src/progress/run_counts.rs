//! How many times each system has run on a world.

use alloc::vec::Vec;

/// The count of each system that asks for one, in the order of the systems' stable ids.
#[derive(Default)]
pub struct RunsBySystem(Vec<(u64, u64)>);

clone_by_field!(RunsBySystem { 0 });

impl RunsBySystem {
    /// The count of a system, which starts at zero.
    pub fn of_mut(&mut self, system: u64) -> &mut u64 {
        let found = self.0.binary_search_by_key(&system, |&(id, _)| id);
        let at = found.inspect_err(|&at| self.0.insert(at, (system, 0))).unwrap_or_else(|at| at);
        &mut self.0[at].1
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().copied()
    }
}

impl FromIterator<(u64, u64)> for RunsBySystem {
    fn from_iter<I: IntoIterator<Item = (u64, u64)>>(counts: I) -> Self {
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(id, _)| id);
        counts.dedup_by_key(|&mut (id, _)| id);
        Self(counts)
    }
}
