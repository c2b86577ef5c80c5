//! The limits that writing and reading share, so that what is saved can be loaded.

/// How many levels may lie around a value.
///
/// A level is a struct, newtype, tuple, sequence, map, `Some` or variant with data. A tuple or
/// struct variant is two levels, as in JSON. An `Entity` adds no level.
pub const MAX_DEPTH: usize = 64;

/// How many items that take no bytes, such as `()`, one sequence or map may hold.
pub const MAX_EMPTY_ITEMS: usize = 256;

/// The most items that one byte of a valid input can stand for. The byte may start one item, and
/// also be one of the two bytes in the length of a full sequence of empty items.
pub const ITEMS_PER_BYTE: u64 = 1 + MAX_EMPTY_ITEMS as u64 / 2;
