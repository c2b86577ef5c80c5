//! What a relation with `data` or `track` keeps for each link, beside its graph.
//!
//! No user code may run while a link is half made or half cut. So a new value is *staged* first, and
//! a cut link's value waits until [`LinkValues::drop_unwanted`].
//!
//! Invariants:
//! 1. A [`LinkValues`] has values of the one type `T` that it was made for, which is `Send + Sync`.
//! 2. A journal that goes with it came from its `new_journal`, and so has a queue of `Cuts<T>`.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::{mem, ptr};

use crate::collections::{Channel, CutLink, LinkLog, allocated};
use crate::entity::Entity;
use crate::progress::{Journal, Removal};

/// The links that were cut, and that some reader has yet to see. A removal's entity is the source.
pub type Cuts<T> = Channel<Removal<CutLink<T>>>;

/// A reader misses cuts if it lags by more than this many, and also by more than twice the most
/// links that there have been.
const FEWEST_CUTS_KEPT: usize = 1 << 20;

#[doc(hidden)]
pub struct LinkValues {
    /// For a tracked relation.
    pub(super) log: Option<LinkLog>,
    pub(super) erased: Box<dyn AnyValues>,
}

pub(super) struct Values<T> {
    /// By the link's id. The cells let a system write values while others follow the graph.
    pub(super) by_id: Vec<Option<UnsafeCell<T>>>,
    pub(super) staged: Option<T>,
    unwanted: Vec<T>,
}

/// A [`Values`], for the code that doesn't know their type.
pub(super) trait AnyValues {
    fn new_journal(&self) -> Journal;
    fn stage_default(&mut self);
    /// Exchanges the staged value with a link's. It runs no user code.
    fn swap_staged(&mut self, id: u32);
    /// Leaves a link without its value. It runs no user code.
    fn set_aside(&mut self, id: u32);
    /// Queues the staged value as that of a cut link. It runs no user code.
    ///
    /// # Safety
    ///
    /// The journal goes with these values.
    unsafe fn queue_staged(&mut self, journal: &mut Journal, ends: [Entity; 2], stamp: u64);
    /// The ends and the stamp of each cut link that some reader has yet to see.
    ///
    /// # Safety
    ///
    /// The journal goes with these values.
    unsafe fn wanted_cuts(&self, journal: &Journal) -> Vec<([Entity; 2], u64)>;
    /// Exchanges the staged value with that of `other`.
    ///
    /// # Safety
    ///
    /// Both have values of one type.
    unsafe fn swap_staged_with(&mut self, other: &mut LinkValues);
    fn drop_unwanted(&mut self);
    fn renumber(&mut self, old_ids: &[u32]);
    /// The bytes of one value, and the bytes that are allocated for all.
    fn bytes(&self) -> (usize, usize);
}

impl LinkValues {
    pub(super) fn new<T: Default + Send + Sync + 'static>() -> Box<Self> {
        let values = Values::<T> { by_id: Vec::new(), staged: None, unwanted: Vec::new() };
        Box::new(Self { log: None, erased: Box::new(values) })
    }

    /// # Safety
    ///
    /// It was made for `T`.
    #[inline(always)]
    pub(super) unsafe fn typed<T>(&self) -> &Values<T> {
        // SAFETY: `new` boxed a `Values<T>`, and the box is never replaced (1).
        unsafe { &*ptr::from_ref(&*self.erased).cast() }
    }

    /// # Safety
    ///
    /// It was made for `T`.
    #[inline(always)]
    pub(super) unsafe fn typed_mut<T>(&mut self) -> &mut Values<T> {
        // SAFETY: `new` boxed a `Values<T>`, and the box is never replaced (1).
        unsafe { &mut *ptr::from_mut(&mut *self.erased).cast() }
    }

    /// Gives the staged value to a link that has just been made. It runs no user code.
    pub(super) fn note_made(&mut self, id: u32) {
        self.erased.swap_staged(id);
        self.log.iter_mut().for_each(|log| log.note_made(id));
    }

    /// Takes the value from a link that has just been cut. It runs no user code.
    ///
    /// # Safety
    ///
    /// The journal goes with these values.
    pub(super) unsafe fn note_cut(
        &mut self,
        id: u32,
        ends: [Entity; 2],
        journal: Option<&mut Journal>,
    ) {
        let Some((log, journal)) = self.log.as_mut().zip(journal) else {
            return self.erased.set_aside(id);
        };
        // The value of a link that is about to be made waits in this link's place meanwhile.
        self.erased.swap_staged(id);
        // SAFETY: the journal goes with these values, as this function requires.
        unsafe { self.erased.queue_staged(journal, ends, log.note_cut(id)) };
        self.erased.swap_staged(id);
    }

    /// Drops the values that no link has, and that no reader is yet to see.
    pub(super) fn drop_unwanted(&mut self, journal: Option<&mut Journal>) {
        self.erased.drop_unwanted();
        if let Some((log, journal)) = self.log.as_ref().zip(journal) {
            journal.removals_mut().trim_to(FEWEST_CUTS_KEPT.max(2 * log.most_links()));
        }
    }

    /// Gives the links new ids, which are their positions in `old_ids`. It runs no user code.
    #[inline]
    pub(super) fn renumber(&mut self, old_ids: &[u32]) {
        self.erased.renumber(old_ids);
        self.log.iter_mut().for_each(|log| log.renumber(old_ids));
    }
}

/// # Safety
///
/// The journal goes with values of `T`.
#[inline]
pub(super) unsafe fn cuts_of<T>(journal: &Journal) -> &Cuts<T> {
    // SAFETY: the journal was made with a queue of this type (2), which is never replaced.
    unsafe { &*ptr::from_ref(journal.removals()).cast() }
}

/// # Safety
///
/// The journal goes with values of `T`.
#[inline]
pub(super) unsafe fn cuts_of_mut<T>(journal: &mut Journal) -> &mut Cuts<T> {
    // SAFETY: the journal was made with a queue of this type (2), which is never replaced.
    unsafe { &mut *ptr::from_mut(journal.removals_mut()).cast() }
}

impl<T: Default + Send + Sync + 'static> AnyValues for Values<T> {
    fn new_journal(&self) -> Journal {
        Journal::new(Box::new(Cuts::<T>::default()))
    }

    fn stage_default(&mut self) {
        self.staged = Some(T::default());
    }

    fn swap_staged(&mut self, id: u32) {
        self.by_id.resize_with(self.by_id.len().max(id as usize + 1), || None);
        let staged = self.staged.take().map(UnsafeCell::new);
        self.staged =
            mem::replace(&mut self.by_id[id as usize], staged).map(UnsafeCell::into_inner);
    }

    fn set_aside(&mut self, id: u32) {
        self.unwanted.extend(self.by_id[id as usize].take().map(UnsafeCell::into_inner));
    }

    unsafe fn queue_staged(&mut self, journal: &mut Journal, ends: [Entity; 2], stamp: u64) {
        let Some(value) = self.staged.take() else { return };
        let cut =
            Removal { entity: ends[0], added: stamp, value: CutLink { target: ends[1], value } };
        // SAFETY: the journal goes with these values, which are of `T`.
        unsafe { cuts_of_mut(journal) }.push(cut);
    }

    unsafe fn wanted_cuts(&self, journal: &Journal) -> Vec<([Entity; 2], u64)> {
        // SAFETY: the journal goes with these values, which are of `T`.
        let cuts = unsafe { cuts_of::<T>(journal) }.wanted();
        cuts.map(|cut| ([cut.entity, cut.value.target], cut.added)).collect()
    }

    unsafe fn swap_staged_with(&mut self, other: &mut LinkValues) {
        // SAFETY: `other` has values of `T` too, as this function requires.
        mem::swap(&mut self.staged, &mut unsafe { other.typed_mut::<T>() }.staged);
    }

    fn drop_unwanted(&mut self) {
        self.unwanted.clear();
        self.staged = None;
    }

    fn renumber(&mut self, old_ids: &[u32]) {
        self.by_id = old_ids.iter().map(|&id| self.by_id[id as usize].take()).collect();
        self.unwanted.shrink_to_fit();
    }

    fn bytes(&self) -> (usize, usize) {
        (size_of::<T>(), allocated(&self.by_id) + allocated(&self.unwanted))
    }
}
