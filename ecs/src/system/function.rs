//! A `#[system]` function, monomorphised for one schema.

#![allow(unsafe_code)]

use alloc::boxed::Box;

use super::call::{Body, Call, Job, run_one, test};
use super::facts::system_facts;
use super::param::{ParamIn, SystemParam};
use super::state::{ChunkStates, apply};
use super::turn::{Phase, Report};
use crate::entity::{Entity, Location};
use crate::error::BoxedError;
use crate::facts::{KeepAlive, in_release};
use crate::meta::{Access, SystemFlags};
use crate::raw::{
    Candidates, Core, Matcher, QueryData, Schema, Storage, for_each_match, gains_from_tuning,
};

/// The glue that `#[system]` puts around a function.
#[doc(hidden)]
pub trait Function {
    /// A tuple, with one member for each parameter.
    type Params: SystemParam;
    type Output;
    const DECLARATION: Declaration;
    fn invoke(arguments: <Self::Params as SystemParam>::Item<'_>) -> Self::Output;

    /// What a schedule makes of that.
    #[inline(always)]
    fn outcome(_: Self::Output) -> Result<(), BoxedError> {
        Ok(())
    }

    /// What a condition has in place of `invoke`.
    fn test(_: <Self::Params as SystemParam>::Item<'_>) -> bool {
        true
    }

    /// Runs `B` on the portable kernel. This and `tuned` are written in each system's own impl, by
    /// `kernels!`, so that its machine code has its name.
    ///
    /// # Safety
    ///
    /// As for [`Body::run`].
    unsafe fn portable<B: Body>(state: *mut u8, core: *mut Core, job: &Job)
    -> Option<Box<Failure>>;

    /// # Safety
    ///
    /// As for `portable`, and the world's settings choose the tuned kernel.
    unsafe fn tuned<B: Body>(state: *mut u8, core: *mut Core, job: &Job) -> Option<Box<Failure>>;
}

/// The methods `portable` and `tuned` of a [`Function`]. They are never inlined, so that a row meets
/// the same instructions however the system is called.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernels {
    () => {
        $crate::__kernels!(portable Portable);
        $crate::__kernels!(tuned Tuned #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]);
    };
    ($name:ident $kernel:ident $(#[$features:meta])?) => {
        $(#[$features])?
        #[inline(never)]
        unsafe fn $name<__B: $crate::__private::Body>(
            __state: *mut ::core::primitive::u8,
            __core: *mut $crate::__private::Core,
            __job: &$crate::__private::Job,
        ) -> $crate::__private::Failed {
            // SAFETY: the caller's promise.
            unsafe { __B::run::<$crate::__private::$kernel>(__state, __core, __job) }
        }
    };
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Declaration {
    pub name: &'static str,
    pub module: &'static str,
    /// Equal for the same function, whatever its type arguments.
    pub key: u64,
    pub parameters: &'static [&'static str],
    pub serial: bool,
    pub main_thread: bool,
    pub condition: bool,
    /// Whether its body has a `for` loop over a query.
    pub loops: bool,
    /// Its return type, if a schedule has no use for that.
    pub returns: Option<&'static str>,
}

/// The first error that a system returned.
pub struct Failure {
    pub(crate) error: BoxedError,
    pub(crate) entity: Option<Entity>,
}

/// What a call of a system gives.
pub type Failed = Option<Box<Failure>>;

type Run = unsafe fn(*mut u8, *mut Core, &Job) -> Failed;

/// What a schedule's constant table holds for one system.
///
/// The functions take its [`FunctionState`], and the core of a world of the schema that it
/// was made for. `check_system` must have passed.
pub struct SystemInfo {
    pub(crate) declaration: Declaration,
    pub(crate) access: &'static Access,
    pub(crate) nature: SystemFlags,
    /// Whether it must run on the calling thread, in order with the others that must.
    pub(crate) pinned: bool,
    /// Runs one job. The caller may borrow what `access` says.
    /// It is indexed by whether the world's settings choose the tuned kernel.
    pub(crate) run: [Run; 2],
    /// Where its rows are, for 64 tables at a time.
    pub(crate) candidates: fn(&Storage, usize) -> Candidates,
    /// For a system whose rows can be spread over threads: makes room for this many chunks.
    pub(crate) spreading: Option<unsafe fn(*mut u8, usize)>,
    /// Whether it can share a pass over the entities with the systems next to it.
    pub(crate) fuses: bool,
    /// Whether its tables must [cache their generations](Storage::cache_generations) before it runs.
    pub(crate) needs_generations: bool,
    /// For a system with commands, events or changes.
    pub(crate) apply: Option<Apply>,
    /// For a condition.
    pub(crate) test: Option<unsafe fn(*mut u8, *mut Core) -> bool>,
    pub(crate) per_entity: bool,
    _facts: Option<KeepAlive>,
}

/// Takes a system's parameters through one phase. The caller has as much of the world as that
/// says, and it is the world that they last ran on.
type Apply = unsafe fn(*mut u8, *mut Core, &'static str, Phase, &mut Report);

/// A for-each system, an entity at a time. It is apart from [`SystemInfo`] so that its code is
/// built only for a system that has a budget.
#[derive(Clone, Copy)]
pub struct Stepwise {
    pub(crate) for_each_match: fn(&Core, &mut dyn FnMut(u32)),
    /// The entity must have what the system's terms need.
    pub(crate) run: unsafe fn(*mut u8, *mut Core, Location) -> Option<Box<Failure>>,
}

impl Stepwise {
    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        Self {
            for_each_match: |core, found| for_each_match(&core.storage, F::Params::MATCHER, found),
            run: run_one::<S, F::Params, F>,
        }
    }
}

impl SystemInfo {
    /// Fills a constant table until its real entries are known.
    pub(crate) const IDLE: Self = Self {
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
        nature: SystemFlags::of(Access::NOTHING),
        pinned: true,
        run: [|_, _, _| None; 2],
        candidates: |_, _| Candidates::Tables(0),
        spreading: None,
        fuses: false,
        needs_generations: false,
        apply: None,
        test: None,
        per_entity: false,
        _facts: None,
    };

    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        let declaration = F::DECLARATION;
        let nature = SystemFlags::of(F::Params::ACCESS);
        // One that writes nothing is there for its side effects.
        let pinned = declaration.main_thread || nature.main_thread || !nature.writes;
        let per_entity = <F::Params as SystemParam>::Data::PER_ENTITY;
        let spreads = per_entity && !(pinned || declaration.serial || nature.ordered);
        let is_driven = <<F::Params as SystemParam>::Data as QueryData>::Matcher::DRIVEN;
        let prepare = ChunkStates::<<F::Params as SystemParam>::State>::prepare;
        let portable: Run = F::portable::<Call<S, F>>;
        let is_tuned = gains_from_tuning::<<F::Params as SystemParam>::Data>()
            && (per_entity || declaration.loops);
        Self {
            declaration,
            access: F::Params::ACCESS,
            nature,
            pinned,
            run: [portable, if is_tuned { F::tuned::<Call<S, F>> } else { portable }],
            candidates: match per_entity {
                true => |storage, word| Candidates::of(F::Params::MATCHER, storage, word),
                false => Self::IDLE.candidates,
            },
            spreading: if spreads { Some(prepare) } else { None },
            fuses: spreads && !(is_driven || nature.reaches_others || nature.follows),
            needs_generations: super::call::needs_generations::<S, F::Params>(nature.staged),
            apply: if nature.defers || nature.follows { Some(apply::<S, F::Params>) } else { None },
            test: if declaration.condition { Some(test::<S, F::Params, F>) } else { None },
            per_entity,
            _facts: in_release(system_facts::<S, F>),
        }
    }
}
