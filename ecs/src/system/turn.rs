//! The moments around a system's run at which its parameters have work to do.

#![allow(unsafe_code)]

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::entity::Entity;
use crate::error::{Error, Skipped};
use crate::raw::{Core, HasResource, Listed, Schema, World};
use crate::time::Allowance;

#[derive(Clone, Copy)]
pub enum Phase {
    /// The schedule meets its world, or starts afresh in it, which the caller has to itself.
    Attach,
    /// The system is about to run, and may borrow what it declares.
    Begin(Allowance),
    /// It has run, and still may.
    End,
    /// Its stage is over, and the caller has the world: carry out the commands.
    Apply,
    /// Its stage panicked, and the caller has the world: drop what is queued.
    Discard,
    /// Its stage has run once and is spent, and the caller has the world: keep nothing for it.
    Retire,
    /// Between ticks: has it anything to read?
    Poll,
    /// Between ticks: say how far it has read, for a save.
    #[cfg(feature = "serde")]
    Record,
    /// Just after `Attach`: go on from where a save says.
    #[cfg(feature = "serde")]
    Resume,
}

/// What parameters have to say.
#[derive(Default)]
pub struct Report {
    pub skipped: Vec<Skipped>,
    /// From `Apply`: how many of each event didn't fit, summed over one system's lanes.
    pub refused: BTreeMap<&'static str, usize>,
    /// From `Begin`: a reader fell too far behind.
    pub missed: Option<Error>,
    /// From `Poll`.
    pub has_work: bool,
    /// From `Record`, and for `Resume`.
    #[cfg(feature = "serde")]
    pub marks: Vec<crate::save::ReaderMark>,
}

/// Merges a system's command queues back into the order of its calls. In each pass over them, the
/// queue with the lowest number carries out its commands up to the next lowest of any other.
pub struct Merge {
    /// The two lowest numbers that the last pass left at the fronts of the queues, and this one has.
    last: [u64; 2],
    next: [u64; 2],
}

impl Merge {
    const NONE: [u64; 2] = [u64::MAX; 2];
    const START: Self = Self { last: Self::NONE, next: Self::NONE };

    /// The number below which a queue with this first number may carry out its commands.
    #[inline]
    pub fn limit_for(&self, first: u64) -> u64 {
        if first == self.last[0] { self.last[1] } else { 0 }
    }

    /// Notes the first number that a queue has left.
    #[inline]
    pub fn offer(&mut self, first: u64) {
        let [lowest, second] = self.next;
        self.next = [lowest.min(first), second.min(lowest.max(first))];
    }

    /// Ends a pass, and says whether any command is left for another.
    #[inline]
    pub fn advance(&mut self) -> bool {
        self.last = core::mem::replace(&mut self.next, Self::NONE);
        self.last != Self::NONE
    }
}

/// One phase of one system, on the world that it runs on.
pub struct Turn<'a, S> {
    core: *mut Core,
    pub(super) phase: Phase,
    pub(super) merge: Merge,
    /// How many event writers have been asked, and which of them alone is to send.
    pub(super) writers: usize,
    pub(super) only_writer: Option<usize>,
    pub(super) system: &'static str,
    pub(super) report: &'a mut Report,
    schema: PhantomData<S>,
}

impl<'a, S: Schema> Turn<'a, S> {
    /// # Safety
    ///
    /// The core is that of a `World<S>`, of which the caller has as much as the phase says.
    pub(super) unsafe fn new(
        core: *mut Core,
        phase: Phase,
        system: &'static str,
        report: &'a mut Report,
    ) -> Self {
        let (merge, schema) = (Merge::START, PhantomData);
        Self { core, phase, merge, writers: 0, only_writer: None, system, report, schema }
    }

    /// Whether the event writer that asks is to send now.
    pub(super) fn is_next_writers(&mut self) -> bool {
        self.writers += 1;
        self.only_writer.is_none_or(|writer| writer + 1 == self.writers)
    }

    pub(super) fn core(&self) -> &Core {
        // SAFETY: the core is written only through `world`, which borrows `self` mutably.
        unsafe { &*self.core }
    }

    /// The world, in a phase that has all of it.
    #[inline]
    pub(super) fn world(&mut self) -> &mut World<S> {
        assert!(!matches!(self.phase, Phase::Begin(_) | Phase::End));
        // SAFETY: the promise of `new`.
        unsafe { &mut *self.core.cast() }
    }

    /// Takes the first mark that a save has for a reader of this member.
    #[cfg(feature = "serde")]
    pub(super) fn take_mark(
        &mut self,
        of: &crate::save::MemberRef,
    ) -> Option<crate::save::ReaderMark> {
        let at = self.report.marks.iter().position(|mark| mark.of == *of)?;
        Some(self.report.marks.remove(at))
    }

    /// Lists the events that didn't fit after the system's commands, and each type once, so
    /// that the list is the same however its rows were spread over threads.
    pub(super) fn list_refusals(&mut self) {
        while let Some((event, refused)) = self.report.refused.pop_first() {
            let reason = Error::EventsFull { event, refused, timer: false };
            let (system, entity) = (self.system, Entity::PLACEHOLDER);
            self.report.skipped.push(Skipped { system, entity, reason });
        }
    }

    /// A resource, which the caller may use only as its parameter declares.
    pub(super) fn resource<R: Listed>(&self) -> *mut R
    where
        S: HasResource<R>,
    {
        // SAFETY: the promise of `new`.
        unsafe { listed::<S, R>(self.core) }
    }
}

/// Where a resource is, without borrowing it.
///
/// # Safety
///
/// The core is that of a `World<S>`, and nothing else is writing the resource.
#[inline]
pub(super) unsafe fn listed<S: HasResource<R>, R: Listed>(core: *mut Core) -> *mut R {
    // SAFETY: the caller's promise. The pointer is derived from the cell's, so that it can be
    // written through.
    unsafe {
        let cell = S::cell(&*Core::resources(core)).get();
        let value: *const R = (*cell).as_ref().expect("a listed resource has a value");
        cell.with_addr(value.addr()).cast()
    }
}
