//! The current rayon pool, and the measures by which work is handed to it.
//!
//! The use of threads depends on measured times, and so varies from run to run. The choice is only
//! ever among ways of running that all give the same world.

#![forbid(unsafe_code)]

/// When work is handed to other threads. The world ends up the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Threading {
    /// Use the current rayon pool for work that is large enough to pay for it. The calling
    /// thread does whatever a busy pool leaves, and never runs another job of the pool.
    #[default]
    Auto,
    /// Run everything on the calling thread. Without the feature `parallel`, all do this.
    Single,
    /// Use the pool wherever the plan allows, however small the work. For tests.
    Always,
}

mod cost;
mod counter;
#[cfg_attr(not(all(feature = "parallel", not(target_family = "wasm"))), path = "alone.rs")]
mod pool;

pub use cost::{Nanos, WORTH_A_THREAD};
pub use counter::ThreadCounter;
pub use pool::{AVAILABLE, Lock, Shareable, current, thread_count, timed};
