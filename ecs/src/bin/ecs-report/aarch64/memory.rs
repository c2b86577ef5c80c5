//! Loads and stores.

use yaxpeax_arm::armv8::a64::{Opcode, Operand, SizeCode};

use super::{Lowering, Native, vectors};
use crate::instruction::{Access, Instruction, Place, Sum, Value};

/// The memory that an instruction names.
struct Addressing {
    address: Sum<Place>,
    /// The base register, unless the address is relative to the instruction.
    base: Option<u16>,
    /// What the instruction adds to the base register.
    step: Option<Sum<Place>>,
}

impl Lowering {
    /// The parts of a load or a store: one for each operand that it transfers, and one that
    /// advances its pointer.
    pub(super) fn transfer(&self, native: &Native) -> Option<Vec<Instruction>> {
        let is_store = native.name.starts_with("ST");
        if !is_store && !native.name.starts_with("LD") {
            return None;
        }
        let mut operands = native.operands.iter().enumerate();
        let (count, addressing) =
            operands.find_map(|(at, it)| Some((at, self.addressing(native, it)?)))?;
        let (mut parts, mut address) = (Vec::new(), addressing.address);
        for operand in &native.operands[..count] {
            let bytes = bytes_of(native, operand);
            let access =
                Access { address: address.clone(), bytes, loads: !is_store, stores: is_store };
            parts.push(self.transfer_one(operand, access, addressing.base));
            parts.extend(vectors::rest_of_group(operand).filter(|_| !is_store));
            address.constant = address.constant.wrapping_add(bytes.into());
        }
        if let Some(base) = addressing.base.map(|number| self.registers.base(number)) {
            // Both halves of a pair use the pointer's old value, even if the first overwrites it.
            parts.sort_by_key(|part| part.writes.contains(&base));
            parts.extend(addressing.step.map(|step| Instruction {
                writes: vec![base],
                value: Some(Value::Sum(step.plus(&Sum::of(base), 1))),
                ..Instruction::default()
            }));
        }
        Some(parts).filter(|parts| !parts.is_empty())
    }

    fn addressing(&self, native: &Native, operand: &Operand) -> Option<Addressing> {
        let (none, constant) = (Sum::constant(0), |value: i32| Sum::constant(value.into()));
        let (base, offset, step) = match *operand {
            Operand::RegPreIndex(base, offset, advances) => {
                (base, constant(offset), advances.then(|| constant(offset)))
            }
            Operand::RegPostIndex(base, step) => (base, none, Some(constant(step))),
            Operand::RegPostIndexReg(base, step) => {
                (base, none, self.registers.sum(&Operand::Register(SizeCode::X, step)))
            }
            Operand::RegRegOffset(base, index, size, style, shift) => {
                (base, self.registers.sum(&Operand::RegShift(style, shift, size, index))?, None)
            }
            Operand::PCOffset(_) => {
                let address = Sum::constant(native.relative_address()?.cast_signed());
                return Some(Addressing { address, base: None, step: None });
            }
            _ => return None,
        };
        let address = offset.plus(&Sum::of(self.registers.base(base)), 1);
        Some(Addressing { address, base: Some(base), step })
    }

    fn transfer_one(&self, operand: &Operand, access: Access, base: Option<u16>) -> Instruction {
        let Access { address, loads, .. } = &access;
        let register = self.registers.place(operand);
        let is_slot = address.terms.keys().eq([&Place::Frame]);
        let slot = base.filter(|_| is_slot).map(|base| Place::Slot(base.into(), address.constant));
        let fixed = address.as_constant().map(i64::cast_unsigned).or(self.completed(address));
        let (from, to) = if *loads { (slot, register) } else { (register, slot) };
        let value = match (loads, fixed) {
            (true, Some(address)) => Some(Value::Word(address)),
            (true, None) => slot.map(|slot| Value::Sum(Sum::of(slot))),
            (false, _) => self.registers.sum(operand).map(Value::Sum),
        };
        Instruction {
            reads: Vec::from_iter(from),
            writes: Vec::from_iter(to),
            value,
            vector: vectors::transferred(operand, *loads),
            access: (slot.is_none() && fixed.is_none()).then_some(access),
            ..Instruction::default()
        }
    }
}

/// The bytes of memory that one operand takes.
fn bytes_of(native: &Native, operand: &Operand) -> u32 {
    match operand {
        Operand::Register(..) if native.name.ends_with('B') => 1,
        Operand::Register(..) if native.name.ends_with('H') => 2,
        Operand::Register(SizeCode::W, _) => 4,
        _ if matches!(native.opcode, Opcode::LDRSW | Opcode::LDURSW | Opcode::LDPSW) => 4,
        _ => vectors::bytes_in_memory(native, operand).unwrap_or(8),
    }
}
