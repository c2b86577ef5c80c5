//! The cost of work, in time.

/// Time spent working, in nanoseconds.
pub type Nanos = f32;

/// The least work that gains from a second thread, given what waking one costs.
pub const WORTH_A_THREAD: Nanos = 150_000.0;
