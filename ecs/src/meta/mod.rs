//! Descriptions of what a system or bundle touches, and the `const fn`s that judge them.
//!
//! Each check can run twice. Where a system is defined there is no world, so members are
//! told apart by their keys, and generic ones give no verdict. Where it meets a world they
//! are told apart by index, and that verdict is the one that soundness rests on.

mod access;
mod aliasing;
mod bundle;
mod diagnostic;
mod logic;
mod name;
mod role;
mod rules;
mod saving;
mod uses;

pub use access::{ABSENT, Access, Copier, DISABLED, ENABLED, MemberInfo, Mode, Tally};
pub use aliasing::{check_query, check_signature, check_system, check_writes, shared_member};
pub use bundle::{BundleInfo, Rule, Spawning, check_bundle};
pub use diagnostic::{Diagnostic, equal, refuse, refuse_at, refuse_unless};
pub(crate) use diagnostic::{each, propagate};
pub use name::{Home, Name};
pub use role::{Linking, Role};
pub use rules::Rules;
pub use saving::{Migration, Saving};
pub use uses::{Use, Uses};
