//! Systems: their parameters, and how one is called for a world.

mod call;
mod changes;
mod commands;
mod copies;
mod events;
mod facts;
mod finders;
mod function;
mod outcome;
mod param;
mod restored;
mod set;
mod staging;
mod state;
#[cfg(feature = "serde")]
mod templates;
mod turn;
mod values;

pub use call::{Body, Job, invoke_on, invoke_once};
pub use changes::{Change, Changes};
pub use commands::{Despawn, Insert, Link, Remove, Spawn, Toggle};
pub use events::{EventReader, EventWriter};
pub use function::{Declaration, Failed, Failure, Function, Stepwise, SystemInfo};
pub use outcome::{AsDebug, AsDisplay, AsError, AsOutcome, AsValue, Listable, Outcome, Returned};
pub use param::{FetchContext, ParamIn, States, SystemParam, lend_whole, relabel, termless_access};
pub use restored::Restored;
pub use set::ParamSet;
pub use staging::Staged;
pub use state::FunctionState;
#[cfg(feature = "serde")]
pub use templates::SpawnTemplate;
pub use turn::{Phase, Report, Turn};
pub use values::{In, Local, Res, ResMut};
