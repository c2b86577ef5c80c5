//! What a system keeps between its runs, and the phases that its parameters go through.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};

use super::param::{ParamIn, SystemParam};
use super::turn::{Phase, Report, Turn};
use crate::meta::SystemFlags;
use crate::raw::{Core, Schema};

/// The state of the parameters `P`.
#[repr(transparent)]
pub struct FunctionState<P: SystemParam>(ChunkStates<P::State>);

impl<P: SystemParam> Default for FunctionState<P> {
    fn default() -> Self {
        Self(ChunkStates { first: UnsafeCell::default(), more: Vec::new() })
    }
}

/// Only the first lane has anything that lasts.
impl<P: SystemParam<State: Clone>> Clone for FunctionState<P> {
    fn clone(&self) -> Self {
        let lane = ChunkState { state: self.lasting().clone(), issued: Cell::new(0) };
        Self(ChunkStates { first: UnsafeCell::new(lane), more: Vec::new() })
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
pub(super) struct ChunkStates<T> {
    first: UnsafeCell<ChunkState<T>>,
    more: Vec<UnsafeCell<ChunkState<T>>>,
}

#[derive(Default)]
pub(super) struct ChunkState<T> {
    pub state: T,
    /// The number of its latest command.
    pub issued: Cell<u64>,
}

impl<T: Default> ChunkStates<T> {
    /// # Safety
    ///
    /// `lanes` points at a `Self` that nothing else is using.
    pub unsafe fn prepare(lanes: *mut u8, chunks: usize) {
        // SAFETY: the caller's promise.
        let more = unsafe { &mut (*lanes.cast::<Self>()).more };
        more.resize_with(more.len().max(chunks.saturating_sub(1)), UnsafeCell::default);
    }

    /// # Safety
    ///
    /// `lanes` points at a `Self` that was prepared for this chunk, whose lane is the caller's.
    #[inline(always)]
    pub unsafe fn get<'a>(lanes: *mut u8, chunk: usize) -> &'a mut ChunkState<T> {
        // SAFETY: the caller's promise. With no bounds check, a lane that is unused costs nothing.
        unsafe {
            let lanes = &*lanes.cast::<Self>();
            &mut *if chunk == 0 { &lanes.first } else { lanes.more.get_unchecked(chunk - 1) }.get()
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
/// `lanes` is the `FunctionState<P>` that last ran on this world, and is the caller's. The caller
/// has as much of the world as the phase says.
pub(super) unsafe fn apply<S: Schema, P: ParamIn<S>>(
    lanes: *mut u8,
    core: *mut Core,
    system: &'static str,
    phase: Phase,
    report: &mut Report,
) {
    // SAFETY: the caller's promise.
    let (lanes, mut turn) = unsafe {
        (&mut *lanes.cast::<ChunkStates<P::State>>(), Turn::new(core, phase, system, report))
    };
    // Events go writer by writer, as they would from a single lane.
    let by_writer = matches!(phase, Phase::End) && !lanes.more.is_empty();
    turn.only_writer = by_writer.then_some(0);
    loop {
        for lane in lanes.iter_mut() {
            if matches!(phase, Phase::Apply | Phase::Discard) {
                lane.issued.set(0);
            }
            turn.writers = 0;
            loop {
                P::apply(&mut lane.state, &mut turn);
                if !turn.merge.advance() {
                    break;
                }
            }
        }
        match &mut turn.only_writer {
            Some(writer) if *writer + 1 < turn.writers => *writer += 1,
            _ => break,
        }
    }
    if const { SystemFlags::of(P::ACCESS).sends } && matches!(phase, Phase::Apply) {
        turn.list_refusals();
    }
}
