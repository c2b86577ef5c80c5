//! What stands between a user's serde impls and a format.

mod digest;
mod entity;
mod flaw;
mod guard;
mod guarded;
mod hints;
mod limits;
mod names;
mod numbers;
mod path;
mod readable;
#[cfg(test)]
mod tests;
mod text;

pub use digest::{digest_of, hash_text, mix, shape_of};
pub use entity::MARKER as ENTITY_MARKER;
pub use guard::{Guard, read, read_seed};
pub use hints::with_ron_hint;
pub use limits::MAX_DEPTH;
pub use readable::{Readable, keeping_some, keeps_some};
pub use text::{decode_text, without_lone_cr};
