//! A `#[system]` function, monomorphised for one schema.

use alloc::boxed::Box;
use core::ptr;

use super::call::{Call, Failed, Failure, Function, Job, needs_generations, run_one, test};
use super::context::{Phase, WorldCell};
use super::kernel::gains_from_tuning;
use super::matcher::{Matcher, Matches};
use super::param::{ParamIn, SystemParam};
use super::schema::{Listing, Schema};
use super::span::Candidates;
use super::state::{ChunkStates, run_phase};
use super::storage::Storage;
use super::term::QueryData;
use super::world::Core;
use crate::entity::Location;
use crate::facts::{FactRecord, KeepAlive, embed, in_release, reference_loop};
use crate::meta::{Access, Declaration, Diagnostic, Mode, Rule, SystemFlags, check_system, each};
use crate::progress::Report;

type RunJob = unsafe fn(*mut u8, WorldCell<'_>, &Job) -> Failed;

/// What a schedule's constant table holds for one system.
///
/// Its `unsafe fn`s have the contract at the top of `call.rs`, for the schema that it was made for.
pub struct SystemInfo {
    pub(super) declaration: Declaration,
    pub(super) access: &'static Access,
    pub(super) flags: SystemFlags,
    /// Whether the system must run on the calling thread, in order with the other pinned systems.
    pub(super) pinned: bool,
    /// Runs one job: on the portable kernel, and on the tuned one.
    pub(super) run: [RunJob; 2],
    /// Where the system's rows are, for 64 tables at a time.
    pub(super) candidates: fn(&Storage, usize) -> Candidates,
    /// For a system whose rows can be spread over threads: prepares the state for this many chunks.
    pub(super) spreading: Option<unsafe fn(*mut u8, usize)>,
    /// Whether the system can share a pass over the entities with its neighbours.
    pub(super) fuses: bool,
    /// Whether the system's tables must [cache their generations](Storage::cache_generations) before it runs.
    pub(super) needs_generations: bool,
    /// For a system with commands, events or changes.
    pub(super) run_phase: Option<RunPhase>,
    /// For a condition.
    pub(super) test: Option<unsafe fn(*mut u8, WorldCell<'_>) -> bool>,
    pub(super) per_entity: bool,
    _facts: Option<KeepAlive>,
}

/// Takes a system's parameters through one phase. The caller may borrow as much of the world as
/// the phase says.
type RunPhase = unsafe fn(*mut u8, WorldCell<'_>, Phase, &mut Report);

/// The calls of a for-each system that take an entity at a time. They are kept outside
/// [`SystemInfo`] so that their code is built only for a system that has a budget.
#[derive(Clone, Copy)]
pub struct PerEntityCalls {
    pub(super) for_each_match: fn(&Core, &mut dyn FnMut(u32)),
    /// The entity must have what the system's terms need.
    pub(super) run: unsafe fn(*mut u8, WorldCell<'_>, Location) -> Option<Box<Failure>>,
}

impl PerEntityCalls {
    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        Self {
            for_each_match: |core, found| {
                Matches { storage: &core.storage, matcher: F::Params::MATCHER.0 }.for_each(found)
            },
            run: run_one::<S, F::Params, F>,
        }
    }
}

impl SystemInfo {
    getters!(access: &'static Access, pinned: bool, per_entity: bool);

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

    /// Whether the system's loop is built a second time, for the tuned kernel.
    pub(crate) fn has_tuned_build(&self) -> bool {
        !ptr::fn_addr_eq(self.run[0], self.run[1])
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
        candidates: |_, _| Candidates::Tables(0),
        spreading: None,
        fuses: false,
        needs_generations: false,
        run_phase: None,
        test: None,
        per_entity: false,
        _facts: None,
    };

    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        let declaration = F::DECLARATION;
        let flags = SystemFlags::of(F::Params::ACCESS);
        // A system that writes nothing is there for its side effects.
        let pinned = declaration.main_thread || flags.main_thread || !flags.writes;
        let per_entity = <F::Params as SystemParam>::Data::PER_ENTITY;
        let spreads = per_entity && !(pinned || declaration.serial || flags.ordered);
        let is_driven = <<F::Params as SystemParam>::Data as QueryData>::Matcher::DRIVEN;
        let prepare = ChunkStates::<<F::Params as SystemParam>::State>::prepare;
        let portable: RunJob = F::portable::<Call<S, F>>;
        let is_tuned = gains_from_tuning::<<F::Params as SystemParam>::Data>()
            && (per_entity || declaration.loops);
        Self {
            declaration,
            access: F::Params::ACCESS,
            flags,
            pinned,
            run: [portable, if is_tuned { F::tuned::<Call<S, F>> } else { portable }],
            candidates: match per_entity {
                true => |storage, word| Candidates::of(F::Params::MATCHER.0, storage, word),
                false => Self::IDLE.candidates,
            },
            spreading: if spreads { Some(prepare) } else { None },
            fuses: spreads && !(is_driven || flags.reaches_others || flags.follows),
            needs_generations: needs_generations::<S, F::Params>(flags.staged),
            run_phase: if flags.defers || flags.follows {
                Some(run_phase::<S, F::Params>)
            } else {
                None
            },
            test: if declaration.condition { Some(test::<S, F::Params, F>) } else { None },
            per_entity,
            _facts: in_release(system_facts::<S, F>),
        }
    }
}

/// The record that says what a system borrows, and what keeps it on one thread.
///
/// Its fields are the module, the name, `each` or `once`, and `spread`, `ordered` or `pinned`.
/// Any number of entries follow: `uses` and a component's id, or `held`, a word for the cause,
/// and the parameter that it lies in, if any.
fn system_facts<S: Schema, F: Function<Params: ParamIn<S>>>() {
    embed!(record(&SystemInfo::of::<S, F>(), S::MODULES));
    core::hint::black_box(reference_loop::<S> as fn(&mut [u32]));
}

const fn record(system: &SystemInfo, modules: &[&Listing]) -> FactRecord {
    let mut record = FactRecord::new("system");
    record.text(system.declaration.module);
    record.text(system.declaration.name);
    record.text(if system.per_entity { "each" } else { "once" });
    record.text(match (system.spreading.is_some(), system.pinned) {
        (true, _) => "spread",
        (false, false) => "ordered",
        (false, true) => "pinned",
    });
    list_causes(&mut record, system);
    list_components(&mut record, system.access, modules);
    record
}

const fn list_causes(record: &mut FactRecord, system: &SystemInfo) {
    let SystemInfo { declaration, flags, .. } = system;
    let of_the_system = [
        (declaration.serial, "serial"),
        (declaration.main_thread, "main-thread"),
        (!flags.writes && !flags.exclusive, "no-writes"),
    ];
    each!((applies, cause) in &of_the_system => if *applies {
        record.text("held");
        record.text(cause);
        record.text("");
    });
    let mut names = declaration.parameters;
    each!(parameter in system.access.children() => if let [name, rest @ ..] = names {
        names = rest;
        if let Some(cause) = cause(parameter) {
            record.text("held");
            record.text(cause);
            record.text(name);
        }
    });
}

/// The first part of a parameter that keeps a system's rows on one thread.
const fn cause(access: &Access) -> Option<&'static str> {
    let flags = SystemFlags::of(access);
    if !flags.ordered && !flags.main_thread {
        return None;
    }
    Some(match access {
        Access::World => "world",
        Access::Resource { main_thread: true, .. } => "main-thread-resource",
        Access::Resource { .. } => "ResMut",
        Access::Query(_) | Access::Related(..) => "query",
        Access::Spawn(_) => "Spawn",
        Access::Event { .. } => "EventReader",
        Access::Timers(_) => "Timers",
        Access::Changes(_) => "Changes",
        Access::Local => "Local",
        Access::Input => "In",
        Access::Restored => "Restored",
        _ => {
            each!(part in access.children() => if let Some(cause) = cause(part) {
                return Some(cause);
            });
            "other"
        }
    })
}

const fn list_components(record: &mut FactRecord, access: &Access, modules: &[&Listing]) {
    each!(child in access.children() => list_components(record, child, modules));
    let Access::Component { member, mode: Mode::Read | Mode::Write, .. } = access else { return };
    let mut index = member.index();
    each!(module in modules => {
        if index < module.components.len() {
            record.text("uses");
            return record.number(module.components[index].meta().name.report_id());
        }
        index -= module.components.len();
    });
}
