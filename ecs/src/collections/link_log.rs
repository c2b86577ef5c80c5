//! When each link of a tracked relation was made.
//!
//! Each new link gets the next *stamp*, from 1. A reader remembers the last stamp that it was told
//! of, so the log keeps nothing for a reader.

use alloc::vec::Vec;

use super::capacity::allocated;
use crate::entity::Entity;

/// What is kept of a link that was cut, besides its source and its stamp.
#[derive(Clone)]
pub struct CutLink<T> {
    pub target: Entity,
    pub value: T,
}

#[derive(Default)]
pub struct LinkLog {
    now: u64,
    /// By the link's id. It is zero once the link has been cut.
    stamps: Vec<u64>,
    /// Stamps and ids, oldest first. An entry is stale once its link has been cut.
    made: Vec<(u64, u32)>,
}

clone_by_field!(LinkLog { now, stamps, made });

impl LinkLog {
    /// A log of the links with the ids from 0. A link whose stamp is missing or impossible is new.
    #[inline]
    pub fn restore(now: u64, stamps: impl Iterator<Item = Option<u64>>) -> Self {
        let mut log = Self { now, ..Self::default() };
        for (stamp, id) in stamps.zip(0..) {
            match stamp.filter(|stamp| (1..=now).contains(stamp)) {
                Some(stamp) => {
                    log.stamps.push(stamp);
                    log.made.push((stamp, id));
                }
                None => log.note_made(id),
            }
        }
        log.made.sort_unstable();
        log
    }

    /// The latest stamp.
    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn stamp(&self, id: u32) -> u64 {
        self.stamps[id as usize]
    }

    /// The most links that there have been at once, since the log last shrank.
    pub fn most_links(&self) -> usize {
        self.stamps.len()
    }

    pub fn note_made(&mut self, id: u32) {
        if self.made.len() > 2 * self.stamps.len() + 64 {
            self.made.retain(|&(stamp, id)| self.stamps[id as usize] == stamp);
        }
        self.now += 1;
        self.stamps.resize(self.stamps.len().max(id as usize + 1), 0);
        self.stamps[id as usize] = self.now;
        self.made.push((self.now, id));
    }

    /// Returns the link's stamp.
    pub fn note_cut(&mut self, id: u32) -> u64 {
        core::mem::take(&mut self.stamps[id as usize])
    }

    /// The stamp and the id of each link that was made after `stamp` and still exists, oldest first.
    pub fn made_after(&self, stamp: u64) -> impl Iterator<Item = (u64, u32)> {
        let unseen = &self.made[self.made.partition_point(|entry| entry.0 <= stamp)..];
        unseen.iter().copied().filter(|&(stamp, id)| self.stamp(id) == stamp)
    }

    /// Gives the links new ids, which are their positions in `old_ids`, and frees spare memory.
    #[inline]
    pub fn renumber(&mut self, old_ids: &[u32]) {
        *self = Self::restore(self.now, old_ids.iter().map(|&id| Some(self.stamp(id))));
        self.stamps.shrink_to_fit();
        self.made.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        allocated(&self.stamps) + allocated(&self.made)
    }
}
