//! The index behind lookups by value: entities with equal values form a group.
//!
//! The index keeps no copy of a value, so a search compares with the value of a group's first
//! member. A user's `Hash` and `Eq` may panic, so an insertion has two steps. The search comes
//! before anything changes, and leaves a pending entry. That entry is committed once the entity
//! has the value.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::capacity::allocated;
use super::graph::{Across, End, Graph};

#[derive(Default)]
pub struct ValueIndex {
    /// From each entity to its group.
    members: Graph,
    groups: HashTable<u32>,
    /// The hash of each group's value.
    hashes: Vec<u64>,
    /// The numbers of emptied groups, for reuse.
    vacant: Vec<u32>,
    hasher: DefaultHashBuilder,
    /// The hash of the value that is about to be inserted, and the value's group if one exists.
    pending: (u64, Option<u32>),
}

clone_by_field!(ValueIndex { members, groups, hashes, vacant, hasher, pending });

impl ValueIndex {
    pub fn hasher(&self) -> &DefaultHashBuilder {
        &self.hasher
    }

    pub fn hash(&self, value: &(impl Hash + ?Sized)) -> u64 {
        self.hasher.hash_one(value)
    }

    /// The group with this hash whose first member `has_value`.
    #[inline]
    pub fn find(&self, hash: u64, has_value: impl Fn(u32) -> bool) -> Option<u32> {
        let is_match = |&group: &u32| {
            self.hashes[group as usize] == hash
                && self.members(Some(group)).next().is_some_and(&has_value)
        };
        self.groups.find(hash, is_match).copied()
    }

    /// The members of a group, in the order in which they joined it.
    pub fn members(&self, group: Option<u32>) -> Across<'_> {
        // There are no more groups than entities, so no group has the number `u32::MAX`.
        self.members.across(End::Target, group.unwrap_or(u32::MAX))
    }

    /// Every member, in an order that would make the same groups again. The order depends only on
    /// the groups, and not on their history.
    #[inline]
    pub fn in_order(&self) -> Vec<u32> {
        self.members.in_order().into_iter().map(|[member, _]| member).collect()
    }

    /// Keeps a hash, and the group that [`find`](Self::find) gave for that hash, as the pending entry.
    pub fn prepare(&mut self, hash: u64, group: Option<u32>) {
        self.pending = (hash, group);
    }

    /// Puts an entity in the pending entry's group.
    pub fn commit(&mut self, member: u32) {
        let (hash, group) = self.pending;
        if group.is_some() && group == self.members.target(member) {
            return;
        }
        self.remove(member);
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

    pub fn remove(&mut self, member: u32) {
        let Some(group) = self.members.pop(End::Source, member) else { return };
        if self.members.ring(End::Target, group).is_empty()
            && let Ok(entry) = self.groups.find_entry(self.hashes[group as usize], |&g| g == group)
        {
            entry.remove();
            self.vacant.push(group);
        }
    }

    pub fn bytes(&self) -> usize {
        self.members.bytes()
            + self.groups.allocation_size()
            + allocated(&self.hashes)
            + allocated(&self.vacant)
    }

    /// Makes the same groups again, with no vacant numbers among them. No user code runs.
    #[inline]
    pub fn shrink(&mut self) {
        let mut packed = Self { hasher: self.hasher.clone(), ..Self::default() };
        let mut renumbered = alloc::vec![None; self.hashes.len()];
        for [member, group] in self.members.in_order() {
            packed.pending = (self.hashes[group as usize], renumbered[group as usize]);
            packed.commit(member);
            renumbered[group as usize] = packed.members.target(member);
        }
        packed.members.trim();
        packed.hashes.shrink_to_fit();
        *self = packed;
    }
}
