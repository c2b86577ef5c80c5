//! The limits that writing and reading share, so that what is saved can be loaded.

/// How many levels may lie around a value.
///
/// A level is a struct, newtype, tuple, sequence, map, `Some` or variant with data. A tuple or
/// struct variant is two, as it is in JSON. An `Entity` is none.
pub const MAX_DEPTH: usize = 64;

/// How many items that take no bytes, such as `()`, one sequence or map may hold.
pub const MAX_EMPTY_ITEMS: usize = 256;

/// The most items that a byte of a valid input stands for. It may start one item, and be one of
/// the two bytes in the length of a full sequence of empty ones.
pub const ITEMS_PER_BYTE: u64 = 1 + MAX_EMPTY_ITEMS as u64 / 2;
