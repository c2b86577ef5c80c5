//! The traits that tie a system or a group to its node in a plan, and to the type of its state.
//! With those, a system or a group can also be bound to a world for one run.
//!
//! rustc checks each impl and each body that a macro emits, but checks a generic impl only once.
//! So `#[system]` only names a [`FunctionSystem`], and `schedule!` and `systems!` write only the type
//! of a [`StateTree`]. The nodes, the offsets and the calls follow from those types here.

use core::marker::PhantomData;
use core::mem::offset_of;

use super::call::{Function, invoke_on, invoke_once};
use super::context::WorldCell;
use super::dispatch::{BoundPlan, BoundStep, Caller};
use super::matcher::Matcher;
use super::param::ParamIn;
use super::plan::{GroupKind, Node, NodeKind, Step, plan_in_order};
use super::query::Invariant;
use super::schema::{AnyWorld, Members, Schema};
use super::state::FunctionState;
use super::system_info::{PerEntityCalls, SystemInfo};
use super::world::World;
use crate::collections::States;
use crate::entity::{Entity, Location};
use crate::meta::{Access, Order, OrderTarget, Rule, each};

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

/// Names the function behind a system.
#[doc(hidden)]
pub trait Callable {
    type Function: Function;
}

/// The definition of a system that can be run on demand.
#[doc(hidden)]
pub trait CallableDefinition {
    type Function: Function;
}

impl<F: Function, O> CallableDefinition for FunctionSystem<F, O, true> {
    type Function = F;
}

#[diagnostic::do_not_recommend]
impl<T: System<Definition: CallableDefinition>> Callable for T {
    type Function = <T::Definition as CallableDefinition>::Function;
}

/// A [`#[system]`](macro@crate::system) function that can be run on demand on a `World<S>`.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be run on demand",
    label = "not a `#[system]` function",
    note = "a group has no input or output, and a function's return type must be named and borrow nothing"
)]
#[allow(clippy::missing_safety_doc, reason = "the contract is at the top of `call.rs`")]
pub unsafe trait CallableIn<S> {
    /// The `T` of its [`In<T>`](crate::In), or `()`.
    type Input;
    /// Its return type.
    type Output;
    #[doc(hidden)]
    type State;
    #[doc(hidden)]
    const SYSTEM: &'static SystemInfo;
    #[doc(hidden)]
    fn state(input: Self::Input) -> Self::State;
    #[doc(hidden)]
    unsafe fn once(state: *mut u8, world: WorldCell<'_>) -> Self::Output;
    #[doc(hidden)]
    unsafe fn on(state: *mut u8, world: WorldCell<'_>, at: Location) -> Option<Self::Output>;
}

// SAFETY: the state and the calls are those of the function that `SYSTEM` describes.
unsafe impl<S, T, F, P> CallableIn<S> for T
where
    S: Schema,
    T: Callable<Function = F>,
    F: Function<Params = P>,
    P: ParamIn<S>,
{
    type Input = P::Input;
    type Output = F::Output;
    type State = FunctionState<P>;
    const SYSTEM: &'static SystemInfo = &SystemInfo::of::<S, F>();

    fn state(input: P::Input) -> Self::State {
        FunctionState::with_input(input)
    }

    unsafe fn once(state: *mut u8, world: WorldCell<'_>) -> F::Output {
        // SAFETY: this method has the contract in `call.rs`, for the state and the schema of `F`.
        unsafe { invoke_once::<S, F>(state, world) }
    }

    unsafe fn on(state: *mut u8, world: WorldCell<'_>, at: Location) -> Option<F::Output> {
        // SAFETY: this method has the contract in `call.rs`, for the state and the schema of `F`.
        // The entity is tested before its terms are fetched.
        unsafe {
            let matches = P::MATCHER.0.matches(&world.core().storage, at);
            matches.then(|| invoke_on::<S, P, F>(state, world, at))
        }
    }
}

/// Whether every system of a node passes `check_system`, which the soundness of a run rests on.
const fn is_sound(node: &Node, rules: &[Rule]) -> bool {
    each!(entry in node.entries() => if !is_sound(entry.node, rules) {
        return false;
    });
    !matches!(node.kind, NodeKind::System(system, ..) if system.check(rules).is_some())
}

/// The caller's own constant check reports the mistake, and so stops the build first.
const UNCHECKED: &str = "a system that fails its checks can't run";

/// Passes `run` the systems of `T`, each in a wave of its own.
pub fn bind_group<S: Schema, T: SystemIn<S>, R>(
    world: &mut World<S>,
    run: impl FnOnce(BoundPlan<'_>) -> R,
) -> R {
    assert!(const { is_sound(T::NODE, S::RULES) }, "{UNCHECKED}");
    let (steps, mut state) = (plan_in_order(T::NODE), StateOf::<T>::default());
    // SAFETY: `SystemIn` vouches that the node is made for `S` and for this state. Each system has
    // passed its checks, and no two share a wave.
    run(unsafe { BoundPlan::from_parts(world, &mut state, &steps) })
}

/// Passes `run` a plan whose only step is `T` with this input, and the means to get its output.
pub fn bind_callable<S: Schema, T: CallableIn<S>, R>(
    world: &mut World<S>,
    input: T::Input,
    run: impl FnOnce(BoundPlan<'_>, Invoker<'_, S, T>) -> R,
) -> R {
    assert!(const { T::SYSTEM.check(S::RULES).is_none() }, "{UNCHECKED}");
    let (steps, mut state) = ([Step { system: T::SYSTEM, ..Step::BLANK }], T::state(input));
    // SAFETY: `CallableIn` vouches that the system is made for `S` and for this state, and the
    // system has passed its checks.
    let plan = unsafe { BoundPlan::from_parts(world, &mut state, &steps) };
    let invoker = Invoker { state: plan.state, system: PhantomData };
    run(plan, invoker)
}

/// Calls the system `T` for its output. Its methods panic for any step but the one that it came with.
pub struct Invoker<'a, S, T> {
    /// The address of a live `T::State`, which has a size and so is no other step's state.
    state: *mut u8,
    system: Invariant<(&'a (), S, T)>,
}

impl<S: Schema, T: CallableIn<S>> Invoker<'_, S, T> {
    /// Calls a system that has no terms.
    pub fn once(&self, step: &mut BoundStep<'_>) -> T::Output {
        step.enter(|state, world| {
            assert!(state == self.state && !T::SYSTEM.per_entity);
            // SAFETY: the step is that of `T`, so it may borrow what `T` declares from a world of `S`.
            unsafe { T::once(state, world) }
        })
    }

    /// Calls a per-entity system for one entity, if that is alive and matches.
    pub fn on(&self, step: &mut BoundStep<'_>, entity: Entity) -> Option<T::Output> {
        let at = step.world().storage.slots.find(entity)?;
        step.enter(|state, world| {
            assert!(state == self.state && T::SYSTEM.per_entity);
            // SAFETY: the step is that of `T`, so it may borrow what `T` declares from a world of `S`.
            // The location was just found in that world.
            unsafe { T::on(state, world, at) }
        })
    }
}
