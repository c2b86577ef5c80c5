//! Random numbers that repeat: a stream for each entity, system and run.

#![forbid(unsafe_code)]

mod params;
mod ranges;
mod stream;
mod threefry;

pub use params::{Seed, Shuffled};
pub use ranges::SampleRange;
pub use stream::Random;
