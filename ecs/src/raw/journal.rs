//! What is recorded about a component with `#[component(track)]`.
//!
//! A write only sets a bit in [`Dirty`]. When a system that watches the component is about
//! to run, those bits become entries in a log, stamped with the next number of a count that
//! belongs to this component alone. The system remembers the last stamp that it saw. Stamps
//! have 64 bits and rise once for each such run, so they never wrap.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::UnsafeCell;

use super::component::Component;
use super::layout::Layout;
use crate::collections::{Channel, Dirty, Paged, Readers, allocated};
use crate::entity::Entity;
use crate::progress::{Removal, Stamps};

/// A watcher that lags by more removals than this, and than twice the most entities that ever
/// had the component, misses some.
const FEWEST_REMOVALS_KEPT: usize = 1 << 20;

pub struct Tracker {
    pub dirty: Dirty,
    /// The plan lets a watcher run only by itself among the systems that use the component.
    pub journal: UnsafeCell<Journal>,
}

pub struct Journal {
    now: u64,
    stamps: Paged<Stamps>,
    /// Stamps and entity indices, oldest first. An entry is stale once its entity has another.
    log: Vec<(u64, u32)>,
    /// The stamp of the latest addition.
    last_added: u64,
    holders: usize,
    most_holders: usize,
    removals: Box<dyn Removals>,
    /// What the running watcher has yet to see: the changes after stamp `since`, each list
    /// in the order of the indices.
    pub since: u64,
    pub added: Vec<u32>,
    pub changed: Vec<u32>,
    /// Those entities, and the ones with changes to any other component that it watches.
    pub all_watched: Vec<u32>,
}

/// A `Channel<Removal<C>>`, for the code that despawns without knowing `C`.
pub trait Removals: Readers + Send + Sync {
    /// # Safety
    ///
    /// The row of this column of `C` holds a value, which nothing will use or drop again.
    unsafe fn take(&mut self, entity: Entity, added: u64, column: *mut u8, row: usize);
    fn trim_to(&mut self, capacity: usize);
    fn shrink_to_fit(&mut self);
}

impl<C: Component> Removals for Channel<Removal<C>> {
    unsafe fn take(&mut self, entity: Entity, added: u64, column: *mut u8, row: usize) {
        // SAFETY: the caller's promise.
        let value = unsafe { C::Layout::read(C::Layout::row(column, row)) };
        self.push(Removal { entity, added, value });
    }

    fn trim_to(&mut self, capacity: usize) {
        Channel::trim(self);
        let kept = if self.has_readers() { capacity } else { 0 };
        self.drop_oldest(self.len().saturating_sub(kept));
    }

    fn shrink_to_fit(&mut self) {
        Channel::shrink_to_fit(self);
    }
}

impl Tracker {
    pub(super) fn new<C: Component>() -> Box<Self> {
        let journal = Journal {
            now: 0,
            stamps: Paged::default(),
            log: Vec::new(),
            last_added: 0,
            holders: 0,
            most_holders: 0,
            removals: Box::new(Channel::<Removal<C>>::default()),
            since: 0,
            added: Vec::new(),
            changed: Vec::new(),
            all_watched: Vec::new(),
        };
        Box::new(Self { dirty: Dirty::default(), journal: UnsafeCell::new(journal) })
    }

    pub(super) fn bytes(&self, journal: &Journal) -> usize {
        let lists = [&journal.added, &journal.changed, &journal.all_watched].map(allocated);
        journal.stamps.bytes()
            + allocated(&journal.log)
            + self.dirty.bytes()
            + lists.iter().sum::<usize>()
    }

    pub(super) fn note_added(&mut self, index: u32) {
        let journal = self.journal.get_mut();
        let added = journal.now.saturating_add(1);
        self.dirty.make_room(index);
        *journal.stamps.get_mut(index) = Stamps { added, changed: 0 };
        journal.last_added = added;
        journal.holders += 1;
        journal.most_holders = journal.most_holders.max(journal.holders);
        self.dirty.mark_alone(index);
    }

    /// Takes over the value of an entity that is being despawned. It runs no user code.
    ///
    /// # Safety
    ///
    /// As for [`Removals::take`].
    pub(super) unsafe fn take_row(&mut self, entity: Entity, column: *mut u8, row: usize) {
        let added = self.note_removed(entity.index());
        // SAFETY: the caller's promise.
        unsafe { self.journal.get_mut().removals.take(entity, added, column, row) }
    }

    /// Returns the stamp at which the entity got the component.
    pub(super) fn note_removed(&mut self, index: u32) -> u64 {
        let journal = self.journal.get_mut();
        journal.holders -= 1;
        core::mem::take(journal.stamps.get_mut(index)).added
    }
}

impl Journal {
    /// Copies all that lasts between the runs of watchers, but for the removals.
    pub(super) fn copy_stamps(&mut self, source: &Self) {
        self.stamps.clone_from(&source.stamps);
        self.log.clone_from(&source.log);
        (self.now, self.last_added) = (source.now, source.last_added);
        (self.holders, self.most_holders) = (source.holders, source.most_holders);
    }

    #[inline]
    pub fn stamps(&self, index: u32) -> Stamps {
        self.stamps.get(index)
    }

    /// The entities with a change that the running watcher has yet to see, in ascending order.
    #[inline]
    pub fn changed(&self) -> &[u32] {
        &self.changed
    }

    /// The latest stamp.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// How many entities have the component.
    pub fn holders(&self) -> usize {
        self.holders
    }

    pub fn has_changes_after(&self, dirty: &Dirty, since: u64) -> bool {
        self.now > since || !dirty.is_empty()
    }

    /// Logs the writes so far, and returns the stamp that covers them all.
    pub fn catch_up(&mut self, dirty: &Dirty) -> u64 {
        if dirty.is_empty() {
            return self.now;
        }
        self.now += 1;
        dirty.drain(|index| {
            if let Some(stamps) = self.stamps.get_existing_mut(index)
                && stamps.added != 0
            {
                stamps.changed = self.now;
                self.log.push((self.now, index));
            }
        });
        if self.log.len() > 2 * self.holders + 64 {
            self.drop_stale_entries();
        }
        self.now
    }

    fn drop_stale_entries(&mut self) {
        self.log.retain(|&(stamp, index)| self.stamps.get(index).changed == stamp);
    }

    /// No watcher may be running. It drops the removals whose readers have all gone.
    pub(super) fn shrink_to_fit(&mut self) {
        self.drop_stale_entries();
        self.log.shrink_to_fit();
        self.stamps.shrink(|stamps| stamps.added == 0);
        (self.added, self.changed, self.all_watched) = Default::default();
        self.trim_removals();
        self.removals.shrink_to_fit();
    }

    /// Lists the changes after stamp `since`, for the watcher that is about to run.
    pub fn open(&mut self, dirty: &Dirty, since: u64) {
        self.catch_up(dirty);
        self.since = since;
        self.added.clear();
        self.changed.clear();
        if since == self.now {
            return;
        }
        let unseen = &self.log[self.log.partition_point(|&(stamp, _)| stamp <= since)..];
        let current =
            unseen.iter().filter(|&&(stamp, index)| self.stamps.get(index).changed == stamp);
        self.changed.extend(current.map(|&(_, index)| index));
        self.changed.sort_unstable();
        if self.last_added > since {
            let is_new = |index: &&u32| self.stamps.get(**index).added > since;
            self.added.extend(self.changed.iter().filter(is_new));
        }
    }

    /// # Safety
    ///
    /// This is the journal of `C`.
    pub unsafe fn removals_of<C>(&self) -> &Channel<Removal<C>> {
        // SAFETY: the caller's promise; `Tracker::new` made it with this type.
        unsafe { &*(&raw const *self.removals).cast() }
    }

    /// # Safety
    ///
    /// This is the journal of `C`.
    pub unsafe fn removals_of_mut<C>(&mut self) -> &mut Channel<Removal<C>> {
        // SAFETY: as above.
        unsafe { &mut *(&raw mut *self.removals).cast() }
    }

    /// Drops the removals that have been read.
    pub fn trim_removals(&mut self) {
        self.removals.trim_to(FEWEST_REMOVALS_KEPT.max(2 * self.most_holders));
    }

    pub fn readers(&self) -> &dyn Readers {
        &*self.removals
    }

    pub fn readers_mut(&mut self) -> &mut dyn Readers {
        &mut *self.removals
    }

    /// The latest stamp and each holder's, as they would be once the writes were logged.
    pub fn saved_stamps(&self, dirty: &Dirty) -> (u64, Vec<(u32, u64, u64)>) {
        let now = self.now + u64::from(!dirty.is_empty());
        let holders = self.stamps.iter().filter(|(_, stamps)| stamps.added != 0);
        let stamps = holders.map(|(index, &Stamps { added, changed })| {
            (index, added, if dirty.contains(index) { now } else { changed })
        });
        (now, stamps.collect())
    }
}

impl Tracker {
    /// Fills a new tracker. A holder whose saved stamps are missing or impossible is newly added.
    pub(super) fn restore(&mut self, holders: &[u32], now: u64, saved: &[(u32, u64, u64)]) {
        let is_possible = |&&(_, added, changed): &&(u32, u64, u64)| {
            0 < added && added <= changed && changed <= now
        };
        let saved = saved.iter().filter(is_possible);
        let saved: hashbrown::HashMap<_, _> =
            saved.map(|&(index, added, changed)| (index, Stamps { added, changed })).collect();
        self.journal.get_mut().now = now;
        for &index in holders {
            let Some(&stamps) = saved.get(&index) else {
                self.note_added(index);
                continue;
            };
            let journal = self.journal.get_mut();
            self.dirty.make_room(index);
            *journal.stamps.get_mut(index) = stamps;
            journal.log.push((stamps.changed, index));
            journal.last_added = journal.last_added.max(stamps.added);
            journal.holders += 1;
        }
        let journal = self.journal.get_mut();
        journal.most_holders = journal.holders;
        journal.log.sort_unstable();
    }
}
