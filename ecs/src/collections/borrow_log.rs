//! A log of recent borrows, for the borrow tracker of debug builds.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

/// A release build records nothing.
const GROUPS: usize = if cfg!(debug_assertions) { 8 } else { 0 };

/// Samples of the things that were borrowed, each given by a number. The log keeps the latest
/// shared and the latest mutable borrow in each of a few groups, so that a record costs two plain
/// stores on any thread.
#[derive(Default)]
pub struct BorrowLog {
    is_used: AtomicBool,
    /// One more than the number, or zero. The shared borrows come first.
    samples: [[AtomicU32; GROUPS]; 2],
}

impl BorrowLog {
    #[inline(always)]
    pub fn record(&self, mutably: bool, group: usize, number: u32) {
        if let Some(group) = group.checked_rem(GROUPS) {
            self.samples[usize::from(mutably)][group].store(number + 1, Relaxed);
            self.is_used.store(true, Relaxed);
        }
    }

    /// Empties the log, and visits the number of each sample with whether the borrow was mutable.
    pub fn drain(&self, mut visit: impl FnMut(u32, bool)) {
        if self.is_used.load(Relaxed) {
            self.is_used.store(false, Relaxed);
            for (samples, mutably) in self.samples.iter().zip([false, true]) {
                for sample in samples {
                    if let Some(number) = sample.load(Relaxed).checked_sub(1) {
                        sample.store(0, Relaxed);
                        visit(number, mutably);
                    }
                }
            }
        }
    }
}
