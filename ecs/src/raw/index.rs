//! Finding entities by the value of a component.
//!
//! Entities with equal values form a group. The index keeps no copy of a value: it compares
//! with that of a group's first member. A user's `Hash` and `Eq` may panic, so they run only in
//! [`Storage::prepare_entry`], before anything changes. What that finds is kept as a ticket,
//! which the `put` that follows redeems.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::component::{Component, Presence};
use super::layout::Layout;
use super::storage::Storage;
use crate::collections::{Across, End, Graph};

/// A component with `#[component(key)]` or `#[component(index)]`.
#[diagnostic::on_unimplemented(
    message = "entities can't be looked up by `{Self}`",
    label = "needs an indexed component",
    note = "add `#[component(key)]` to `{Self}` if its values are unique, else `#[component(index)]`"
)]
pub trait Indexed: Component {}

/// A component with `#[component(key)]`.
#[diagnostic::on_unimplemented(
    message = "several entities can have one value of `{Self}`",
    label = "needs a key",
    note = "call `all`, or declare `{Self}` with `#[component(key)]`"
)]
pub trait Key: Indexed {}

/// The `Hash` and `Eq` of an indexed component.
#[doc(hidden)]
pub struct Compare<C: ?Sized> {
    pub(crate) hash: fn(&DefaultHashBuilder, &C) -> u64,
    pub(crate) equal: fn(&C, &C) -> bool,
}

impl<C: Hash + Eq> Compare<C> {
    pub(crate) const OWN: Self = Self { hash: |by, value| by.hash_one(value), equal: C::eq };
}

pub struct Index {
    /// From each entity to its group.
    pub(super) members: Graph,
    pub(super) groups: HashTable<u32>,
    /// The hash of each group's value.
    pub(super) hashes: Vec<u64>,
    pub(super) vacant: Vec<u32>,
    pub(crate) hasher: DefaultHashBuilder,
    /// The hash of the value that is about to be put, and its group if it has one.
    pub(super) ticket: (u64, Option<u32>),
}

clone_by_field!(Index { members, groups, hashes, vacant, hasher, ticket });

impl Index {
    pub(super) fn new() -> Self {
        let (groups, hashes, vacant, hasher, ticket) = Default::default();
        Self { members: Graph::new(false), groups, hashes, vacant, hasher, ticket }
    }

    /// The members of a group, in the order in which they joined it.
    pub fn members(&self, group: Option<u32>) -> Across<'_> {
        // No group has the last number, as no entity has.
        self.members.across(End::Target, group.unwrap_or(u32::MAX))
    }

    /// Every member, in an order that would make the same groups again. It depends on those alone.
    #[cfg(feature = "serde")]
    pub fn in_order(&self) -> Vec<u32> {
        self.members.in_order().into_iter().map(|[member, _]| member).collect()
    }

    /// Puts an entity in the ticket's group.
    pub(crate) fn redeem(&mut self, member: u32) {
        let (hash, group) = self.ticket;
        if group.is_some() && group == self.members.target(member) {
            return;
        }
        self.leave(member);
        let group = group.unwrap_or_else(|| {
            let group = self.vacant.pop().unwrap_or_else(|| {
                self.hashes.push(0);
                self.hashes.len() as u32 - 1
            });
            self.hashes[group as usize] = hash;
            self.groups.insert_unique(hash, group, |&group| self.hashes[group as usize]);
            group
        });
        self.members.insert(member, group);
    }

    pub(super) fn leave(&mut self, member: u32) {
        let Some(group) = self.members.pop(End::Source, member) else { return };
        if self.members.ring(End::Target, group).is_empty()
            && let Ok(entry) = self.groups.find_entry(self.hashes[group as usize], |&g| g == group)
        {
            entry.remove();
            self.vacant.push(group);
        }
    }
}

impl Storage {
    pub(crate) fn index(&self, component: usize) -> &Index {
        self.stores[component].index.as_ref().expect("the component is indexed")
    }

    /// The group whose value has this hash and `is_wanted`.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`.
    pub(crate) unsafe fn find_group<C: Component>(
        &self,
        component: usize,
        hash: u64,
        is_wanted: impl Fn(&C) -> bool,
    ) -> Option<u32> {
        let (index, store) = (self.index(component), &self.stores[component]);
        let first_is_wanted = |group: u32| {
            let first = self.slots.place(index.members(Some(group)).next()?);
            let (table, row) = store.find(C::Presence::SPARSE, first)?;
            // SAFETY: the caller's promise, and nothing writes an indexed component in place.
            Some(unsafe { C::Layout::peek(store.address::<C>(table, row), &is_wanted) })
        };
        let is_it = |&group: &u32| {
            index.hashes[group as usize] == hash && first_is_wanted(group) == Some(true)
        };
        index.groups.find(hash, is_it).copied()
    }

    /// Makes the ticket for a value. It returns its hash, and the first entity with an equal one.
    ///
    /// # Safety
    ///
    /// `component` is the index of `C`.
    pub(crate) unsafe fn prepare_entry<C: Component>(
        &mut self,
        component: usize,
        value: &C,
    ) -> (u64, Option<u32>) {
        let compare = C::COMPARE.expect("the component is indexed");
        let hash = (compare.hash)(&self.index(component).hasher, value);
        // SAFETY: the caller's promise.
        let group = unsafe { self.find_group(component, hash, |c| (compare.equal)(c, value)) };
        let index = self.stores[component].index.as_mut().expect("the component is indexed");
        index.ticket = (hash, group);
        (hash, index.members(group).next())
    }

    /// Enters the value that an entity was loaded with, if any, and returns the first other entity
    /// that has it.
    #[cfg(feature = "serde")]
    pub(crate) fn enrol<C: Component>(
        &mut self,
        component: usize,
        entity: crate::Entity,
    ) -> Option<u32> {
        let (at, store) = (self.slots.find(entity)?, &self.stores[component]);
        store.info.assert_is::<C>();
        let (table, row) = store.find(C::Presence::SPARSE, at)?;
        // SAFETY: the row holds a `C`, and preparing an entry only reads the columns.
        let (_, holder) = unsafe {
            let address = store.address::<C>(table, row);
            C::Layout::peek(address, |value| self.prepare_entry(component, value))
        };
        self.stores[component].index.as_mut()?.redeem(at.index);
        holder.filter(|&holder| holder != at.index)
    }
}
