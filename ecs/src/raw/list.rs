//! Lists of systems, as constant trees.

use super::system::{PerEntityCalls, SystemInfo};
use crate::meta::{Access, Declaration, Order, each};
use crate::progress::Budget;

/// A system, or a list of nodes.
#[doc(hidden)]
pub struct Node {
    pub(super) key: u64,
    /// The number of systems in the node.
    pub(super) len: usize,
    pub(super) kind: NodeKind,
    /// For a system of [`AnyWorld`](crate::raw::AnyWorld), which stands in for one that the
    /// schema can't run. The node is an empty list to all but `check_members`.
    pub(super) unplaced: Option<&'static (Declaration, &'static Access)>,
}

#[derive(Clone, Copy)]
pub(crate) enum NodeKind {
    /// The calls for one entity are kept outside the `SystemInfo`, so that they are compiled only for
    /// a step that uses them.
    System(&'static SystemInfo, &'static [Order], PerEntityCalls),
    List(&'static [ListEntry], GroupKind),
}

/// How a list runs its entries.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum GroupKind {
    InOrder,
    Parallel,
    /// The first entry is a condition, and the rest run only if the condition gives this answer.
    If(bool),
    Within(Budget),
}

#[doc(hidden)]
pub struct ListEntry {
    /// Where the node's state is within the list's state.
    pub(super) offset: usize,
    /// Counts the systems and groups that a macro call names, to place errors on them.
    pub(super) number: Option<usize>,
    pub(super) node: &'static Node,
}

impl ListEntry {
    pub const fn new(offset: usize, number: Option<usize>, node: &'static Node) -> Self {
        Self { offset, number, node }
    }

    getters!(number: Option<usize>, node: &'static Node);
}

impl Node {
    getters!(key: u64, len: usize, kind: NodeKind, unplaced: Option<&'static (Declaration, &'static Access)>);

    pub const fn list(key: u64, kind: GroupKind, entries: &'static [ListEntry]) -> Self {
        let mut len = 0;
        each!(entry in entries => len += entry.node.len);
        Self { key, len, kind: NodeKind::List(entries, kind), unplaced: None }
    }

    /// How many conditions guard the whole node.
    pub(crate) const fn conditions(&self) -> usize {
        match self.kind {
            NodeKind::List([condition, guarded], GroupKind::If(_)) => {
                condition.node.len + guarded.node.conditions()
            }
            _ => 0,
        }
    }

    pub(crate) const fn entries(&self) -> &'static [ListEntry] {
        match self.kind {
            NodeKind::System(..) => &[],
            NodeKind::List(entries, _) => entries,
        }
    }
}
