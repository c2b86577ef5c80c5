//! Events from other threads.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::event::Event;
use crate::collections::Channel;

/// Sends events to a world from any thread: see [`World::inbox`](crate::World::inbox). Clones share one capacity.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Event)] struct Typed(char);
/// # #[derive(Schema)] #[schema(events(Typed))] struct Editor;
/// # schedule! { Tick for Editor { update: [] } }
/// let mut world = World::<Editor>::new();
/// let (inbox, mut keys) = (world.inbox::<Typed>(64), world.subscribe::<Typed>());
/// std::thread::spawn(move || inbox.send(Typed('a')).unwrap()).join().unwrap();
///
/// Tick::new().run(&mut world)?;
/// assert!(world.read(&mut keys)?.map(|key| key.0).eq(['a']));
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Inbox<E>(Arc<InboxState<E>>);

struct InboxState<E> {
    /// `None` once the world is gone.
    waiting: Mutex<Option<VecDeque<E>>>,
    capacity: usize,
    notifier: Arc<Notifier>,
}

/// Why an [`Inbox`] handed an event back.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum InboxError<E> {
    /// It is at its capacity until the world's next tick.
    Full(E),
    /// The world has been dropped.
    Closed(E),
}

impl<E> InboxError<E> {
    /// The event that wasn't sent.
    pub fn into_inner(self) -> E {
        let (Self::Full(event) | Self::Closed(event)) = self;
        event
    }
}

impl<E> Inbox<E> {
    /// Sends an event without blocking, and wakes a [`Pacer`](crate::Pacer) that is waiting.
    ///
    /// # Errors
    ///
    /// The event, if the inbox is full or its world is gone.
    pub fn send(&self, event: E) -> Result<(), InboxError<E>> {
        let mut guard = lock(&self.0.waiting);
        let Some(waiting) = &mut *guard else { return Err(InboxError::Closed(event)) };
        if waiting.len() >= self.0.capacity {
            return Err(InboxError::Full(event));
        }
        waiting.push_back(event);
        let is_first = waiting.len() == 1;
        drop(guard);
        if is_first {
            self.0.notifier.notify();
        }
        Ok(())
    }
}

/// The world's end of the inboxes of one event type.
pub struct Inboxes<E>(Vec<Arc<InboxState<E>>>);

impl<E: Event> Inboxes<E> {
    /// Adds an inbox that signals `notifier` whenever the inbox stops being empty.
    pub fn open(&mut self, capacity: usize, notifier: Arc<Notifier>) -> Inbox<E> {
        let waiting = Mutex::new(Some(VecDeque::new()));
        let inbox = Arc::new(InboxState { waiting, capacity: capacity.max(1), notifier });
        self.0.push(Arc::clone(&inbox));
        Inbox(inbox)
    }

    /// Moves as many events as fit into the channel. The other events wait, and hold the senders
    /// back.
    pub fn deliver(&mut self, channel: &mut Channel<E>) {
        let mut is_crowded = false;
        self.0.retain(|inbox| {
            // Count the senders first, since a sender may send and then be dropped at any moment.
            let is_open = Arc::strong_count(inbox) > 1;
            let mut left = lock(&inbox.waiting).as_ref().map_or(0, VecDeque::len);
            // Making room drops events, whose `Drop` may send, so room is made with no lock held.
            while left != 0 && channel.make_room(E::CAPACITY) {
                let count = left.min(E::CAPACITY - channel.len());
                for event in lock(&inbox.waiting).get_or_insert_default().drain(..count) {
                    channel.push(event);
                }
                left -= count;
            }
            is_crowded |= left != 0;
            is_open || left != 0
        });
        // The inboxes take turns at being first, so that a busy inbox can't starve the others.
        if is_crowded {
            self.0.rotate_left(1);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|inbox| lock(&inbox.waiting).as_ref().is_none_or(VecDeque::is_empty))
    }
}

default_by_field!(Inboxes<E> { 0 });

impl<E> Drop for Inboxes<E> {
    fn drop(&mut self) {
        let unread: Vec<_> = self.0.iter().map(|inbox| lock(&inbox.waiting).take()).collect();
        // Drop the events last, so that a `Drop` which sends finds every inbox closed, and none
        // locked.
        drop(unread);
    }
}

/// Wakes the thread that ticks a world when one of its inboxes stops being empty.
#[derive(Default)]
pub struct Notifier {
    is_notified: Mutex<bool>,
    condvar: Condvar,
}

impl Notifier {
    fn notify(&self) {
        *lock(&self.is_notified) = true;
        self.condvar.notify_one();
    }

    /// Forgets the notifications so far. Call this before looking into the inboxes.
    pub fn reset(&self) {
        *lock(&self.is_notified) = false;
    }

    pub fn wait(&self, longest: Duration) {
        drop(
            self.condvar
                .wait_timeout_while(lock(&self.is_notified), longest, |is_notified| !*is_notified),
        );
    }
}

/// A panic can't leave these queues half changed, so a poisoned lock is safe to use.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<E> Clone for Inbox<E> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<E> fmt::Debug for Inbox<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inbox").field("capacity", &self.0.capacity).finish_non_exhaustive()
    }
}

impl<E> fmt::Debug for InboxError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Full(_)) { "Full(..)" } else { "Closed(..)" })
    }
}

impl<E> fmt::Display for InboxError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "the inbox is full",
            Self::Closed(_) => "the inbox's world has been dropped",
        })
    }
}

impl<E> core::error::Error for InboxError<E> {}
