//! Whether the program runs, is paused or takes a step, and whether anyone is watching.

use core::time::Duration;
use std::time::Instant;

use crate::inspect::Stepped;

/// How long after the last call the explorer goes on profiling and taking snapshots.
const WATCH_LEASE: Duration = Duration::from_secs(3);
/// How long after the last call a client's pause holds. A hidden tab may call only once a minute.
const PAUSE_LEASE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RunMode {
    #[default]
    Running,
    Paused,
    /// Pauses at the end of this tick.
    StepTick,
    /// Pauses after the next system.
    StepSystem,
}

#[derive(Default)]
pub struct RunControl {
    pub mode: RunMode,
    /// Whether the program itself has paused, which no client's silence undoes.
    pub is_breakpoint: bool,
    /// The step after which a tick has stopped midway.
    pub stepped: Option<Stepped>,
    last_call: Option<Instant>,
}

impl RunControl {
    /// Whether a tick has nothing to do but run.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.last_call.is_none() && self.mode == RunMode::Running
    }

    pub fn is_watched(&self) -> bool {
        self.last_call.is_some()
    }

    pub fn note_call(&mut self, now: Instant) {
        self.last_call = Some(now);
    }

    /// Goes back to running unwatched, if the clients have been silent for long enough.
    pub fn expire(&mut self, now: Instant) {
        let lease = if self.mode == RunMode::Running { WATCH_LEASE } else { PAUSE_LEASE };
        if !self.is_breakpoint && self.last_call.is_some_and(|call| now - call > lease) {
            (self.last_call, self.mode) = (None, RunMode::Running);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_silence(mut control: RunControl, seconds: u64) -> RunControl {
        let start = Instant::now();
        control.note_call(start);
        control.expire(start + Duration::from_secs(seconds));
        control
    }

    #[test]
    fn a_tick_is_left_alone_once_the_page_has_closed() {
        assert!(after_silence(RunControl::default(), 1).is_watched());
        assert!(after_silence(RunControl::default(), 4).is_idle());
    }

    #[test]
    fn a_pause_ends_with_its_client_unless_the_program_made_it() {
        let paused = |is_breakpoint| RunControl {
            mode: RunMode::Paused,
            is_breakpoint,
            ..RunControl::default()
        };
        assert_eq!(after_silence(paused(false), 61).mode, RunMode::Paused);
        assert!(after_silence(paused(false), 91).is_idle());
        assert_eq!(after_silence(paused(true), 9999).mode, RunMode::Paused);
    }
}
