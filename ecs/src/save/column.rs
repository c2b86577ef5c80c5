//! Runs of one member's values in postcard, with the sum of their shapes.
//!
//! postcard doesn't describe itself, so a changed type could misread its bytes. The shapes of
//! the values that were written are summed, and so are those of the values that are read; a
//! difference is a changed type. From the first value that postcard can't hold, the rest of a run is
//! in the tagged encoding, and adds its digests to the sum.

mod buffer;
mod decoder;
mod encoder;
mod migration;
mod plain;
mod saveable;
mod tagged;

use alloc::string::String;
use alloc::vec::Vec;

pub use self::buffer::append;
pub use self::decoder::{Decoder, decode_current};
pub use self::encoder::Encoder;
pub use self::migration::Inspect;
pub use self::saveable::Saveable;
pub use self::tagged::is_tagged;
use crate::encoding::Guard;

/// Stands in for `Clone`, which generic code can't name.
pub fn copy<T: Saveable>(value: &T) -> Result<T, String> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes);
    encoder.push(value)?;
    let bytes = encoder.take_value();
    Decoder::of_value(&bytes, &Guard::new(bytes.len()), 0).exactly()
}
