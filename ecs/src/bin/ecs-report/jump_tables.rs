//! The targets of a jump table.

use std::collections::BTreeSet;

use crate::flow::FlowGraph;
use crate::instruction::{Entry, Flow, Instruction, JumpTable, Value};

/// The instructions that a table leads to. A table of unknown length ends at an entry that is no
/// instruction, or at the next table.
pub fn cases(graph: &FlowGraph<'_>, table: JumpTable) -> BTreeSet<usize> {
    match table {
        JumpTable::Absolute(start) => {
            let words = graph.binary.bytes_from(start).as_chunks().0.iter();
            words.map_while(|word| graph.index_of(u64::from_le_bytes(*word))).collect()
        }
        JumpTable::Relative { base, load, origin, entry, len } => {
            let Some(&Value::Address(start)) = graph.definition(load, base) else {
                return BTreeSet::new();
            };
            let taken = graph.instructions.iter().filter_map(Instruction::address_taken);
            let end = taken.filter(|&other| other > start).min();
            let most = len.or(end.map(|end| (end - start) as usize / entry.bytes()));
            let entries = graph.binary.bytes_from(start).chunks_exact(entry.bytes());
            let target = |bytes| origin.unwrap_or(start).wrapping_add_signed(entry.offset(bytes));
            let cases = entries.take(most.unwrap_or(usize::MAX)).map(target);
            // Nearly any byte after a table of narrow entries names an instruction. A case that is
            // left out here is still reached from the instruction before it.
            let may_overrun = len.is_none() && entry != Entry::Offset;
            let follows_jump =
                |at: usize| at > 0 && !matches!(graph.instructions[at - 1].flow, Flow::Next);
            let cases = cases.map_while(|address| graph.index_of(address));
            cases.filter(|&at| !may_overrun || follows_jump(at)).collect()
        }
    }
}
