//! Rollback netcode on ggrs. Each peer plays on with a guess at the other's input, and when the
//! guess turns out wrong, it goes back to a snapshot and plays those ticks again.

mod link;
pub mod lobby;
mod peer;
mod rollback;
mod sync_test;

use std::time::Duration;

pub use link::Link;
pub use lobby::Terms;
pub use peer::Peer;
pub use rollback::Simulation;
pub use sync_test::sync_test;

/// What each peer chooses for itself.
#[derive(Clone, Copy)]
pub struct Settings {
    /// By how many ticks the local input is held back.
    pub input_delay: usize,
    /// How long the other player may take to appear.
    pub wait: Duration,
    /// How long the other player may be silent.
    pub timeout: Duration,
    /// For trying out a bad network: how long each packet that arrives is held back.
    pub delay: Duration,
    /// Likewise, the chance that it is lost.
    pub loss: f32,
}
