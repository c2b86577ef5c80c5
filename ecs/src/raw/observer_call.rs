//! Making an [`Observer`] of a system, and calling it.

use alloc::boxed::Box;
use core::ptr;

use super::borrow_tracker;
use super::call::{Function, invoke_on};
use super::context::{Phase, WorldCell};
use super::definition::{FunctionSystem, System};
use super::matcher::Matcher;
use super::observer::{Observer, ObserverState, Occurrence, PendingRun};
use super::param::{FlagsOf, ParamIn, SystemParam};
use super::schema::Schema;
use super::state::{ChunkStates, FunctionState, run_phase};
use super::system_info::SystemInfo;
use super::world::World;
use crate::entity::Location;
use crate::meta::{Access, Diagnostic, Rule, any, check_system, propagate};
use crate::progress::Report;
use crate::time::Allowance;

/// A system that can be an observer in the schema `S`.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
#[doc(hidden)]
pub unsafe trait ObserverIn<S> {
    const OBSERVER: Observer;
}

/// The observers that a module lists, made for the schema `S`.
///
/// # Safety
///
/// Each of them is from [`ObserverIn<S>`].
#[doc(hidden)]
pub unsafe trait ObserversIn<S> {
    const OBSERVERS: &'static [Observer] = &[];
}

// SAFETY: both functions are made for `S` and for the state of `F`. The moment and the member are
// those of the parameter that gets the occurrence.
unsafe impl<S, T, F, P, O, const CALLABLE: bool> ObserverIn<S> for T
where
    S: Schema,
    T: System<Definition = FunctionSystem<F, O, CALLABLE>>,
    F: Function<Params = P>,
    P: ParamIn<S, Input = Occurrence> + 'static,
{
    const OBSERVER: Observer = {
        // Any other system fails `check_observer`, and so never runs.
        let (moment, member) = match P::ACCESS.children() {
            [Access::Observes(moment, member), ..] => (*moment, member.index()),
            _ => (crate::meta::Moment::Trigger, usize::MAX),
        };
        Observer {
            name: F::DECLARATION.name,
            moment,
            member,
            defers: FlagsOf::<S, P>::FLAGS.defers,
            run: run::<S, P, F>,
            run_phase: |world, state, phase, report| {
                // SAFETY: the pointer is to a `World<S>` that is borrowed mutably, and `run` made the state.
                unsafe {
                    let world = WorldCell::new(&mut *world.cast::<World<S>>());
                    run_phase::<S, P>(
                        ptr::from_mut(&mut *state.0).cast(),
                        world,
                        Phase::World(phase),
                        report,
                    );
                }
            },
        }
    };
}

/// The first reason why a system can't be an observer, in a schema with these rules.
pub const fn check_observer(system: &SystemInfo, rules: &[Rule]) -> Option<Diagnostic> {
    let declared = &system.declaration;
    propagate!(check_system(declared.name, declared.parameters, system.access, rules));
    let problem = if !matches!(system.access.children(), [Access::Observes(..), ..]) {
        "observes nothing; make its first parameter `OnAdd<C>`, `OnReplace<C>`, `OnRemove<C>`, `OnLink<R>`, `OnUnlink<R>` or `On<E>`"
    } else if declared.condition || declared.returns.is_some() {
        "returns a value that nothing could take; make it a `#[system]` that returns `()` or a `Result<(), E>` where `E: Debug`"
    } else if system.flags.follows {
        "has no last run to count from, so it can't read events or changes; observe those too, or read them in a scheduled system"
    } else if has_local(system.access) {
        "keeps nothing from one call to the next, so it can't take `Local`; use a resource, which snapshots and saves include"
    } else if system.flags.reordered {
        "runs for one entity, so `Shuffled` has nothing to order; remove it"
    } else if takes_the_world(system.access) {
        "runs in the middle of a change, so it can't take `&mut World`; take `Commands`"
    } else {
        return None;
    };
    Some(Diagnostic::format("observer `{}` {}", &[declared.name, problem]))
}

const fn has_local(access: &Access) -> bool {
    matches!(access, Access::Local) || any!(child in access.children() => has_local(child))
}

const fn takes_the_world(access: &Access) -> bool {
    matches!(access, Access::World) || any!(child in access.children() => takes_the_world(child))
}

/// # Safety
///
/// As for the field `run` of an [`Observer`].
unsafe fn run<S: Schema, P: ParamIn<S, Input = Occurrence> + 'static, F: Function<Params = P>>(
    world: *mut (),
    position: usize,
    at: Location,
    occurrence: Occurrence,
) {
    let system = const { &SystemInfo::of::<S, F>() };
    assert!(const { check_observer(&SystemInfo::of::<S, F>(), S::RULES).is_none() });
    // SAFETY: the pointer is to a `World<S>` that is borrowed mutably.
    let world = unsafe { &mut *world.cast::<World<S>>() };
    if !P::MATCHER.0.matches(&world.core.storage, at) {
        return;
    }
    world.core.assert_none_lent(core::iter::once(system));
    if const { FlagsOf::<S, P>::FLAGS.timed } {
        world.core.state.timeline.start();
    }
    if const { !FlagsOf::<S, P>::FLAGS.defers } {
        let state = &mut FunctionState::<P>::default();
        // SAFETY: the state is that of `P`, and the entity is at `at` and matches.
        return unsafe {
            call::<S, P, F>(system, world, ptr::from_mut(state).cast(), at, occurrence)
        };
    }
    // The state is in the queue during the call, so that a panic's commands are discarded with the rest.
    let queue = &mut world.core.observers;
    let spare = queue.spare.get_mut(position).and_then(|spare| spare.pop());
    let state = spare.unwrap_or_else(|| ObserverState(Box::new(FunctionState::<P>::default())));
    let run =
        queue.pending.push_mut(PendingRun { observer: position, depth: queue.chain.len(), state });
    let state = ptr::from_mut(&mut *run.state.0).cast();
    // SAFETY: only this function makes the states of this position, so the state is that of `P`. It is
    // on the heap, and no parameter reaches the queue. The entity is at `at` and matches.
    let commands = unsafe {
        call::<S, P, F>(system, world, state, at, occurrence);
        ChunkStates::<P::State>::get(state, 0).command_count.get()
    };
    let queue = &mut world.core.observers;
    if const { !FlagsOf::<S, P>::FLAGS.sends }
        && commands == 0
        && let Some(idle) = queue.pending.pop()
    {
        queue.recycle(position, idle.state);
    }
}

/// # Safety
///
/// `state` is a `FunctionState<P>` that nothing else is using. The system is `F`, and has passed
/// `check_observer`. The entity at `at` matches it, and the occurrence is of what it observes.
#[inline(always)]
unsafe fn call<S: Schema, P: ParamIn<S, Input = Occurrence>, F: Function<Params = P>>(
    system: &'static SystemInfo,
    world: &mut World<S>,
    state: *mut u8,
    at: Location,
    occurrence: Occurrence,
) {
    let brackets = const { FlagsOf::<S, P>::FLAGS.brackets_runs() };
    // SAFETY: the world is borrowed mutably, on its own thread, so the system may borrow what it
    // declares. It takes neither `&mut World` nor a journal.
    let output = unsafe {
        if let Some(count_run) = system.count_run {
            count_run(state, &mut world.core.state.counters);
        }
        <P as SystemParam>::set_input(
            &mut ChunkStates::<P::State>::get(state, 0).state,
            occurrence,
        );
        let world = WorldCell::new(world);
        if brackets {
            run_phase::<S, P>(
                state,
                world,
                Phase::BeforeRun(Allowance::UNLIMITED),
                &mut Report::default(),
            );
        }
        borrow_tracker::before(core::iter::once(system), &world.core().storage);
        let output = invoke_on::<S, P, F>(state, world, at);
        borrow_tracker::after(core::iter::once(system), &world.core().storage);
        if brackets {
            run_phase::<S, P>(state, world, Phase::AfterRun, &mut Report::default());
        }
        output
    };
    if let Err(error) = F::outcome(output) {
        let error = crate::error::Error::System {
            system: system.declaration.name,
            entity: Some(occurrence.entity),
            error: crate::error::SystemError(error.into()),
        };
        world.core.state.observer_error.get_or_insert(error);
    }
}
