//! One run of a segment, and the first failure in it.

use alloc::boxed::Box;

use super::cost::ExecutionMode;
use crate::raw::{Failed, Failure};
use crate::threads::{Lock, Threading};

/// The first failure in the order of the list: by step, and within one step by chunk.
#[derive(Default)]
pub(super) struct FirstFailure(pub Option<((usize, usize), Box<Failure>)>);

impl FirstFailure {
    #[cold]
    pub fn offer(&mut self, position: (usize, usize), failure: Box<Failure>) {
        if self.0.as_ref().is_none_or(|(first, _)| position < *first) {
            self.0 = Some((position, failure));
        }
    }
}

/// One run of a segment, as each of its threads sees it.
pub(super) struct SegmentRun {
    pub threading: Threading,
    pub mode: ExecutionMode,
    pub failure: Lock<FirstFailure>,
}

impl SegmentRun {
    pub fn new(threading: Threading, mode: ExecutionMode) -> Self {
        Self { threading, mode, failure: Lock::default() }
    }

    /// Whether to use other threads for some work, given whether they would pay for themselves.
    pub fn uses_threads(&self, pays: impl FnOnce() -> bool) -> bool {
        self.mode != ExecutionMode::Alone && (self.threading == Threading::Always || pays())
    }

    pub fn fail(&self, step: usize, chunk: usize, failure: Failed) {
        if let Some(failure) = failure {
            self.failure.with(|first| first.offer((step, chunk), failure));
        }
    }
}
