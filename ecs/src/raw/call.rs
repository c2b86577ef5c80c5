//! Calling a system's function: once, for one entity, or for each row of a sweep.
//!
//! Every `unsafe fn` here has one contract:
//! 1. `state` points at the system's `FunctionState`. The chunk that the call uses is prepared, and
//!    nothing else is using it.
//! 2. The world is a `World<S>`, from which the caller may borrow what the system declares.
//! 3. The system has passed `check_system`. So its parameters don't alias, and one with terms doesn't
//!    take `&mut World`.

use alloc::boxed::Box;
use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::context::{CallSite, Copied, Copies, FetchContext, NO_ENTITY, WorldCell};
use super::handles::{Promises, promises};
use super::kernel::{BlockKernel, Chosen, Portable, Visit, for_each_kernel, visit_row};
use super::matcher::{Matcher, Matches};
use super::param::{FlagsOf, ParamIn, SystemParam, fetch_termless};
use super::schema::Schema;
use super::staging::{ROW_SHIFT, Staged, StagedItem, StagingBuffer, StagingSlots};
use super::state::{ChunkState, ChunkStates};
use super::sweep::{Span, SweepBounds, sweep, sweep_list};
use super::term::{QueryData, Row};
use crate::collections::BLOCK;
use crate::entity::{Entity, Location, Slots};
use crate::error::{BoxedError, Error, SystemError};
use crate::meta::{Declaration, SLOTS};

/// One call of a system. A system that runs once reads only `bounds.whole_blocks`.
#[derive(Clone, Copy)]
pub struct Job {
    /// Which chunk of the system's state to use.
    pub(super) chunk: usize,
    pub(super) bounds: SweepBounds,
}

impl Job {
    pub(super) const fn whole(whole_blocks: bool) -> Self {
        Self { chunk: 0, bounds: SweepBounds { span: Span::ALL, whole_blocks } }
    }
}

/// The code of a system's kernels.
#[doc(hidden)]
pub trait Body {
    /// # Safety
    ///
    /// The contract at the top of the file, for the rows within the job's bounds. The processor has the kernel's
    /// instructions. `promised` is `None`, or the count of this call's [`Promises`].
    unsafe fn run<K: BlockKernel>(
        state: *mut u8,
        world: WorldCell<'_>,
        job: &Job,
        promised: Option<&Cell<usize>>,
    ) -> Failed;
}

/// Puts a record of a system in the binary. `keep` is never called.
#[doc(hidden)]
pub trait SystemFacts {
    fn keep<S: Schema, F: Function<Params: ParamIn<S>>>();
}

/// The glue that `#[system]` puts around a function.
#[doc(hidden)]
pub trait Function {
    /// A tuple, with one member for each parameter.
    type Params: SystemParam;
    type Output;
    type Facts: SystemFacts;
    const DECLARATION: Declaration;
    fn invoke(arguments: <Self::Params as SystemParam>::Item<'_>) -> Self::Output;

    /// What a schedule makes of the function's output.
    #[inline(always)]
    fn outcome(_: Self::Output) -> Result<(), BoxedError> {
        Ok(())
    }

    /// What a condition has in place of `invoke`.
    fn test(_: <Self::Params as SystemParam>::Item<'_>) -> bool {
        true
    }

    /// Runs `B` on the portable kernel. This and `tuned` are written in each system's own impl, by
    /// `kernels!`, so that its machine code has its name. Only the library's own conditions take
    /// these defaults, as their module forbids what `kernels!` writes.
    ///
    /// # Safety
    ///
    /// As for [`Body::run`].
    unsafe fn portable<B: Body>(
        state: *mut u8,
        world: WorldCell<'_>,
        job: &Job,
    ) -> Option<Box<Failure>> {
        // SAFETY: `Body::run` has the contract of this method, and every processor has this kernel.
        unsafe { B::run::<Portable>(state, world, job, None) }
    }

    /// # Safety
    ///
    /// As for `portable`, and the world's settings choose the tuned kernel.
    unsafe fn tuned<B: Body>(
        state: *mut u8,
        world: WorldCell<'_>,
        job: &Job,
    ) -> Option<Box<Failure>> {
        // SAFETY: the contract of this method includes that of `portable`.
        unsafe { Self::portable::<B>(state, world, job) }
    }
}

/// The methods `portable` and `tuned` of a [`Function`]. They are never inlined, so that a row meets
/// the same instructions however the system is called.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernels {
    () => {
        #[inline(never)]
        unsafe fn portable<__B: $crate::__private::Body>(
            __state: *mut ::core::primitive::u8,
            __world: $crate::__private::WorldCell<'_>,
            __job: &$crate::__private::Job,
        ) -> $crate::__private::Failed {
            // SAFETY: `Body::run` has the contract of this method, and every processor has this kernel.
            unsafe {
                __B::run::<$crate::__private::Portable>(
                    __state,
                    __world,
                    __job,
                    ::core::option::Option::None,
                )
            }
        }

        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
        #[inline(never)]
        unsafe fn tuned<__B: $crate::__private::Body>(
            __state: *mut ::core::primitive::u8,
            __world: $crate::__private::WorldCell<'_>,
            __job: &$crate::__private::Job,
        ) -> $crate::__private::Failed {
            // SAFETY: `Body::run` has the contract of this method, which asks for this kernel's processor.
            unsafe {
                __B::run::<$crate::__private::Tuned>(
                    __state,
                    __world,
                    __job,
                    ::core::option::Option::None,
                )
            }
        }
    };
}

/// The first error that a system returned.
pub struct Failure {
    pub(super) error: BoxedError,
    pub(super) entity: Option<Entity>,
}

impl Failure {
    /// A failure that the schedule found on a system's behalf.
    #[cold]
    pub(crate) fn of(error: Error) -> Box<Self> {
        Box::new(Self { error: Box::new(error), entity: None })
    }

    #[cold]
    pub(crate) fn into_error(self, system: &'static str) -> Error {
        Error::System { system, entity: self.entity, error: SystemError(self.error.into()) }
    }
}

/// What a call of a system gives.
pub type Failed = Option<Box<Failure>>;

/// A [`CallSite`], if the parameters `$params` need one. Other systems get no code for it.
macro_rules! call_site {
    ($params:ty, $run:expr, $block:expr, $entity:expr) => {
        if const { FlagsOf::<S, $params>::FLAGS.needs_call_site() } {
            Some(&CallSite::new($run, $block, $entity))
        } else {
            None
        }
    };
}

/// The function `F`, in a world of the schema `S`.
pub struct Call<S, F>(PhantomData<(S, F)>);

impl<S: Schema, P: ParamIn<S>, F: Function<Params = P>> Body for Call<S, F> {
    #[inline(always)]
    unsafe fn run<K: BlockKernel>(
        state: *mut u8,
        world: WorldCell<'_>,
        job: &Job,
        promised: Option<&Cell<usize>>,
    ) -> Failed {
        let whole_blocks = const { !P::ACCESS.may_alias_in_a_block() } && job.bounds.whole_blocks;
        // SAFETY: the chunk's state is the caller's (1), and the parameters may be fetched from this
        // world (2, 3). The matcher is that of the terms for `S`. The copies, the visitor and the
        // arguments all end with this call.
        unsafe {
            let chunk = ChunkStates::get(state, job.chunk);
            let mut place = MaybeUninit::uninit();
            // Copies would only slow a debug build down.
            let copies = if const {
                !cfg!(debug_assertions)
                    && (P::Data::PER_ENTITY || F::DECLARATION.loops)
                    && (FlagsOf::<S, P>::FLAGS.timed || !Copied::of(P::ACCESS).is_empty())
            } {
                Some(Copies::fill(&mut place, const { &Copied::of(P::ACCESS) }, world))
            } else {
                None
            };
            let run = ChunkStates::<P::State>::run(state);
            let site = call_site!(P, run, 0, NO_ENTITY);
            // A macro, so that a plain sweep has no code for it.
            macro_rules! context {
                () => {
                    FetchContext {
                        copies,
                        site,
                        promised,
                        ..FetchContext::new(world, &chunk.command_count, whole_blocks)
                    }
                };
            }
            if const { !P::Data::PER_ENTITY } {
                let from = context!();
                let result =
                    F::outcome(F::invoke(fetch_termless::<S, P, _>(&mut chunk.state, from)));
                return result.err().map(|error| Box::new(Failure { error, entity: None }));
            }
            let mut failure = None;
            let mut visitor = SystemVisitor::<S, P, F> {
                state: &mut chunk.state,
                command_count: &chunk.command_count,
                world,
                whole_blocks,
                copies,
                promised,
                failure: &mut failure,
                run,
                block: 0,
                first: 0,
                any_staged: 0,
                function: PhantomData,
            };
            let (core, matcher) = (world.core(), P::MATCHER.0);
            let storage = &core.storage;
            if const { FlagsOf::<S, P>::FLAGS.reordered } {
                // Such a system is never spread, so its job has all the rows.
                let mut rows = Matches { storage, matcher }.locations();
                P::reorder(context!(), &mut rows);
                sweep_list(storage, matcher, &rows, &mut visitor);
            } else {
                let bounds = SweepBounds { whole_blocks, ..job.bounds };
                sweep(K::for_world(core), storage, matcher, &bounds, &mut visitor);
            }
            failure
        }
    }
}

/// As [`Call`], for a system that reserves its handles later. With the guard here, no other system has
/// code to drop one.
pub(super) struct PromisingCall<S, F>(PhantomData<(S, F)>);

impl<S: Schema, F: Function<Params: ParamIn<S>>> Body for PromisingCall<S, F> {
    #[inline(always)]
    unsafe fn run<K: BlockKernel>(
        state: *mut u8,
        world: WorldCell<'_>,
        job: &Job,
        _: Option<&Cell<usize>>,
    ) -> Failed {
        // SAFETY: the contract is the same. The guard outlives the parameters, and ends within the call.
        unsafe {
            let guard = Promises::new(world);
            Call::<S, F>::run::<K>(state, world, job, Some(&guard.count))
        }
    }
}

/// As `B`, on the [`Chosen`] kernel.
pub(super) struct OnChosenKernel<B>(PhantomData<B>);

impl<B: Body> Body for OnChosenKernel<B> {
    #[inline(always)]
    unsafe fn run<K: BlockKernel>(
        state: *mut u8,
        world: WorldCell<'_>,
        job: &Job,
        promised: Option<&Cell<usize>>,
    ) -> Failed {
        // SAFETY: the contract is the same, and every processor has this kernel.
        unsafe { B::run::<Chosen>(state, world, job, promised) }
    }
}

/// Whether a system that stages this many parameters reads handles from its tables' generations.
/// A lookup in the slots for each row would keep its loop from being vectorised.
pub(super) const fn needs_generations<S: Schema, P: ParamIn<S>>(staged: usize) -> bool {
    staged != 0 && P::Data::HANDLE && !<P::Data as QueryData>::Matcher::DRIVEN
}

/// Calls the system for each row that it visits. Only `run` makes one, under the file's contract.
struct SystemVisitor<'a, S: Schema, P: ParamIn<S>, F> {
    state: &'a mut P::State,
    command_count: &'a Cell<u64>,
    world: WorldCell<'a>,
    whole_blocks: bool,
    copies: Option<Copies<'a>>,
    promised: Option<&'a Cell<usize>>,
    failure: &'a mut Failed,
    /// As in a [`CallSite`].
    run: u64,
    block: u64,
    /// The number that the current block's commands start from.
    first: u64,
    /// Nonzero once a row of the current block has staged an item.
    any_staged: u32,
    function: PhantomData<(S, F)>,
}

impl<'a, S: Schema, P: ParamIn<S>, F: Function<Params = P>> SystemVisitor<'a, S, P, F> {
    const STAGED: usize = FlagsOf::<S, P>::FLAGS.staged;

    /// A constant `None` for nearly every system, so that its loop has no test of it.
    #[inline(always)]
    fn promised(&self) -> Option<&'a Cell<usize>> {
        if const { FlagsOf::<S, P>::FLAGS.reserves_later() } { self.promised } else { None }
    }
}

impl<S: Schema, P: ParamIn<S>, F: Function<Params = P>> Visit<P::Data>
    for SystemVisitor<'_, S, P, F>
{
    type Outcome = F::Output;
    type Scratch = [StagingBuffer; SLOTS];
    const HAS_GENERATIONS: bool = needs_generations::<S, P>(Self::STAGED);
    const STAGES: bool = Self::STAGED != 0;
    /// An error is boxed, and a spawn reserves its handle.
    const IS_SCALAR: bool = size_of::<F::Output>() != 0 || FlagsOf::<S, P>::FLAGS.spawns;
    const FOLLOWS_BLOCKS: bool = FlagsOf::<S, P>::FLAGS.reduced != 0;

    #[inline(always)]
    fn enter_block(&mut self, table: usize, number: usize) {
        self.block = (table as u64) << 32 | number as u64;
    }

    #[inline(always)]
    fn visit(&mut self, arg: <P::Data as QueryData>::Arg<'_>, index: u32) -> F::Output {
        let site = call_site!(P, self.run, self.block, index);
        let from = FetchContext {
            copies: self.copies,
            site,
            promised: self.promised(),
            ..FetchContext::new(self.world, self.command_count, self.whole_blocks)
        };
        // SAFETY: the parameters may be fetched from this world (2, 3). `invoke` takes any lifetime, so
        // no argument outlives the row.
        F::invoke(unsafe { P::fetch(self.state, from, shorten::<P::Data>(arg)) })
    }

    #[inline(always)]
    fn finish_row(&mut self, output: F::Output, index: &u32) {
        if let Err(error) = F::outcome(output) {
            // SAFETY: a system with terms doesn't take `&mut World` (3), so the core is only shared.
            keep_first(self.failure, error, unsafe { &self.world.core().storage.slots }, *index);
        }
    }

    #[inline(always)]
    fn start_block(&mut self, scratch: &mut MaybeUninit<Self::Scratch>) {
        StagingBuffer::all(scratch)[..Self::STAGED].iter_mut().for_each(StagingBuffer::reset);
        (self.first, self.any_staged) = (self.command_count.get(), 0);
        self.command_count.set(self.first + ((BLOCK as u64) << ROW_SHIFT));
    }

    #[inline(always)]
    unsafe fn visit_lane(
        &mut self,
        scratch: &mut MaybeUninit<Self::Scratch>,
        arg: Option<<P::Data as QueryData>::Arg<'_>>,
        lane: usize,
        index: u32,
    ) -> Option<F::Output> {
        let (buffers, mut output) = (StagingBuffer::all(scratch), None);
        let mut pending =
            [StagedItem::none(), StagedItem::none(), StagedItem::none(), StagedItem::none()];
        if let Some(arg) = arg {
            let (calls, taken) = (Cell::new(0), Cell::new(0));
            let site = call_site!(P, self.run, self.block, index);
            // SAFETY: the parameters may be fetched (2, 3), and don't outlive `invoke`. No slot is taken
            // or pending, and each earlier lane has been stored in the buffers.
            unsafe {
                let from = FetchContext {
                    row: self.first + ((lane as u64) << ROW_SHIFT),
                    slots: StagingSlots::new(
                        &mut pending,
                        buffers,
                        &taken,
                        Self::STAGED,
                        (self.first, lane),
                    ),
                    copies: self.copies,
                    site,
                    promised: self.promised(),
                    ..FetchContext::new(self.world, &calls, self.whole_blocks)
                };
                output = Some(F::invoke(P::fetch(self.state, from, shorten::<P::Data>(arg))));
            }
        }
        macro_rules! store {
            ($($slot:literal)*) => {$(
                if const { $slot < Self::STAGED } {
                    self.any_staged |= pending[$slot].store(&mut buffers[$slot], lane);
                }
            )*};
        }
        store!(0 1 2 3);
        output
    }

    #[inline(always)]
    unsafe fn end_block(&mut self, scratch: &mut MaybeUninit<Self::Scratch>, rows: usize) {
        if self.any_staged != 0 {
            // SAFETY: `visit_lane` has stored each row, from the slots that these parameters took.
            unsafe {
                let buffers = &mut StagingBuffer::all(scratch)[..Self::STAGED];
                P::drain(self.state, &mut Staged::new(buffers, self.first, self.block, rows));
            }
        }
    }
}

/// A row's terms, for no longer than the parameters that are fetched beside them.
///
/// # Safety
///
/// The result is not used after the lifetime of `arg` ends.
#[inline(always)]
unsafe fn shorten<'short, Q: QueryData>(arg: Q::Arg<'_>) -> Q::Arg<'short> {
    // SAFETY: the two types differ only in their lifetime, and the result doesn't outlive `arg`.
    unsafe { core::mem::transmute(arg) }
}

#[cold]
fn keep_first(first: &mut Failed, error: BoxedError, slots: &Slots, index: u32) {
    first.get_or_insert_with(|| Box::new(Failure { error, entity: Some(slots.handle(index)) }));
}

/// Calls a system that has no terms, while no other runs.
pub(super) unsafe fn invoke_once<S: Schema, F: Function<Params: ParamIn<S>>>(
    state: *mut u8,
    world: WorldCell<'_>,
) -> F::Output {
    // SAFETY: both builds have the contract of this function, and the settings choose the tuned one
    // only on a processor that has its instructions. The borrow of the core ends before the call.
    unsafe {
        if const { F::DECLARATION.loops } && world.core().tuned() {
            invoke_with::tuned::<S, F>(state, world)
        } else {
            invoke_with::portable::<S, F>(state, world)
        }
    }
}

for_each_kernel! {
    unsafe fn invoke_with[S: Schema, F: Function<Params: ParamIn<S>>](
        state: *mut u8,
        world: WorldCell<'_>,
    ) -> F::Output,
    // SAFETY: the first chunk always exists (1), and the parameters may be fetched (2, 3).
    |_| unsafe {
        let site = call_site!(F::Params, ChunkStates::<<F::Params as SystemParam>::State>::run(state), 0, NO_ENTITY);
        let ChunkState { state, command_count } = ChunkStates::get(state, 0);
        let from = FetchContext::new(world, command_count, const { !F::Params::ACCESS.may_alias_in_a_block() });
        promises!(promised, F::Params, world);
        F::invoke(fetch_termless::<S, F::Params, _>(state, FetchContext { site, promised, ..from }))
    }
}

/// Calls a per-entity system for the entity at a current location, which has what the terms need.
pub(super) unsafe fn invoke_on<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    state: *mut u8,
    world: WorldCell<'_>,
    at: Location,
) -> F::Output {
    // SAFETY: the first chunk always exists (1), and the core is only shared (3). The cursor is for
    // the entity's table. `invoke` takes any lifetime, so no argument outlives the row.
    unsafe {
        let (chunk, storage) = (ChunkStates::<P::State>::get(state, 0), &world.core().storage);
        let cursor = P::Data::cursor(P::MATCHER.0, storage, at.table);
        let site = call_site!(P, ChunkStates::<P::State>::run(state), 0, at.index);
        promises!(promised, P, world);
        visit_row::<P::Data, _>(cursor, Row::at(storage, at), |arg| {
            let from = FetchContext {
                site,
                promised,
                ..FetchContext::new(world, &chunk.command_count, false)
            };
            F::invoke(P::fetch(&mut chunk.state, from, shorten::<P::Data>(arg)))
        })
    }
}

/// Asks a condition.
pub(super) unsafe fn test<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    state: *mut u8,
    world: WorldCell<'_>,
) -> bool {
    // SAFETY: the first chunk always exists (1), and the parameters may be fetched (2, 3).
    unsafe {
        let site = call_site!(P, ChunkStates::<P::State>::run(state), 0, NO_ENTITY);
        let ChunkState { state, command_count } = ChunkStates::get(state, 0);
        promises!(promised, P, world);
        let from =
            FetchContext { site, promised, ..FetchContext::new(world, command_count, false) };
        F::test(fetch_termless::<S, P, _>(state, from))
    }
}
