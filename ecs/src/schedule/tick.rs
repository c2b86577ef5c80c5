//! [`Schedule`]: a tick, stage by stage.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::ops::Range;
use core::time::Duration;
use core::{fmt, mem};

use super::executor::Executor;
use super::fixed_time::FixedTime;
use super::spans::TraceSpan;
use crate::error::{Error, Skipped};
use crate::meta::each;
use crate::progress::{HAS_BOOKMARKS, Rate, StageTimer, WorldPhase};
use crate::raw::{BoundPlan, Listing, Plan, Schema, World, call_stage};

/// What a schedule has to do besides running its steps. No code is built for a need that is false.
#[derive(Clone, Copy)]
struct Needs {
    clock: bool,
    events: bool,
    attachment: bool,
    stage_timers: bool,
    /// Whether a stage that runs once has a reader.
    retirement: bool,
    fixed_time: bool,
    /// Whether an entry has an `in_state`.
    entry_states: bool,
    /// Whether a reader expires, and whether a stage or an entry has a state as well.
    expiry: bool,
    handover: bool,
}

impl Needs {
    const fn of<P: Plan>() -> Self {
        let events = Listing::any_has_events(P::Schema::MODULES);
        let mut needs = Self {
            clock: events,
            events,
            attachment: false,
            stage_timers: false,
            retirement: false,
            fixed_time: false,
            entry_states: false,
            expiry: false,
            handover: false,
        };
        each!(step in P::STEPS => {
            needs.clock |= step.is_timed();
            needs.attachment |= step.is_tied_to_world();
            needs.entry_states |= step.tests_state();
            needs.expiry |= step.system().flags().expires;
        });
        each!(stage in P::STAGES => {
            needs.fixed_time |= matches!(stage.rate(), Rate::Fixed { .. });
            needs.handover |= needs.expiry && (needs.entry_states || stage.state().is_some());
            needs.stage_timers |= stage.state().is_some() || !matches!(stage.rate(), Rate::EachTick);
            let steps = P::STEPS.split_at(stage.steps().end).0.split_at(stage.steps().start).1;
            if matches!(stage.rate(), Rate::Once) {
                each!(step in steps => needs.retirement |= step.system().flags().follows);
            }
        });
        needs.clock |= needs.fixed_time;
        needs.stage_timers |= needs.clock;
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
    state: P::State,
    pub(crate) executor: Executor,
    pub(crate) stages: Vec<StageTimer>,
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
            for _ in 0..self.runs_due(position, world) {
                self.start_run(position, world);
                let result = self.run_steps(position, world);
                self.end_run(position, world);
                if result.is_err() {
                    self.end_tick(position + 1, world);
                }
                result?;
            }
        }
        self.end_tick(P::STAGES.len(), world);
        Ok(())
    }

    /// Does everything that a tick does before its first stage.
    #[inline]
    pub(crate) fn start_tick(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.prepare(world)?;
        // A panic may have cut the last tick short.
        self.end_tick(P::STAGES.len(), world);
        self.has_run = true;
        world.state_mut().timeline.time.ticks += 1;
        if const { Self::NEEDS.retirement } {
            // A load or a rollback gives every reader a new cursor, and a panic skips `end_run`.
            (0..P::STAGES.len()).for_each(|position| self.retire_if_spent(position, world));
        }
        if const { Self::NEEDS.events } {
            world.visit_events(|events, core| {
                events.start_tick(core.storage(), &core.state().timeline.time)
            });
        }
        if const { Self::NEEDS.stage_timers } {
            for (stage, timer) in P::STAGES.iter().zip(&mut self.stages) {
                if let Some((trigger, test)) = stage.state() {
                    timer.observe(trigger, test(world));
                }
            }
        }
        self.test_entry_states(0..P::STEPS.len(), world);
        if const { Self::NEEDS.handover } {
            for (stage, timer) in P::STAGES.iter().zip(&self.stages) {
                let holds = stage.state().map(|_| timer.open);
                let may_run = timer.is_live(stage.rate(), None);
                self.executor.note_states(P::STEPS, stage.steps(), holds, may_run);
            }
        }
        Ok(())
    }

    /// Does everything that a tick does after its stages, of which this many have had their turn.
    #[inline]
    pub(crate) fn end_tick(&mut self, stages: usize, world: &mut World<P::Schema>) {
        if const { Self::NEEDS.expiry } {
            for position in stages..P::STAGES.len() {
                self.miss_turn(position, self.is_held_back(position), world);
            }
        }
        if const { Self::NEEDS.handover } {
            let (executor, plan) = self.bind(world);
            executor.hand_over(plan);
        }
    }

    #[inline]
    fn test_entry_states(&mut self, steps: Range<usize>, world: &mut World<P::Schema>) {
        if const { Self::NEEDS.entry_states } {
            let (executor, plan) = self.bind(world);
            executor.test_states(plan, steps);
        }
    }

    /// Whether its state or its switch holds back a stage whose turn has yet to come.
    fn is_held_back(&self, position: usize) -> bool {
        self.stages[position].is_held_back(P::STAGES[position].state().map(|(trigger, _)| trigger))
    }

    /// For a stage that doesn't run in this tick: has the readers that are held back pass over what
    /// expires. The others are only slow.
    fn miss_turn(&mut self, position: usize, is_held_back: bool, world: &mut World<P::Schema>) {
        let (executor, plan) = self.bind(world);
        if is_held_back {
            executor.pass_over_stage(plan, P::STAGES[position].steps());
        } else if const { Self::NEEDS.entry_states } {
            executor.pass_over_entries(plan, P::STAGES[position].steps());
        }
    }

    /// How many times a stage runs in this tick.
    #[inline]
    pub(crate) fn runs_due(&mut self, position: usize, world: &mut World<P::Schema>) -> u32 {
        let is_held_back =
            const { Self::NEEDS.expiry || Self::NEEDS.fixed_time } && self.is_held_back(position);
        if const { Self::NEEDS.fixed_time }
            && let Some(time) = FixedTime::of::<P>(position)
            && !is_held_back
        {
            time.show(world.state_mut());
        }
        let (stage, timer) = (&P::STAGES[position], &mut self.stages[position]);
        let runs = if const { Self::NEEDS.stage_timers } {
            let trigger = stage.state().map(|(trigger, _)| trigger);
            timer.runs_due(stage.rate(), trigger, &mut world.state_mut().timeline.time)
        } else {
            u32::from(!timer.switched_off)
        };
        if const { Self::NEEDS.expiry } && runs == 0 {
            self.miss_turn(position, is_held_back, world);
        }
        runs
    }

    /// Call this before each run of a stage.
    #[inline]
    pub(crate) fn start_run(&self, position: usize, world: &mut World<P::Schema>) {
        if const { Self::NEEDS.fixed_time }
            && let Some(time) = FixedTime::of::<P>(position)
        {
            time.advance(world.state_mut());
        }
    }

    /// Whether the conditions of a stage that has just had a run were false. If so, the run
    /// has simulated no time.
    #[inline]
    fn undo_if_refused(&self, position: usize, world: &mut World<P::Schema>) -> bool {
        let stage = &P::STAGES[position];
        let was_refused = stage.conditions() != 0
            && !self.executor.is_open(stage.steps().start + stage.conditions() - 1);
        if const { Self::NEEDS.fixed_time }
            && was_refused
            && let Some(time) = FixedTime::of::<P>(position)
        {
            time.take_back(world.state_mut());
        }
        was_refused
    }

    /// Call this after each run of a stage that [`runs_due`](Self::runs_due) counted.
    #[inline]
    pub(crate) fn end_run(&mut self, position: usize, world: &mut World<P::Schema>) {
        if const { Self::NEEDS.stage_timers } && self.undo_if_refused(position, world) {
            self.stages[position].reopen(P::STAGES[position].rate());
        }
        if const { Self::NEEDS.retirement } {
            self.retire_if_spent(position, world);
        }
    }

    /// If this is a `#[once]` stage that has run, stops keeping events and removals for its
    /// readers.
    #[inline]
    fn retire_if_spent(&mut self, position: usize, world: &mut World<P::Schema>) {
        let stage = &P::STAGES[position];
        if self.stages[position].is_spent(stage.rate()) {
            let (executor, mut plan) = self.bind(world);
            plan.run_phase(stage.steps().clone(), WorldPhase::Retire, &mut executor.report);
        }
    }

    /// Runs one stage alone, once, whatever its rate, its state and its switch; its `run_if`
    /// and the states of its entries still hold. This is no tick, so timers and inboxes wait. Nothing is kept for the readers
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
        let (info, time) = (&P::STAGES[stage.position], &mut world.state_mut().timeline.time);
        self.stages[stage.position].start_forced_run(info.rate(), time);
        self.test_entry_states(info.steps(), world);
        self.start_run(stage.position, world);
        let result = self.run_steps(stage.position, world);
        self.undo_if_refused(stage.position, world);
        result
    }

    #[inline]
    fn prepare(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.executor.report.skipped.clear();
        if const { Self::NEEDS.events } {
            self.executor.report.refused.clear();
        }
        if HAS_BOOKMARKS && !world.state().bookmarks.is_empty() {
            self.take_bookmark(world);
        }
        self.attach(world)?;
        if const { Self::NEEDS.attachment } {
            self.executor.note_run(world.state_mut());
        }
        self.executor.instruments.prepare(&mut world.state_mut().timeline);
        if const { Self::NEEDS.clock } {
            world.state_mut().timeline.advance();
            let start = world.state().timeline.time.elapsed;
            self.executor.deadline = self.shared_budget.map(|span| start.saturating_add(span));
        }
        Ok(())
    }

    #[inline]
    fn run_steps(&mut self, position: usize, world: &mut World<P::Schema>) -> Result<(), Error> {
        let span = || TraceSpan::stage(P::STAGE_NAMES[position]).entered();
        let _span = self.executor.instruments.is_active().then(span);
        let running = AbandonOnDrop { schedule: self, world, stage: position };
        call_stage::<P>(
            position,
            running.world,
            &mut running.schedule.state,
            &mut running.schedule.executor,
        );
        mem::forget(running);
        self.end_stage(world)
    }

    /// Takes the first error of the stage that has just run, or else of an observer.
    #[inline(always)]
    pub(crate) fn end_stage(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        match world.take_observer_error() {
            None => self.executor.end_stage(P::STEPS),
            Some(error) => self.executor.end_stage(P::STEPS).and(Err(error)),
        }
    }

    /// The executor, and the plan bound to this world for the executor to run.
    #[inline(always)]
    pub(crate) fn bind<'a>(
        &'a mut self,
        world: &'a mut World<P::Schema>,
    ) -> (&'a mut Executor, BoundPlan<'a>) {
        (&mut self.executor, BoundPlan::new::<P>(world, &mut self.state))
    }

    /// Has the world keep its events for this schedule's readers from now on. The first run
    /// does this; call it sooner if another schedule runs more than once before that.
    ///
    /// # Errors
    ///
    /// [`Error::OtherWorld`], if the schedule belongs to another world.
    #[inline]
    pub fn attach(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        if const { !Self::NEEDS.attachment } {
            return Ok(());
        }
        let (executor, plan) = self.bind(world);
        executor.attach(plan)
    }

    /// Switches a stage off, or on again. Time doesn't pass for a stage that is off, and its readers
    /// pass over the events and changes that expire.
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
        world.visit_events(|events, core| note(events.next_due(core.storage())));
        for (stage, timer) in P::STAGES.iter().zip(&self.stages) {
            let state = stage.state().map(|(trigger, test)| (trigger, test(world)));
            if timer.is_live(stage.rate(), state) {
                note(timer.next_due(stage.rate(), state));
                let plan = BoundPlan::new::<P>(world, &mut self.state);
                let has_work = self.executor.has_work(plan, stage.steps().clone());
                note(has_work.then_some(Duration::ZERO));
            }
        }
        due.map(|age| age.saturating_sub(world.state().timeline.now()))
    }

    /// The commands and events that the last [`run`](Self::run) or
    /// [`run_stage`](Self::run_stage) could not carry out, in order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.executor.report.skipped
    }
}

/// A guard that abandons a stage unless the guard is forgotten, so that a panic leaves no command
/// queued.
pub struct AbandonOnDrop<'a, P: Plan> {
    pub schedule: &'a mut Schedule<P>,
    pub world: &'a mut World<P::Schema>,
    pub stage: usize,
}

impl<P: Plan> Drop for AbandonOnDrop<'_, P> {
    fn drop(&mut self) {
        let (executor, plan) = self.schedule.bind(self.world);
        executor.abandon_stage(plan, P::STAGES[self.stage].steps().clone());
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
        self.executor.copy_progress(&source.executor);
        self.stages.clone_from(&source.stages);
        (self.shared_budget, self.has_run) = (source.shared_budget, source.has_run);
    }
}

impl<P: Plan> fmt::Debug for Schedule<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(P::NAME).field("systems", &P::STEPS.len()).finish_non_exhaustive()
    }
}

always_copy!(Stage<P>);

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
