//! Whether a schedule's places in a world's events and changes are still true.
//!
//! Each run leaves a stamp in both the world and the schedule, and clones copy it. So the two
//! agree if they have only run together, or were both restored to one moment.

use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

/// A world's side.
#[derive(Default)]
pub struct WorldEpoch {
    stamps: Vec<(Weak<AtomicUsize>, usize)>,
    /// Zero until the world's contents come from a snapshot or a save, and new each time.
    restoration: usize,
}

/// A schedule's side. Its clones share a counter, so that no two runs have one stamp.
#[derive(Clone, Default)]
pub struct ScheduleToken {
    counter: Arc<AtomicUsize>,
    stamp: usize,
}

impl WorldEpoch {
    pub fn restoration(&self) -> usize {
        self.restoration
    }

    /// Notes that the contents are being replaced, with no schedule's places in them.
    pub fn restore(&mut self) {
        static RESTORATIONS: AtomicUsize = AtomicUsize::new(0);
        self.stamps.clear();
        self.restoration = RESTORATIONS.fetch_add(2, Relaxed) | 1;
    }

    pub fn copy_stamps(&mut self, source: &Self) {
        self.stamps.clone_from(&source.stamps);
    }

    #[inline]
    fn position(&self, visitor: &ScheduleToken) -> Option<usize> {
        self.stamps.iter().position(|(of, _)| of.as_ptr() == Arc::as_ptr(&visitor.counter))
    }

    #[inline]
    pub fn agrees_with(&self, visitor: &ScheduleToken) -> bool {
        self.position(visitor).is_some_and(|at| self.stamps[at].1 == visitor.stamp)
    }

    /// Whether a visitor may start afresh here, as the world has some history with it or may have
    /// had. If not, it was given this world by mistake.
    pub fn admits(&self, visitor: &ScheduleToken) -> bool {
        self.restoration != 0 || self.position(visitor).is_some()
    }

    pub fn stamp(&mut self, visitor: &mut ScheduleToken) {
        visitor.stamp = visitor.counter.fetch_add(1, Relaxed);
        if let Some(at) = self.position(visitor) {
            self.stamps[at].1 = visitor.stamp;
        } else {
            self.stamps.retain(|(of, _)| of.strong_count() != 0);
            self.stamps.push((Arc::downgrade(&visitor.counter), visitor.stamp));
        }
    }
}
