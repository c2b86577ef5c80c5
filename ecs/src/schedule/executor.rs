//! Choosing how to run each segment of a plan: in order, in waves or in fused passes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;
use core::ops::Range;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;

use super::cost::{CostEstimate, ExecutionMode, overlap_pays};
use super::fusion::{is_worth_fusing, run_in_tiles};
use super::instruments::{InstrumentedRun, Instruments};
use super::segment_run::{FirstFailure, SegmentRun};
use super::step_state::StepState;
use crate::error::Error;
use crate::progress::{Report, ScheduleToken, WorldPhase, WorldState};
use crate::raw::{BoundPlan, BoundStep, Core, Failure, StageExecutor, Step};
use crate::threads::{AVAILABLE, Lock, Threading, timed};
use crate::time::Allowance;

/// What a schedule keeps beside its systems' state.
#[derive(Default)]
pub struct Executor {
    pub(super) costs: Vec<CostEstimate>,
    /// Each step's progress and, for a condition, whether the steps that it guards may run. The
    /// list is empty if every step is simple.
    pub(super) steps: Vec<(Lock<StepState>, AtomicBool)>,
    /// Set once the readers have subscribed to a world.
    token: Option<ScheduleToken>,
    /// The world's restoration number when the executor was last attached.
    restoration: usize,
    /// Whether a tick has started, and its readers that expire have yet to hand over.
    pub(super) owes_handover: bool,
    /// The deadline of `#[budget(shared)]`, as an age of the world.
    pub deadline: Option<Duration>,
    pub report: Report,
    pub instruments: Instruments,
    /// The first failure in the current stage.
    failure: FirstFailure,
}

/// A guard that drops the queued commands of some steps unless the guard is forgotten, so that the
/// commands of a stage that panicked are never applied.
pub struct DiscardOnDrop<'w>(pub BoundPlan<'w>, pub Range<usize>);

impl Drop for DiscardOnDrop<'_> {
    fn drop(&mut self) {
        self.0.run_phase(self.1.clone(), WorldPhase::Discard, &mut Report::default());
    }
}

impl Executor {
    pub fn new(steps: &[Step]) -> Self {
        let all_simple = steps.iter().all(Step::is_simple);
        let state = |step| (Lock::new(StepState::new(step)), AtomicBool::new(false));
        Self {
            costs: steps.iter().map(|_| CostEstimate::new()).collect(),
            steps: steps.iter().filter(|_| !all_simple).map(state).collect(),
            ..Self::default()
        }
    }

    /// Copies how far the steps of another executor have got. Measured costs aren't copied.
    pub fn copy_progress(&mut self, source: &Self) {
        for ((own, is_open), (theirs, was_open)) in self.steps.iter().zip(&source.steps) {
            theirs.with(|theirs| own.with(|own| own.clone_from(theirs)));
            is_open.store(was_open.load(Relaxed), Relaxed);
        }
        self.token.clone_from(&source.token);
        self.owes_handover = source.owes_handover;
        self.report.skipped.clone_from(&source.report.skipped);
    }

    /// Subscribes each reader to the plan's world, and resets cursors that belong to another history.
    pub fn attach(&mut self, plan: BoundPlan<'_>) -> Result<(), Error> {
        let epoch = &plan.world().state().epoch;
        self.restoration = epoch.restoration();
        match &self.token {
            Some(token) if epoch.agrees_with(token) => {}
            Some(token) if !epoch.admits(token) => return Err(Error::OtherWorld),
            None if !plan.steps().iter().any(Step::is_tied_to_world) => {}
            _ => self.start_afresh(plan),
        }
        Ok(())
    }

    #[cold]
    pub fn start_afresh(&mut self, mut plan: BoundPlan<'_>) {
        for (step, (state, _)) in plan.steps().iter().zip(&self.steps) {
            // This may be in the middle of a tick, whose states stay as they were at its start.
            state.with(|state| {
                let mut fresh = StepState::new(step);
                fresh.state_holds = state.state_holds;
                *state = fresh;
            });
        }
        plan.run_phase(0..plan.steps().len(), WorldPhase::Attach, &mut self.report);
        plan.world_state_mut().epoch.note_run(self.token.get_or_insert_default());
    }

    /// The state of a step that isn't simple.
    pub fn step_state(&self, at: usize) -> &Lock<StepState> {
        &self.steps[at].0
    }

    /// Gives this run a new number, in both the executor's token and the attached world.
    #[inline]
    pub fn note_run(&mut self, world: &mut WorldState) {
        if let Some(token) = &mut self.token {
            world.epoch.note_run(token);
        }
    }

    /// Starts afresh if an exclusive system has replaced the world with a snapshot or a save.
    fn reattach(&mut self, plan: BoundPlan<'_>) {
        let latest = plan.world().state().epoch.restoration();
        if self.token.is_some() && latest != 0 && latest != self.restoration {
            self.restoration = latest;
            self.start_afresh(plan);
        }
    }

    pub(super) fn is_attached_to(&self, world: &Core) -> bool {
        self.token.as_ref().is_none_or(|token| world.state().epoch.agrees_with(token))
    }

    /// Whether a step of this stage has anything to react to. A step whose condition was false
    /// last time counts as having no work.
    pub fn has_work(&self, mut plan: BoundPlan<'_>, mut stage: Range<usize>) -> bool {
        stage.any(|at| {
            let step = &plan.steps()[at];
            if step.tests_state() {
                return plan.step(at).test() != self.step_state(at).with(|state| state.state_holds);
            }
            step.is_tied_to_world()
                && self.may_run(step)
                && self.step_state(at).with(|state| state.has_work(&mut plan, at))
        })
    }

    /// Tests the states of these steps' entries. The answers hold until the next test.
    pub fn test_states(&self, mut plan: BoundPlan<'_>, steps: Range<usize>) {
        let all = plan.steps();
        for at in steps.filter(|&at| all[at].tests_state()) {
            let holds = plan.step(at).test();
            self.step_state(at).with(|state| state.state_holds = holds);
        }
    }

    fn may_run(&self, step: &Step) -> bool {
        step.guard().is_none_or(|guard| self.is_open(guard))
    }

    /// Whether the step is a condition after a `||`, and one before it was met.
    fn is_settled(&self, step: &Step) -> bool {
        step.alternative().is_some_and(|earlier| self.is_open(earlier))
    }

    /// Whether the step's system is called, now that its turn has come. A settled condition is
    /// still asked if it has a reader, or it would answer for the same events next time.
    pub fn will_call(&self, step: &Step) -> bool {
        self.may_run(step) && (!self.is_settled(step) || step.is_tied_to_world())
    }

    /// Whether the last answer of the condition at this step lets the guarded steps run.
    pub fn is_open(&self, condition: usize) -> bool {
        self.steps[condition].1.load(Relaxed)
    }

    /// Runs all the steps of a plan as one stage, and applies their commands.
    pub fn run_all(&mut self, mut plan: BoundPlan<'_>) -> Result<(), Error> {
        let steps = plan.steps();
        self.test_states(plan.reborrow(), 0..steps.len());
        let (mut on_panic, mut start) = (DiscardOnDrop(plan, 0..steps.len()), 0);
        while let Some(first) = steps.get(start) {
            let segment = start..first.segment_end();
            if self.start_segment(on_panic.0.reborrow(), start) {
                segment.clone().for_each(|at| self.run_alone(on_panic.0.reborrow(), at));
            }
            if first.segment_defers() {
                self.apply(on_panic.0.reborrow(), segment);
            }
            start = first.segment_end();
        }
        mem::forget(on_panic);
        self.end_stage(steps)
    }

    /// Takes the first failure of the stage that has just run, as an error.
    #[inline(always)]
    pub fn end_stage(&mut self, steps: &[Step]) -> Result<(), Error> {
        let Some(((step, _), failure)) = self.failure.0.take() else { return Ok(()) };
        Err(failure.into_error(steps[step].system().declaration().name))
    }

    /// Drops the commands and the failure of a stage that won't be finished.
    #[cold]
    pub fn abandon_stage(&mut self, plan: BoundPlan<'_>, stage: Range<usize>) {
        let _failure = mem::take(&mut self.failure);
        drop(DiscardOnDrop(plan, stage));
    }

    /// Runs one prepared step on this thread, if the step's conditions hold, and leaves its commands queued.
    /// Returns whether the step failed.
    pub fn run_one(&mut self, mut plan: BoundPlan<'_>, at: usize) -> bool {
        let run = SegmentRun::new(Threading::Single, ExecutionMode::Alone);
        self.run_step(plan.step(at), &run);
        self.keep_failure(run)
    }

    /// As [`run_one`](Self::run_one), with the step spread over threads if it may be.
    pub fn run_one_spread(&mut self, mut plan: BoundPlan<'_>, at: usize) -> bool {
        let mode = if AVAILABLE { ExecutionMode::Threaded } else { ExecutionMode::Alone };
        let run = SegmentRun::new(Threading::Always, mode);
        self.run_step(plan.step(at), &run);
        self.keep_failure(run)
    }

    fn keep_failure(&mut self, run: SegmentRun) -> bool {
        let failure = run.failure.into_inner().0;
        failure.map(|(position, failure)| self.failure.offer(position, failure)).is_some()
    }

    #[inline(never)]
    fn run_by_plan(&mut self, mut plan: BoundPlan<'_>, segment: Range<usize>, run: SegmentRun) {
        let (steps, entities) = (plan.steps(), plan.world().storage().slots().live());
        let overlaps = |wave: Range<usize>| {
            let members =
                steps[wave].iter().map(|it| (&steps[it.by_wave()], &self.costs[it.by_wave()]));
            members.len() > 1 && run.uses_threads(|| overlap_pays(members))
        };
        // `Always` is for tests, so it fuses on even ticks and overlaps on odd ones.
        let prefers_fusion = run.threading == Threading::Always
            && plan.world().state().timeline.time.ticks.is_multiple_of(2)
            && steps[segment.start].segment_fuses();
        if run.mode != ExecutionMode::Alone
            && !prefers_fusion
            && waves(steps, segment.clone()).any(overlaps)
        {
            for wave in waves(steps, segment.clone()) {
                if overlaps(wave.clone()) {
                    plan.run_wave(wave, &|step| self.run_step(step, &run));
                } else {
                    steps[wave].iter().for_each(|it| self.run_step(plan.step(it.by_wave()), &run));
                }
            }
        } else {
            let mut at = segment.start;
            while at < segment.end {
                let fused = steps[at].fused_end().filter(|_| is_worth_fusing(entities, run.mode));
                let end = fused.unwrap_or(at + 1);
                if fused.is_some() && self.may_run(&steps[at]) && self.is_attached_to(plan.world())
                {
                    self.run_fused(plan.fused_steps(at), &run);
                } else {
                    (at..end).for_each(|at| self.run_step(plan.step(at), &run));
                }
                at = end;
            }
        }
        if run.mode == ExecutionMode::Measured {
            let spreads = segment.clone().any(|at| self.costs[at].may_spread(&steps[at]));
            let threaded = spreads || waves(steps, segment.clone()).any(overlaps);
            CostEstimate::note_measurement(&mut self.costs[segment], entities, threaded);
        }
        self.keep_failure(run);
    }

    /// Runs steps that the plan has fused, while no other step is running.
    fn run_fused(&self, mut steps: BoundStep<'_>, run: &SegmentRun) {
        if self.instruments.is_active() {
            self.instruments
                .run(&mut steps, &|steps, it| run_in_tiles(steps, run, &self.costs, Some(it)));
        } else {
            run_in_tiles(&mut steps, run, &self.costs, None);
        }
        steps.end(&mut []);
    }

    /// Runs a step, if the step's conditions hold. Other steps of the same wave may be running.
    fn run_step(&self, mut step: BoundStep<'_>, run: &SegmentRun) {
        if self.instruments.is_active() && self.will_call(step.step()) {
            self.instruments.run(&mut step, &|step, instrumented| {
                self.run_bound(step, run, Some(instrumented))
            });
        } else {
            self.run_bound(&mut step, run, None);
        }
    }

    fn run_bound(
        &self,
        bound: &mut BoundStep<'_>,
        run: &SegmentRun,
        instrumented: Option<&InstrumentedRun<'_>>,
    ) {
        let (step, at) = (bound.step(), bound.position());
        if step.is_simple() {
            return self.call(bound, run, instrumented);
        }
        let (state, is_open) = &self.steps[at];
        let is_settled = self.is_settled(step);
        is_open.store(is_settled, Relaxed);
        if !self.will_call(step) {
            self.pass_over(bound);
            return self.costs[at].set_cost(0.0);
        }
        let fail = |failure| run.fail(at, 0, failure);
        // An exclusive system may have swapped the world since the tick began.
        if !self.is_attached_to(bound.world()) {
            return fail(Some(Failure::of(Error::OtherWorld)));
        }
        state.with(|state| {
            let timeline = &bound.world().state().timeline;
            let allowance = step
                .budget()
                .map_or(Allowance::UNLIMITED, |it| it.allowance(timeline, self.deadline));
            // A per-entity system's budget counts rows, and not the events that it reads for each
            // row.
            let for_readers = if step.has_backlog() { Allowance::UNLIMITED } else { allowance };
            fail(state.begin(bound, for_readers).map(Failure::of));
            if step.has_backlog() || step.system().flags().addressed {
                self.costs[at].set_cost(0.0);
                let visited = match step.has_backlog() {
                    true => state.visit_backlog(bound, allowance, &fail),
                    false => state.visit_targets(bound, &fail),
                };
                instrumented.and_then(|it| it.profiler).inspect(|it| it.after_backlog(at, visited));
            } else if step.tests_state() {
                self.costs[at].set_cost(0.0);
                is_open.store(state.state_holds == Some(true), Relaxed);
            } else if let Some(answer) = bound.test() {
                self.costs[at].set_cost(0.0);
                is_open.store(is_settled || Some(answer) == step.opens_on(), Relaxed);
            } else {
                self.call(bound, run, instrumented);
            }
            state.end(bound);
        });
    }

    /// Calls a step's system, spread over threads if spreading saves time.
    fn call(
        &self,
        bound: &mut BoundStep<'_>,
        run: &SegmentRun,
        instrumented: Option<&InstrumentedRun<'_>>,
    ) {
        let (step, at) = (bound.step(), bound.position());
        instrumented.and_then(|it| it.profiler).inspect(|profiler| profiler.before_call(bound));
        if step.system().spreads() && run.uses_threads(|| self.costs[at].may_spread(step)) {
            return run_in_tiles(bound, run, &self.costs, instrumented);
        }
        let mut call = || run.fail(at, 0, bound.call());
        if run.mode == ExecutionMode::Measured {
            self.costs[at].set_cost(timed(call))
        } else {
            call()
        }
    }
}

impl StageExecutor for Executor {
    #[inline]
    fn start_segment(&mut self, mut plan: BoundPlan<'_>, at: usize) -> bool {
        let first = &plan.steps()[at];
        let segment = at..first.segment_end();
        if first.segment_prepares() {
            plan.prepare(segment.clone());
        }
        let world = plan.world();
        let (threading, entities) = (world.threading(), world.storage().slots().live());
        let mode = match threading {
            _ if !AVAILABLE => ExecutionMode::Alone,
            Threading::Single => ExecutionMode::Alone,
            Threading::Always => ExecutionMode::Threaded,
            Threading::Auto => {
                CostEstimate::choose_mode(&mut self.costs[segment.clone()], entities)
            }
        };
        let fuses = first.segment_fuses() && is_worth_fusing(entities, mode);
        let is_direct = mode == ExecutionMode::Alone && !fuses && !self.instruments.is_active();
        if !is_direct {
            self.run_by_plan(plan, segment, SegmentRun::new(threading, mode));
        }
        is_direct
    }

    #[inline]
    fn run_alone(&mut self, plan: BoundPlan<'_>, at: usize) {
        self.run_one(plan, at);
    }

    /// An exclusive system has no commands, but may have restored the world.
    #[inline]
    fn apply(&mut self, mut plan: BoundPlan<'_>, segment: Range<usize>) {
        if plan.steps()[segment.start].system().flags().exclusive {
            self.reattach(plan);
        } else if self.instruments.is_active() {
            self.instruments.apply(plan, segment, &mut self.report);
        } else {
            plan.run_phase(segment, WorldPhase::Apply, &mut self.report);
        }
    }

    fn fail(&mut self, at: usize, failure: Box<Failure>) {
        self.failure.offer((at, 0), failure);
    }
}

/// The range of each wave of a segment, in the order of [`Step::by_wave`].
fn waves(steps: &[Step], segment: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let waves = steps[segment.clone()]
        .chunk_by(|a, b| steps[a.by_wave()].wave() == steps[b.by_wave()].wave());
    waves.scan(segment.start, |start, wave| {
        *start += wave.len();
        Some(*start - wave.len()..*start)
    })
}
