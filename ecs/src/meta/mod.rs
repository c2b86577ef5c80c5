//! Constant descriptions of members, bundles and systems, and the `const fn`s that check them.
//!
//! Each check can run twice. Where a system is defined there is no schema, so members are told
//! apart by their keys, and generic members are passed over. Where the system meets a schema,
//! members are told apart by index. Soundness rests on this second check alone.

#![forbid(unsafe_code)]

mod access;
mod aliasing;
mod bundle;
mod declaration;
mod diagnostic;
mod facts;
mod flags;
mod hash;
mod logic;
mod member;
mod name;
mod rules;
mod saving;
mod uses;
mod vtables;

pub use access::{Access, Copier, CopyToken, MemberBorrow, MemberPart, Mode, Moment, walk};
pub use aliasing::{check_query, check_signature, check_system, check_writes, shared_member};
pub use bundle::{BundleInfo, BundleUse, Parts, check_bundle};
pub use declaration::{Declaration, Order, OrderTarget};
pub use diagnostic::{Diagnostic, emit_error, emit_error_at, emit_error_unless, equal};
pub(crate) use diagnostic::{any, each, propagate};
pub use facts::{Definition, KeepAlive, in_release};
pub use flags::{SLOTS, SystemFlags};
pub use hash::{hash_text, mix};
pub use member::{
    ABSENT, ComponentMeta, DISABLED, ENABLED, Linking, MemberInfo, ResourceInfo, Role,
};
pub(crate) use name::shortened;
pub use name::{Home, Name};
pub use rules::{Rule, Rules};
pub use saving::{Erased, Migration, Saving};
pub use uses::{BorrowCounts, Use, Uses};
pub use vtables::VTables;
