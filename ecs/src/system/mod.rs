//! Systems: their parameters, and how one is called for a world.

mod commands;
mod function;
mod nature;
mod outcome;
mod param;
mod set;
mod values;

pub use commands::{Despawn, Insert, Remove, Skipped, Spawn, Toggle, Turn};
pub use function::{Declaration, Failure, Function, FunctionState, SystemInfo};
pub use outcome::{AsDebug, AsDisplay, AsError, Outcome, Returned};
pub use param::{Lender, ParamIn, SystemParam, lend_whole, relabel};
pub use set::ParamSet;
pub use values::{Local, Res, ResMut};
