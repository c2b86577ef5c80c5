//! The values that integer instructions compute.

use yaxpeax_arm::armv8::a64::{Opcode, Operand, SizeCode};

use super::operands::immediate;
use super::{Known, Lowering, Native};
use crate::instruction::{Sum, Value};

impl Lowering {
    pub(super) fn value(&self, native: &Native) -> Option<Value> {
        use Opcode::*;
        let operand = |at: usize| self.registers.sum(&native.operands[at]);
        let place = |at: usize| self.registers.place(&native.operands[at]);
        let constant = |at: usize| immediate(&native.operands[at]);
        let bits = if let Operand::Register(SizeCode::W, _) = native.operands[0] { 32 } else { 64 };
        Some(Value::Sum(match native.opcode {
            ADR => return native.relative_address().map(Value::Address),
            ADD | ADDS => {
                let sum = operand(1)?.plus(&operand(2)?, 1);
                return Some(self.completed(&sum).map_or(Value::Sum(sum), Value::Address));
            }
            SUB | SUBS => operand(1)?.plus(&operand(2)?, -1),
            // `mov` is `orr` with zero, and LLVM writes `orr` for an addition that can't carry.
            ORR if place(1).is_none() || constant(2).is_some() => operand(1)?.plus(&operand(2)?, 1),
            MOVZ => operand(1)?,
            MOVN => Sum::constant(!constant(1)?),
            MOVK => {
                let (Known::Constant(old), Operand::ImmShift(_, shift)) =
                    (self.known.get(&place(0)?)?, native.operands[1])
                else {
                    return None;
                };
                Sum::constant(old & !(0xffff << (shift & 63)) | constant(1)?)
            }
            AND | ANDS => return Value::masked(constant(2)?.cast_unsigned()),
            // Shifts and extensions are all moves of a field of bits.
            UBFM | SBFM => match (constant(2)?, constant(3)?) {
                (rotation, top) if top < rotation => {
                    operand(1)?.times(1 << ((bits - rotation) & 63))
                }
                (0, _) => operand(1)?,
                (shift, _) => return Some(Value::Quotient { shift: shift as u32 & 63, scale: 1 }),
            },
            MADD | UMADDL | SMADDL => {
                return Some(Value::Product { factors: [place(1)?, place(2)?], plus: operand(3)? });
            }
            _ => return None,
        }))
    }
}
