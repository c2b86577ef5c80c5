//! Calling a system's function: once, for one entity, or for each row of a sweep.
//!
//! Every `unsafe fn` here has one contract. The state is the system's `FunctionState`, and the lane
//! that the call uses is the caller's. The core is that of a `World<S>`, from which the caller may
//! borrow what the system declares. `check_system` has passed.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::copies::{Copied, Copies};
use super::function::{Failed, Failure, Function};
use super::param::{FetchContext, ParamIn, lend_whole};
use super::staging::{ROW_SHIFT, Staged, StagedItem, StagingBuffer, StagingSlots};
use super::state::{ChunkState, ChunkStates};
use crate::collections::BLOCK;
use crate::entity::{self, Location};
use crate::error::BoxedError;
use crate::meta::{SLOTS, SystemFlags};
use crate::raw::{
    BlockKernel, Claim, Core, Matcher, QueryData, Schema, Span, Visit, for_each_kernel, sweep,
    visit_alone, visit_one,
};

/// One call of a system. A system that runs once reads only `claim.whole_blocks`.
#[derive(Clone, Copy)]
pub struct Job {
    /// Which lane of its state to use.
    pub(crate) chunk: usize,
    pub(crate) claim: Claim,
}

impl Job {
    pub(crate) const fn whole(whole_blocks: bool) -> Self {
        Self { chunk: 0, claim: Claim { span: Span::ALL, whole_blocks } }
    }
}

/// The code of a system's kernels.
#[doc(hidden)]
pub trait Body {
    /// # Safety
    ///
    /// The contract at the top of the file, within the job's claim. The processor has the kernel's
    /// instructions.
    unsafe fn run<K: BlockKernel>(state: *mut u8, core: *mut Core, job: &Job) -> Failed;
}

/// The function `F`, in a world of the schema `S`.
pub struct Call<S, F>(PhantomData<(S, F)>);

impl<S: Schema, P: ParamIn<S>, F: Function<Params = P>> Body for Call<S, F> {
    #[inline(always)]
    unsafe fn run<K: BlockKernel>(state: *mut u8, core: *mut Core, job: &Job) -> Failed {
        let whole_blocks = const { !P::ACCESS.may_alias_in_a_block() } && job.claim.whole_blocks;
        // SAFETY: the contract. A system with terms isn't exclusive, so the core is only read.
        unsafe {
            let lane = ChunkStates::get(state, job.chunk);
            let mut place = MaybeUninit::uninit();
            // Copies would only slow a debug build down.
            let copies = if const {
                (P::Data::PER_ENTITY || F::DECLARATION.loops) && !cfg!(debug_assertions)
            } {
                Some(Copies::fill(&mut place, const { Copied::of(P::ACCESS) }, core))
            } else {
                None
            };
            if const { !P::Data::PER_ENTITY } {
                let from =
                    FetchContext { copies, ..FetchContext::new(core, &lane.issued, whole_blocks) };
                let result = F::outcome(F::invoke(lend_whole::<S, P>(&mut lane.state, from)));
                return result.err().map(|error| Box::new(Failure { error, entity: None }));
            }
            let mut failure = None;
            let mut visitor = SystemVisitor::<S, P, F>::new(lane, core, whole_blocks, &mut failure);
            visitor.copies = copies;
            let claim = Claim { whole_blocks, ..job.claim };
            sweep(K::new(), &(*core).storage, P::MATCHER, &claim, &mut visitor);
            failure
        }
    }
}

/// Whether a system that stages this many parameters reads handles from its tables' generations.
/// A lookup in the slots for each row would keep its loop from being vectorised.
pub(super) const fn needs_generations<S: Schema, P: ParamIn<S>>(staged: usize) -> bool {
    staged != 0 && P::Data::HANDLE && !<P::Data as QueryData>::Matcher::DRIVEN
}

/// Calls the system for each row that it is shown.
struct SystemVisitor<'a, S: Schema, P: ParamIn<S>, F> {
    state: &'a mut P::State,
    issued: &'a Cell<u64>,
    core: *mut Core,
    whole_blocks: bool,
    copies: Option<&'a Copies>,
    failure: &'a mut Failed,
    /// The number that the current block's commands start from.
    first: u64,
    /// Nonzero once a row of the current block has staged an item.
    any_staged: u32,
    function: PhantomData<(S, F)>,
}

impl<'a, S: Schema, P: ParamIn<S>, F: Function<Params = P>> SystemVisitor<'a, S, P, F> {
    const STAGED: usize = SystemFlags::of(P::ACCESS).staged;

    #[inline(always)]
    unsafe fn new(
        ChunkState { state, issued }: &'a mut ChunkState<P::State>,
        core: *mut Core,
        whole_blocks: bool,
        failure: &'a mut Failed,
    ) -> Self {
        let function = PhantomData;
        Self {
            state,
            issued,
            core,
            whole_blocks,
            copies: None,
            failure,
            first: 0,
            any_staged: 0,
            function,
        }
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
    const IS_SCALAR: bool = size_of::<F::Output>() != 0 || SystemFlags::of(P::ACCESS).spawns;

    #[inline(always)]
    fn one(&mut self, arg: <P::Data as QueryData>::Arg<'_>) -> F::Output {
        let from = FetchContext {
            copies: self.copies,
            ..FetchContext::new(self.core, self.issued, self.whole_blocks)
        };
        // SAFETY: the promise of `new`. `invoke` takes any lifetime, so nothing outlives the row.
        F::invoke(unsafe { P::lend(self.state, from, shorten::<P::Data>(arg)) })
    }

    #[inline(always)]
    fn settle(&mut self, output: F::Output, index: &u32) {
        if let Err(error) = F::outcome(output) {
            // SAFETY: the promise of `new`.
            keep_first(self.failure, error, unsafe { &(*self.core).storage.slots }, *index);
        }
    }

    #[inline(always)]
    fn start_block(&mut self, scratch: &mut MaybeUninit<Self::Scratch>) {
        StagingBuffer::all(scratch)[..Self::STAGED].iter_mut().for_each(StagingBuffer::reset);
        (self.first, self.any_staged) = (self.issued.get(), 0);
        self.issued.set(self.first + ((BLOCK as u64) << ROW_SHIFT));
    }

    #[inline(always)]
    unsafe fn lane(
        &mut self,
        scratch: &mut MaybeUninit<Self::Scratch>,
        arg: Option<<P::Data as QueryData>::Arg<'_>>,
        lane: usize,
    ) -> Option<F::Output> {
        let (buffers, mut output) = (StagingBuffer::all(scratch), None);
        let mut pending =
            [StagedItem::none(), StagedItem::none(), StagedItem::none(), StagedItem::none()];
        if let Some(arg) = arg {
            let (calls, taken) = (Cell::new(0), Cell::new(0));
            // SAFETY: as in `one`. The slots are fresh, and the caller has shown each earlier lane.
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
                    ..FetchContext::new(self.core, &calls, self.whole_blocks)
                };
                output = Some(F::invoke(P::lend(self.state, from, shorten::<P::Data>(arg))));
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
            // SAFETY: `lane` has stored each row, from the slots that these parameters took.
            unsafe {
                let buffers = &mut StagingBuffer::all(scratch)[..Self::STAGED];
                P::drain(self.state, &mut Staged::new(buffers, self.first, rows));
            }
        }
    }
}

/// A row's terms, for no longer than the parameters that are lent beside them.
#[inline(always)]
unsafe fn shorten<'short, Q: QueryData>(arg: Q::Arg<'_>) -> Q::Arg<'short> {
    // SAFETY: the two types differ only in their lifetime, and the result is used for one call.
    unsafe { core::mem::transmute(arg) }
}

#[cold]
fn keep_first(first: &mut Failed, error: BoxedError, slots: &entity::Slots, index: u32) {
    first.get_or_insert_with(|| Box::new(Failure { error, entity: Some(slots.handle(index)) }));
}

/// Calls a system that has no terms, while no other runs.
pub unsafe fn invoke_once<S: Schema, F: Function<Params: ParamIn<S>>>(
    lanes: *mut u8,
    core: *mut Core,
) -> F::Output {
    // SAFETY: the contract, and the settings vouch for the processor.
    unsafe {
        if const { F::DECLARATION.loops } && (*core).settings.tuned() {
            invoke_with::tuned::<S, F>(lanes, core)
        } else {
            invoke_with::portable::<S, F>(lanes, core)
        }
    }
}

for_each_kernel! {
    unsafe fn invoke_with[S: Schema, F: Function<Params: ParamIn<S>>](
        lanes: *mut u8,
        core: *mut Core,
    ) -> F::Output,
    // SAFETY: the contract, and such a system isn't spread.
    |_| unsafe {
        let ChunkState { state, issued } = ChunkStates::get(lanes, 0);
        let from = FetchContext::new(core, issued, const { !F::Params::ACCESS.may_alias_in_a_block() });
        F::invoke(lend_whole::<S, F::Params>(state, from))
    }
}

/// Calls a for-each system for the entity at a current place, if that matches.
pub unsafe fn invoke_on<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
    at: Location,
) -> Option<F::Output> {
    // SAFETY: the contract. A system with terms isn't exclusive, so the core is only read, and
    // `invoke` takes any lifetime, so nothing outlives the row.
    unsafe {
        let (lane, storage) = (ChunkStates::<P::State>::get(lanes, 0), &(*core).storage);
        P::MATCHER.matches(storage, at).then(|| {
            visit_one::<P::Data, _>(storage, P::MATCHER, at, |arg| {
                let from = FetchContext::new(core, &lane.issued, false);
                F::invoke(P::lend(&mut lane.state, from, shorten::<P::Data>(arg)))
            })
        })
    }
}

/// Asks a condition.
pub(super) unsafe fn test<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
) -> bool {
    // SAFETY: the contract, and a condition isn't spread.
    unsafe {
        let ChunkState { state, issued } = ChunkStates::get(lanes, 0);
        F::test(lend_whole::<S, P>(state, FetchContext::new(core, issued, false)))
    }
}

/// Calls a for-each system for an entity that has what its terms need.
pub(super) unsafe fn run_one<S: Schema, P: ParamIn<S>, F: Function<Params = P>>(
    lanes: *mut u8,
    core: *mut Core,
    at: Location,
) -> Failed {
    let mut failure = None;
    // SAFETY: the contract. A system with terms isn't exclusive, so the core is only read.
    unsafe {
        let mut visitor =
            SystemVisitor::<S, P, F>::new(ChunkStates::get(lanes, 0), core, false, &mut failure);
        let storage = &(*core).storage;
        visit_alone(storage, P::Data::cursor(P::MATCHER, storage, at.table), at, &mut visitor);
    }
    failure
}
