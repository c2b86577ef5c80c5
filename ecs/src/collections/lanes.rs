//! Sets of a block's rows, as the bits of a `u64`.

/// The lanes from `start` up to `end`.
#[inline(always)]
pub fn lanes_between(start: usize, end: usize) -> u64 {
    u64::MAX.unbounded_shl(start as u32) & !u64::MAX.unbounded_shl(end as u32)
}

/// A bit for each of up to 64 items that passes the test. Each result is first stored as a
/// byte, so that the tests can be vectorised.
#[inline(always)]
pub fn lanes_where<T>(items: &[T], test: impl Fn(&T) -> bool) -> u64 {
    /// Multiplying by this constant gathers the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;

    let mut bytes = [0; BLOCK];
    let mut fill = |items: &[T]| {
        bytes.iter_mut().zip(items).for_each(|(byte, item)| *byte = u8::from(test(item)));
    };
    match items.first_chunk::<BLOCK>() {
        Some(block) => fill(block),
        None => fill(items),
    }
    let eights = bytes.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
    eights.rfold(0, |lanes, eight| lanes << 8 | eight.wrapping_mul(GATHER) >> 56)
}

/// The first index of a block, if the block's indices are consecutive. Entities that were spawned
/// together have consecutive indices, until some are despawned or moved.
#[inline(always)]
pub fn first_if_consecutive(indices: &[u32]) -> Option<usize> {
    let first = *indices.first()?;
    let mismatch = |indices: &[u32]| {
        let expected = (0..BLOCK as u32).map(|lane| first.wrapping_add(lane));
        indices
            .iter()
            .zip(expected)
            .fold(0, |mismatch, (index, expected)| mismatch | index ^ expected)
    };
    let mismatch = match indices.first_chunk::<BLOCK>() {
        Some(block) => mismatch(block),
        None => mismatch(indices),
    };
    (mismatch == 0).then_some(first as usize)
}

/// The rows in a block: enough to vectorise a square root, and one `u64` of enabled bits.
pub const BLOCK: usize = 64;

/// The positions of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}
