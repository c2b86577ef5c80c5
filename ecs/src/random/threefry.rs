//! Threefry-2x32 with 20 rounds, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as
//! easy as 1, 2, 3" (SC11). It only adds, rotates and xors 32-bit words, which all vectorise.

/// The two random words for one counter under one key.
#[inline(always)]
pub fn threefry(key: [u32; 2], counter: [u32; 2]) -> [u32; 2] {
    let keys = [key[0], key[1], key[0] ^ key[1] ^ 0x1bd1_1bda];
    let (mut a, mut b) = (counter[0].wrapping_add(keys[0]), counter[1].wrapping_add(keys[1]));
    // Spelled out, so that a loop around the draw has no inner loop.
    macro_rules! rounds {
        ($($nth:literal: $($rotation:literal)*;)*) => {$(
            $(
                a = a.wrapping_add(b);
                b = b.rotate_left($rotation) ^ a;
            )*
            a = a.wrapping_add(keys[const { $nth as usize % 3 }]);
            b = b.wrapping_add(keys[const { ($nth as usize + 1) % 3 }].wrapping_add($nth));
        )*};
    }
    rounds! {
        1: 13 15 26 6;
        2: 17 29 16 24;
        3: 13 15 26 6;
        4: 17 29 16 24;
        5: 13 15 26 6;
    }
    [a, b]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_answers_that_its_authors_published() {
        assert_eq!(threefry([0; 2], [0; 2]), [0x6b20_0159, 0x99ba_4efe]);
        assert_eq!(threefry([u32::MAX; 2], [u32::MAX; 2]), [0x1cb9_96fc, 0xbb00_2be7]);
        let (key, counter) = ([0x1319_8a2e, 0x0370_7344], [0x243f_6a88, 0x85a3_08d3]);
        assert_eq!(threefry(key, counter), [0xc492_3a9c, 0x483d_f7a0]);
    }
}
