//! The words are those that GNU `as` makes of the instructions beside them.

use super::decode;
use crate::instruction::{
    Entry, Flow, Instruction, JumpTable, Operation, Place, Sum, Target, Value,
};

const START: u64 = 0x1_0010;

fn decoded(words: &[u32]) -> Vec<Instruction> {
    decode(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())), START)
}

fn register(number: usize) -> Sum<Place> {
    Sum::of(Place::Register(number))
}

fn offset(number: usize, bytes: i64) -> Sum<Place> {
    register(number).plus(&Sum::constant(bytes), 1)
}

fn accesses(code: &[Instruction]) -> Vec<(Sum<Place>, u32)> {
    code.iter()
        .filter_map(|it| it.access.as_ref())
        .map(|it| (it.address.clone(), it.bytes))
        .collect()
}

fn last_sum(words: &[u32]) -> Option<Sum<Place>> {
    match decoded(words).pop()?.value? {
        Value::Sum(sum) => Some(sum),
        _ => None,
    }
}

#[test]
fn a_pair_is_two_accesses_and_then_a_step() {
    let word = 0xacc2_0500; // ldp q0, q1, [x8], #64
    assert_eq!(accesses(&decoded(&[word])), [(offset(8, 0), 16), (offset(8, 16), 16)]);
    assert_eq!(last_sum(&[word]), Some(offset(8, 64)));
}

#[test]
fn a_pair_overwrites_its_pointer_last() {
    let code = decoded(&[0xa941_0400]); // ldp x0, x1, [x0, #16]
    assert_eq!(accesses(&code), [(offset(0, 24), 8), (offset(0, 16), 8)]);
}

#[test]
fn a_load_is_as_wide_as_the_memory_that_it_reads() {
    for (word, bytes) in [
        (0x4cdf_8920, 32), // ld2 {v0.4s, v1.4s}, [x9], #32
        (0x4d40_c920, 4),  // ld1r {v0.4s}, [x9]
        (0x0d40_9120, 4),  // ld1 {v0.s}[1], [x9]
    ] {
        assert_eq!(accesses(&decoded(&[word])), [(register(9), bytes)]);
    }
}

#[test]
fn a_spill_is_a_place_and_no_access() {
    let words = [0xf900_0fe8, 0xf940_0fe9]; // str x8, [sp, #24]; ldr x9, [sp, #24]
    let code = decoded(&words);
    assert_eq!(accesses(&code), []);
    assert_eq!(last_sum(&words), Some(Sum::of(code[0].writes[0])));
}

#[test]
fn integers_are_sums() {
    assert_eq!(last_sum(&[0xd37d_f128]), Some(register(9).times(8))); // lsl x8, x9, #3
    // add x8, x9, w10, uxtw #2
    assert_eq!(last_sum(&[0x8b2a_4928]), Some(register(9).plus(&register(10), 4)));
    // mov w8, #0x5678; movk w8, #0x1234, lsl #16
    assert_eq!(last_sum(&[0x528a_cf08, 0x72a2_4688]), Some(Sum::constant(0x1234_5678)));
    let shifted = &decoded(&[0xd346_fd28])[0]; // lsr x8, x9, #6
    assert!(matches!(shifted.value, Some(Value::Quotient { shift: 6, scale: 1 })));
    assert_eq!(decoded(&[0xf100_111f])[0].writes, []); // cmp x8, #4
}

#[test]
fn operations_are_told_apart() {
    for (word, operation) in [
        (0x4e22_d420, Operation::Arithmetic { float: true, packed: true }), // fadd v0.4s, v1.4s, v2.4s
        (0x1e22_2820, Operation::Arithmetic { float: true, packed: false }), // fadd s0, s1, s2
        (0x4ea2_8420, Operation::Arithmetic { float: false, packed: true }), // add v0.4s, v1.4s, v2.4s
        (0x4ea1_1c20, Operation::Move),                                      // mov v0.16b, v1.16b
        (0x6e0c_0420, Operation::Shuffle),                                   // mov v0.s[1], v1.s[0]
    ] {
        let code = decoded(&[word]);
        assert_eq!(code[0].vector.as_ref().unwrap().operation, operation, "{word:x}");
        assert!(!code[0].has_unknown_vectors);
    }
    assert!(decoded(&[0xa540_a000])[0].has_unknown_vectors); // ld1w {z0.s}, p0/z, [x0]
}

#[test]
fn a_stub_of_the_plt_jumps_by_its_slot() {
    // adrp x16, 0; ldr x17, [x16, #40]; add x16, x16, #40; br x17
    let code = decoded(&[0x9000_0010, 0xf940_1611, 0x9100_a210, 0xd61f_0220]);
    assert!(matches!(code[3].flow, Flow::Jump(Target::Slot(0x1_0028))));
}

#[test]
fn a_jump_table_has_the_length_that_its_guard_gives() {
    // cmp w8, #4; b.hi +24; adr x10, +16; ldrb w11, [x9, x8]; add x10, x10, x11, lsl #2; br x10
    let code =
        decoded(&[0x7100_111f, 0x5400_00c8, 0x1000_008a, 0x3868_692b, 0x8b0b_094a, 0xd61f_0140]);
    let Flow::Switch(JumpTable::Relative { base, load, origin, entry, len }) = code[5].flow else {
        panic!("{:?} should be a switch", code[5]);
    };
    assert_eq!((base, load, origin), (Place::Register(9), 3, Some(START + 24)));
    assert_eq!((entry, len), (Entry::Instructions { bytes: 1 }, Some(5)));
}

#[test]
fn any_bytes_can_be_decoded() {
    let words = Vec::from_iter((0..50_000_u32).map(|nth| nth.wrapping_mul(0x9e37_79b9)));
    assert!(decoded(&words).len() >= words.len());
}
