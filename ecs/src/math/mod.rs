//! Functions of `f32` and `f64` that vectorise, and give the same bits on every kernel and platform.
//!
//! `f32::sin` and its kin are calls into the platform's library. A call keeps a system's loop scalar,
//! and its last bit can differ between platforms. These are inlined, have no branch or table, and use
//! only arithmetic that IEEE 754 defines exactly.
//!
//! | Function | Error, at most | Over |
//! |---|---|---|
//! | [`sin`], [`cos`], [`sin_cos`] | 3 ULP | angles up to 10,000 for `f32`, and a million for `f64` |
//! | [`tan`] | 4 ULP | the same |
//! | [`tanh`] | 4 ULP | all arguments |
//! | [`atan2`] | 3 ULP | all arguments |
//! | [`exp`], [`ln`], [`powf`] | 2 ULP | all arguments |
//! | [`min`], [`max`] | exact | all arguments |
//!
//! A NaN that one of these gives is always the type's `NAN`, whichever NaN it was given.
//!
//! ```
//! use ecs::{math, prelude::*};
//!
//! #[derive(Component, Clone, Copy)]
//! struct Pendulum { angle: f32, speed: f32 }
//!
//! #[system]
//! fn swing(it: &mut Pendulum) {
//!     it.speed -= 0.1 * math::sin(it.angle);
//!     it.angle = math::wrap(it.angle + it.speed, -3.1415927..3.1415927);
//! }
//! ```

#![forbid(unsafe_code)]

mod angles;
mod bounds;
mod float;
mod powers;

pub use angles::{atan2, cos, sin, sin_cos, tan};
pub use bounds::{max, min, wrap};
pub use float::Float;
pub(crate) use float::{Arithmetic, abs, flip, select, sign_bit};
pub use powers::{exp, ln, powf, tanh};
