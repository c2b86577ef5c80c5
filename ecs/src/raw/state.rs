//! What a system keeps between its runs, and the phases that its parameters go through.

use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::marker::PhantomData;

use super::context::{Lifecycle, Phase, WorldCell};
use super::param::{Exchange, FlagsOf, ParamIn, SystemParam};
use super::schema::Schema;
use crate::progress::{CommandOrder, CurrentRun, Report, WorldPhase};

/// The state of the parameters `P`.
#[repr(transparent)]
pub struct FunctionState<P: SystemParam>(ChunkStates<P::State>);

impl<P: SystemParam> Default for FunctionState<P> {
    fn default() -> Self {
        Self(ChunkStates {
            first: UnsafeCell::default(),
            more: Vec::new(),
            run: CurrentRun::UNCOUNTED,
        })
    }
}

/// Only the first chunk has anything that lasts.
impl<P: SystemParam<State: Clone>> Clone for FunctionState<P> {
    fn clone(&self) -> Self {
        let chunk = ChunkState { state: self.lasting().clone(), command_count: Cell::new(0) };
        Self(ChunkStates {
            first: UnsafeCell::new(chunk),
            more: Vec::new(),
            run: CurrentRun::UNCOUNTED,
        })
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.first.get_mut().state.clone_from(source.lasting());
    }
}

impl<P: SystemParam> FunctionState<P> {
    fn lasting(&self) -> &P::State {
        // SAFETY: a chunk's state is written only while its schedule is borrowed mutably.
        unsafe { &(*self.0.first.get()).state }
    }

    pub(crate) fn with_input(input: P::Input) -> Self {
        let mut state = Self::default();
        P::set_input(&mut state.0.first.get_mut().state, input);
        state
    }
}

/// A system that is spread over threads has no `Local`, only queues. Each chunk of its rows
/// gets a state of its own, and those states are applied in order.
pub(super) struct ChunkStates<T> {
    first: UnsafeCell<ChunkState<T>>,
    more: Vec<UnsafeCell<ChunkState<T>>>,
    run: CurrentRun,
}

#[derive(Default)]
pub(super) struct ChunkState<T> {
    pub(super) state: T,
    /// The number of the chunk's latest command.
    pub(super) command_count: Cell<u64>,
}

impl<T: Default> ChunkStates<T> {
    /// # Safety
    ///
    /// `chunks` points at a `Self` that nothing else is using.
    pub(super) unsafe fn prepare(chunks: *mut u8, count: usize) {
        // SAFETY: the pointer is to a `Self`, which nothing else is using.
        let more = unsafe { &mut (*chunks.cast::<Self>()).more };
        more.resize_with(more.len().max(count.saturating_sub(1)), UnsafeCell::default);
    }

    /// # Safety
    ///
    /// `chunks` points at a `Self` that has been prepared for this chunk, and nothing else is using
    /// that chunk's state.
    #[inline(always)]
    pub(super) unsafe fn get<'a>(chunks: *mut u8, chunk: usize) -> &'a mut ChunkState<T> {
        // SAFETY: `prepare` has made a state for this chunk, in a cell that only the caller uses.
        // With no bounds check, a state that the system doesn't use costs nothing.
        unsafe {
            let chunks = &*chunks.cast::<Self>();
            &mut *if chunk == 0 { &chunks.first } else { chunks.more.get_unchecked(chunk - 1) }
                .get()
        }
    }

    /// The hash of the current run.
    ///
    /// # Safety
    ///
    /// `chunks` points at a `Self`, which nothing is borrowing mutably as a whole.
    #[inline(always)]
    pub(super) unsafe fn run(chunks: *mut u8) -> u64 {
        // SAFETY: the field is written only under such a borrow.
        unsafe { (*chunks.cast::<Self>()).run.hash() }
    }

    /// # Safety
    ///
    /// As for `prepare`.
    pub(super) unsafe fn current_run<'a>(chunks: *mut u8) -> &'a mut CurrentRun {
        // SAFETY: the pointer is to a `Self`, which nothing else is using.
        unsafe { &mut (*chunks.cast::<Self>()).run }
    }

    fn exchange<S: Schema, P: ParamIn<S, State = T>>(&mut self, when: Exchange) {
        for later in &mut self.more {
            P::exchange(&mut self.first.get_mut().state, &mut later.get_mut().state, when);
        }
    }

    /// As [`prepare`](Self::prepare), and gives each chunk what the first has gathered.
    pub(super) unsafe fn prepare_and_fork<S: Schema, P: ParamIn<S, State = T>>(
        chunks: *mut u8,
        count: usize,
    ) {
        // SAFETY: the pointer is to a `Self`, which nothing else is using.
        unsafe {
            Self::prepare(chunks, count);
            (*chunks.cast::<Self>()).exchange::<S, P>(Exchange::Fork);
        }
    }

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut ChunkState<T>> {
        core::iter::once(&mut self.first).chain(&mut self.more).map(UnsafeCell::get_mut)
    }
}

/// Takes a system's parameters through one phase.
///
/// # Safety
///
/// `state` is a `FunctionState<P>` that nothing else is using. The world's schema is `S`, and the
/// caller may borrow as much of the world as the phase says.
pub(super) unsafe fn run_phase<S: Schema, P: ParamIn<S>>(
    state: *mut u8,
    world: WorldCell<'_>,
    phase: Phase,
    report: &mut Report,
) {
    // SAFETY: `FunctionState` is transparent over `ChunkStates`, and the caller lends it whole.
    let chunks = unsafe { &mut *state.cast::<ChunkStates<P::State>>() };
    if const { FlagsOf::<S, P>::FLAGS.needs_call_site() } && matches!(phase, Phase::AfterRun) {
        chunks.exchange::<S, P>(Exchange::Join);
    }
    // A run starts with one chunk.
    let count =
        if matches!(phase, Phase::BeforeRun(_) | Phase::HeldBack(_)) { 1 } else { usize::MAX };
    // Events go writer by writer, as they would from a single chunk.
    let by_writer = matches!(phase, Phase::AfterRun) && !chunks.more.is_empty();
    let (only_writer, schema) = (by_writer.then_some(0), PhantomData);
    // A panic may have cut the last merge short.
    report.order = CommandOrder::default();
    let mut lifecycle = Lifecycle { world, phase, writers: 0, only_writer, report, schema };
    loop {
        for chunk in chunks.iter_mut().take(count) {
            if matches!(phase, Phase::World(WorldPhase::Apply | WorldPhase::Discard)) {
                chunk.command_count.set(0);
            }
            lifecycle.writers = 0;
            loop {
                P::run_phase(&mut chunk.state, &mut lifecycle);
                if !lifecycle.report.order.advance() {
                    break;
                }
            }
        }
        match &mut lifecycle.only_writer {
            Some(writer) if *writer + 1 < lifecycle.writers => *writer += 1,
            _ => break,
        }
    }
    if const { FlagsOf::<S, P>::FLAGS.sends } && matches!(phase, Phase::World(WorldPhase::Apply)) {
        report.list_refused_events();
    }
}
