//! The decoder for AArch64 with NEON.
//!
//! An [`Instruction`] computes one value and makes one access. So a native instruction that loads a
//! pair of registers, or that also advances its pointer, becomes several with the same address.

mod control;
mod integers;
mod memory;
mod operands;
#[cfg(test)]
mod tests;
mod vectors;

use std::collections::{BTreeMap, BTreeSet};

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Opcode, Operand};

use self::operands::Registers;
use crate::instruction::{Flow, Instruction, Place, Sum, Target, Value};

const INSTRUCTION_BYTES: usize = 4;

struct Native {
    address: u64,
    opcode: Opcode,
    /// The opcode's name in capitals. It stands in for classes of opcodes, which yaxpeax lacks.
    name: String,
    operands: [Operand; 4],
    is_sve: bool,
}

impl Native {
    /// A word that can't be decoded becomes an instruction that does nothing.
    fn decode(bytes: [u8; INSTRUCTION_BYTES], address: u64) -> Self {
        let decoded = InstDecoder::default().decode(&mut U8Reader::new(&bytes));
        let (opcode, operands) =
            decoded.map_or((Opcode::Invalid, [Operand::Nothing; 4]), |it| (it.opcode, it.operands));
        let is_sve = u32::from_le_bytes(bytes) >> 25 & 0b1111 == 0b0010;
        Self { address, opcode, name: format!("{opcode:?}"), operands, is_sve }
    }

    /// The address that the instruction gives relative to its own.
    fn relative_address(&self) -> Option<u64> {
        let base = if self.opcode == Opcode::ADRP { self.address & !0xfff } else { self.address };
        self.operands.iter().find_map(|operand| match operand {
            Operand::PCOffset(offset) => Some(base.wrapping_add_signed(*offset)),
            _ => None,
        })
    }
}

pub fn decode(code: &[u8], address: u64) -> Vec<Instruction> {
    let words = code.as_chunks().0.iter().enumerate();
    let address_of = |at: usize| address.wrapping_add((at * INSTRUCTION_BYTES) as u64);
    let all: Vec<_> = words.map(|(at, word)| Native::decode(*word, address_of(at))).collect();
    let targets: BTreeSet<_> = all.iter().filter_map(control::branch_target).collect();
    let mut lowering = Lowering { registers: Registers::of(&all), ..Lowering::default() };
    for (at, native) in all.iter().enumerate() {
        if targets.contains(&native.address) {
            lowering.known.clear();
        }
        lowering.lower(native, &all[..at]);
    }
    lowering.lowered
}

/// What a register is known to hold.
#[derive(Clone, Copy)]
enum Known {
    /// An address from `adrp` or `adr`, which a later `add` or load may complete.
    Page(u64),
    /// The word at this address.
    Word(u64),
    Constant(i64),
}

#[derive(Default)]
struct Lowering {
    registers: Registers,
    /// An address takes two instructions to build, and a constant up to four. This holds the parts
    /// since the last instruction that a branch can reach.
    known: BTreeMap<Place, Known>,
    lowered: Vec<Instruction>,
}

impl Lowering {
    fn lower(&mut self, native: &Native, before: &[Native]) {
        let parts = match self.flow(native, before) {
            Flow::Next => self.transfer(native).unwrap_or_else(|| vec![self.computation(native)]),
            // Only a result matters after a call: the compiler reads no other register that it clobbers.
            flow @ Flow::Call(_) => {
                let writes = vec![Place::Register(0), Place::Register(1)];
                vec![Instruction { flow, writes, ..Instruction::default() }]
            }
            flow => vec![Instruction { flow, ..Instruction::default() }],
        };
        for mut part in parts {
            part.address = native.address;
            part.has_unknown_vectors = native.is_sve;
            part.writes.retain(|place| *place != Place::Frame);
            part.value = part.value.filter(|_| part.writes.len() == 1);
            self.remember(native, &part);
            self.lowered.push(part);
        }
    }

    fn computation(&self, native: &Native) -> Instruction {
        let [first, rest @ ..] = &native.operands;
        let sets_only_flags = matches!(native.opcode, Opcode::CCMP | Opcode::CCMN);
        let written = self.registers.place(first).filter(|_| !sets_only_flags);
        let keeps_bits = matches!(native.opcode, Opcode::MOVK | Opcode::BFM);
        let read = rest.iter().chain(keeps_bits.then_some(first));
        Instruction {
            reads: read.filter_map(|operand| self.registers.place(operand)).collect(),
            writes: Vec::from_iter(written),
            value: self.value(native),
            vector: vectors::computed_by(native),
            ..Instruction::default()
        }
    }

    fn remember(&mut self, native: &Native, part: &Instruction) {
        if !matches!(part.flow, Flow::Next | Flow::Branch(_) | Flow::Call(_)) {
            self.known.clear();
        }
        let known = match (native.opcode, &part.value) {
            (Opcode::ADRP | Opcode::ADR, _) => native.relative_address().map(Known::Page),
            (_, Some(Value::Word(slot))) => Some(Known::Word(*slot)),
            (_, Some(Value::Sum(sum))) => sum.as_constant().map(Known::Constant),
            _ => None,
        };
        for &place in &part.writes {
            match known {
                Some(known) => self.known.insert(place, known),
                None => self.known.remove(&place),
            };
        }
    }

    /// The address in the binary that a sum gives, if it is a known page plus a constant.
    fn completed(&self, sum: &Sum<Place>) -> Option<u64> {
        let page = sum.clone().plus(&Sum::constant(sum.constant), -1).as_variable()?;
        match self.known.get(&page)? {
            Known::Page(page) => Some(page.wrapping_add_signed(sum.constant)),
            _ => None,
        }
    }

    /// Where a jump or a call through a register leads.
    fn target_in(&self, register: &Operand) -> Target {
        let Some(place) = self.registers.place(register) else { return Target::Unknown };
        match self.known.get(&place) {
            Some(Known::Word(slot)) => Target::Slot(*slot),
            _ => Target::Place(place),
        }
    }
}
