//! Why data could not be saved or loaded. `Error` holds this data, and `save/error.rs` has its methods.

use alloc::boxed::Box;
use alloc::string::String;

use crate::entity::Entity;

/// Why data could not be saved or loaded: what [`Error::Save`](crate::Error::Save) holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveError(pub(crate) Box<SaveErrorData>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveErrorData {
    pub kind: SaveErrorKind,
    pub member: Option<String>,
    pub field: Option<String>,
    pub link: Option<(Entity, Entity)>,
    pub message: String,
}

/// The kinds of [`SaveError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// The input is something other than a save, or is text that doesn't parse.
    NotASave,
    /// The save's end is missing.
    Truncated,
    /// The save doesn't match its checksum.
    Corrupt,
    /// The save contradicts itself, as by listing an entity twice. No release writes such a save.
    Invalid,
    /// The save's format, or the version of a member, is newer than this program's.
    Newer,
    /// The save names a member that the schema lacks.
    UnknownMember,
    /// A member's type has changed since the save, and has no migration for the change.
    ChangedShape,
    /// A value doesn't fit its member's type.
    BadValue,
    /// The save lacks a resource that has no default.
    MissingResource,
    /// A value can't be written in a way that could be read back.
    Unsaveable,
    /// The save holds only part of a world, so it can be merged but not loaded.
    Partial,
}
