//! Typed borrows of a relation's links and their values.
//!
//! Invariants:
//! 1. A [`RelationRef`] or a [`RelationMut`] is of the store of `Linkage<R>`, whose link values were
//!    made for `R::Data`.
//! 2. Nothing writes the values while a `RelationRef` is in use, and nothing else reaches them while
//!    a `RelationMut` is.
//! 3. A relation's graph, log and journal change only while its storage is borrowed mutably.

use core::marker::PhantomData;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::component::{LinkData, Relation};
use super::link_values::{Cuts, cuts_of, cuts_of_mut};
use super::storage::Storage;
use super::store::Store;
use crate::collections::{End, Graph, LinkLog};
use crate::entity::{Entity, Slots};

/// The links of the relation `R`, whose values nothing writes during `'w`.
pub struct RelationRef<'w, R> {
    store: &'w Store,
    slots: &'w Slots,
    relation: PhantomData<fn(R) -> R>,
}

always_copy!(RelationRef<'_, R>);

impl<R> UnwindSafe for RelationRef<'_, R> {}
impl<R> RefUnwindSafe for RelationRef<'_, R> {}

impl<'w, R: Relation> RelationRef<'w, R> {
    /// # Safety
    ///
    /// `relation` is the index of `R` in this storage, and nothing writes its values during `'w`.
    #[inline(always)]
    pub(super) unsafe fn at(storage: &'w Storage, relation: usize) -> Self {
        Self { store: &storage.stores[relation], slots: &storage.slots, relation: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn graph(self) -> &'w Graph {
        self.store.links().expect("it is a relation")
    }

    #[inline(always)]
    pub(crate) fn slots(self) -> &'w Slots {
        self.slots
    }

    /// The value of the link with this id. It panics unless `R` has `data` or `track`.
    #[inline]
    pub(crate) fn data_at(self, id: u32) -> &'w R::Data {
        // SAFETY: nothing writes the values during `'w` (2).
        unsafe { &*self.cell(id) }
    }

    #[inline]
    fn cell(self, id: u32) -> *mut R::Data {
        // SAFETY: the values were made for `R::Data` (1).
        let values = unsafe { self.store.link_values().typed::<R::Data>() };
        values.by_id[id as usize].as_ref().expect("a link has a value").get()
    }

    /// This method and `cuts` panic unless `R` is tracked.
    #[inline]
    pub(crate) fn log(self) -> &'w LinkLog {
        self.store.link_log().expect("the relation is tracked")
    }

    #[inline]
    pub(crate) fn cuts(self) -> &'w Cuts<R::Data> {
        // SAFETY: the store's journal goes with its values (1), and nothing writes it (3).
        unsafe { cuts_of(&*self.store.tracker().journal.get()) }
    }
}

/// The links of the relation `R`, whose values nothing else reaches during `'w`.
pub struct RelationMut<'w, R>(RelationRef<'w, R>);

impl<'w, R: Relation> RelationMut<'w, R> {
    /// # Safety
    ///
    /// `relation` is the index of `R` in this storage, and nothing else reaches its values during `'w`.
    #[inline(always)]
    pub(super) unsafe fn at(storage: &'w Storage, relation: usize) -> Self {
        // SAFETY: the index is that of `R`. The inner borrow is lent only while `self` is shared.
        Self(unsafe { RelationRef::at(storage, relation) })
    }

    #[inline(always)]
    pub(crate) fn as_ref(&self) -> RelationRef<'_, R> {
        self.0
    }

    #[inline]
    pub(crate) fn data_at_mut(&mut self, id: u32) -> &mut R::Data {
        // SAFETY: nothing else reaches the values (2), and `self` stays borrowed mutably.
        unsafe { &mut *self.0.cell(id) }
    }

    /// The ends and the value of each link that has the node at this end, or else of every link.
    #[inline]
    pub(crate) fn values(
        &mut self,
        ring: Option<(End, u32)>,
    ) -> impl Iterator<Item = ([Entity; 2], &mut R::Data)> {
        let (relation, graph) = (self.0, self.0.graph());
        let (end, nodes) = match ring {
            Some((end, node)) => (end, node..node.saturating_add(1)),
            None => (End::Source, graph.source_nodes()),
        };
        nodes.flat_map(move |node| graph.ids(end, node)).map(move |id| {
            let ends = graph.ends_of(id).map(|node| relation.slots.handle(node));
            // SAFETY: nothing else reaches the values (2), and `self` stays borrowed mutably. The
            // nodes differ, and a link is once in one ring of each end, so no id comes twice.
            (ends, unsafe { &mut *relation.cell(id) })
        })
    }
}

impl Storage {
    /// # Safety
    ///
    /// `relation` is the index of `R` in this storage.
    pub(super) unsafe fn stage_link_value<R: Relation>(&mut self, relation: usize, value: R::Data) {
        // SAFETY: the values of the store of `Linkage<R>` were made for `R::Data`.
        unsafe { self.stores[relation].link_values_mut().typed_mut() }.staged = Some(value);
    }

    /// # Safety
    ///
    /// `relation` is the index of `R` in this storage.
    pub(super) unsafe fn cuts_mut<R: Relation>(&mut self, relation: usize) -> &mut Cuts<R::Data> {
        let tracker = self.stores[relation].tracker.as_mut().expect("the relation is tracked");
        // SAFETY: the store's journal goes with its values, which were made for `R::Data`.
        unsafe { cuts_of_mut(tracker.journal.get_mut()) }
    }
}

/// A link's value in a command. A queue of commands must be `Send` for any relation, and the type of
/// a relation without data need not be.
pub struct SentValue<R>(R);

// SAFETY: it is made only from a value that is `Send`.
unsafe impl<R> Send for SentValue<R> {}

impl<R: Relation> SentValue<R> {
    #[inline(always)]
    pub(crate) fn new(value: R) -> Self
    where
        R: LinkData,
    {
        Self(value)
    }

    #[inline(always)]
    pub(crate) fn into_data(self) -> R::Data {
        R::data_of(self.0)
    }
}
