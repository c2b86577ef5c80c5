//! Templates, which are rows of `entity` that no world holds.

mod read;
mod trees;
mod write;

pub use read::{read_all, read_one};
pub use write::write_all;
