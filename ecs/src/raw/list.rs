//! Lists of systems, as constant trees.

use super::call::Declaration;
use super::system::{Stepwise, SystemInfo};
use crate::meta::{Access, each};
use crate::progress::Budget;

#[doc(hidden)]
pub struct Node {
    pub(crate) key: u64,
    /// The number of systems in it.
    pub(crate) len: usize,
    pub(crate) kind: NodeKind,
    /// For a system of [`AnyWorld`](crate::raw::AnyWorld), which stands in for one that the
    /// schema can't run. It is an empty list to all but `check_members`.
    pub(crate) unplaced: Option<&'static (Declaration, &'static Access)>,
}

pub(crate) enum NodeKind {
    /// A step points at the first, which is apart so that it doesn't bring the last one's code in.
    System(&'static SystemInfo, &'static [Order], Stepwise),
    List(&'static [Entry], GroupKind),
}

/// How a list runs its entries.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum GroupKind {
    InOrder,
    Parallel,
    /// The first is a condition, and the rest run only if it gives this.
    If(bool),
    Within(Budget),
}

#[doc(hidden)]
pub struct Entry {
    /// Where its state is within that of the list.
    pub offset: usize,
    /// Counts the systems and groups that a macro call names, to place errors on them.
    pub number: Option<usize>,
    pub node: &'static Node,
}

/// An `after` or a `before`.
#[doc(hidden)]
pub struct Order {
    pub after: bool,
    pub target: Target,
}

/// The system or group that an [`Order`] names.
#[doc(hidden)]
pub struct Target {
    pub(crate) name: &'static str,
    pub(crate) key: u64,
    /// Tells the instances of a generic system apart, by the members that they use.
    pub(crate) access: Option<&'static Access>,
}

impl Node {
    pub const fn list(key: u64, manner: GroupKind, entries: &'static [Entry]) -> Self {
        let mut len = 0;
        each!(entry in entries => len += entry.node.len);
        Self { key, len, kind: NodeKind::List(entries, manner), unplaced: None }
    }

    /// How many conditions guard the whole of it.
    pub(crate) const fn conditions(&self) -> usize {
        match self.kind {
            NodeKind::List([condition, guarded], GroupKind::If(_)) => {
                condition.node.len + guarded.node.conditions()
            }
            _ => 0,
        }
    }

    pub(crate) const fn entries(&self) -> &'static [Entry] {
        match self.kind {
            NodeKind::System(..) => &[],
            NodeKind::List(entries, _) => entries,
        }
    }
}
