use core::time::Duration;

use super::clock::Timeline;

/// What is left of a budget in one run of a system.
#[derive(Clone, Copy)]
pub struct Allowance {
    items: usize,
    /// The deadline, as an age of the world.
    deadline: Option<Duration>,
    started: bool,
}

impl Allowance {
    pub const UNLIMITED: Self = Self::new(usize::MAX, None);

    pub const fn new(items: usize, deadline: Option<Duration>) -> Self {
        Self { items, deadline, started: false }
    }

    /// Whether one more item may be done. The first item always may, so that work which is listed
    /// after the deadline has passed is slow, but never starved.
    #[inline]
    pub fn spend(&mut self, timeline: &Timeline) -> bool {
        let is_late = self.started && self.deadline.is_some_and(|end| timeline.now() >= end);
        if is_late || self.items == 0 {
            self.items = 0;
            return false;
        }
        (self.items, self.started) = (self.items - 1, true);
        true
    }
}

impl Default for Allowance {
    fn default() -> Self {
        Self::UNLIMITED
    }
}
