//! One library's way of doing one workload.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::{digest_words, variant};

/// A world that is ready to run a workload.
pub struct Contender {
    /// The crate under test.
    pub library: &'static str,
    /// Tells apart the contenders of one library.
    pub variant: String,
    work: Box<dyn Work>,
    /// The one step that is on the clock. Without one, both are.
    timed: Option<Step>,
    /// Whether there is a second step.
    is_reversible: bool,
}

/// One half of a [reversible](Contender::reversible) workload.
#[derive(Clone, Copy)]
pub enum Step {
    /// The first.
    Apply,
    /// The second.
    Undo,
}

impl Contender {
    /// A workload of one step, whose effect `checksum` can see.
    pub fn new<S: 'static>(
        library: &'static str,
        state: S,
        run: impl FnMut(&mut S) + 'static,
        checksum: impl FnMut(&mut S) -> u64 + 'static,
    ) -> Self {
        Self { is_reversible: false, ..Self::reversible(library, state, run, |_| {}, checksum) }
    }

    /// A workload whose second step undoes its first. The checksum is taken after each.
    pub fn reversible<S: 'static>(
        library: &'static str,
        state: S,
        apply: impl FnMut(&mut S) + 'static,
        undo: impl FnMut(&mut S) + 'static,
        checksum: impl FnMut(&mut S) -> u64 + 'static,
    ) -> Self {
        let steps = Steps { state, apply, undo, checksum };
        Self {
            library,
            variant: variant::DEFAULT.into(),
            work: Box::new(steps),
            timed: None,
            is_reversible: true,
        }
    }

    /// Names the variant.
    pub fn variant(mut self, variant: impl Into<String>) -> Self {
        self.variant = variant.into();
        self
    }

    /// Leaves the other step off the clock. This one must be long, as each run reads the clock.
    pub fn timing_only(self, step: Step) -> Self {
        Self { timed: Some(step), ..self }
    }

    /// Runs the workload `times` times, and returns how long its timed steps took.
    pub fn time(&mut self, times: u32) -> Duration {
        let Some(step) = self.timed else { return duration_of(|| self.run(times)) };
        let once = |_| {
            let apply = duration_of(|| self.work.apply());
            let undo = duration_of(|| self.work.undo());
            match step {
                Step::Apply => apply,
                Step::Undo => undo,
            }
        };
        (0..times).map(once).sum()
    }

    /// Runs the workload `times` times.
    pub fn run(&mut self, times: u32) {
        self.work.run(times);
    }

    /// Runs the workload once, and calls `observe` between its two steps.
    pub fn run_observed(&mut self, observe: impl FnOnce()) {
        self.work.apply();
        observe();
        self.work.undo();
    }

    /// A hash of the state after every step of the next three runs. Later runs can differ from the
    /// first, as when they reuse its slots.
    fn trace(&mut self) -> u64 {
        let mut checksums = Vec::new();
        for _ in 0..3 {
            self.work.apply();
            let applied = self.work.checksum();
            self.work.undo();
            let undone = if self.is_reversible { self.work.checksum() } else { applied };
            checksums.extend([applied, undone]);
        }
        assert_ne!(checksums[0], 0, "{} has no entities to check", self.library);
        digest_words(checksums.iter().flat_map(|&sum| [sum as u32, (sum >> 32) as u32]))
    }
}

fn duration_of(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Runs each contender a few times, and panics unless all of them compute the same thing.
pub fn assert_agreement(workload: &str, contenders: &mut [Contender]) {
    let traces: Vec<u64> = contenders.iter_mut().map(Contender::trace).collect();
    if traces.iter().any(|&trace| trace != traces[0]) {
        for (contender, trace) in contenders.iter().zip(traces) {
            eprintln!("{trace:016x}  {} ({})", contender.library, contender.variant);
        }
        panic!("the contenders' checksums differ on {workload}");
    }
}

trait Work {
    fn apply(&mut self);
    fn undo(&mut self);
    fn checksum(&mut self) -> u64;

    /// Compiled for each contender, so the timed loop makes no dynamic call.
    fn run(&mut self, times: u32) {
        for _ in 0..times {
            // The optimiser must not merge runs or cancel one step against the other.
            black_box(&mut *self).apply();
            black_box(&mut *self).undo();
        }
    }
}

struct Steps<S, Apply, Undo, Checksum> {
    state: S,
    apply: Apply,
    undo: Undo,
    checksum: Checksum,
}

impl<S, Apply, Undo, Checksum> Work for Steps<S, Apply, Undo, Checksum>
where
    Apply: FnMut(&mut S),
    Undo: FnMut(&mut S),
    Checksum: FnMut(&mut S) -> u64,
{
    fn apply(&mut self) {
        (self.apply)(&mut self.state);
    }

    fn undo(&mut self) {
        (self.undo)(&mut self.state);
    }

    fn checksum(&mut self) -> u64 {
        (self.checksum)(&mut self.state)
    }
}
