//! Lists of systems, as constant trees.

#![allow(unsafe_code, reason = "the executor trusts a list's description of its state")]

use super::budget::Budget;
use super::caller::Caller;
use crate::meta::{Access, each};
use crate::raw::{AnyWorld, Members, Schema};
use crate::system::{Declaration, Function, ParamIn, Stepwise, SystemInfo};

/// What a schedule can list: a [`#[system]`](macro@crate::system) function, or a group made
/// by [`systems!`](crate::systems).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system",
    note = "put `#[system]` on a function, or make a group with `systems!`"
)]
pub trait System {
    #[doc(hidden)]
    type State: Default + Send;
    #[doc(hidden)]
    const NAME: &'static str;
    /// Equal for the same function or group, whatever its type arguments.
    #[doc(hidden)]
    const KEY: u64;
}

/// A [`System`] that can run on a `World<S>`.
///
/// # Safety
///
/// Only the macros may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system",
    note = "put `#[system]` on a function, or make a group with `systems!`"
)]
pub unsafe trait SystemIn<S>: System {
    /// Its systems are made for `S`, and their states are at their offsets in `State`.
    #[doc(hidden)]
    const NODE: &'static Node;

    /// Has the caller run each of its systems. A group has its own.
    ///
    /// # Safety
    ///
    /// The caller's next steps are those of `NODE`, and this is their state.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(state: *mut Self::State, caller: &mut Caller<'_>) {
        if let Some(system) = const { Self::NODE.single_system() } {
            // SAFETY: the caller's promise.
            unsafe { caller.call(system, state.cast()) }
        }
    }
}

#[doc(hidden)]
pub struct Node {
    pub(super) key: u64,
    /// The number of systems in it.
    pub(super) len: usize,
    pub(super) kind: NodeKind,
    /// For a system of [`AnyWorld`], which stands in for one that the schema can't run. It is
    /// an empty list to all but `check_members`.
    pub(super) unplaced: Option<&'static (Declaration, &'static Access)>,
}

/// A schema that has all that the function `F` uses, or [`AnyWorld`].
///
/// # Safety
///
/// If `NODE` is a system, it is `F` made for this schema.
#[doc(hidden)]
pub unsafe trait CanRun<F>: Members {
    const NODE: Node;
}

// SAFETY: it is `F` made for `S`.
unsafe impl<S: Schema, F: Function<Params: ParamIn<S>>> CanRun<F> for S {
    const NODE: Node = Node {
        key: 0,
        len: 1,
        kind: NodeKind::System(&SystemInfo::of::<S, F>(), &[], Stepwise::of::<S, F>()),
        unplaced: None,
    };
}

// SAFETY: it is no system.
unsafe impl<F: Function<Params: ParamIn<Self>>> CanRun<F> for AnyWorld {
    const NODE: Node = Node {
        unplaced: Some(&(F::DECLARATION, F::Params::ACCESS)),
        ..Node::list(0, GroupKind::InOrder, &[])
    };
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

/// A generic system's parameters in the schema `S`. It is apart from [`SystemIn`] so that
/// two systems can name each other.
#[doc(hidden)]
pub trait Instance<S>: System {
    const ACCESS: &'static Access;
}

impl Target {
    pub const fn of<T: System>() -> Self {
        Self { name: T::NAME, key: T::KEY, access: None }
    }

    pub const fn instance<T: Instance<S>, S>(name: &'static str) -> Self {
        Self { name, key: T::KEY, access: Some(T::ACCESS) }
    }
}

impl Node {
    pub const fn system<S: CanRun<F>, F>(key: u64, order: &'static [Order]) -> Self {
        let mut node = Self { key, ..S::NODE };
        if let NodeKind::System(_, own, _) = &mut node.kind {
            *own = order;
        }
        node
    }

    pub const fn list(key: u64, manner: GroupKind, entries: &'static [Entry]) -> Self {
        let mut len = 0;
        each!(entry in entries => len += entry.node.len);
        Self { key, len, kind: NodeKind::List(entries, manner), unplaced: None }
    }

    const fn single_system(&self) -> Option<&'static SystemInfo> {
        if let NodeKind::System(system, ..) = self.kind { Some(system) } else { None }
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
