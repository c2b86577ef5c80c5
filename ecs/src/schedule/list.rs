//! Lists of systems, as constant trees.

#![allow(unsafe_code, reason = "the executor trusts a list's description of its state")]

use super::budget::Budget;
use super::caller::Caller;
use crate::meta::{Access, each};
use crate::system::{Declaration, Stepwise, SystemInfo};

/// What a schedule can list: a [`#[system]`](macro@crate::system) function, or a group made
/// by [`systems!`](crate::systems).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system",
    note = "put `#[system]` on a function, or make a group with `systems!`"
)]
pub trait System {
    #[doc(hidden)]
    type Definition: SystemDefinition;
}

/// A [`System`] that can run on a `World<S>`.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system",
    note = "put `#[system]` on a function, or make a group with `systems!`"
)]
pub unsafe trait SystemIn<S>: System {
    /// As [`DefinitionIn::NODE`].
    #[doc(hidden)]
    const NODE: &'static Node;
}

// SAFETY: the node and the state come from one definition, which vouches for them.
#[doc(hidden)]
unsafe impl<S, T: System<Definition: DefinitionIn<S>>> SystemIn<S> for T {
    const NODE: &'static Node = T::Definition::NODE;
}

/// The part of a system or a group that depends on no schema.
///
/// # Safety
///
/// `call` passes the state of each of its systems to the caller, in the order of its nodes.
#[doc(hidden)]
pub unsafe trait SystemDefinition {
    type State: Default + Send;
    const NAME: &'static str;
    /// Equal for the same function or group, whatever its type arguments.
    const KEY: u64;

    /// # Safety
    ///
    /// The caller's next steps are this definition's systems, and `state` is their state.
    unsafe fn call(state: *mut Self::State, caller: &mut Caller<'_>);
}

/// A [`SystemDefinition`] whose members are all in the schema `S`.
///
/// # Safety
///
/// The systems of `NODE` are made for `S`, and their states are at their offsets in `State`.
#[doc(hidden)]
pub unsafe trait DefinitionIn<S>: SystemDefinition {
    const NODE: &'static Node;
}

#[doc(hidden)]
pub struct Node {
    pub(super) key: u64,
    /// The number of systems in it.
    pub(super) len: usize,
    pub(super) kind: NodeKind,
    /// For a system of [`AnyWorld`](crate::raw::AnyWorld), which stands in for one that the
    /// schema can't run. It is an empty list to all but `check_members`.
    pub(super) unplaced: Option<&'static (Declaration, &'static Access)>,
}

pub(super) enum NodeKind {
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
    pub(super) name: &'static str,
    pub(super) key: u64,
    /// Tells the instances of a generic system apart, by the members that they use.
    pub(super) access: Option<&'static Access>,
}

/// A generic system's parameters in the schema `S`. It is apart from [`DefinitionIn`] so that
/// two systems can name each other.
#[doc(hidden)]
pub trait Instance<S>: System {
    const ACCESS: &'static Access;
}

impl Target {
    pub const fn of<T: System>() -> Self {
        Self { name: T::Definition::NAME, key: T::Definition::KEY, access: None }
    }

    pub const fn instance<T: Instance<S>, S>(name: &'static str) -> Self {
        Self { name, key: T::Definition::KEY, access: Some(T::ACCESS) }
    }
}

impl Node {
    pub const fn list(key: u64, manner: GroupKind, entries: &'static [Entry]) -> Self {
        let mut len = 0;
        each!(entry in entries => len += entry.node.len);
        Self { key, len, kind: NodeKind::List(entries, manner), unplaced: None }
    }

    /// How many conditions guard the whole of it.
    pub(super) const fn conditions(&self) -> usize {
        match self.kind {
            NodeKind::List([condition, guarded], GroupKind::If(_)) => {
                condition.node.len + guarded.node.conditions()
            }
            _ => 0,
        }
    }

    pub(super) const fn entries(&self) -> &'static [Entry] {
        match self.kind {
            NodeKind::System(..) => &[],
            NodeKind::List(entries, _) => entries,
        }
    }
}
