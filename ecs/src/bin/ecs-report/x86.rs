//! The decoder for x86-64.

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, InstructionInfo, InstructionInfoFactory, Mnemonic,
    OpAccess, OpKind, Register,
};

use crate::instruction::{
    Access, Entry, Flow, Instruction, JumpTable, Operation, Place, Sum, Target, Value, Vector,
};

type Native = iced_x86::Instruction;

pub fn decode(code: &[u8], address: u64) -> Vec<Instruction> {
    let all: Vec<_> = Decoder::with_ip(64, code, address, DecoderOptions::NONE).iter().collect();
    let has_frame_pointer = all.iter().take(4).any(|it| {
        let registers = (it.op0_register(), it.op1_register());
        it.mnemonic() == Mnemonic::Mov && registers == (Register::RBP, Register::RSP)
    });
    let mut factory = InstructionInfoFactory::new();
    let lower = |(at, native)| {
        Lowering { native, info: factory.info(native), has_frame_pointer }.lower(&all[..at])
    };
    all.iter().enumerate().map(lower).collect()
}

struct Lowering<'a> {
    native: &'a Native,
    info: &'a InstructionInfo,
    has_frame_pointer: bool,
}

impl Lowering<'_> {
    fn lower(&self, before: &[Native]) -> Instruction {
        let operands = || 0..self.native.op_count();
        let read = operands().filter(|&at| reads(self.info.op_access(at)));
        let written = operands().filter(|&at| writes(self.info.op_access(at)));
        let mut writes: Vec<_> = written.filter_map(|at| self.place(at)).collect();
        let flow = self.flow(before);
        // Only a result matters after a call: the compiler reads no other register that it clobbers.
        let results = matches!(flow, Flow::Call(_)).then_some([Register::RAX, Register::RDX]);
        let implied = self.info.used_registers().iter().filter(|it| self::writes(it.access()));
        for register in implied.map(|it| it.register()).chain(results.into_iter().flatten()) {
            writes.extend(self.register(register).filter(|place| !writes.contains(place)));
        }
        writes.retain(|place| *place != Place::Frame);
        Instruction {
            address: self.native.ip(),
            flow,
            reads: read.filter_map(|at| self.place(at)).collect(),
            value: self.value().filter(|_| writes.len() == 1),
            writes,
            access: self.access(),
            vector: self.vector(),
            has_unknown_vectors: false,
        }
    }

    fn register(&self, register: Register) -> Option<Place> {
        match register.full_register() {
            Register::RSP => Some(Place::Frame),
            Register::RBP if self.has_frame_pointer => Some(Place::Frame),
            full => full.is_gpr().then(|| Place::Register(full.number())),
        }
    }

    fn place(&self, operand: u32) -> Option<Place> {
        let native = self.native;
        match native.op_kind(operand) {
            OpKind::Register => self.register(native.op_register(operand)),
            OpKind::Memory => {
                let base = native.memory_base();
                let is_slot =
                    self.register(base)? == Place::Frame && native.memory_index() == Register::None;
                is_slot.then(|| Place::Slot(base.number(), self.displacement()))
            }
            _ => None,
        }
    }

    fn displacement(&self) -> i64 {
        match self.native.memory_base().is_gpr32() || self.native.memory_index().is_gpr32() {
            true => self.native.memory_displacement32().cast_signed().into(),
            false => self.native.memory_displacement64().cast_signed(),
        }
    }

    fn address(&self) -> Sum<Place> {
        let native = self.native;
        let scale = native.memory_index_scale().into();
        let parts = [(native.memory_base(), 1), (native.memory_index(), scale)];
        parts.iter().fold(Sum::constant(self.displacement()), |sum, &(register, factor)| match self
            .register(register)
        {
            Some(place) => sum.plus(&Sum::of(place), factor),
            None => sum,
        })
    }

    fn fixed_address(&self) -> Option<u64> {
        self.native.is_ip_rel_memory_operand().then(|| self.native.ip_rel_memory_address())
    }

    fn immediate(&self, operand: u32) -> Option<i64> {
        self.native.try_immediate(operand).ok().map(u64::cast_signed)
    }

    fn value(&self) -> Option<Value> {
        use Mnemonic::*;
        let operand = |at| self.place(at).map(Sum::of).or(self.immediate(at).map(Sum::constant));
        let times = |at, factor| Some(operand(at)?.times(factor));
        Some(Value::Sum(match (self.native.mnemonic(), self.fixed_address()) {
            (Lea, Some(address)) => return Some(Value::Address(address)),
            (Mov, Some(address)) => return Some(Value::Word(address)),
            (Lea, None) => self.address(),
            (Mov | Movsxd | Movzx, _) => operand(1)?,
            (Add, _) => operand(0)?.plus(&operand(1)?, 1),
            // LLVM writes `or` for an addition that can't carry.
            (Or, _) => operand(0)?.plus(&Sum::constant(self.immediate(1)?), 1),
            (Sub, _) => operand(0)?.plus(&operand(1)?, -1),
            (Inc, _) => operand(0)?.plus(&Sum::constant(1), 1),
            (Dec, _) => operand(0)?.plus(&Sum::constant(1), -1),
            (Neg, _) => times(0, -1)?,
            (Shl, _) => times(0, 1 << (self.immediate(1)? & 63))?,
            (Imul, _) if self.native.op_count() == 3 => times(1, self.immediate(2)?)?,
            (Shr | Sar, _) => {
                let shift = self.immediate(1)? as u32 & 63;
                return Some(Value::Quotient { shift, scale: 1 });
            }
            (And, _) => return Value::masked(self.immediate(1)?.cast_unsigned()),
            _ => return None,
        }))
    }

    fn access(&self) -> Option<Access> {
        let at =
            (0..self.native.op_count()).find(|&at| self.native.op_kind(at) == OpKind::Memory)?;
        let (loads, stores) = (reads(self.info.op_access(at)), writes(self.info.op_access(at)));
        let varies = self.place(at).is_none() && self.fixed_address().is_none();
        let bytes = self.native.memory_size().size() as u32;
        (varies && (loads || stores)).then(|| Access {
            address: self.address(),
            bytes,
            loads,
            stores,
        })
    }

    fn vector(&self) -> Option<Vector> {
        let (mut to, mut from, mut bits) = (None, Vec::new(), 0);
        for at in 0..self.native.op_count() {
            let register = self.native.op_register(at);
            if register.is_vector_register() {
                let access = self.info.op_access(at);
                to = to.or(writes(access).then(|| register.number()));
                from.extend(reads(access).then(|| register.number()));
                bits = bits.max(8 * register.size() as u32);
            }
        }
        (bits != 0).then(|| Vector { to, from, bits, operation: self.operation() })
    }

    /// Classifies the instruction by its mnemonic, since iced has no classes of operations.
    fn operation(&self) -> Operation {
        let name = format!("{:?}", self.native.mnemonic()).to_lowercase();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if has(&["maskmov"]) && self.native.op0_kind() == OpKind::Memory {
            Operation::MaskedStore
        } else if has(&["gather"]) {
            Operation::Gather
        } else if has(&["insert", "pinsr", "unpck", "shuf", "perm", "movlh", "movhp", "movlp"]) {
            Operation::Shuffle
        } else if has(&["mov", "broadcast", "extr", "xor"]) {
            Operation::Move
        } else {
            let is_integer = name.trim_start_matches('v').starts_with('p');
            // Float instructions also serve for the bits of integers.
            let float = !is_integer && !has(&["andp", "andnp", "orp", "blend", "test"]);
            let is_scalar = name.ends_with("ss") || name.ends_with("sd") || has(&["2si"]);
            Operation::Arithmetic { float, packed: is_integer || !is_scalar }
        }
    }

    fn flow(&self, before: &[Native]) -> Flow {
        let native = self.native;
        let target = || match (native.op0_kind(), self.fixed_address()) {
            (OpKind::NearBranch64, _) => Target::Address(native.near_branch_target()),
            (_, Some(slot)) => Target::Slot(slot),
            _ => self.place(0).map_or(Target::Unknown, Target::Place),
        };
        match native.flow_control() {
            FlowControl::ConditionalBranch => Flow::Branch(native.near_branch_target()),
            FlowControl::UnconditionalBranch => Flow::Jump(target()),
            FlowControl::IndirectBranch => {
                self.table(before).map_or_else(|| Flow::Jump(target()), Flow::Switch)
            }
            FlowControl::Call | FlowControl::IndirectCall => Flow::Call(target()),
            FlowControl::Return => Flow::Return,
            FlowControl::Interrupt | FlowControl::Exception => Flow::Trap,
            FlowControl::Next | FlowControl::XbeginXabortXend => Flow::Next,
        }
    }

    /// Recognises `jmp [table + index * 8]`, and `movsxd to, [base + index * 4]; add to, base; jmp to`.
    fn table(&self, before: &[Native]) -> Option<JumpTable> {
        if self.native.op0_kind() == OpKind::Memory {
            let is_table = self.native.memory_base() == Register::None;
            return is_table.then(|| JumpTable::Absolute(self.native.memory_displacement64()));
        }
        let mut run = before.iter().enumerate().rev();
        let (load, found) = run.find(|(_, it)| {
            let is_load = it.mnemonic() == Mnemonic::Movsxd && it.memory_index_scale() == 4;
            is_load || it.flow_control() != FlowControl::Next
        })?;
        let base = self.register(found.memory_base())?;
        let table =
            JumpTable::Relative { base, load, origin: None, entry: Entry::Offset, len: None };
        (found.mnemonic() == Mnemonic::Movsxd).then_some(table)
    }
}

fn reads(access: OpAccess) -> bool {
    use OpAccess::*;
    matches!(access, Read | CondRead | ReadWrite | ReadCondWrite | CondWrite)
}

fn writes(access: OpAccess) -> bool {
    use OpAccess::*;
    matches!(access, Write | CondWrite | ReadWrite | ReadCondWrite)
}
