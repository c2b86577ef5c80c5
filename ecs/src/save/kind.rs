//! The four kinds of member that a schema has.

use core::fmt;

use serde::{Deserialize, Serialize};

/// What a [`Member`](super::Member) is. Each kind has its own names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MemberKind {
    /// One of `components(..)`.
    Component,
    /// One of `relations(..)`.
    Relation,
    /// One of `resources(..)`.
    Resource,
    /// One of `events(..)`.
    Event,
}

impl fmt::Display for MemberKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["component", "relation", "resource", "event"][*self as usize])
    }
}
