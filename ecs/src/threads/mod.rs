//! Handing work to the current rayon pool, when there is enough of it.
//!
//! What is decided here rests on clocks, and so varies from run to run. It only ever
//! chooses among ways of running that all give the same world.

/// Time spent working, in nanoseconds.
pub type Nanos = f32;

/// The least work that gains from a second thread, given what waking one costs.
pub const WORTH_A_THREAD: Nanos = 150_000.0;

#[cfg_attr(not(all(feature = "parallel", not(target_family = "wasm"))), path = "alone.rs")]
mod pool;

pub use pool::{AVAILABLE, Exclusive, current, share, spread, timed};
