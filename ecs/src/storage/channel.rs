//! A queue that each of several readers goes through once, at its own pace.

#![forbid(unsafe_code)]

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

/// How far one reader has got. It is atomic so that readers can share the channel; each
/// touches only its own.
pub struct Position {
    subscription: Weak<()>,
    read: AtomicUsize,
    missed: AtomicUsize,
}

/// A reader's place in one channel, for as long as this exists.
#[derive(Debug)]
pub struct Subscription {
    slot: usize,
    alive: Arc<()>,
}

impl<T> Default for Channel<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), readers: Vec::new() }
    }
}

impl<T> Channel<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// A new reader, which starts at the oldest item that is kept.
    pub fn subscribe(&mut self) -> Subscription {
        // A slot that is reused must not take with it the news that its items were read.
        if self.readers.iter().all(|reader| !reader.is_alive()) {
            self.trim();
        }
        let alive = Arc::new(());
        let subscription = Arc::downgrade(&alive);
        let position = Position { subscription, read: 0.into(), missed: 0.into() };
        let slot = self.readers.iter().position(|reader| !reader.is_alive());
        match slot {
            Some(slot) => self.readers[slot] = position,
            None => self.readers.push(position),
        }
        Subscription { slot: slot.unwrap_or(self.readers.len() - 1), alive }
    }

    /// A reader's position, unless it subscribed to another channel.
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
        self.readers.iter().any(Position::is_alive)
    }

    /// Drops what every reader has read. With none left, that is what any of them had.
    pub fn trim(&mut self) {
        let living = self.readers.iter().filter(|reader| reader.is_alive());
        let slowest = living.map(|reader| reader.read.load(Relaxed)).min();
        self.drop_oldest(slowest.unwrap_or_else(|| self.furthest()));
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
        for Position { read, missed, .. } in &mut self.readers {
            let (read, missed) = (read.get_mut(), missed.get_mut());
            *missed = missed.saturating_add(count.saturating_sub(*read));
            *read = read.saturating_sub(count);
        }
        self.items.drain(..count);
    }

    fn furthest(&self) -> usize {
        self.readers.iter().map(|reader| reader.read.load(Relaxed)).max().unwrap_or(0)
    }
}

impl Position {
    fn is_alive(&self) -> bool {
        self.subscription.strong_count() != 0
    }

    /// How many items were dropped unread since this was last asked.
    pub fn take_missed(&self) -> usize {
        let missed = self.missed.load(Relaxed);
        self.missed.store(0, Relaxed);
        missed
    }
}
