//! The limits of `#[budget(..)]`.

use core::time::Duration;

use crate::time::{Allowance, Timeline};

/// What `#[budget(..)]` allows a system in one run.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Budget {
    items: usize,
    time: Option<Duration>,
    /// Whether the system also stops at the schedule's deadline.
    shared: bool,
}

#[doc(hidden)]
#[track_caller]
pub const fn budget(items: Option<i128>, time: Option<Duration>, shared: bool) -> Budget {
    let items = match items {
        Some(..=0) => panic!("a budget must allow at least one item"),
        Some(items) if items < usize::MAX as i128 => items as usize,
        _ => usize::MAX,
    };
    Budget { items, time, shared }
}

impl Budget {
    pub(crate) const fn is_timed(&self) -> bool {
        self.time.is_some() || self.shared
    }

    /// The allowance of a run that starts now. `deadline` is the shared deadline, as an age of the
    /// world.
    pub(crate) fn allowance(&self, timeline: &Timeline, deadline: Option<Duration>) -> Allowance {
        let own = self.time.map(|time| timeline.now().saturating_add(time));
        let shared = deadline.filter(|_| self.shared);
        Allowance::new(self.items, own.into_iter().chain(shared).min())
    }
}
