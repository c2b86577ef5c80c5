//! The way to a part of a value, as in `stats.resist[2]`.

use alloc::string::String;
use core::fmt::Write;

/// The way from a value to one of its parts.
#[derive(Clone, Copy, Debug)]
pub enum PathStep {
    /// A field or a variant.
    Name(&'static str),
    /// The position of an item or of a map's entry.
    Index(usize),
    /// Into a `Some` or a newtype, which a path doesn't show.
    Inside,
}

/// Spells out steps that are given innermost first, as a failure passes them.
pub fn path_text(steps: impl DoubleEndedIterator<Item = PathStep>) -> String {
    let mut path = String::new();
    for step in steps.rev() {
        // Writing to a string can't fail.
        let _ = match step {
            PathStep::Name(name) if path.is_empty() => write!(path, "{name}"),
            PathStep::Name(name) => write!(path, ".{name}"),
            PathStep::Index(index) => write!(path, "[{index}]"),
            PathStep::Inside => Ok(()),
        };
    }
    path
}
