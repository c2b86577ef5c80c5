//! The path to a part of a value, as in `stats.resist[2]`. `serde_path_to_error` can't give the
//! paths that our errors promise: it has `[1][1]` for that one in postcard, which stores no names
//! of fields, and it names a map's entry by key where we give the position.

use alloc::string::String;
use core::fmt::Write;

/// One step from a value to one of its parts.
#[derive(Clone, Copy, Debug)]
pub enum PathStep {
    /// A field or a variant.
    Name(&'static str),
    /// The position of an item or of a map's entry.
    Index(usize),
    /// A step into a `Some` or a newtype, which a path doesn't show.
    Inside,
}

/// The text of a path. The steps come innermost first, in the order in which an error passes them.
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
