//! Records in a release binary of what its machine code can't show, for `ecs-report` to read.
//!
//! A record is text: `MAGIC`, then fields that each start with `SEPARATOR`, then a zero byte. A
//! record holds no pointer. The code that writes each kind of record lists its fields.
//!
//! A [`KeepAlive`](crate::meta::KeepAlive) function keeps a record in the binary. Nothing calls the function, but the
//! schedule's constant table points to it, so no linker drops it. rustc evaluates the record only
//! when it generates the function's code, which `cargo check` and debug builds never do.

mod component;
mod record;
mod system;

/// What the macros name to have the core keep these records.
pub struct Facts;

/// A loop that any build with the vectoriser on vectorises. If this one is scalar, `ecs-report`
/// knows that the build's options are the cause. The function is generic so that it is compiled
/// with the options of the crate that has the schedule.
#[allow(clippy::extra_unused_type_parameters)]
pub fn reference_loop<S>(values: &mut [u32]) {
    for value in values {
        // The constant keeps LLVM from merging this function with a user's.
        *value ^= 0x0ec5_fac7;
    }
}
