//! Reproducible input, and checksums that don't depend on the order of the entities.

use std::ops::{Deref, Range};

/// A component that the workloads can make and check.
pub trait Value: Copy + Send + Sync + 'static {
    /// The value that the entity with this index starts with.
    fn sample(index: usize) -> Self;

    /// A hash of every bit of the value.
    fn digest(&self) -> u64;
}

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// Spreads each bit of the input over the output.
#[inline]
fn scramble(input: u64) -> u64 {
    (0..3).fold(input, |bits, _| {
        let product = bits.wrapping_add(1).wrapping_mul(GOLDEN_RATIO);
        product ^ (product >> 32)
    })
}

#[inline]
fn seed(stream: &str, index: usize) -> u64 {
    stream.bytes().fold(0, |hash, byte| scramble(hash ^ u64::from(byte))) ^ index as u64
}

/// A number in `range`, chosen anew for each index and each `stream`.
#[inline]
pub fn pick(stream: &str, index: usize, range: Range<u32>) -> u32 {
    range.start + (scramble(seed(stream, index)) % u64::from(range.end - range.start)) as u32
}

/// Numbers spread evenly over `-limit..limit`, different for each index and each `stream`.
#[inline]
pub fn floats<const N: usize>(stream: &str, index: usize, limit: f32) -> [f32; N] {
    let mut state = seed(stream, index);
    std::array::from_fn(|_| {
        state = scramble(state);
        ((state >> 40) as f32 / (1 << 23) as f32 - 1.0) * limit
    })
}

/// The numbers below `count`, in a fixed random order.
pub fn shuffled(count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&index| scramble(index as u64));
    order
}

/// A hash of a sequence of words.
pub fn digest_words(words: impl IntoIterator<Item = u32>) -> u64 {
    let absorb =
        |hash: u64, word| (hash ^ u64::from(word)).wrapping_mul(GOLDEN_RATIO).rotate_left(29);
    scramble(words.into_iter().fold(GOLDEN_RATIO, absorb))
}

/// A hash of the exact bits of a sequence of floats.
pub fn digest_floats(values: impl IntoIterator<Item = f32>) -> u64 {
    digest_words(values.into_iter().map(f32::to_bits))
}

/// The checksum of a column, whatever its order.
pub fn sum_digests(values: impl IntoIterator<Item: Deref<Target: Value>>) -> u64 {
    let digests = values.into_iter().map(|value| value.digest());
    digests.fold(0, u64::wrapping_add)
}
