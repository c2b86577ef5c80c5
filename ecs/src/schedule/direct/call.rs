//! Calling one system with an input, for what it returns.

use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{Diagnostic, Rule, check_system, emit_error, propagate};
use crate::raw::{Schema, World, first_missing};
use crate::schedule::plan::Step;
use crate::schedule::progress::Progress;
use crate::schedule::subject::{DropCommands, Subject};
use crate::system::{
    Function, FunctionState, ParamIn, Phase, Report, SystemInfo, invoke_on, invoke_once,
};

impl<S: Schema> World<S> {
    /// Runs a system as [`run`](Self::run) does, with an input for its [`In`](crate::In), and
    /// returns what it returns. For one that has no `In`, pass `()`.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// # #[derive(Schema)] #[schema(components(Health))] struct Game;
    /// #[system]
    /// fn count_weaker(In(limit): In<i32>, all: Query<&Health>) -> usize {
    ///     all.iter().filter(|health| health.0 < limit).count()
    /// }
    ///
    /// let mut world = World::<Game>::new();
    /// world.spawn_batch([Health(3), Health(9)]);
    /// assert_eq!(world.run_with::<count_weaker>(5), 1);
    /// ```
    pub fn run_with<T: CallableIn<S>>(&mut self, input: T::Input) -> T::Output {
        const { emit_error(&check_call(T::SYSTEM, S::RULES, false)) };
        // SAFETY: just checked.
        unsafe { call::<S, T, _>(self, input, |subject| T::once(subject)) }
    }

    /// Runs a for-each system on one entity, and returns what it returns.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`] or [`Error::NoMatch`].
    pub fn run_on<T: CallableIn<S, Input = ()>>(
        &mut self,
        entity: Entity,
    ) -> Result<T::Output, Error> {
        const { emit_error(&check_call(T::SYSTEM, S::RULES, true)) };
        // SAFETY: just checked.
        unsafe { call_on::<S, T>(self, entity, ()) }
    }

    /// As [`run_on`](Self::run_on), with an input for its [`In`](crate::In).
    ///
    /// # Errors
    ///
    /// As for `run_on`.
    pub fn run_on_with<T: CallableIn<S>>(
        &mut self,
        entity: Entity,
        input: T::Input,
    ) -> Result<T::Output, Error> {
        const { emit_error(&check_call(T::SYSTEM, S::RULES, true)) };
        // SAFETY: just checked.
        unsafe { call_on::<S, T>(self, entity, input) }
    }
}

/// Names the function behind a system.
#[doc(hidden)]
pub trait Callable {
    type Function: Function;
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
#[allow(clippy::missing_safety_doc, reason = "as for the functions of `SystemInfo`")]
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
    unsafe fn once(subject: Subject) -> Self::Output;
    #[doc(hidden)]
    unsafe fn on(subject: Subject, at: Location) -> Option<Self::Output>;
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

    unsafe fn once(subject: Subject) -> F::Output {
        // SAFETY: the caller's promise.
        unsafe { invoke_once::<S, F>(subject.state, subject.core) }
    }

    unsafe fn on(subject: Subject, at: Location) -> Option<F::Output> {
        // SAFETY: the caller's promise.
        unsafe { invoke_on::<S, P, F>(subject.state, subject.core, at) }
    }
}

const fn check_call(system: &SystemInfo, rules: &[Rule], on_entity: bool) -> Option<Diagnostic> {
    let declared = &system.declaration;
    propagate!(check_system(declared.name, declared.parameters, system.access, rules));
    let problem = match (system.per_entity, on_entity) {
        (true, false) => {
            "` runs for each entity, so it has no one result; call `run_on` or `run_on_with` for one entity, or take a `Query`"
        }
        (false, true) => "` has no terms or filters, so it can't run on an entity; call `run_with`",
        _ => return None,
    };
    Some(Diagnostic::new(&["system `", declared.name, problem]))
}

/// # Safety
///
/// `check_call` passes for an entity.
unsafe fn call_on<S: Schema, T: CallableIn<S>>(
    world: &mut World<S>,
    entity: Entity,
    input: T::Input,
) -> Result<T::Output, Error> {
    world.core.state.skipped.clear();
    let at = world.core.storage.slots.find(entity);
    let at = at.ok_or(Error::NoSuchEntity { entity, component: None })?;
    // SAFETY: the caller's promise, and nothing moves the entity before the call.
    let output = unsafe { call::<S, T, _>(world, input, |subject| T::on(subject, at)) };
    output.ok_or_else(|| {
        let missing = first_missing(T::SYSTEM.access, &world.core.storage, at);
        Error::NoMatch { system: T::SYSTEM.declaration.name, entity, missing }
    })
}

/// Takes a system with fresh state through its phases, around `invoke`.
///
/// # Safety
///
/// `check_call` passes.
unsafe fn call<S: Schema, T: CallableIn<S>, O>(
    world: &mut World<S>,
    input: T::Input,
    invoke: impl Fn(Subject) -> O,
) -> O {
    let steps = &[Step { system: T::SYSTEM, ..Step::BLANK }];
    if steps[0].is_timed() {
        world.core.state.timeline.start();
    }
    let (mut state, mut report, mut output) = (T::state(input), Report::default(), None);
    let subject = Subject::new(world, &mut state);
    // SAFETY: the caller's promise, and both borrows are mutable. A new reader has missed
    // nothing, so there is no failure to hear of.
    unsafe {
        subject.take_turns(steps, Phase::Attach, &mut report);
        let on_panic = DropCommands(steps, subject);
        let mut run = || output = Some(invoke(subject));
        Progress::new(&steps[0]).run(&steps[0], subject, None, &mut run, &|_| {});
        subject.take_turns(steps, Phase::Apply, &mut report);
        core::mem::forget(on_panic);
    }
    world.core.state.skipped = report.skipped;
    output.expect("it has run")
}
