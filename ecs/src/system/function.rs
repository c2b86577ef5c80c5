//! A `#[system]` function, monomorphised for one schema.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::ops::Range;

use super::nature::Nature;
use super::{Lender, ParamIn, Phase, Report, SystemParam, Turn, lend_whole};
use crate::check::Access;
use crate::entity::{Entity, Place};
use crate::error::BoxedError;
use crate::query::{
    Kernel, Matcher, QueryData, count_blocks, for_each_kernel, for_each_match, gains_from_tuning,
    sweep, visit_one,
};
use crate::schema::Schema;
use crate::world::Core;

/// The glue that `#[system]` puts around a function.
#[doc(hidden)]
pub trait Function {
    /// A tuple, with one member for each parameter.
    type Params: SystemParam;
    type Output;
    const DECLARATION: Declaration;
    fn invoke(arguments: <Self::Params as SystemParam>::Item<'_>) -> Self::Output;

    /// As `invoke`, for a schedule.
    #[inline(always)]
    fn call(arguments: <Self::Params as SystemParam>::Item<'_>) -> Result<(), BoxedError> {
        Self::invoke(arguments);
        Ok(())
    }

    /// What a condition has in place of `call`.
    fn test(_: <Self::Params as SystemParam>::Item<'_>) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Declaration {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub serial: bool,
    pub main_thread: bool,
    pub condition: bool,
    /// Its return type, if a schedule has no use for that.
    pub returns: Option<&'static str>,
}

/// The state of the parameters `P`.
#[repr(transparent)]
pub struct FunctionState<P: SystemParam>(Lanes<P::State>);

impl<P: SystemParam> Default for FunctionState<P> {
    fn default() -> Self {
        Self(Lanes { first: UnsafeCell::default(), more: Vec::new() })
    }
}

/// Only the first lane has anything that lasts.
impl<P: SystemParam<State: Clone>> Clone for FunctionState<P> {
    fn clone(&self) -> Self {
        let lane = Lane { state: self.lasting().clone(), issued: Cell::new(0) };
        Self(Lanes { first: UnsafeCell::new(lane), more: Vec::new() })
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.first.get_mut().state.clone_from(source.lasting());
    }
}

impl<P: SystemParam> FunctionState<P> {
    fn lasting(&self) -> &P::State {
        // SAFETY: a lane is written only while its schedule is borrowed mutably.
        unsafe { &(*self.0.first.get()).state }
    }

    pub(crate) fn with_input(input: P::Input) -> Self {
        let mut state = Self::default();
        P::give(&mut state.0.first.get_mut().state, input);
        state
    }
}

/// A system that is spread over threads has no `Local`, only queues. Each chunk of its rows
/// gets a lane of its own, and the lanes are applied in order.
struct Lanes<T> {
    first: UnsafeCell<Lane<T>>,
    more: Vec<UnsafeCell<Lane<T>>>,
}

#[derive(Default)]
struct Lane<T> {
    state: T,
    issued: Cell<usize>,
}

impl<T: Default> Lanes<T> {
    /// # Safety
    ///
    /// `lanes` points at a `Self` that nothing else is using.
    unsafe fn prepare(lanes: *mut u8, chunks: usize) {
        // SAFETY: the caller's promise.
        let more = unsafe { &mut (*lanes.cast::<Self>()).more };
        more.resize_with(more.len().max(chunks.saturating_sub(1)), UnsafeCell::default);
    }

    /// # Safety
    ///
    /// `lanes` points at a `Self` that was prepared for this chunk, whose lane is the caller's.
    #[inline(always)]
    unsafe fn get<'a>(lanes: *mut u8, chunk: usize) -> &'a mut Lane<T> {
        // SAFETY: the caller's promise. With no bounds check, a lane that is unused costs nothing.
        unsafe {
            let lanes = &*lanes.cast::<Self>();
            &mut *if chunk == 0 { &lanes.first } else { lanes.more.get_unchecked(chunk - 1) }.get()
        }
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut Lane<T>> {
        core::iter::once(&mut self.first).chain(&mut self.more).map(UnsafeCell::get_mut)
    }
}

/// The first error that a system returned.
pub struct Failure {
    pub(crate) error: BoxedError,
    pub(crate) entity: Option<Entity>,
}

type Run = unsafe fn(*mut u8, *mut Core, usize, Range<usize>) -> Option<Box<Failure>>;

/// What a schedule's constant table holds for one system.
///
/// The functions take its [`FunctionState`], and the core of a world of the schema that it
/// was made for. `check_system` must have passed.
pub struct SystemInfo {
    pub(crate) declaration: Declaration,
    pub(crate) access: &'static Access,
    pub(crate) nature: Nature,
    /// Whether it must run on the calling thread, in order with the others that must.
    pub(crate) pinned: bool,
    /// Runs one chunk, on the given blocks. The caller may borrow what `access` says.
    /// It is indexed by whether the world's settings choose the tuned kernel.
    pub(crate) run: [Run; 2],
    /// For a system whose rows can be spread over threads.
    pub(crate) spreading: Option<Spreading>,
    /// For a system with commands, events or changes.
    pub(crate) apply: Option<Apply>,
    /// For a condition.
    pub(crate) test: Option<unsafe fn(*mut u8, *mut Core) -> bool>,
    pub(crate) per_entity: bool,
}

#[derive(Clone, Copy)]
pub struct Spreading {
    pub count_blocks: fn(&Core) -> usize,
    pub prepare: unsafe fn(*mut u8, usize),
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
    pub(crate) run: unsafe fn(*mut u8, *mut Core, Place) -> Option<Box<Failure>>,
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
            parameters: &[],
            serial: true,
            main_thread: true,
            condition: false,
            returns: None,
        },
        access: Access::NOTHING,
        nature: Nature::of(Access::NOTHING),
        pinned: true,
        run: [|_, _, _, _| None; 2],
        spreading: None,
        apply: None,
        test: None,
        per_entity: false,
    };

    pub const fn of<S: Schema, F: Function<Params: ParamIn<S>>>() -> Self {
        let declaration = F::DECLARATION;
        let nature = Nature::of(F::Params::ACCESS);
        // One that writes nothing is there for its side effects.
        let pinned = declaration.main_thread || nature.main_thread || !nature.writes;
        let per_entity = <F::Params as SystemParam>::Data::PER_ENTITY;
        let spreading = Spreading {
            count_blocks: |core| count_blocks(&core.storage, F::Params::MATCHER),
            prepare: Lanes::<<F::Params as SystemParam>::State>::prepare,
        };
        let spreads = per_entity && !(pinned || declaration.serial || nature.ordered);
        Self {
            declaration,
            access: F::Params::ACCESS,
            nature,
            pinned,
            run: if per_entity && !gains_from_tuning::<<F::Params as SystemParam>::Data>() {
                [run_for_each::portable::<S, F::Params, F>; 2]
            } else if per_entity {
                [run_for_each::portable::<S, F::Params, F>, run_for_each::tuned::<S, F::Params, F>]
            } else {
                [run_once::<S, F::Params, F>; 2]
            },
            spreading: if spreads { Some(spreading) } else { None },
            apply: if nature.defers || nature.follows { Some(apply::<S, F::Params>) } else { None },
            test: if declaration.condition { Some(test::<S, F::Params, F>) } else { None },
            per_entity,
        }
    }
}

unsafe fn run_once<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
    _: usize,
    _: Range<usize>,
) -> Option<Box<Failure>> {
    // SAFETY: it is this system's state, and such a system isn't spread.
    let Lane { state, issued } = unsafe { Lanes::get(lanes, 0) };
    // SAFETY: the caller's promise.
    let result = F::call(unsafe { lend_whole::<S, P>(state, Lender { core, issued }) });
    result.err().map(|error| Box::new(Failure { error, entity: None }))
}

/// Calls a system that has no terms.
///
/// # Safety
///
/// As for the functions of its [`SystemInfo`].
pub unsafe fn invoke_once<S: Schema, F: Function<Params: ParamIn<S>>>(
    lanes: *mut u8,
    core: *mut Core,
) -> F::Output {
    // SAFETY: it is this system's state, and such a system isn't spread.
    let Lane { state, issued } = unsafe { Lanes::get(lanes, 0) };
    // SAFETY: the caller's promise.
    F::invoke(unsafe { lend_whole::<S, F::Params>(state, Lender { core, issued }) })
}

/// Calls a for-each system for one entity, if that matches.
///
/// # Safety
///
/// As for [`invoke_once`], and the place is a current one.
pub unsafe fn invoke_on<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
    at: Place,
) -> Option<F::Output> {
    let mut output = None;
    // SAFETY: the caller's promise. A system with terms isn't exclusive, so the core is only
    // read, and `invoke` takes any lifetime, so nothing outlives the row.
    unsafe {
        let (lane, storage) = (Lanes::<P::State>::get(lanes, 0), &(*core).storage);
        let (state, issued) = (&raw mut lane.state, &raw const lane.issued);
        if P::MATCHER.matches(storage, at) {
            visit_one::<P::Data>(storage, P::MATCHER, at, &mut |row, _| {
                let from = Lender { core, issued: &*issued };
                output = Some(F::invoke(P::lend(&mut *state, from, row)));
            });
        }
    }
    output
}

unsafe fn test<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
) -> bool {
    // SAFETY: it is this condition's state, and one isn't spread.
    let Lane { state, issued } = unsafe { Lanes::get(lanes, 0) };
    // SAFETY: the caller's promise.
    F::test(unsafe { lend_whole::<S, P>(state, Lender { core, issued }) })
}

for_each_kernel! {
    unsafe fn run_for_each[S: Schema, P: ParamIn<S>, F: Function<Params = P>](
        lanes: *mut u8,
        core: *mut Core,
        chunk: usize,
        blocks: Range<usize>,
    ) -> Option<Box<Failure>>,
    // SAFETY: the caller's promise.
    |kernel| unsafe { run_rows::<S, P, F>(kernel, Lanes::get(lanes, chunk), core, blocks) }
}

#[inline(always)]
unsafe fn run_rows<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    kernel: impl Kernel,
    lane: &mut Lane<P::State>,
    core: *mut Core,
    blocks: Range<usize>,
) -> Option<Box<Failure>> {
    let mut failure = None;
    // SAFETY: the caller's promise. A system with terms isn't exclusive, so the core is only read.
    unsafe {
        let visit = visitor::<S, P, F>(lane, core, &mut failure);
        sweep::<P::Data>(kernel, &(*core).storage, P::MATCHER, blocks, visit);
    }
    failure
}

unsafe fn run_one<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
    at: Place,
) -> Option<Box<Failure>> {
    let mut failure = None;
    // SAFETY: as for `run_rows`.
    unsafe {
        let mut visit = visitor::<S, P, F>(Lanes::get(lanes, 0), core, &mut failure);
        visit_one::<P::Data>(&(*core).storage, P::MATCHER, at, &mut visit);
    }
    failure
}

/// What calls the system for one row. Only the caller of a [`Run`] may use it.
#[inline(always)]
unsafe fn visitor<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lane: &mut Lane<P::State>,
    core: *mut Core,
    failure: &mut Option<Box<Failure>>,
) -> impl FnMut(<P::Data as QueryData>::Arg<'_>, u32) {
    let (state, issued) = (&raw mut lane.state, &raw const lane.issued);
    #[inline(always)]
    move |row, index| {
        // SAFETY: the caller's promise. `call` takes any lifetime, so nothing outlives a row.
        unsafe {
            if let Err(error) =
                F::call(P::lend(&mut *state, Lender { core, issued: &*issued }, row))
            {
                keep_first(failure, error, (*core).storage.slots.handle(index));
            }
        }
    }
}

#[cold]
fn keep_first(first: &mut Option<Box<Failure>>, error: BoxedError, entity: Entity) {
    first.get_or_insert_with(|| Box::new(Failure { error, entity: Some(entity) }));
}

unsafe fn apply<S: Schema, P: ParamIn<S>>(
    lanes: *mut u8,
    core: *mut Core,
    system: &'static str,
    phase: Phase,
    report: &mut Report,
) {
    // SAFETY: the caller has the state to itself, and promises the rest.
    let (lanes, mut turn) =
        unsafe { (&mut *lanes.cast::<Lanes<P::State>>(), Turn::new(core, phase, system, report)) };
    for lane in lanes.iter_mut() {
        let ends_commands = matches!(phase, Phase::Apply | Phase::Discard);
        let issued = if ends_commands { lane.issued.take() } else { 0 };
        turn.next = 0;
        P::apply(&mut lane.state, &mut turn);
        // Each pass carries out at least the command that is due.
        while matches!(phase, Phase::Apply) && turn.next < issued {
            P::apply(&mut lane.state, &mut turn);
        }
    }
    if const { Nature::of(P::ACCESS).sends } && matches!(phase, Phase::Apply) {
        turn.list_refusals();
    }
}
