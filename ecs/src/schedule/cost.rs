//! What each system was last seen to cost, and whether threads would save time at that cost.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use crate::raw::Step;
use crate::threads::{Nanos, WORTH_A_THREAD};

/// The work between two measurements of a segment, for each of its systems. Reading the
/// clock then takes well under one percent.
const WORK_PER_READING: Nanos = 100_000.0;
const LONGEST_UNMEASURED: u32 = 1024;
const UNKNOWN: u32 = u32::MAX;

/// The measured cost of one step. Only a segment's first step uses the fields other than `cost`.
pub struct CostEstimate {
    /// The bits of a [`Nanos`], written by whichever thread runs the step.
    cost: AtomicU32,
    /// The runs left until the next measurement.
    countdown: u32,
    /// The size of the world at the last measurement.
    entities: usize,
    /// Whether any work was worth a thread at the last measurement.
    threaded: bool,
}

/// How to run a segment this time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExecutionMode {
    Alone,
    Threaded,
    Measured,
}

impl CostEstimate {
    pub const fn new() -> Self {
        Self { cost: AtomicU32::new(UNKNOWN), countdown: 0, entities: 0, threaded: false }
    }

    pub fn cost(&self) -> Option<Nanos> {
        Some(self.cost.load(Relaxed)).filter(|&bits| bits != UNKNOWN).map(Nanos::from_bits)
    }

    pub fn set_cost(&self, cost: Nanos) {
        self.cost.store(cost.to_bits(), Relaxed);
    }

    /// Whether to offer the step's rows to other threads.
    pub fn may_spread(&self, step: &Step) -> bool {
        step.system().spreads() && self.cost().is_none_or(|cost| cost >= WORTH_A_THREAD)
    }

    /// Chooses how to run a segment, given its steps' estimates and the world's number of entities.
    #[inline]
    pub fn choose_mode(segment: &mut [Self], entities: usize) -> ExecutionMode {
        let first = &mut segment[0];
        if entities > 2 * first.entities || 2 * entities < first.entities {
            for estimate in segment {
                *estimate.cost.get_mut() = UNKNOWN;
            }
            return ExecutionMode::Measured;
        }
        let Some(countdown) = first.countdown.checked_sub(1) else {
            return ExecutionMode::Measured;
        };
        first.countdown = countdown;
        if first.threaded { ExecutionMode::Threaded } else { ExecutionMode::Alone }
    }

    /// Records a measured run of a segment, and decides when to measure the segment again.
    pub fn note_measurement(segment: &mut [Self], entities: usize, threaded: bool) {
        let total: Nanos = segment.iter().filter_map(Self::cost).sum();
        let runs = WORK_PER_READING * segment.len() as Nanos / total;
        let first = &mut segment[0];
        first.countdown = (runs as u32).min(LONGEST_UNMEASURED);
        (first.entities, first.threaded) = (entities, threaded);
    }
}

/// Whether running the systems of a wave side by side would save more time than the threads cost.
pub fn overlap_pays<'a>(wave: impl Iterator<Item = (&'a Step, &'a CostEstimate)>) -> bool {
    // A system that is spread keeps the threads busy by itself.
    let (mut total, mut movable, mut unspread, mut longest) = (0.0, 0.0, 0.0, 0.0);
    for (step, estimate) in wave {
        let cost = estimate.cost().unwrap_or(0.0);
        total += cost;
        movable += if step.system().pinned() { 0.0 } else { cost };
        if !estimate.may_spread(step) {
            unspread += cost;
            longest = cost.max(longest);
        }
    }
    let saving: Nanos = Nanos::min(total - longest, unspread).min(movable);
    saving >= WORTH_A_THREAD
}
