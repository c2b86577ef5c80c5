//! [`Schedule`]: a tick, stage by stage.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::ops::Range;
use core::time::Duration;

use super::caller::StageRun;
use super::executor::{Executor, FirstFailure};
use super::list::Node;
use super::plan::{Step, stage_steps};
use super::spans::TraceSpan;
use super::subject::{DropCommands, Subject};
use crate::error::{Error, Skipped};
use crate::meta::each;
use crate::progress::{Rate, StageTimer, StateTrigger};
use crate::raw::{Listing, Schema, World};
use crate::system::Phase;

/// A type that [`schedule!`](crate::schedule) made. Code that is generic over a schedule asks
/// for this bound.
///
/// ```
/// # use ecs::prelude::*;
/// use ecs::{Error, Plan, Schedule};
/// # #[derive(Resource, Default)] struct Age(u32);
/// # #[derive(Schema)] #[schema(resources(Age))] struct Game;
/// # #[system] fn age(mut age: ResMut<Age>) { age.0 += 1 }
///
/// fn warm_up<P: Plan>(tick: &mut Schedule<P>, world: &mut World<P::Schema>) -> Result<(), Error> {
///     (0..10).try_for_each(|_| tick.run(world))
/// }
///
/// schedule! { Tick for Game { update: [age] } }
/// let mut world = World::<Game>::new();
/// warm_up(&mut Tick::new(), &mut world)?;
/// assert_eq!(world.resource::<Age>().0, 10);
/// # Ok::<(), Error>(())
/// ```
///
/// # Safety
///
/// Only the macro may implement this trait.
pub unsafe trait Plan: Sized + 'static {
    /// The schema of the worlds that it runs.
    type Schema: Schema;
    #[doc(hidden)]
    type State: Default + Send;

    /// Its name, as it is written.
    const NAME: &'static str;
    /// The plan of a list whose systems are made for `Schema`, with their states at their
    /// offsets in `State`, and whose every entry passes `check_entry`.
    #[doc(hidden)]
    const STEPS: &'static [Step];
    /// The stages of that list.
    #[doc(hidden)]
    const STAGES: &'static [StageInfo<Self::Schema>];
    /// In the order of `STAGES`.
    #[doc(hidden)]
    const STAGE_NAMES: &'static [&'static str];

    /// Names each system of a stage to a [`Caller`](super::Caller).
    ///
    /// # Safety
    ///
    /// The run is of this plan's steps, and this is their state.
    #[doc(hidden)]
    unsafe fn call_stage(position: usize, state: *mut Self::State, run: StageRun<'_>);
}

pub(super) fn stage_name<P: Plan>(position: usize) -> &'static str {
    P::STAGE_NAMES[position]
}

/// Whether a world is in some state.
type StateTest<S> = fn(&World<S>) -> bool;

#[doc(hidden)]
pub struct StageInfo<S: Schema> {
    pub(super) steps: Range<usize>,
    /// How many of those, at the start, are the stage's own conditions.
    conditions: usize,
    pub(super) rate: Rate,
    pub(super) state: Option<(StateTrigger, StateTest<S>)>,
}

impl<S: Schema> StageInfo<S> {
    pub const fn nth(
        root: &Node,
        n: usize,
        rate: Rate,
        state: Option<(StateTrigger, StateTest<S>)>,
    ) -> Self {
        Self {
            steps: stage_steps(root, n),
            conditions: root.entries()[n].node.conditions(),
            rate,
            state,
        }
    }
}

/// What a schedule has to do besides running its steps. Where it has nothing, that costs nothing.
#[derive(Clone, Copy)]
struct Needs {
    clock: bool,
    events: bool,
    place: bool,
    clockwork: bool,
    /// Whether a stage that runs once has a reader.
    retirement: bool,
}

impl Needs {
    const fn of<P: Plan>() -> Self {
        let events = Listing::any_has_events(P::Schema::MODULES);
        let mut needs =
            Self { clock: events, events, place: false, clockwork: false, retirement: false };
        each!(step in P::STEPS => {
            needs.clock |= step.is_timed();
            needs.place |= step.keeps_a_place();
        });
        each!(stage in P::STAGES => {
            needs.clock |= matches!(stage.rate, Rate::Fixed { .. });
            needs.clockwork |= stage.state.is_some() || !matches!(stage.rate, Rate::EachTick);
            let steps = P::STEPS.split_at(stage.steps.end).0.split_at(stage.steps.start).1;
            if matches!(stage.rate, Rate::Once) {
                each!(step in steps => needs.retirement |= step.system.nature.follows);
            }
        });
        needs.clockwork |= needs.clock;
        needs
    }
}

/// The methods of every schedule. The type that [`schedule!`](crate::schedule) makes derefs
/// to this, with itself as `P`.
///
/// A schedule owns its systems' state. One that reads events or changes, or has a budget,
/// belongs to the first world that it meets, and to its snapshots; any other can run any world of its schema.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// # #[system] fn heal(health: &mut Health) { health.0 += 1 }
/// # #[system] fn poison(health: &mut Health) { health.0 -= 5 }
/// schedule! { Tick for Game { update: [heal], hazards: [poison] } }
///
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// let bunny = world.spawn(Health(9));
/// tick.set_enabled(Tick::HAZARDS, false);
/// tick.run(&mut world)?;
/// assert_eq!(world.get::<Health>(bunny).unwrap().0, 10);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Schedule<P: Plan> {
    pub(super) state: P::State,
    pub(super) executor: Executor<'static>,
    pub(super) stages: Vec<StageTimer>,
    shared_budget: Option<Duration>,
    has_run: bool,
}

/// A stage of the schedule `P`. Each is a constant on it: `update` is `Tick::UPDATE`.
pub struct Stage<P> {
    name: &'static str,
    position: usize,
    schedule: PhantomData<fn() -> P>,
}

impl<P: Plan> Stage<P> {
    #[doc(hidden)]
    pub const fn nth(position: usize, name: &'static str) -> Self {
        Self { name, position, schedule: PhantomData }
    }
}

impl<P: Plan> Schedule<P> {
    const NEEDS: Needs = Needs::of::<P>();

    /// Runs one tick: the timers and inboxes, and then each stage in order. Commands are
    /// applied at the end of their stage, and before an exclusive system.
    ///
    /// # Errors
    ///
    /// If a system fails, the rest of its stage still runs and the commands apply. The tick
    /// then ends, with the first error in the order of the list and of the rows.
    /// [`Error::OtherWorld`], and nothing runs, if the schedule belongs to another world.
    ///
    /// # Panics
    ///
    /// If a system does, on whichever thread. The world and the schedule stay usable; the
    /// commands that were still queued are dropped.
    #[inline]
    pub fn run(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        let _span = TraceSpan::wanted().then(|| TraceSpan::tick(P::NAME).entered());
        self.start_tick(world)?;
        for position in 0..P::STAGES.len() {
            for _ in 0..self.take_turn(position, world) {
                let result = self.run_steps(position, world);
                self.end_run(position, world);
                result?;
            }
        }
        Ok(())
    }

    /// All that a tick does before its first stage.
    #[inline]
    pub(super) fn start_tick(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.prepare(world)?;
        self.has_run = true;
        world.core.state.timeline.time.ticks += 1;
        if const { Self::NEEDS.retirement } {
            // A load or a rollback gives every reader a new place, and a panic skips `end_run`.
            (0..P::STAGES.len()).for_each(|position| self.retire_if_spent(position, world));
        }
        if const { Self::NEEDS.events } {
            world.pump(|events, core| events.start_tick(&core.storage, &core.state.timeline.time));
        }
        if const { Self::NEEDS.clockwork } {
            for (stage, clockwork) in P::STAGES.iter().zip(&mut self.stages) {
                if let Some((edge, test)) = stage.state {
                    clockwork.observe(edge, test(world));
                }
            }
        }
        Ok(())
    }

    /// How many times a stage runs in this tick.
    #[inline]
    pub(super) fn take_turn(&mut self, position: usize, world: &mut World<P::Schema>) -> u32 {
        let (stage, clockwork) = (&P::STAGES[position], &mut self.stages[position]);
        if const { Self::NEEDS.clockwork } {
            let edge = stage.state.map(|(edge, _)| edge);
            clockwork.take_turn(stage.rate, edge, &mut world.core.state.timeline.time)
        } else {
            u32::from(!clockwork.switched_off)
        }
    }

    /// Follows each of those runs.
    #[inline]
    pub(super) fn end_run(&mut self, position: usize, world: &mut World<P::Schema>) {
        let stage = &P::STAGES[position];
        if const { Self::NEEDS.clockwork }
            && stage.conditions != 0
            && !self.executor.let_through(stage.steps.start + stage.conditions - 1)
        {
            self.stages[position].give_turn_back(stage.rate);
        }
        if const { Self::NEEDS.retirement } {
            self.retire_if_spent(position, world);
        }
    }

    /// Has the world keep no events or removals for the readers of a `#[once]` stage that has run.
    #[inline]
    fn retire_if_spent(&mut self, position: usize, world: &mut World<P::Schema>) {
        let stage = &P::STAGES[position];
        if self.stages[position].is_spent(stage.rate) {
            let (steps, report) = (&P::STEPS[stage.steps.clone()], &mut self.executor.report);
            // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
            unsafe {
                Subject::new(world, &mut self.state).take_turns(steps, Phase::Retire, report)
            };
        }
    }

    /// Runs one stage alone, once, whatever its rate, its state and its switch; its `run_if`
    /// still holds. This is no tick, so timers and inboxes wait. Nothing is kept for the readers
    /// of a `#[once]` stage that has had its turn, so they see only what the world still has.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn run_stage(
        &mut self,
        stage: Stage<P>,
        world: &mut World<P::Schema>,
    ) -> Result<(), Error> {
        self.prepare(world)?;
        let (info, time) = (&P::STAGES[stage.position], &mut world.core.state.timeline.time);
        self.stages[stage.position].force_turn(info.rate, time);
        self.run_steps(stage.position, world)
    }

    #[inline]
    fn prepare(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.executor.report.skipped.clear();
        if const { Self::NEEDS.events } {
            self.executor.report.refused.clear();
        }
        #[cfg(feature = "serde")]
        if !world.core.state.bookmarks.is_empty() {
            self.take_bookmark(world);
        }
        self.attach(world)?;
        if const { Self::NEEDS.place } {
            self.executor.stamp(&mut world.core);
        }
        self.executor.observer.prepare(&mut world.core.state.timeline);
        if const { Self::NEEDS.clock } {
            world.core.state.timeline.advance();
            let start = world.core.state.timeline.time.elapsed;
            self.executor.deadline = self.shared_budget.map(|span| start.saturating_add(span));
        }
        Ok(())
    }

    #[inline]
    fn run_steps(&mut self, position: usize, world: &mut World<P::Schema>) -> Result<(), Error> {
        let stage = &P::STAGES[position];
        let span = || TraceSpan::stage(stage_name::<P>(position)).entered();
        let _span = self.executor.observer.is_active().then(span);
        let (subject, mut failure) =
            (Subject::new(world, &mut self.state), FirstFailure::default());
        let on_panic = DropCommands(&P::STEPS[stage.steps.clone()], subject);
        let run = StageRun { executor: &mut self.executor, subject, failure: &mut failure };
        // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
        unsafe { P::call_stage(position, subject.state.cast(), run) };
        core::mem::forget(on_panic);
        failure.into_result(P::STEPS)
    }

    /// Has the world keep its events for this schedule's readers from now on. The first run
    /// does this; call it sooner if another schedule runs more than once before that.
    ///
    /// # Errors
    ///
    /// [`Error::OtherWorld`], if the schedule belongs to another world.
    #[inline]
    pub fn attach(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        if const { !Self::NEEDS.place } {
            return Ok(());
        }
        // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
        unsafe { self.executor.attach(Subject::new(world, &mut self.state)) }
    }

    /// Switches a stage off, or on again. Time doesn't pass for a stage that is off.
    pub fn set_enabled(&mut self, stage: Stage<P>, on: bool) {
        self.stages[stage.position].switched_off = !on;
    }

    /// Sets the time, from the start of each tick, at which everything with
    /// `#[budget(shared)]` stops. With `None`, as at first, there is no such deadline.
    pub fn set_shared_budget(&mut self, budget: Option<Duration>) {
        self.shared_budget = budget;
    }

    /// How long until a tick has something to react to: zero if one has now, and `None` if
    /// only an input from outside could give it any.
    ///
    /// That is an unread event or change, what a budget left undone, a timer, an inbox, a
    /// change of state, or a stage that runs once or at a fixed step. A system that simply
    /// runs in every tick doesn't count, nor does one whose condition was false last time.
    pub fn idle_for(&mut self, world: &mut World<P::Schema>) -> Option<Duration> {
        if !self.has_run || self.attach(world).is_err() {
            return Some(Duration::ZERO);
        }
        let mut due = None;
        let mut note = |age: Option<Duration>| due = age.into_iter().chain(due).min();
        world.pump(|events, core| note(events.next_due(&core.storage)));
        for (stage, clockwork) in P::STAGES.iter().zip(&self.stages) {
            let state = stage.state.map(|(edge, test)| (edge, test(world)));
            if clockwork.is_live(stage.rate, state) {
                note(clockwork.next_due(stage.rate, state));
                let subject = Subject::new(world, &mut self.state);
                // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
                let has_work = unsafe { self.executor.has_work(stage.steps.clone(), subject) };
                note(has_work.then_some(Duration::ZERO));
            }
        }
        due.map(|age| age.saturating_sub(world.core.state.timeline.now()))
    }

    /// The commands and events that the last [`run`](Self::run) or
    /// [`run_stage`](Self::run_stage) could not carry out, in order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.executor.report.skipped
    }
}

impl<P: Plan> Default for Schedule<P> {
    fn default() -> Self {
        Self {
            state: P::State::default(),
            executor: Executor::new(P::STEPS),
            stages: alloc::vec![StageTimer::default(); P::STAGES.len()],
            shared_budget: None,
            has_run: false,
        }
    }
}

/// A snapshot of the systems' state, where each `Local` is `Clone`. It belongs with a clone of
/// the world from the same moment.
impl<P: Plan<State: Clone>> Clone for Schedule<P> {
    fn clone(&self) -> Self {
        let mut schedule = Self::default();
        schedule.clone_from(self);
        schedule
    }

    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        self.executor.copy_places(&source.executor);
        self.stages.clone_from(&source.stages);
        (self.shared_budget, self.has_run) = (source.shared_budget, source.has_run);
    }
}

impl<P: Plan> fmt::Debug for Schedule<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(P::NAME).field("systems", &P::STEPS.len()).finish_non_exhaustive()
    }
}

impl<P> Clone for Stage<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Stage<P> {}

impl<P> PartialEq for Stage<P> {
    fn eq(&self, other: &Self) -> bool {
        self.position == other.position
    }
}

impl<P> Eq for Stage<P> {}

impl<P> Hash for Stage<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.position.hash(state);
    }
}

impl<P> fmt::Debug for Stage<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
