//! The definition of a system that is one function.
//!
//! rustc checks each impl and each body that a macro emits, but checks a generic impl only once.
//! So `#[system]` only names a [`FunctionSystem`], and the impls here do the rest.

#![allow(unsafe_code, reason = "the executor trusts a node's description of its state")]

use core::marker::PhantomData;

use super::caller::Caller;
use super::direct::Callable;
use super::list::{
    DefinitionIn, GroupKind, Instance, Node, NodeKind, Order, System, SystemDefinition,
};
use crate::meta::Access;
use crate::raw::{AnyWorld, Members, Schema};
use crate::system::{Function, FunctionState, ParamIn, Stepwise, SystemInfo};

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
        kind: NodeKind::System(&SystemInfo::of::<S, F>(), O::ORDERS, Stepwise::of::<S, F>()),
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
