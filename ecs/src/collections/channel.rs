//! A queue that each of several readers goes through once, at its own pace.

use alloc::collections::VecDeque;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

/// Items are kept until every reader has had them. Positions count from the oldest item
/// that is kept, so no counter grows with the age of the world.
pub struct Channel<T> {
    items: VecDeque<T>,
    readers: Vec<Position>,
}

/// How far one reader has got. The counts are atomic so that readers can share the channel; each
/// reader touches only its own position.
pub struct Position {
    subscription: Weak<()>,
    /// How many of the channel's items the reader has read.
    read: AtomicUsize,
    /// How many items were dropped before the reader read them.
    missed: AtomicUsize,
    /// Whether the reader is a cursor, which unlike a system's reader can't subscribe anew after a
    /// load.
    is_cursor: bool,
    /// Whether the reader's stage will not run again. The reader may still read, but no item is
    /// kept for it.
    is_retired: bool,
}

/// A claim to a reader's position in one channel, and in the channel's clones. The position lasts
/// as long as the subscription or a clone of the subscription exists.
#[derive(Clone, Debug)]
pub struct Subscription {
    slot: usize,
    alive: Arc<()>,
}

default_by_field!(Channel<T> { items, readers });

impl<T: Clone> Clone for Channel<T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), readers: self.readers.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        // The readers go first, so that no position is past the end if an item's `Clone` panics.
        self.readers.clear();
        self.items.clone_from(&source.items);
        self.readers.clone_from(&source.readers);
    }
}

impl Clone for Position {
    fn clone(&self) -> Self {
        let [read, missed] = [&self.read, &self.missed].map(|count| count.load(Relaxed).into());
        Self { subscription: self.subscription.clone(), read, missed, ..*self }
    }
}

impl<T> Channel<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// A new reader, which starts at the oldest item that is kept.
    pub fn subscribe(&mut self) -> Subscription {
        // Trim before a dead reader's slot is reused: only that slot may show which items were read.
        if self.readers.iter().any(|reader| !reader.is_alive()) {
            self.trim();
        }
        let alive = Arc::new(());
        let subscription = Arc::downgrade(&alive);
        let position = Position::new(subscription, 0);
        let slot = self.readers.iter().position(|reader| !reader.is_alive());
        match slot {
            Some(slot) => self.readers[slot] = position,
            None => self.readers.push(position),
        }
        Subscription { slot: slot.unwrap_or(self.readers.len() - 1), alive }
    }

    /// As [`subscribe`](Self::subscribe), for a reader that isn't a system.
    pub fn subscribe_cursor(&mut self) -> Subscription {
        let subscription = self.subscribe();
        self.readers[subscription.slot].is_cursor = true;
        subscription
    }

    /// Subscribes a reader unless it has a position here, and says whether it had a position.
    pub fn rejoin(&mut self, reader: &mut Option<Subscription>) -> bool {
        let Some(position) = self.position_mut(reader) else {
            *reader = Some(self.subscribe());
            return false;
        };
        position.is_retired = false;
        true
    }

    /// Keeps no more items for a reader, until the reader rejoins. Dropping the subscription would
    /// not do, as a snapshot of the reader's schedule shares the subscription.
    pub fn retire(&mut self, reader: &Option<Subscription>) {
        if let Some(position) = self.position_mut(reader) {
            position.is_retired = true;
        }
    }

    fn position_mut(&mut self, reader: &Option<Subscription>) -> Option<&mut Position> {
        let reader = reader.as_ref().filter(|reader| self.position(reader).is_some())?;
        Some(&mut self.readers[reader.slot])
    }

    /// Counts every item as read by this reader.
    pub fn skip_all(&self, position: &Position) {
        position.read.store(self.items.len(), Relaxed);
        position.take_missed();
    }

    /// Moves a reader, forward or back, to where it has this many items left.
    pub fn leave_unread(&self, position: &Position, count: usize) {
        position.read.store(self.items.len().saturating_sub(count), Relaxed);
    }

    /// An item, counting from the oldest that is kept.
    #[inline]
    pub fn get(&self, at: usize) -> Option<&T> {
        self.items.get(at)
    }

    /// A reader's position, unless the subscription is to another channel.
    pub fn position(&self, subscription: &Subscription) -> Option<&Position> {
        let position = self.readers.get(subscription.slot)?;
        (position.subscription.as_ptr() == Arc::as_ptr(&subscription.alive)).then_some(position)
    }

    pub fn unread(&self, position: &Position) -> usize {
        self.items.len() - position.read.load(Relaxed)
    }

    pub fn peek(&self, position: &Position) -> Option<&T> {
        self.items.get(position.read.load(Relaxed))
    }

    /// The reader's next item, which then counts as read.
    #[inline]
    pub fn next(&self, position: &Position) -> Option<&T> {
        let read = position.read.load(Relaxed);
        let item = self.items.get(read)?;
        position.read.store(read + 1, Relaxed);
        Some(item)
    }

    #[inline]
    pub fn push(&mut self, item: T) -> &mut T {
        self.items.push_back_mut(item)
    }

    pub fn has_readers(&self) -> bool {
        self.readers.iter().any(Position::wants_items)
    }

    /// Drops the items that every active reader has read. If no reader is active, drops the items
    /// that any former reader had read.
    pub fn trim(&mut self) {
        self.drop_oldest(self.first_wanted());
    }

    /// The position of the oldest item that [`trim`](Self::trim) keeps.
    fn first_wanted(&self) -> usize {
        let living = self.readers.iter().filter(|reader| reader.wants_items());
        let slowest = living.map(|reader| reader.read.load(Relaxed)).min();
        slowest.unwrap_or_else(|| self.furthest())
    }

    /// Whether there is room for one more item among `capacity`. Room is made at the cost of
    /// the readers that lag, but never by dropping an item that nobody has read.
    #[inline]
    pub fn make_room(&mut self, capacity: usize) -> bool {
        if self.items.len() >= capacity {
            self.trim();
            self.drop_oldest(usize::from(self.items.len() >= capacity).min(self.furthest()));
        }
        self.items.len() < capacity
    }

    /// Drops items, read or not, and notes which readers missed them.
    pub fn drop_oldest(&mut self, count: usize) {
        for Position { read, missed, is_retired, .. } in &mut self.readers {
            let (read, missed) = (read.get_mut(), missed.get_mut());
            if !*is_retired {
                *missed = missed.saturating_add(count.saturating_sub(*read));
            }
            *read = read.saturating_sub(count);
        }
        self.items.drain(..count);
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }

    /// The items that [`trim`](Self::trim) would keep.
    pub fn wanted(&self) -> impl Iterator<Item = &T> {
        self.items.range(self.first_wanted()..)
    }

    /// Moves `reader` to the position of `to`, a reader from a save, and ends `to`. The reader keeps
    /// its own subscription: a snapshot could keep an abandoned one alive, and so every item too.
    pub fn move_reader(&mut self, reader: &Option<Subscription>, to: &Option<Subscription>) {
        let slot = |of: &Subscription| self.position(of).map(|_| of.slot);
        let [Some(own), Some(saved)] = [reader, to].map(|of| of.as_ref().and_then(slot)) else {
            return;
        };
        let ended = Position::new(Weak::new(), 0);
        let Position { read, missed, .. } = core::mem::replace(&mut self.readers[saved], ended);
        (self.readers[own].read, self.readers[own].missed) = (read, missed);
    }

    /// Swaps the channel's items for others, which no cursor has read. The systems' readers end, or
    /// the items would be kept for a snapshot of a schedule that may never run again.
    pub fn swap_items(&mut self, items: &mut VecDeque<T>) {
        core::mem::swap(&mut self.items, items);
        for reader in &mut self.readers {
            let kept = if reader.is_cursor { reader.subscription.clone() } else { Weak::new() };
            *reader = Position { is_cursor: reader.is_cursor, ..Position::new(kept, 0) };
        }
        while self.readers.pop_if(|reader| !reader.is_alive()).is_some() {}
    }

    /// The most items that any reader has read.
    fn furthest(&self) -> usize {
        self.readers.iter().map(|reader| reader.read.load(Relaxed)).max().unwrap_or(0)
    }
}

impl Position {
    fn new(subscription: Weak<()>, read: usize) -> Self {
        Self {
            subscription,
            read: read.into(),
            missed: 0.into(),
            is_cursor: false,
            is_retired: false,
        }
    }

    fn is_alive(&self) -> bool {
        self.subscription.strong_count() != 0
    }

    fn wants_items(&self) -> bool {
        !self.is_retired && self.is_alive()
    }

    /// How many items were dropped unread since the last call.
    pub fn take_missed(&self) -> usize {
        let missed = self.missed.load(Relaxed);
        self.missed.store(0, Relaxed);
        missed
    }
}

/// The readers of a channel, for saves. A save holds the items that are still *wanted*: the
/// items that [`Channel::trim`] would keep.
pub trait Readers {
    /// How many of the wanted items a reader has read.
    fn read_of_wanted(&self, reader: &Subscription) -> Option<usize>;
    /// A new reader, which has read this many items.
    fn subscribe_after(&mut self, read: u64) -> Subscription;
}

impl<T> Readers for Channel<T> {
    fn read_of_wanted(&self, reader: &Subscription) -> Option<usize> {
        Some(self.position(reader)?.read.load(Relaxed).saturating_sub(self.first_wanted()))
    }

    fn subscribe_after(&mut self, read: u64) -> Subscription {
        let (alive, read) = (Arc::new(()), read.min(self.items.len() as u64) as usize);
        let subscription = Arc::downgrade(&alive);
        self.readers.push(Position::new(subscription, read));
        Subscription { slot: self.readers.len() - 1, alive }
    }
}
