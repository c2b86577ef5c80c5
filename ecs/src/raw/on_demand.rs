//! Binding a system or a group to a world for one run, with fresh state and no schedule.

use core::marker::PhantomData;

use super::call::{Function, invoke_on, invoke_once};
use super::context::WorldCell;
use super::definition::{FunctionSystem, StateOf, System, SystemIn};
use super::dispatch::{BoundPlan, BoundStep};
use super::list::{Node, NodeKind};
use super::param::ParamIn;
use super::plan::{Step, plan_in_order};
use super::query::Invariant;
use super::schema::Schema;
use super::state::FunctionState;
use super::system::SystemInfo;
use super::world::World;
use crate::entity::{Entity, Location};
use crate::meta::{Rule, each};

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
        unsafe { invoke_on::<S, P, F>(state, world, at) }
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

    /// Calls a for-each system for one entity, if that is alive and matches.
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
