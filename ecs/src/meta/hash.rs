//! The hashes behind keys, checksums and random draws. Saves depend on their values.

/// Hashes two numbers, in order. A change to just one of the numbers always changes the result.
#[inline(always)]
pub const fn mix(a: u64, b: u64) -> u64 {
    let x = a.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(b);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// Hashes a name by FNV-1a, in a way that the compiler can work out for a literal.
#[inline(always)]
pub const fn hash_text(text: &str) -> u64 {
    let bytes = text.as_bytes();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut at = 0;
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    hash
}
