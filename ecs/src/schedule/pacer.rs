//! A helper for the loop around a schedule.

use core::time::Duration;
use std::thread::sleep;
use std::time::Instant;

use super::tick::Schedule;
use crate::error::Error;
use crate::progress::period;
use crate::raw::{Plan, World};

/// Holds a loop to a tick rate, and can sleep for longer while there is nothing to do.
///
/// ```
/// # use ecs::prelude::*;
/// # use std::time::Duration;
/// # #[derive(Schema)] struct App;
/// # schedule! { Tick for App {} }
/// # let (mut world, mut tick) = (World::<App>::new(), Tick::new());
/// let mut pacer = ecs::Pacer::new(60.0)?.sleep_when_idle(Duration::from_millis(20));
/// for _ in 0..3 {
///     tick.run(&mut world)?;
///     pacer.wait(&mut tick, &mut world);
/// }
/// # Ok::<(), ecs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pacer {
    period: Duration,
    longest_idle: Option<Duration>,
    /// When the last tick was due.
    last: Instant,
}

impl Pacer {
    /// A pacer for this many ticks a second, the first of which is now.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`], unless the rate is above zero and at most a billion.
    pub fn new(ticks_per_second: f64) -> Result<Self, Error> {
        let period = period(ticks_per_second).ok_or(Error::InvalidRate)?;
        Ok(Self { period, longest_idle: None, last: Instant::now() })
    }

    /// Leaves ticks out while the schedule is [idle](Schedule::idle_for), for at most
    /// `longest` at a time. An [`Inbox`](crate::Inbox) ends the sleep at once.
    #[must_use]
    pub fn sleep_when_idle(self, longest: Duration) -> Self {
        Self { longest_idle: Some(longest), ..self }
    }

    /// Returns when the next tick should start. Ticks that came too late are not made up for.
    pub fn wait<P: Plan>(&mut self, schedule: &mut Schedule<P>, world: &mut World<P::Schema>) {
        match self.period.checked_sub(self.last.elapsed()) {
            Some(rest) => {
                sleep(rest);
                self.last += self.period;
            }
            None => self.last = Instant::now(),
        }
        let Some(longest) = self.longest_idle else { return };
        let notifier = world.state().notifier.clone();
        notifier.iter().for_each(|notifier| notifier.reset());
        let idle = schedule.idle_for(world).map_or(longest, |idle| idle.min(longest));
        if !idle.is_zero() {
            notifier.map_or_else(|| sleep(idle), |notifier| notifier.wait(idle));
            self.last = Instant::now();
        }
    }
}
