//! Running a system or a group with no schedule.

use core::mem;

use super::checks::{check_addressed, check_systems};
use super::executor::{DiscardOnDrop, Executor};
use super::step_state::StepState;
use crate::entity::Entity;
use crate::error::{Error, Skipped};
use crate::meta::{Diagnostic, Rule, emit_error, propagate};
use crate::progress::{Report, WorldPhase};
use crate::raw::{
    BoundPlan, BoundStep, CallableIn, Schema, Step, SystemIn, SystemInfo, World, bind_callable,
    bind_group, first_missing,
};
use crate::time::Allowance;

impl<S: Schema> World<S> {
    /// Runs one system or group now, with fresh state, and applies its commands. Its `after`
    /// and `before` play no part. It reads the events that are still kept, and to it every
    /// tracked component is new.
    ///
    /// # Errors
    ///
    /// The first that it returns, or else that an observer has. For commands that can't be carried out, see
    /// [`skipped`](Self::skipped).
    pub fn run<T: SystemIn<S>>(&mut self) -> Result<(), Error> {
        const { emit_error(&check_systems(T::NODE, S::RULES)) };
        let outcome = bind_group::<S, T, _>(self, run_in_order);
        outcome.and(self.take_observer_error().map_or(Ok(()), Err))
    }

    /// The commands and events that could not be carried out, of the last system that was run
    /// with no schedule, or of the observers of a later call on the world.
    pub fn skipped(&self) -> &[Skipped] {
        &self.state().skipped
    }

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
        bind_callable::<S, T, _>(self, input, |plan, system| call(plan, |step| system.once(step)))
    }

    /// Runs a per-entity system on one entity, and returns what it returns.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`] or [`Error::NoMatch`].
    pub fn run_on<T: CallableIn<S, Input = ()>>(
        &mut self,
        entity: Entity,
    ) -> Result<T::Output, Error> {
        const { emit_error(&check_call(T::SYSTEM, S::RULES, true)) };
        call_on::<S, T>(self, entity, ())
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
        call_on::<S, T>(self, entity, input)
    }
}

const fn check_call(system: &SystemInfo, rules: &[Rule], on_entity: bool) -> Option<Diagnostic> {
    let declared = &system.declaration();
    propagate!(system.check(rules));
    propagate!(check_addressed(system));
    let problem = match (system.per_entity(), on_entity) {
        (true, false) => {
            "runs for each entity, so it has no one result; call `run_on` or `run_on_with` for one entity, or take a `Query`"
        }
        (false, true) => "has no terms or filters, so it can't run on an entity; call `run_with`",
        _ => return None,
    };
    Some(Diagnostic::format("system `{}` {}", &[declared.name, problem]))
}

fn run_in_order(mut plan: BoundPlan<'_>) -> Result<(), Error> {
    let mut executor = Executor::new(plan.steps());
    start_clock_if_needed(&mut plan);
    executor.attach(plan.reborrow())?;
    let result = executor.run_all(plan.reborrow());
    plan.world_state_mut().skipped = executor.report.skipped;
    result
}

fn start_clock_if_needed(plan: &mut BoundPlan<'_>) {
    if plan.steps().iter().any(Step::is_timed) {
        plan.world_state_mut().timeline.start();
    }
}

fn call_on<S: Schema, T: CallableIn<S>>(
    world: &mut World<S>,
    entity: Entity,
    input: T::Input,
) -> Result<T::Output, Error> {
    world.state_mut().skipped.clear();
    let at = world.storage().slots().find(entity);
    let at = at.ok_or(Error::NoSuchEntity { entity, component: None })?;
    let output = bind_callable::<S, T, _>(world, input, |plan, system| {
        call(plan, |step| system.on(step, entity))
    });
    output.ok_or_else(|| {
        let missing = first_missing(T::SYSTEM.access(), world.storage(), at);
        Error::NoMatch { system: T::SYSTEM.declaration().name, entity, missing }
    })
}

/// Takes the only step of a plan through its phases, around `invoke`.
fn call<O>(mut plan: BoundPlan<'_>, invoke: impl FnOnce(&mut BoundStep<'_>) -> O) -> O {
    let (mut state, mut report) = (StepState::new(&plan.steps()[0]), Report::default());
    start_clock_if_needed(&mut plan);
    plan.count_runs(0..1);
    plan.run_phase(0..1, WorldPhase::Attach, &mut report);
    let mut on_panic = DiscardOnDrop(plan.reborrow(), 0..1);
    let mut step = on_panic.0.step(0);
    // A new reader has missed nothing, so `begin` has no error to return.
    state.begin(&mut step, Allowance::UNLIMITED);
    let output = invoke(&mut step);
    state.end(&mut step);
    on_panic.0.run_phase(0..1, WorldPhase::Apply, &mut report);
    mem::forget(on_panic);
    plan.world_state_mut().skipped = report.skipped;
    output
}
