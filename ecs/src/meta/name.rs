//! How members and modules are named: in errors, in the inspector's views and in saves.

use alloc::string::String;

use super::hash::hash_text;

/// A module, as the home of the members that name it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schema",
    note = "a module is a unit struct with `#[derive(Schema)]`"
)]
#[doc(hidden)]
pub trait Home {
    const KEY: u64;
}

impl Home for () {
    const KEY: u64 = Name::UNKNOWN;
}

/// What a derive knows of a member's name.
///
/// A derive sees neither a type's path nor its arguments. Code that needs the path or the arguments
/// takes the member's [`core::any::type_name`], which no constant can call.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Name {
    /// The type as it is declared: `Cooldown<T>`.
    pub written: &'static str,
    /// The name from `name = ".."`.
    pub stable: Option<&'static str>,
    /// The names from `was = ".."`.
    pub earlier: &'static [&'static str],
    /// Equal keys mean equal types. A generic type's key is [`UNKNOWN`](Self::UNKNOWN).
    pub key: u64,
}

impl Name {
    pub const UNKNOWN: u64 = 0;

    /// Hashes text that is unique to one declaration. The top bit is set, which tells
    /// a key from an index.
    pub const fn key(text: &str) -> u64 {
        hash_text(text) | 1 << 63
    }

    pub(crate) const fn is_generic(&self) -> bool {
        self.key == Self::UNKNOWN
    }
}

/// A type's name with each path in it cut to this many of its last segments.
#[inline]
pub(crate) fn shortened(type_name: &str, segments: usize) -> String {
    short_paths(type_name, segments).collect()
}

/// The pieces of a [`shortened`] name.
pub(crate) fn short_paths(type_name: &str, segments: usize) -> impl Iterator<Item = &str> {
    let ends_a_path = |c: char| !(c.is_alphanumeric() || "_:{}".contains(c));
    let cut =
        move |path: &str| path.rmatch_indices("::").nth(segments - 1).map_or(0, |(at, _)| at + 2);
    type_name.split_inclusive(ends_a_path).map(move |path| &path[cut(path)..])
}
