//! Handles, and the location of each handle's entity.

#![forbid(unsafe_code)]

mod allocator;
mod handle;
mod slots;

pub use allocator::{Allocator, Spawned};
pub use handle::Entity;
pub use slots::{Location, Slots};
