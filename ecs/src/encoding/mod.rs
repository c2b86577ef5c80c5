//! The adapters between a user's serde impls and a format: limits, hashes, handles, and the reader
//! of JSON and RON.

#![forbid(unsafe_code)]

mod any_value;
mod buffered;
mod digest;
mod entity;
mod error;
mod fast_hash;
mod field_sums;
mod guard;
mod guarded;
mod handles;
mod hints;
mod input_notes;
mod limits;
mod names;
mod numbers;
mod parse_error;
mod path;
mod readable;
mod suggest;
mod syntax;
mod tagged;
#[cfg(test)]
mod tests;
mod text;
mod text_format;
mod type_tree;

pub use crate::meta::{hash_text, mix};
pub use digest::{digest_of, shape_of};
pub use entity::{EntityNames, MARKER as ENTITY_MARKER, naming_entities};
pub use fast_hash::{fast_hash_of, fast_hash_of_slot, fast_mix};
pub use field_sums::{FieldSums, Mismatch, MismatchCause, ReadingNotes, StoredFieldSums};
pub use guard::Guard;
pub use guarded::{read, read_seed};
pub use handles::for_each_handle;
pub use hints::with_ron_hint;
pub use names::StaticStr;
pub use parse_error::ParseError;
pub use readable::Readable;
pub use suggest::nearest;
pub use syntax::Syntax;
pub use tagged::{
    TaggedReader, Token, ValuePart, for_each_compact_part, for_each_part, write_tagged,
};
pub use text::{decode_text, without_lone_cr};
pub use text_format::{TextFormat, adapted};
pub use type_tree::TypeTree;
