//! Whether a schedule's cursors in a world's events and changes are still valid.
//!
//! Each run leaves its number in both the world and the schedule, and clones copy the number. So a
//! world and a schedule agree if they have only run together, or were both restored to one moment.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

/// A world's record of the last run of each schedule that keeps cursors in the world.
#[derive(Default)]
pub struct WorldEpoch {
    last_runs: Vec<(Weak<AtomicUsize>, usize)>,
    /// Zero until the world's contents come from a snapshot or a save, and new after each such
    /// restoration.
    restoration: usize,
}

/// A schedule's record of its last run. Clones share a counter, so that no two runs have one
/// number.
#[derive(Clone, Default)]
pub struct ScheduleToken {
    counter: Arc<AtomicUsize>,
    last_run: usize,
}

impl WorldEpoch {
    pub fn restoration(&self) -> usize {
        self.restoration
    }

    /// Notes that the world's contents are being replaced, which invalidates every schedule's
    /// cursors.
    pub fn restore(&mut self) {
        static RESTORATIONS: AtomicUsize = AtomicUsize::new(0);
        self.last_runs.clear();
        self.restoration = RESTORATIONS.fetch_add(2, Relaxed) | 1;
    }

    pub fn copy_last_runs(&mut self, source: &Self) {
        self.last_runs.clone_from(&source.last_runs);
    }

    #[inline]
    fn position(&self, token: &ScheduleToken) -> Option<usize> {
        self.last_runs.iter().position(|(of, _)| of.as_ptr() == Arc::as_ptr(&token.counter))
    }

    #[inline]
    pub fn agrees_with(&self, token: &ScheduleToken) -> bool {
        self.position(token).is_some_and(|at| self.last_runs[at].1 == token.last_run)
    }

    /// Whether a schedule may start afresh here: the schedule has run on this world, or the world
    /// was restored. Otherwise the schedule was given this world by mistake.
    pub fn admits(&self, token: &ScheduleToken) -> bool {
        self.restoration != 0 || self.position(token).is_some()
    }

    pub fn note_run(&mut self, token: &mut ScheduleToken) {
        token.last_run = token.counter.fetch_add(1, Relaxed);
        if let Some(at) = self.position(token) {
            self.last_runs[at].1 = token.last_run;
        } else {
            self.last_runs.retain(|(of, _)| of.strong_count() != 0);
            self.last_runs.push((Arc::downgrade(&token.counter), token.last_run));
        }
    }
}
