//! Finding the timers whose owners have died, at no cost to a despawn.
//!
//! Which timers a tick finds depends only on what a save holds, so a loaded world goes on as the
//! saved world would have.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::entity::{Entity, Slots};

/// A tick stops its search at this many living owners in a row.
const LIVING_IN_A_ROW: usize = 32;

/// The owner of each timer that has an owner. A timer whose owner is dead is an *orphan*.
#[derive(Clone, Default)]
pub struct Owners {
    /// Each timer's id and owner, by its scattered id. So any range of keys is a fair sample.
    timers: BTreeMap<u64, (u64, Entity)>,
    /// The timers, in order, whose owners may be handles that a command is yet to spawn.
    unspawned: Vec<u64>,
    /// The world's count of deaths at the last full search, or `None` if a new search could find
    /// more.
    searched_at: Option<usize>,
}

/// Spreads consecutive numbers evenly, and never maps two numbers to one key.
fn scatter(number: u64) -> u64 {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Owners {
    pub fn insert(&mut self, timer: u64, owner: Entity) {
        self.timers.insert(scatter(timer), (timer, owner));
    }

    pub fn remove(&mut self, timer: u64) {
        self.timers.remove(&scatter(timer));
    }

    /// Notes that the newest timer's owner isn't alive, but may be spawned at the end of the stage.
    pub fn note_unspawned(&mut self, timer: u64) {
        self.unspawned.push(timer);
    }

    /// Notes that no command is waiting, so an owner that isn't alive is dead.
    #[inline]
    pub fn clear_unspawned(&mut self) {
        if !self.unspawned.is_empty() {
            (self.unspawned, self.searched_at) = (Vec::new(), None);
        }
    }

    /// Every timer whose owner is dead. The caller must remove these timers.
    pub fn all_orphans(&mut self, slots: &Slots) -> Vec<u64> {
        if self.searched_at == Some(slots.deaths()) {
            return Vec::new();
        }
        let orphans = self.timers.values().filter(|&&(timer, owner)| {
            slots.find(owner).is_none() && self.unspawned.binary_search(&timer).is_err()
        });
        let orphans: Vec<_> = orphans.map(|&(timer, _)| timer).collect();
        self.searched_at = orphans.is_empty().then(|| slots.deaths());
        orphans
    }

    /// The timers of dead owners that the start of this tick finds. The search starts somewhere
    /// new each tick and goes on while it finds orphans, so its cost grows only with their number.
    pub fn some_orphans(&self, slots: &Slots, tick: u64) -> Vec<u64> {
        let (mut orphans, mut living) = (Vec::new(), 0);
        if self.timers.is_empty() {
            return orphans;
        }
        let start = scatter(tick);
        for (_, &(timer, owner)) in self.timers.range(start..).chain(self.timers.range(..start)) {
            if slots.find(owner).is_none() {
                orphans.push(timer);
                living = 0;
            } else {
                living += 1;
                if living == LIVING_IN_A_ROW {
                    break;
                }
            }
        }
        orphans
    }
}
