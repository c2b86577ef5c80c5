//! Branches, calls and jump tables.

use yaxpeax_arm::armv8::a64::{Opcode, Operand};

use super::operands::immediate;
use super::{Lowering, Native};
use crate::instruction::{Entry, Flow, JumpTable, Target};

/// The condition of `b.hi`, by which an index above a table's last leaves for the default case.
const HIGHER: u8 = 0b1000;

/// Where a direct branch leads, with or without a condition.
pub fn branch_target(native: &Native) -> Option<u64> {
    use Opcode::*;
    let branches = matches!(native.opcode, B | Bcc(_) | BCcc(_) | CBZ | CBNZ | TBZ | TBNZ);
    native.relative_address().filter(|_| branches)
}

impl Lowering {
    pub(super) fn flow(&self, native: &Native, before: &[Native]) -> Flow {
        use Opcode::*;
        let direct = || native.relative_address().map_or(Target::Unknown, Target::Address);
        let indirect = || self.target_in(&native.operands[0]);
        match native.opcode {
            B => Flow::Jump(direct()),
            BL => Flow::Call(direct()),
            BR | BRAA | BRAAZ | BRAB | BRABZ => {
                self.table(before).map_or_else(|| Flow::Jump(indirect()), Flow::Switch)
            }
            BLR | BLRAA | BLRAAZ | BLRAB | BLRABZ => Flow::Call(indirect()),
            RET | RETAA | RETAB => Flow::Return,
            BRK | UDF | HLT => Flow::Trap,
            _ => branch_target(native).map_or(Flow::Next, Flow::Branch),
        }
    }

    /// Recognises `adr to, origin; ldrb entry, [base, index]; add to, to, entry, lsl 2; br to`, and
    /// its forms with wider entries. Other instructions may be scheduled among these.
    fn table(&self, before: &[Native]) -> Option<JumpTable> {
        let ends_block = |it: &Native| {
            branch_target(it).is_some() || matches!(it.opcode, Opcode::BR | Opcode::RET)
        };
        let (earlier, block) =
            before.split_at(before.iter().rposition(ends_block).map_or(0, |at| at + 1));
        let adr = block.iter().rposition(|it| it.opcode == Opcode::ADR)?;
        let (load, entry, base, index) = block[adr..].iter().find_map(|it| {
            let Operand::RegRegOffset(base, index, ..) = it.operands[1] else { return None };
            let entry = match it.opcode {
                Opcode::LDRB => Entry::Instructions { bytes: 1 },
                Opcode::LDRH => Entry::Instructions { bytes: 2 },
                Opcode::LDRSW => Entry::Offset,
                _ => return None,
            };
            Some((it, entry, base, index))
        })?;
        Some(JumpTable::Relative {
            base: self.registers.base(base),
            load: self.lowered.partition_point(|it| it.address < load.address),
            origin: block[adr].relative_address(),
            entry,
            len: table_len(earlier, index),
        })
    }
}

/// The length of a table, if the code before it ends with `cmp index, last; b.hi default`.
fn table_len(code: &[Native], index: u16) -> Option<usize> {
    let (branch, code) = code.split_last()?;
    let mut block = code.iter().rev().take_while(|it| branch_target(it).is_none());
    let compare = block.find(|it| it.opcode == Opcode::SUBS)?;
    let is_index = matches!(compare.operands[1], Operand::RegisterOrSP(_, it) if it == index);
    let last = usize::try_from(immediate(&compare.operands[2])?).ok()?;
    (branch.opcode == Opcode::Bcc(HIGHER) && is_index).then_some(last + 1)
}
