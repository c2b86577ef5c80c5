//! The use that instructions make of NEON's registers, in which scalar floats also live.

use std::ops::Range;

use yaxpeax_arm::armv8::a64::{Opcode, Operand, SIMDSizeCode};

use super::Native;
use crate::instruction::{Instruction, Operation, Vector};

const REGISTERS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Scalar,
    Lane,
    Packed,
}

/// An operand that names one vector register, or several in a row.
struct Group {
    numbers: Range<usize>,
    shape: Shape,
    /// The bytes that the operand names in each register.
    bytes: u32,
}

impl Group {
    fn of(operand: &Operand) -> Option<Self> {
        use Operand::*;
        let (first, count, shape, size) = match *operand {
            SIMDRegister(size, first) => (first, 1, Shape::Scalar, size),
            SIMDRegisterElements(size, first, _) => (first, 1, Shape::Packed, size),
            SIMDRegisterGroup(size, first, _, count) => (first, count, Shape::Packed, size),
            SIMDRegisterElementsLane(_, first, lane, _)
            | SIMDRegisterElementsMultipleLane(_, first, lane, ..) => (first, 1, Shape::Lane, lane),
            SIMDRegisterGroupLane(first, lane, count, _) => (first, count, Shape::Lane, lane),
            _ => return None,
        };
        let first = usize::from(first);
        Some(Self { numbers: first..first + usize::from(count), shape, bytes: bytes(size) })
    }

    fn registers(&self) -> impl Iterator<Item = usize> + use<> {
        self.numbers.clone().map(|number| number % REGISTERS)
    }
}

fn bytes(size: SIMDSizeCode) -> u32 {
    match size {
        SIMDSizeCode::B => 1,
        SIMDSizeCode::H => 2,
        SIMDSizeCode::S => 4,
        SIMDSizeCode::D => 8,
        SIMDSizeCode::Q => 16,
    }
}

/// The bytes that a load or a store moves for a vector operand. `ld2` and its like count as one
/// access, because each of their registers takes lanes from all of it.
pub fn bytes_in_memory(native: &Native, operand: &Operand) -> Option<u32> {
    use Opcode::{LD1R, LD2R, LD3R, LD4R};
    let group = Group::of(operand)?;
    let each = match (native.opcode, operand) {
        (LD1R | LD2R | LD3R | LD4R, Operand::SIMDRegisterGroup(_, _, lane, _)) => bytes(*lane),
        _ => group.bytes,
    };
    Some(each * group.numbers.len() as u32)
}

/// What a load or a store does with one of its operands.
pub fn transferred(operand: &Operand, loads: bool) -> Option<Vector> {
    let group = Group::of(operand)?;
    // The load of one lane keeps the others.
    let inserts = loads && group.shape == Shape::Lane;
    Some(Vector {
        to: group.registers().next().filter(|_| loads),
        from: group.registers().filter(|_| inserts || !loads).collect(),
        bits: 8 * group.bytes,
        operation: if inserts { Operation::Shuffle } else { Operation::Move },
    })
}

/// For the load of a group: parts that fill the later registers from the same array as the first.
pub fn rest_of_group(operand: &Operand) -> impl Iterator<Item = Instruction> {
    Group::of(operand).into_iter().flat_map(|group| {
        group.registers().skip(1).map(move |to| {
            let (from, bits) = (vec![group.numbers.start], 8 * group.bytes);
            let vector = Vector { to: Some(to), from, bits, operation: Operation::Move };
            Instruction { vector: Some(vector), ..Instruction::default() }
        })
    })
}

/// What an instruction that touches no memory does with vector registers.
pub fn computed_by(native: &Native) -> Option<Vector> {
    use Opcode::*;
    let groups: Vec<_> = native.operands.iter().filter_map(Group::of).collect();
    let bits = 8 * groups.iter().map(|group| group.bytes).max()?;
    let sets_only_flags = matches!(native.opcode, FCMP | FCMPE | FCCMP | FCCMPE);
    let written = Group::of(&native.operands[0]).filter(|_| !sets_only_flags);
    let is_overwritten = written.as_ref().is_some_and(|group| group.shape != Shape::Lane);
    let from = groups[usize::from(is_overwritten)..].iter().flat_map(Group::registers).collect();
    let operation = match native.opcode {
        INS | EXT | ZIP1 | ZIP2 | UZP1 | UZP2 | TRN1 | TRN2 | TBL | TBX => Operation::Shuffle,
        FMOV | MOVI | MVNI | DUP | UMOV | SMOV => Operation::Move,
        ORR if native.operands[1] == native.operands[2] => Operation::Move,
        opcode => Operation::Arithmetic {
            // `fcsel` only chooses, and also serves for the bits of integers.
            float: native.name.starts_with('F') && opcode != FCSEL
                || matches!(opcode, SCVTF | UCVTF),
            packed: groups.iter().any(|group| group.shape == Shape::Packed),
        },
    };
    Some(Vector { to: written.map(|group| group.numbers.start), from, bits, operation })
}
