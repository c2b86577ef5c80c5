//! Systems: their parameters, and how one is called for a world.

mod changes;
mod commands;
mod events;
mod function;
mod nature;
mod outcome;
mod param;
mod set;
mod turn;
mod values;

pub use changes::{Change, Changes};
pub use commands::{Despawn, Insert, Remove, Skipped, Spawn, Toggle};
pub use events::{EventReader, EventWriter};
pub use function::{Declaration, Failure, Function, FunctionState, Stepwise, SystemInfo};
pub use outcome::{AsDebug, AsDisplay, AsError, Outcome, Returned};
pub use param::{Lender, ParamIn, SystemParam, lend_whole, relabel};
pub use set::ParamSet;
pub use turn::{Phase, Report, Turn};
pub use values::{Local, Res, ResMut};
