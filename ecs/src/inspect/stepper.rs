//! [`Stepper`]: a tick, one system at a time.

use core::fmt;
use core::ops::{DerefMut, Range};

use super::description::SystemDescription;
use super::profile::Profile;
use crate::error::{Error, Skipped};
use crate::raw::{Plan, StageExecutor, World};
use crate::schedule::{AbandonOnDrop, Schedule};

/// Runs ticks one system at a time, on this thread, with the result of [`Schedule::run`].
///
/// It owns the schedule and the world, since the commands that wait in one hold handles of the
/// other. Within a tick the world can be read; between ticks, both can be changed.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// # #[system] fn heal(hp: &mut Health) { hp.0 += 1 }
/// # #[system] fn hurt(hp: &mut Health) { hp.0 -= 5 }
/// schedule! { Tick for Game { update: [heal, hurt] } }
///
/// let mut world = World::<Game>::new();
/// let bunny = world.spawn(Health(9));
/// let mut stepper = ecs::inspect::Stepper::new(Tick::new(), world);
/// let mut seen = Vec::new();
/// while let Some(ran) = stepper.step()? {
///     seen.push((ran.system.name(), stepper.world().get::<Health>(bunny).unwrap().0));
/// }
/// assert_eq!(seen, [("heal", 10), ("hurt", 5)]);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Stepper<P: Plan> {
    schedule: P,
    world: World<P::Schema>,
    /// `None` between ticks, when no command is queued.
    cursor: Option<TickCursor>,
}

/// The system that has just been run by itself.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stepped {
    /// The name of its stage.
    pub stage: &'static str,
    /// The system or condition.
    pub system: SystemDescription,
    /// Its place in the whole list, and so in a [`Profile`].
    pub position: usize,
    /// Whether it returned an error. The tick then ends with its stage.
    pub failed: bool,
    /// Whether it was the system's commands that were applied. A [`Stepper`] never stops for those.
    pub is_commands: bool,
}

/// How far a tick has got.
#[derive(Default)]
pub(super) struct TickCursor {
    /// The stages that have had their turn. The last of them is the current one.
    stages: usize,
    /// How many more runs of that stage are to start.
    runs: u32,
    /// The steps of this run that are still to come, if one has started.
    ahead: Option<Range<usize>>,
    /// The first step of the current segment.
    segment: usize,
    /// The steps of the segment before it whose commands are still to be applied.
    unapplied: Range<usize>,
    /// Whether a system's entities are spread over threads.
    spreads: bool,
}

impl<P: Plan + DerefMut<Target = Schedule<P>>> Stepper<P> {
    /// A stepper that is between ticks.
    pub fn new(schedule: P, world: World<P::Schema>) -> Self {
        Self { schedule, world, cursor: None }
    }

    /// Runs the next system, starting a tick if none is under way, or gives `None` and ends
    /// the tick if it has no more. Commands that are due are applied first, and systems that
    /// a condition, a rate or a state holds back are passed over.
    ///
    /// # Errors
    ///
    /// As for [`Schedule::run`], when the stage of a system that failed ends. So does the tick.
    ///
    /// # Panics
    ///
    /// If the system does. The tick is over then, and its queued commands are dropped.
    pub fn step(&mut self) -> Result<Option<Stepped>, Error> {
        let (schedule, world) = (&mut *self.schedule, &mut self.world);
        let mut cursor = match self.cursor.take() {
            Some(cursor) => cursor,
            None => TickCursor::start(schedule, world)?,
        };
        let mut stepped = cursor.step(schedule, world)?;
        while stepped.is_some_and(|it| it.is_commands) {
            stepped = cursor.step(schedule, world)?;
        }
        self.cursor = stepped.map(|_| cursor);
        Ok(stepped)
    }

    /// Runs the rest of the tick that is under way, or else a whole one at full speed.
    ///
    /// # Errors
    ///
    /// As for [`Schedule::run`].
    pub fn run(&mut self) -> Result<(), Error> {
        if let Some((schedule, world)) = self.parts_mut() {
            return schedule.run(world);
        }
        while self.step()?.is_some() {}
        Ok(())
    }

    /// The world, as the last step left it.
    pub fn world(&self) -> &World<P::Schema> {
        &self.world
    }

    /// The schedule's [profile](Schedule::profile).
    pub fn profile(&self) -> Profile {
        self.schedule.profile()
    }

    /// The commands that this tick has [skipped](Schedule::skipped) so far, or the last one did.
    pub fn skipped(&self) -> &[Skipped] {
        self.schedule.skipped()
    }

    /// The schedule and the world, or `None` while a tick is under way.
    pub fn parts_mut(&mut self) -> Option<(&mut P, &mut World<P::Schema>)> {
        self.cursor.is_none().then_some((&mut self.schedule, &mut self.world))
    }

    /// Gives the schedule and the world back. A tick that is under way is abandoned, and its
    /// queued commands are dropped; call [`run`](Self::run) first to finish it.
    pub fn into_parts(mut self) -> (P, World<P::Schema>) {
        if self.cursor.is_some() {
            let (executor, plan) = self.schedule.bind(&mut self.world);
            executor.abandon_stage(plan, 0..P::STEPS.len());
        }
        (self.schedule, self.world)
    }
}

impl<P: Plan> Schedule<P> {
    /// As [`run`](Self::run), but one system at a time on this thread. It lends the world to `after`
    /// when each system has run, and when each system's commands have been applied.
    ///
    /// # Errors
    ///
    /// As for `run`.
    pub fn run_stepwise(
        &mut self,
        world: &mut World<P::Schema>,
        mut after: impl FnMut(Stepped, &World<P::Schema>),
    ) -> Result<(), Error> {
        let mut cursor = TickCursor::start(self, world)?;
        while let Some(stepped) = cursor.step(self, world)? {
            let running = AbandonOnDrop { schedule: self, world, stage: cursor.stages - 1 };
            after(stepped, running.world);
            core::mem::forget(running);
        }
        Ok(())
    }
}

impl TickCursor {
    pub fn start<P: Plan>(
        schedule: &mut Schedule<P>,
        world: &mut World<P::Schema>,
    ) -> Result<Self, Error> {
        schedule.start_tick(world).map(|()| Self::default())
    }

    pub fn spreading(self, spreads: bool) -> Self {
        Self { spreads, ..self }
    }

    /// Runs a system, or applies one system's commands. The world must be the one that this tick has
    /// run on so far.
    pub fn step<P: Plan>(
        &mut self,
        schedule: &mut Schedule<P>,
        world: &mut World<P::Schema>,
    ) -> Result<Option<Stepped>, Error> {
        loop {
            if self.ahead.is_some() {
                if let Some(stepped) = self.step_in_stage(schedule, world) {
                    return Ok(Some(stepped));
                }
                self.ahead = None;
                schedule.end_run(self.stages - 1, world);
                let result = schedule.end_stage(world);
                result.inspect_err(|_| schedule.end_tick(self.stages, world))?;
            } else if self.runs != 0 {
                schedule.start_run(self.stages - 1, world);
                let steps = P::STAGES[self.stages - 1].steps().clone();
                (self.runs, self.segment, self.ahead) = (self.runs - 1, steps.start, Some(steps));
            } else if self.stages < P::STAGES.len() {
                self.runs = schedule.runs_due(self.stages, world);
                self.stages += 1;
            } else {
                schedule.end_tick(self.stages, world);
                return Ok(None);
            }
        }
    }

    fn step_in_stage<P: Plan>(
        &mut self,
        schedule: &mut Schedule<P>,
        world: &mut World<P::Schema>,
    ) -> Option<Stepped> {
        let (ahead, stage) = (self.ahead.as_mut()?, self.stages - 1);
        let running = AbandonOnDrop { schedule, world, stage };
        let (executor, mut plan) = running.schedule.bind(running.world);
        let stepped = |position: usize, failed, is_commands| {
            let (stage, system) =
                (P::STAGE_NAMES[stage], SystemDescription(P::STEPS[position].system()));
            Some(Stepped { stage, system, position, failed, is_commands })
        };
        let stepped = loop {
            if self.segment < ahead.start && P::STEPS[self.segment].segment_end() == ahead.start {
                if P::STEPS[self.segment].segment_defers() {
                    self.unapplied = self.segment..ahead.start;
                }
                self.segment = ahead.start;
            }
            if let Some(position) = self.unapplied.next() {
                executor.apply(plan.reborrow(), position..position + 1);
                let (step, flags) = (&P::STEPS[position], P::STEPS[position].system().flags());
                if flags.defers && !flags.exclusive && executor.will_call(step) {
                    break stepped(position, false, true);
                }
                continue;
            }
            let Some(position) = ahead.next() else { break None };
            let step = &P::STEPS[position];
            let runs = executor.will_call(step);
            plan.prepare(position..position + 1);
            // A condition that is held back must still close the steps that it guards, and a reader
            // must pass over what expires.
            let failed = match self.spreads {
                true => executor.run_one_spread(plan.reborrow(), position),
                false => executor.run_one(plan.reborrow(), position),
            };
            if runs {
                break stepped(position, failed, false);
            }
        };
        core::mem::forget(running);
        stepped
    }
}

impl<P: Plan> fmt::Debug for Stepper<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper")
            .field("schedule", &P::NAME)
            .field("in_tick", &self.cursor.is_some())
            .finish_non_exhaustive()
    }
}
