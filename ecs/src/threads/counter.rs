//! Counting the threads of a `par_for_each`, for the profile of the system that calls it.

use alloc::vec::Vec;

use super::pool::{Lock, current};

#[cfg(feature = "parallel")]
std::thread_local!(static MOST: core::cell::Cell<Option<usize>> = const { core::cell::Cell::new(None) });

/// The threads that have shared one `par_for_each`, or `None` unless its system is profiled.
pub struct ThreadCounter(Option<Lock<Vec<usize>>>);

impl ThreadCounter {
    pub fn start() -> Self {
        Self(Self::most().map(|_| Lock::default()))
    }

    pub fn count_this_thread(&self) {
        let (Some(threads), thread) = (&self.0, current()) else { return };
        threads.with(|threads| threads.extend((!threads.contains(&thread)).then_some(thread)));
    }

    pub fn finish(self) {
        if let Some(threads) = self.0 {
            Self::set_most(Self::most().max(Some(threads.into_inner().len())));
        }
    }

    /// The highest count so far, while this thread runs a system that is profiled.
    pub fn most() -> Option<usize> {
        cfg_select! {
            feature = "parallel" => MOST.get(),
            _ => None,
        }
    }

    /// `Some` switches counting on for this thread, and `None` switches counting off.
    pub fn set_most(_most: Option<usize>) {
        #[cfg(feature = "parallel")]
        MOST.set(_most);
    }
}
