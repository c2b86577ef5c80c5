//! What is recorded about a component with `#[component(track)]`.
//!
//! A write only sets a bit in [`Dirty`]. When a system that watches the component is about
//! to run, the dirty bits become entries in a log, stamped with the next number of a count that
//! belongs to this component alone. The system remembers the last stamp that it saw. Stamps
//! have 64 bits and rise once for each run of such a *watcher*, so they never wrap.
//!
//! Invariant: after `open`, `added` and `changed` list only entities that have stamps, and each of
//! them once. Queries borrow those entities mutably, so their soundness rests on this.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::collections::{Channel, Dirty, Paged, Readers, allocated};
use crate::entity::Entity;

/// When an entity got a tracked component, and when the component was last written.
#[derive(Clone, Copy, Default)]
pub struct Stamps {
    /// Zero while the entity lacks the component.
    pub added: u64,
    pub changed: u64,
}

/// The last value of a component, kept until every `Changes` has read it.
#[derive(Clone)]
pub struct Removal<C> {
    pub entity: Entity,
    pub added: u64,
    pub value: C,
}

/// A watcher misses removals if it lags by more than this many, and also by more than twice the
/// most entities that ever had the component.
const FEWEST_REMOVALS_KEPT: usize = 1 << 20;

/// The log of one component's changes.
pub struct Journal {
    now: u64,
    stamps: Paged<Stamps>,
    /// Stamps and entity indices, oldest first. An entry is stale once its entity has a later
    /// entry.
    log: Vec<(u64, u32)>,
    /// The stamp of the latest addition.
    last_added: u64,
    holders: usize,
    most_holders: usize,
    removals: Box<dyn RemovalQueue>,
    /// What the running watcher has yet to see: the changes after stamp `since`, each list
    /// in the order of the indices.
    pub since: u64,
    pub added: Vec<u32>,
    pub changed: Vec<u32>,
    /// The changed entities of every component that the running watcher watches.
    pub all_watched: Vec<u32>,
}

/// A `Channel<Removal<C>>`, for the code that doesn't know `C`.
pub trait RemovalQueue: Readers + Send + Sync {
    /// Drops the removals that have been read, and then the oldest removals beyond `capacity`.
    fn trim_to(&mut self, capacity: usize);
    fn shrink_to_fit(&mut self);
}

impl<C: Send + Sync> RemovalQueue for Channel<Removal<C>> {
    fn trim_to(&mut self, capacity: usize) {
        Channel::trim(self);
        let kept = if self.has_readers() { capacity } else { 0 };
        self.drop_oldest(self.len().saturating_sub(kept));
    }

    fn shrink_to_fit(&mut self) {
        Channel::shrink_to_fit(self);
    }
}

impl Journal {
    pub fn new(removals: Box<dyn RemovalQueue>) -> Self {
        Self {
            now: 0,
            stamps: Paged::default(),
            log: Vec::new(),
            last_added: 0,
            holders: 0,
            most_holders: 0,
            removals,
            since: 0,
            added: Vec::new(),
            changed: Vec::new(),
            all_watched: Vec::new(),
        }
    }

    /// The queue that the journal was made with. `raw` relies on the queue never being replaced.
    #[inline]
    pub fn removals(&self) -> &dyn RemovalQueue {
        &*self.removals
    }

    #[inline]
    pub fn removals_mut(&mut self) -> &mut dyn RemovalQueue {
        &mut *self.removals
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.added, &self.changed, &self.all_watched].map(allocated);
        self.stamps.bytes() + allocated(&self.log) + lists.iter().sum::<usize>()
    }

    pub fn note_added(&mut self, dirty: &mut Dirty, index: u32) {
        let added = self.now.saturating_add(1);
        dirty.make_room(index);
        *self.stamps.get_mut(index) = Stamps { added, changed: 0 };
        self.last_added = added;
        self.holders += 1;
        self.most_holders = self.most_holders.max(self.holders);
        dirty.mark_alone(index);
    }

    /// Returns the stamp at which the entity got the component.
    pub fn note_removed(&mut self, index: u32) -> u64 {
        self.holders -= 1;
        core::mem::take(self.stamps.get_mut(index)).added
    }

    /// Copies the state that lasts between the runs of watchers, except for the removals.
    pub fn copy_stamps(&mut self, source: &Self) {
        self.stamps.clone_from(&source.stamps);
        self.log.clone_from(&source.log);
        (self.now, self.last_added) = (source.now, source.last_added);
        (self.holders, self.most_holders) = (source.holders, source.most_holders);
    }

    #[inline]
    pub fn stamps(&self, index: u32) -> Stamps {
        self.stamps.get(index)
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

    /// Logs the writes so far, and returns the stamp that covers all of the writes.
    pub fn catch_up(&mut self, dirty: &Dirty) -> u64 {
        if dirty.is_empty() {
            return self.now;
        }
        self.now = self.now.checked_add(1).expect("a stamp has 64 bits");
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

    /// Frees spare memory and unwanted removals. No watcher may be running.
    #[inline]
    pub fn shrink_to_fit(&mut self) {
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
        self.changed.dedup();
        if self.last_added > since {
            let is_new = |index: &&u32| self.stamps.get(**index).added > since;
            self.added.extend(self.changed.iter().filter(is_new));
        }
    }

    /// Drops the removals that have been read.
    pub fn trim_removals(&mut self) {
        self.removals.trim_to(FEWEST_REMOVALS_KEPT.max(2 * self.most_holders));
    }

    /// The journal's latest stamp and each holder's stamps, as if the pending writes had been
    /// logged.
    #[inline]
    pub fn saved_stamps(&self, dirty: &Dirty) -> (u64, Vec<(u32, u64, u64)>) {
        let now = self.now + u64::from(!dirty.is_empty());
        let holders = self.stamps.iter().filter(|(_, stamps)| stamps.added != 0);
        let stamps = holders.map(|(index, &Stamps { added, changed })| {
            (index, added, if dirty.contains(index) { now } else { changed })
        });
        (now, stamps.collect())
    }

    /// Fills a new journal. A holder whose saved stamps are missing or impossible is newly added.
    #[inline]
    pub fn restore(
        &mut self,
        dirty: &mut Dirty,
        holders: &[u32],
        now: u64,
        saved: &[(u32, u64, u64)],
    ) {
        let is_possible = |&&(_, added, changed): &&(u32, u64, u64)| {
            0 < added && added <= changed && changed <= now
        };
        let saved = saved.iter().filter(is_possible);
        let saved: hashbrown::HashMap<_, _> =
            saved.map(|&(index, added, changed)| (index, Stamps { added, changed })).collect();
        self.now = now;
        for &index in holders {
            let Some(&stamps) = saved.get(&index) else {
                self.note_added(dirty, index);
                continue;
            };
            dirty.make_room(index);
            *self.stamps.get_mut(index) = stamps;
            self.log.push((stamps.changed, index));
            self.last_added = self.last_added.max(stamps.added);
            self.holders += 1;
        }
        self.most_holders = self.holders;
        self.log.sort_unstable();
    }
}
