//! Putting steps in tracing spans, and showing their runs to a profiler.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::time::Duration;

use super::spans::TraceSpan;
use crate::progress::{Report, WorldPhase};
use crate::raw::{BoundPlan, BoundStep, Failed, Step, Tile};
use crate::threads::{Shareable, current};
use crate::time::Timeline;

/// Measures the steps of one plan. A method that takes `run` calls `run` exactly once, and `at` is
/// a step's position in the plan.
pub trait Profiler: Send + Shareable {
    /// Surrounds a run of one step, or of a fused pass.
    fn measure_run(&self, steps: &mut BoundStep<'_>, run: &dyn Fn(&mut BoundStep<'_>));
    /// Surrounds the call of one step for one tile, on any thread.
    fn measure_tile(&self, at: usize, tile: &mut Tile<'_>, run: &mut dyn FnMut(&mut Tile<'_>));
    /// Surrounds the application of one step's commands.
    fn measure_commands(
        &self,
        at: usize,
        plan: &mut BoundPlan<'_>,
        run: &mut dyn FnMut(&mut BoundPlan<'_>),
    );
    /// Comes just before the call of a step that isn't fused, when its filters know what has changed.
    fn before_call(&self, step: &BoundStep<'_>);
    /// Comes after a step with a backlog has visited this many entities.
    fn after_backlog(&self, at: usize, visited: usize);
    fn totals(&self, at: usize) -> StepTotals;
}

/// What one step has cost since profiling was switched on.
#[derive(Clone, Default)]
pub struct StepTotals {
    pub runs: u64,
    pub time: Duration,
    pub longest: Duration,
    pub commands: Duration,
    /// The most threads that shared one run.
    pub threads: usize,
    /// The entities of the last run, and whether the world chose the tuned kernel for that run.
    pub entities: Option<usize>,
    pub was_tuned: bool,
}

/// An executor's tracing and profiling. No tick's result depends on either, so a clone of a
/// schedule starts with the default.
#[derive(Default)]
pub struct Instruments {
    /// Whether this tick is profiled or traced.
    active: bool,
    /// `Some` only while profiling is on.
    pub profiler: Option<Box<dyn Profiler>>,
}

/// A run of one step or of a fused pass that is traced or profiled, as each of its threads sees it.
pub struct InstrumentedRun<'a> {
    /// One span for each step of the run.
    spans: Vec<TraceSpan>,
    /// The thread that is already inside the run's span. A fused pass has no span of its own.
    thread_in_span: Option<usize>,
    pub profiler: Option<&'a dyn Profiler>,
}

impl Instruments {
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Decides whether to trace or profile the tick that is about to start.
    #[inline]
    pub fn prepare(&mut self, timeline: &mut Timeline) {
        self.active = self.profiler.is_some() || TraceSpan::wanted();
        if self.profiler.is_some() {
            timeline.start();
        }
    }

    /// Calls `run`, which runs one step or a fused pass, within its span and under the profiler.
    #[cold]
    pub fn run(
        &self,
        steps: &mut BoundStep<'_>,
        run: &dyn Fn(&mut BoundStep<'_>, &InstrumentedRun<'_>),
    ) {
        let span = |step: &Step| TraceSpan::system(step.system().declaration().name);
        let spans: Vec<_> = steps.steps().iter().map(span).collect();
        let entered = (spans.len() == 1).then(|| spans[0].clone().entered());
        let (thread_in_span, profiler) =
            (entered.is_some().then(current), self.profiler.as_deref());
        let instrumented = InstrumentedRun { spans, thread_in_span, profiler };
        match profiler {
            Some(profiler) => profiler.measure_run(steps, &|steps| run(steps, &instrumented)),
            None => run(steps, &instrumented),
        }
    }

    /// Applies the commands of a segment, each step's within a span and under the profiler.
    #[cold]
    pub fn apply(&self, mut plan: BoundPlan<'_>, segment: Range<usize>, report: &mut Report) {
        for at in segment {
            let system = plan.steps()[at].system();
            let (name, defers) = (system.declaration().name, system.flags().defers);
            let _span = defers.then(|| TraceSpan::commands(name).entered());
            let mut apply =
                |plan: &mut BoundPlan<'_>| plan.run_phase(at..at + 1, WorldPhase::Apply, report);
            match &self.profiler {
                Some(profiler) if defers => profiler.measure_commands(at, &mut plan, &mut apply),
                _ => apply(&mut plan),
            }
        }
    }
}

impl InstrumentedRun<'_> {
    /// Calls the run's `nth` step for a tile, within the step's span. The step is at `at` in its plan.
    #[cold]
    pub fn call_tile(&self, tile: &mut Tile<'_>, nth: usize, at: usize) -> Failed {
        let _span =
            (self.thread_in_span != Some(current())).then(|| self.spans[nth].clone().entered());
        let Some(profiler) = self.profiler else { return tile.call(nth) };
        let mut failure = None;
        profiler.measure_tile(at, tile, &mut |tile| failure = tile.call(nth));
        failure
    }
}
