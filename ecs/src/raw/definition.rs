//! The traits that tie a system or a group to its node in a plan, and to the type of its state.
//!
//! rustc checks each impl and each body that a macro emits, but checks a generic impl only once.
//! So `#[system]` only names a [`FunctionSystem`], and `schedule!` and `systems!` write only the type
//! of a [`StateTree`]. The nodes, the offsets and the calls follow from those types here.

use core::marker::PhantomData;
use core::mem::offset_of;

use super::call::Function;
use super::caller::Caller;
use super::list::{GroupKind, Node, NodeKind};
use super::param::ParamIn;
use super::schema::{AnyWorld, Members, Schema};
use super::state::FunctionState;
use super::system::{PerEntityCalls, SystemInfo};
use crate::collections::States;
use crate::meta::{Access, Order, OrderTarget, each};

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

/// A generic system's parameters in the schema `S`. It is apart from [`DefinitionIn`] so that
/// two systems can name each other.
#[doc(hidden)]
pub trait Instance<S>: System {
    const ACCESS: &'static Access;
}

impl OrderTarget {
    pub const fn of<T: System>() -> Self {
        Self { name: T::Definition::NAME, key: T::Definition::KEY, access: None }
    }

    pub const fn instance<T: Instance<S>, S>(name: &'static str) -> Self {
        Self { name, key: T::Definition::KEY, access: Some(T::ACCESS) }
    }
}

/// The definition of the system whose function is `F`. `O` has its [orders](OrdersIn). It is
/// `CALLABLE` if `F::Output` is the return type that the user wrote.
#[doc(hidden)]
pub struct FunctionSystem<F, O, const CALLABLE: bool>(PhantomData<(F, O)>);

/// A system's `after`s and `before`s in the schema `S`.
#[doc(hidden)]
pub trait OrdersIn<S> {
    const ORDERS: &'static [Order];
}

impl<S> OrdersIn<S> for () {
    const ORDERS: &'static [Order] = &[];
}

// SAFETY: it has one system, and `call` passes the whole state as that of one system.
unsafe impl<F: Function, O, const CALLABLE: bool> SystemDefinition
    for FunctionSystem<F, O, CALLABLE>
{
    type State = FunctionState<F::Params>;
    const NAME: &'static str = F::DECLARATION.name;
    const KEY: u64 = F::DECLARATION.key;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(state: *mut Self::State, caller: &mut Caller<'_>) {
        // SAFETY: by this method's contract, the next step is of this system and has this state.
        unsafe { caller.call(state.cast()) }
    }
}

// SAFETY: the node has one system, `F` made for `S`, and `State` is the state of `F`.
unsafe impl<S, F, O, const CALLABLE: bool> DefinitionIn<S> for FunctionSystem<F, O, CALLABLE>
where
    S: Schema,
    F: Function<Params: ParamIn<S>>,
    O: OrdersIn<S>,
{
    const NODE: &'static Node = &Node {
        key: F::DECLARATION.key,
        len: 1,
        kind: NodeKind::System(&SystemInfo::of::<S, F>(), O::ORDERS, PerEntityCalls::of::<S, F>()),
        unplaced: None,
    };
}

// SAFETY: the node has no system.
unsafe impl<F, O, const CALLABLE: bool> DefinitionIn<AnyWorld> for FunctionSystem<F, O, CALLABLE>
where
    F: Function<Params: ParamIn<AnyWorld>>,
{
    const NODE: &'static Node = &Node {
        unplaced: Some(&(F::DECLARATION, F::Params::ACCESS)),
        ..Node::list(F::DECLARATION.key, GroupKind::InOrder, &[])
    };
}

impl<S: Members, T, F, O, const CALLABLE: bool> Instance<S> for T
where
    T: System<Definition = FunctionSystem<F, O, CALLABLE>>,
    F: Function<Params: ParamIn<S>>,
{
    const ACCESS: &'static Access = F::Params::ACCESS;
}

/// The state of the system or group `T`. Its type names only `T`, so a list can hold a public
/// system whose components are private.
#[doc(hidden)]
#[repr(transparent)]
pub struct StateOf<T: System>(<T::Definition as SystemDefinition>::State);

impl<T: System> Default for StateOf<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: System<Definition: SystemDefinition<State: Clone>>> Clone for StateOf<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// A schedule, a stage or a group.
#[doc(hidden)]
pub trait List {
    type Tree;
}

/// The state of the list `L`. Its type names only `L`, so a public list can hold private systems.
#[doc(hidden)]
#[repr(transparent)]
pub struct ListState<L: List>(pub L::Tree);

impl<L: List<Tree: Default>> Default for ListState<L> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<L: List<Tree: Clone>> Clone for ListState<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

/// Where the leaves of a tree are in memory.
#[doc(hidden)]
pub enum TreeLayout {
    Leaf,
    /// Each subtree, with its offset.
    Branch(&'static [(usize, TreeLayout)]),
}

/// A [`StateOf`], a [`ListState`], or the [`States`] of several trees.
///
/// # Safety
///
/// `LAYOUT` gives the offset of each `StateOf` in the type, from left to right. `call` passes the
/// states of their systems to the caller in the same order.
#[doc(hidden)]
pub unsafe trait StateTree {
    const LAYOUT: TreeLayout;

    /// # Safety
    ///
    /// The caller's next steps are the systems of the leaves, and `tree` is their state.
    unsafe fn call(tree: *mut Self, caller: &mut Caller<'_>);
}

// SAFETY: the type is its own only leaf, and `SystemDefinition` vouches for the calls.
unsafe impl<T: System> StateTree for StateOf<T> {
    const LAYOUT: TreeLayout = TreeLayout::Leaf;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(tree: *mut Self, caller: &mut Caller<'_>) {
        // SAFETY: the next steps are the systems of `T`, and the field is their state.
        unsafe { T::Definition::call(&raw mut (*tree).0, caller) }
    }
}

// SAFETY: `ListState` is transparent over the tree, so it has the same leaves at the same offsets.
unsafe impl<L: List<Tree: StateTree>> StateTree for ListState<L> {
    const LAYOUT: TreeLayout = L::Tree::LAYOUT;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn call(state: *mut Self, caller: &mut Caller<'_>) {
        // SAFETY: the next steps are the systems of the tree, and the field is their state.
        unsafe { L::Tree::call(&raw mut (*state).0, caller) }
    }
}

macro_rules! branches {
    ($($tree:ident $at:tt)*) => {
        // SAFETY: both items take the fields in order.
        #[allow(unused_variables, unused_unsafe)]
        unsafe impl<$($tree: StateTree),*> StateTree for States<($($tree,)*)> {
            const LAYOUT: TreeLayout =
                TreeLayout::Branch(&[$((offset_of!(Self, 0.$at), $tree::LAYOUT)),*]);

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn call(tree: *mut Self, caller: &mut Caller<'_>) {
                // SAFETY: each subtree takes its own steps, so the next subtree's steps come next.
                unsafe { $($tree::call(&raw mut (*tree).0.$at, caller);)* }
            }
        }
    };
}

for_each_tuple!(branches);

/// The offset of each of a tree's `LEAVES`, from left to right.
#[doc(hidden)]
pub const fn leaf_offsets<T: StateTree, const LEAVES: usize>() -> [usize; LEAVES] {
    let mut offsets = [0; LEAVES];
    let count = write_offsets(&T::LAYOUT, 0, &mut offsets, 0);
    assert!(count == LEAVES);
    offsets
}

/// Writes from `offsets[next]` on, and returns the index after the last that it wrote.
const fn write_offsets(
    layout: &TreeLayout,
    base: usize,
    offsets: &mut [usize],
    mut next: usize,
) -> usize {
    let TreeLayout::Branch(subtrees) = layout else {
        offsets[next] = base;
        return next + 1;
    };
    each!((offset, subtree) in subtrees => next = write_offsets(subtree, base + *offset, offsets, next));
    next
}
