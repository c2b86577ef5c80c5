//! The operands of integer instructions, as places and sums.

use yaxpeax_arm::armv8::a64::{Opcode, Operand, ShiftStyle};

use super::Native;
use crate::instruction::{Place, Sum};

const FRAME_POINTER: u16 = 29;
/// Depending on the operand, this number names the stack pointer or a register that is always zero.
const STACK_OR_ZERO: u16 = 31;

/// How one function uses the integer registers.
#[derive(Default)]
pub struct Registers {
    has_frame_pointer: bool,
}

impl Registers {
    pub fn of(function: &[Native]) -> Self {
        let sets_frame_pointer = |it: &Native| {
            use Operand::RegisterOrSP;
            it.opcode == Opcode::ADD
                && matches!(
                    it.operands,
                    [RegisterOrSP(_, FRAME_POINTER), RegisterOrSP(_, STACK_OR_ZERO), ..]
                )
        };
        Self { has_frame_pointer: function.iter().any(sets_frame_pointer) }
    }

    /// The register at the base of an address.
    pub fn base(&self, number: u16) -> Place {
        match number {
            STACK_OR_ZERO => Place::Frame,
            FRAME_POINTER if self.has_frame_pointer => Place::Frame,
            _ => Place::Register(number.into()),
        }
    }

    pub fn place(&self, operand: &Operand) -> Option<Place> {
        match *operand {
            Operand::RegisterOrSP(_, number) => Some(self.base(number)),
            Operand::Register(_, number) | Operand::RegShift(.., number) => {
                (number != STACK_OR_ZERO).then(|| self.base(number))
            }
            _ => None,
        }
    }

    /// An operand's value. Widening a register is taken to leave its value as it is.
    pub fn sum(&self, operand: &Operand) -> Option<Sum<Place>> {
        use ShiftStyle::{ASR, LSR, ROR};
        let register = || self.place(operand).map_or(Sum::constant(0), Sum::of);
        match *operand {
            Operand::Register(..) | Operand::RegisterOrSP(..) => Some(register()),
            Operand::RegShift(LSR | ASR | ROR, 1.., ..) => None,
            Operand::RegShift(_, shift, ..) => Some(register().times(1 << (shift & 63))),
            _ => immediate(operand).map(Sum::constant),
        }
    }
}

pub fn immediate(operand: &Operand) -> Option<i64> {
    match *operand {
        Operand::Immediate(value) => Some(value.into()),
        Operand::Imm64(value) => Some(value.cast_signed()),
        Operand::Imm16(value) => Some(value.into()),
        Operand::ImmShift(value, shift) => Some(i64::from(value) << (shift & 63)),
        _ => None,
    }
}
