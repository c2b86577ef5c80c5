//! Descriptions of what a system or bundle touches, and the `const fn`s that judge them.
//!
//! Each check can run twice. Where a system is defined there is no world, so members are
//! told apart by their keys, and generic ones give no verdict. Where it meets a world they
//! are told apart by index, and that verdict is the one that soundness rests on.

mod access;
mod aliasing;
mod contents;
mod evaluate;
mod fault;
mod logic;
mod uses;

pub use access::{ABSENT, Access, Copier, DISABLED, ENABLED, Member, Mode, Tally};
pub use aliasing::{check_query, check_signature, check_system, check_writes, shared_member};
pub use contents::{Contents, Rule, Spawning, check_bundle};
#[cfg(debug_assertions)]
pub(crate) use evaluate::state;
pub(crate) use evaluate::{first_missing, holds};
pub use fault::{Fault, refuse, refuse_at, refuse_unless};
pub(crate) use fault::{each, equal, propagate};
pub(crate) use uses::{Use, Uses};
