//! Counting the threads of a `par_for_each`, for the profile of the system that calls it.

use alloc::vec::Vec;

use super::pool::{Exclusive, current};

/// The threads that have shared one piece of work, if anything asks.
pub struct Census(Option<Exclusive<Vec<usize>>>);

impl Census {
    pub fn start() -> Self {
        Self(most::get().map(|_| Exclusive::default()))
    }

    pub fn count_this_thread(&self) {
        let (Some(threads), thread) = (&self.0, current()) else { return };
        threads.with(|threads| threads.extend((!threads.contains(&thread)).then_some(thread)));
    }

    pub fn finish(self) {
        if let Some(threads) = self.0 {
            most::set(most::get().max(Some(threads.with(|threads| threads.len()))));
        }
    }

    /// The most threads in any census that `work` takes on this thread.
    pub fn most_during(work: impl FnOnce()) -> usize {
        struct Restore(Option<usize>);

        impl Drop for Restore {
            fn drop(&mut self) {
                most::set(self.0);
            }
        }

        let _restore = Restore(most::get());
        most::set(Some(0));
        work();
        most::get().unwrap_or(0)
    }
}

/// The largest census so far, while this thread runs a system that is profiled.
#[cfg(feature = "parallel")]
mod most {
    std::thread_local!(static MOST: core::cell::Cell<Option<usize>> = const { core::cell::Cell::new(None) });

    pub fn get() -> Option<usize> {
        MOST.get()
    }

    pub fn set(most: Option<usize>) {
        MOST.set(most);
    }
}

#[cfg(not(feature = "parallel"))]
mod most {
    pub fn get() -> Option<usize> {
        None
    }

    pub fn set(_: Option<usize>) {}
}
