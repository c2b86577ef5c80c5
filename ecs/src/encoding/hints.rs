//! Advice on what to write, for the errors in which RON says only which token it expected.

use alloc::format;
use alloc::string::{String, ToString};

/// Adds advice to an error message, if the message is one of RON's terse ones. Messages are matched
/// by their text, since `erased_serde` keeps nothing else of an error.
#[cold]
pub fn with_ron_hint(why: String) -> String {
    let hints = [
        (ron::Error::ExpectedOption, "write `Some(..)` around the value, or `None`"),
        (
            ron::Error::ExpectedMap,
            "this must be a map, as in `{ key: value }`, not a list or a struct",
        ),
        (ron::Error::ExpectedArray, "this must be a list, as in `[a, b]`"),
    ];
    match hints.iter().find(|(error, _)| error.to_string() == why) {
        Some((_, hint)) => format!("{why}; {hint}"),
        None => why,
    }
}
