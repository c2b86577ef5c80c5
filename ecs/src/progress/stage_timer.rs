//! When a stage runs: once, every few ticks, at a fixed step, or by a state.

use core::time::Duration;

use super::state_value::{ANY_VALUE, StateValue};
use crate::time::Time;

/// How often a stage runs while it is open.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Rate {
    EachTick,
    Once,
    Every(u64),
    Fixed { step: Duration, catch_up: u32 },
}

#[doc(hidden)]
#[track_caller]
pub const fn every(ticks: i128) -> Rate {
    assert!(ticks > 0, "a stage can't run every zero or fewer ticks; write 1 for each tick");
    Rate::Every(if ticks > u64::MAX as i128 { u64::MAX } else { ticks as u64 })
}

#[doc(hidden)]
#[track_caller]
pub const fn fixed(hertz: f64, catch_up: i128) -> Rate {
    let Some(step) = period(hertz) else {
        panic!("`hz` must be above zero, and at most a billion")
    };
    assert!(
        catch_up > 0 && catch_up <= u32::MAX as i128,
        "`catch_up` is the most steps in one tick, so at least 1"
    );
    Rate::Fixed { step, catch_up: catch_up as u32 }
}

/// The period of a rate, unless the rate is zero, negative, too high or not a number.
pub const fn period(hertz: f64) -> Option<Duration> {
    if hertz > 0.0 && hertz <= 1e9 {
        Some(Duration::from_nanos((1e9 / hertz + 0.5) as u64))
    } else {
        None
    }
}

/// When a stage that is tied to a state is open.
#[derive(Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum StateTrigger {
    While,
    Enter,
    Exit,
}

/// What a stage remembers from tick to tick.
#[derive(Clone, Debug, Default)]
pub struct StageTimer {
    pub switched_off: bool,
    /// Whether the stage's state held at the start of the last tick.
    pub in_state: bool,
    /// The state's value at that time, if it held.
    pub value: u64,
    /// Whether the state lets the stage run. After an entry or an exit, it is true until the stage
    /// runs.
    pub open: bool,
    /// The ticks that the stage has been open for, or for `Once`, whether the stage has run.
    pub ticks: u64,
    /// The age of the world when the stage was last due, or at the last tick with the stage closed.
    pub last: Option<Duration>,
    /// The time that a fixed stage has yet to simulate.
    pub owed: Duration,
}

impl StageTimer {
    /// Takes note of whether the stage's state holds, at the start of a tick.
    pub fn observe(&mut self, trigger: StateTrigger, state: StateValue) {
        self.open = self.would_open(trigger, state);
        (self.in_state, self.value) = (state.is_some(), state.unwrap_or(ANY_VALUE));
    }

    fn would_open(&self, trigger: StateTrigger, state: StateValue) -> bool {
        let holds = state.is_some();
        match trigger {
            // From one value to the next is both an exit and an entry.
            _ if self.value != ANY_VALUE && state.is_some_and(|value| value != ANY_VALUE) => {
                self.open || state != Some(self.value)
            }
            StateTrigger::While => holds,
            StateTrigger::Enter => holds && (self.open || !self.in_state),
            StateTrigger::Exit => !holds && (self.open || self.in_state),
        }
    }

    /// Whether the stage's switch or its state keeps it from its turn, which is yet to come in this tick.
    pub fn is_held_back(&self, trigger: Option<StateTrigger>) -> bool {
        self.switched_off || (trigger.is_some() && !self.open)
    }

    /// How many times the stage runs in this tick. Also sets the `delta` that the runs see.
    pub fn runs_due(&mut self, rate: Rate, trigger: Option<StateTrigger>, time: &mut Time) -> u32 {
        let is_open = !self.is_held_back(trigger);
        self.open &= trigger == Some(StateTrigger::While);
        if let Rate::Every(period) = rate
            && is_open
        {
            self.ticks = self.ticks.wrapping_add(1);
            if !self.ticks.wrapping_sub(1).is_multiple_of(period) {
                return 0;
            }
        }
        let last = self.last.replace(time.elapsed).unwrap_or(time.elapsed);
        if !is_open {
            return 0;
        }
        time.delta = time.elapsed.saturating_sub(last);
        match rate {
            Rate::EachTick | Rate::Every(_) => 1,
            Rate::Once => u32::from(core::mem::replace(&mut self.ticks, 1) == 0),
            Rate::Fixed { step, catch_up } => {
                let (owed, nanos) =
                    (self.owed.saturating_add(time.delta).as_nanos(), step.as_nanos());
                // Steps beyond the cap are given up, so that a slow tick can't make the next tick
                // slower.
                self.owed = Duration::from_nanos((owed % nanos) as u64);
                time.delta = step;
                time.overstep = (self.owed.div_duration_f64(step) as f32).min(1.0_f32.next_down());
                (owed / nanos).min(catch_up.into()) as u32
            }
        }
    }

    /// Lets a stage that runs once or on a change of state try again, as its `run_if` was false.
    pub fn reopen(&mut self, rate: Rate) {
        self.open = true;
        if matches!(rate, Rate::Once) {
            self.ticks = 0;
        }
    }

    /// Sets the `delta` for a run of the stage by itself.
    pub fn start_forced_run(&mut self, rate: Rate, time: &mut Time) {
        time.delta = match rate {
            Rate::Fixed { step, .. } => step,
            _ => {
                time.elapsed.saturating_sub(self.last.replace(time.elapsed).unwrap_or(time.elapsed))
            }
        };
    }

    /// Whether the stage is a `#[once]` stage that has run.
    pub fn is_spent(&self, rate: Rate) -> bool {
        matches!(rate, Rate::Once) && self.ticks != 0
    }

    /// Whether the stage could run in the next tick, if its state is as `state` says.
    pub fn is_live(&self, rate: Rate, state: Option<(StateTrigger, StateValue)>) -> bool {
        !self.switched_off
            && !self.is_spent(rate)
            && state.is_none_or(|(trigger, state)| self.would_open(trigger, state))
    }

    /// For a live stage, the age of the world at which the stage's own rate or state needs a tick.
    pub fn next_due(
        &self,
        rate: Rate,
        state: Option<(StateTrigger, StateValue)>,
    ) -> Option<Duration> {
        match (rate, self.last) {
            _ if state.is_some_and(|(trigger, _)| trigger != StateTrigger::While || !self.open) => {
                Some(Duration::ZERO)
            }
            (Rate::Once, _) | (Rate::Fixed { .. }, None) => Some(Duration::ZERO),
            (Rate::Fixed { step, .. }, Some(last)) => {
                Some(last.saturating_add(step.saturating_sub(self.owed)))
            }
            (Rate::EachTick | Rate::Every(_), _) => None,
        }
    }
}
