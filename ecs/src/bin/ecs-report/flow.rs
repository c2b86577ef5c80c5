//! A function's control-flow graph, with a node for each instruction.

use std::collections::{BTreeMap, BTreeSet};

use crate::binary::{Binary, Callee, Function};
use crate::instruction::{Flow, Instruction, Place, Target, Value};
use crate::jump_tables;

pub struct Call<'a> {
    pub callee: Callee<'a>,
    /// A call that doesn't return is a panic or an abort.
    pub returns: bool,
}

/// A function's control-flow graph. It holds only the edges that the entry reaches without
/// unwinding.
pub struct FlowGraph<'a> {
    pub binary: &'a Binary<'a>,
    pub instructions: Vec<Instruction>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The call that each calling instruction makes, tail calls too.
    pub calls: BTreeMap<usize, Call<'a>>,
}

impl<'a> FlowGraph<'a> {
    pub fn new(binary: &'a Binary<'a>, function: &Function) -> Self {
        let instructions = binary.instructions(function);
        let edges = vec![Vec::new(); instructions.len()];
        let mut seen = vec![false; instructions.len()];
        let calls = BTreeMap::new();
        let mut graph =
            Self { binary, instructions, successors: edges.clone(), predecessors: edges, calls };
        let mut pending = Vec::from_iter((!seen.is_empty()).then_some(0));
        while let Some(at) = pending.pop() {
            if std::mem::replace(&mut seen[at], true) {
                continue;
            }
            graph.successors[at] = graph.explore(at);
            for &next in &graph.successors[at] {
                graph.predecessors[next].push(at);
                pending.push(next);
            }
        }
        graph
    }

    /// Finds an instruction's successors, and notes its call.
    fn explore(&mut self, at: usize) -> Vec<usize> {
        let next = Some(at + 1).filter(|&next| next < self.instructions.len());
        let (target, next) = match self.instructions[at].flow {
            Flow::Next => return Vec::from_iter(next),
            Flow::Return | Flow::Trap => return Vec::new(),
            Flow::Switch(table) => return Vec::from_iter(jump_tables::cases(self, table)),
            Flow::Branch(address) => (Target::Address(address), next),
            Flow::Jump(target) => (target, None),
            Flow::Call(target) => {
                let callee = self.callee(at, target);
                let traps = next.is_none_or(|it| matches!(self.instructions[it].flow, Flow::Trap));
                let returns = !traps && can_return(self.binary, callee);
                self.calls.insert(at, Call { callee, returns });
                return Vec::from_iter(next.filter(|_| returns));
            }
        };
        let inside = if let Target::Address(to) = target { self.index_of(to) } else { None };
        if inside.is_none() {
            self.calls.insert(at, Call { callee: self.callee(at, target), returns: true });
        }
        inside.into_iter().chain(next).collect()
    }

    /// The first part of the instruction at an address.
    pub fn index_of(&self, address: u64) -> Option<usize> {
        let at = self.instructions.partition_point(|it| it.address < address);
        (self.instructions.get(at)?.address == address).then_some(at)
    }

    fn callee(&self, at: usize, target: Target) -> Callee<'a> {
        match target {
            Target::Address(address) => self.binary.callee_at(address),
            Target::Slot(slot) => self.binary.callee_in(slot),
            Target::Place(place) => match self.definition(at, place) {
                Some(Value::Address(address)) => self.binary.callee_at(*address),
                Some(Value::Word(slot)) => self.binary.callee_in(*slot),
                _ => Callee::Unknown,
            },
            Target::Unknown => Callee::Unknown,
        }
    }

    /// The value that a place has before an instruction, through any copies. LLVM hoists the load
    /// of a GOT slot, and the address of a jump table, out of a loop.
    pub fn definition(&self, mut at: usize, mut place: Place) -> Option<&Value> {
        loop {
            at = self.last_write(at, place)?;
            match self.instructions[at].value.as_ref()? {
                Value::Sum(sum) if !sum.terms.is_empty() => place = sum.as_variable()?,
                value => return Some(value),
            }
        }
    }

    /// The constant that a place holds before an instruction. AArch64 needs a register for any
    /// factor, and for a step of more than 12 bits.
    pub fn constant(&self, at: usize, place: Place) -> Option<i64> {
        match self.definition(at, place)? {
            Value::Sum(sum) => sum.as_constant(),
            _ => None,
        }
    }

    /// Whether a place holds an address in the stack before an instruction.
    pub fn points_into_stack(&self, at: usize, place: Place) -> bool {
        let (mut pending, mut seen) = (vec![(at, place)], BTreeSet::new());
        while let Some((at, place)) = pending.pop() {
            if place == Place::Frame {
                return true;
            }
            if let Some(at) = self.last_write(at, place).filter(|&at| seen.insert(at))
                && let Some(Value::Sum(sum)) = &self.instructions[at].value
            {
                pending.extend(sum.terms.keys().map(|&place| (at, place)));
            }
        }
        false
    }

    /// The last instruction before `at` that writes a place. The search follows first predecessors,
    /// each of which was explored earlier, so it ends at the entry.
    fn last_write(&self, at: usize, place: Place) -> Option<usize> {
        let earlier = |&at: &usize| self.predecessors[at].first().copied().filter(|_| at != 0);
        let mut path = std::iter::successors(earlier(&at), earlier);
        path.find(|&at| self.instructions[at].writes.contains(&place))
    }
}

fn can_return(binary: &Binary<'_>, callee: Callee<'_>) -> bool {
    match callee {
        Callee::Defined(function) => {
            let code = binary.instructions(function);
            let is_inside = |to| code.binary_search_by_key(&to, |it| it.address).is_ok();
            code.iter().any(|instruction| match instruction.flow {
                Flow::Jump(Target::Address(to)) | Flow::Branch(to) => !is_inside(to),
                Flow::Jump(_) | Flow::Return => true,
                _ => false,
            })
        }
        // With `prefer-dynamic`, the standard library's panics are imported.
        Callee::Imported(name) => {
            let ends = ["_failed", "_fail", "_error", "_overflow", "_Unwind_Resume", "abort"];
            !name.contains("::panicking::panic") && !ends.iter().any(|end| name.ends_with(end))
        }
        Callee::Unknown => true,
    }
}
