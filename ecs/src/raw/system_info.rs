//! What a schedule's constant table holds for one system.
//!
//! Each `unsafe fn` here has the contract at the top of `call.rs`, to which the numbers refer.

use alloc::boxed::Box;

use super::call::{
    Body, Call, Failed, Failure, Function, Job, OnChosenKernel, PromisingCall, SystemFacts,
    invoke_on, needs_generations, test,
};
use super::context::{Phase, WorldCell};
use super::kernel::gains_from_tuning;
use super::matcher::{Matcher, Matches};
use super::param::{FlagsOf, ParamIn, SystemParam};
use super::schema::Schema;
use super::state::{ChunkStates, run_phase};
use super::storage::Storage;
use super::sweep::Candidates;
use super::term::QueryData;
use super::world::Core;
use crate::entity::Location;
use crate::meta::{
    Access, Declaration, Diagnostic, KeepAlive, Rule, SystemFlags, check_system, in_release,
};
use crate::progress::{Counters, Report};

fn stable_id<F: Function>() -> u64 {
    F::DECLARATION.stable_id(core::any::type_name::<F>())
}

unsafe fn count_run<F: Function>(state: *mut u8, counts: &mut Counters) {
    // SAFETY: the state is the system's, and nothing else is using it (1).
    unsafe { ChunkStates::<<F::Params as SystemParam>::State>::current_run(state) }
        .count(stable_id::<F>, counts);
}

type RunJob = unsafe fn(*mut u8, WorldCell<'_>, &Job) -> Failed;

/// The functions that run `B`, where the settings choose the portable kernel and the tuned one.
const fn builds<F: Function, B: Body>(is_tuned: bool, per_entity: bool) -> [RunJob; 2] {
    if !is_tuned {
        [F::portable::<B>; 2]
    } else if cfg!(debug_assertions) && per_entity {
        [F::portable::<OnChosenKernel<B>>; 2]
    } else {
        [F::portable::<B>, F::tuned::<B>]
    }
}

/// One system's facts and functions, for the schema that it was made for.
pub struct SystemInfo {
    pub(super) declaration: Declaration,
    pub(super) access: &'static Access,
    pub(super) flags: SystemFlags,
    /// Whether the system must run on the calling thread, in order with the other pinned systems.
    pub(super) pinned: bool,
    /// Runs one job: on the portable kernel, and on the tuned one.
    pub(super) run: [RunJob; 2],
    /// Whether the system's loop is built a second time, for the tuned kernel.
    has_tuned_build: bool,
    /// Where the system's rows are, for 64 tables at a time.
    pub(super) candidates: fn(&Storage, usize) -> Candidates,
    /// For a system whose rows can be spread over threads: prepares the state for this many chunks.
    pub(super) spreading: Option<unsafe fn(*mut u8, usize)>,
    /// Whether the system can share a pass over the entities with its neighbours.
    pub(super) fuses: bool,
    /// Whether the system's tables must [cache their generations](Storage::cache_generations) before it runs.
    pub(super) needs_generations: bool,
    /// For a system that has a reader which expires.
    pub(super) stable_id: Option<fn() -> u64>,
    /// For a system whose runs the world counts. It needs all of the system's state, and no world.
    pub(super) count_run: Option<unsafe fn(*mut u8, &mut Counters)>,
    /// For a system whose parameters have work to do between its calls.
    pub(super) run_phase: Option<RunPhase>,
    /// For a condition.
    pub(super) test: Option<unsafe fn(*mut u8, WorldCell<'_>) -> bool>,
    pub(super) per_entity: bool,
    _facts: Option<KeepAlive>,
}

/// Takes a system's parameters through one phase. The caller may borrow as much of the world as
/// the phase says.
type RunPhase = unsafe fn(*mut u8, WorldCell<'_>, Phase, &mut Report);

/// The calls of a per-entity system that take an entity at a time. They are kept outside
/// [`SystemInfo`] so that their code is built only for a system that has a budget or is addressed.
#[derive(Clone, Copy)]
pub struct PerEntityCalls {
    pub(super) for_each_match: fn(&Core, &mut dyn FnMut(u32)),
    pub(super) matches: fn(&Storage, Location) -> bool,
    /// The entity must have what the system's terms need.
    pub(super) run: unsafe fn(*mut u8, WorldCell<'_>, Location) -> Option<Box<Failure>>,
}

impl PerEntityCalls {
    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        Self {
            for_each_match: |core, found| {
                Matches { storage: &core.storage, matcher: F::Params::MATCHER.0 }.for_each(found)
            },
            matches: |storage, at| F::Params::MATCHER.0.matches(storage, at),
            run: |state, world, at| {
                // SAFETY: the field is an `unsafe fn` with the contract of `invoke_on`. The core is
                // only shared (3).
                let (output, core) =
                    unsafe { (invoke_on::<S, _, F>(state, world, at), world.core()) };
                let entity = Some(core.storage.slots.handle(at.index));
                F::outcome(output).err().map(|error| Box::new(Failure { error, entity }))
            },
        }
    }
}

impl SystemInfo {
    getters!(access: &'static Access, pinned: bool, per_entity: bool, has_tuned_build: bool, stable_id: Option<fn() -> u64>);

    pub(crate) const fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    #[inline(always)]
    pub(crate) const fn flags(&self) -> &SystemFlags {
        &self.flags
    }

    /// The first mistake in the system's signature, for a schema with these rules.
    pub(crate) const fn check(&self, rules: &[Rule]) -> Option<Diagnostic> {
        check_system(self.declaration.name, self.declaration.parameters, self.access, rules)
    }

    /// Whether the system's rows can be spread over threads.
    pub(crate) const fn spreads(&self) -> bool {
        self.spreading.is_some()
    }

    /// Fills a constant table until its real entries are known.
    pub(super) const IDLE: Self = Self {
        declaration: Declaration {
            name: "",
            module: "",
            key: 0,
            parameters: &[],
            serial: true,
            main_thread: true,
            condition: false,
            loops: false,
            returns: None,
        },
        access: Access::NOTHING,
        flags: SystemFlags::of(Access::NOTHING),
        pinned: true,
        run: [|_, _, _| None; 2],
        has_tuned_build: false,
        candidates: |_, _| Candidates::Tables(0),
        spreading: None,
        fuses: false,
        needs_generations: false,
        stable_id: None,
        count_run: None,
        run_phase: None,
        test: None,
        per_entity: false,
        _facts: None,
    };

    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        let declaration = F::DECLARATION;
        let flags = *FlagsOf::<S, F::Params>::FLAGS;
        // A system that writes nothing is there for its side effects.
        let pinned = declaration.main_thread || flags.main_thread || !flags.writes;
        let per_entity = <F::Params as SystemParam>::Data::PER_ENTITY;
        let spreads = per_entity && !(pinned || declaration.serial || flags.ordered);
        let is_driven = <<F::Params as SystemParam>::Data as QueryData>::Matcher::DRIVEN;
        let prepare = match flags.gathers {
            true => ChunkStates::prepare_and_fork::<S, F::Params>,
            false => ChunkStates::<<F::Params as SystemParam>::State>::prepare,
        };
        let is_tuned = gains_from_tuning::<<F::Params as SystemParam>::Data>()
            && (per_entity || declaration.loops);
        Self {
            declaration,
            access: F::Params::ACCESS,
            flags,
            pinned,
            run: match flags.reserves_later() {
                true => builds::<F, PromisingCall<S, F>>(is_tuned, per_entity),
                false => builds::<F, Call<S, F>>(is_tuned, per_entity),
            },
            has_tuned_build: is_tuned,
            candidates: match per_entity {
                true => |storage, word| Candidates::of(F::Params::MATCHER.0, storage, word),
                false => Self::IDLE.candidates,
            },
            spreading: if spreads { Some(prepare) } else { None },
            fuses: spreads && !(is_driven || flags.reaches_others || flags.follows),
            needs_generations: needs_generations::<S, F::Params>(flags.staged),
            stable_id: if flags.expires { Some(stable_id::<F>) } else { None },
            count_run: if flags.counted { Some(count_run::<F>) } else { None },
            run_phase: if flags.defers || flags.follows || flags.brackets_runs() {
                Some(run_phase::<S, F::Params>)
            } else {
                None
            },
            test: if declaration.condition { Some(test::<S, F::Params, F>) } else { None },
            per_entity,
            _facts: in_release(F::Facts::keep::<S, F>),
        }
    }
}
