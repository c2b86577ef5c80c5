//! Shortening the names that [`core::any::type_name`] gives.

use alloc::string::String;

/// A type's name with each path in it cut to this many of its last segments.
pub fn shortened(type_name: &str, segments: usize) -> String {
    let ends_a_path = |c: char| !(c.is_alphanumeric() || "_:{}".contains(c));
    let cut = |path: &str| path.rmatch_indices("::").nth(segments - 1).map_or(0, |(at, _)| at + 2);
    type_name.split_inclusive(ends_a_path).map(|path| &path[cut(path)..]).collect()
}
