//! A world's clock, and what is measured by it.

#![forbid(unsafe_code)]

mod allowance;
mod clock;

pub use allowance::Allowance;
pub use clock::{Time, Timeline};
