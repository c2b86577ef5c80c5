//! The hidden resource that holds the events of one type.

use core::cell::UnsafeCell;
use core::time::Duration;

use super::resource::{AnyThread, EventUpdate, Listed, Resource};
use super::schema::HasResource;
use super::storage::Storage;
use crate::collections::Channel;
use crate::error::Error;
use crate::events::{Event, TimerQueue};
use crate::meta::Name;
use crate::time::Time;

/// A schema that lists the event `E`, or includes its module.
#[diagnostic::on_unimplemented(
    message = "the schema `{Self}` has no event `{E}`",
    label = "uses `{E}`",
    note = "add `{E}` to `events(..)` of `{Self}`, or its module to `include(..)`"
)]
pub trait HasEvent<E: Event>: HasResource<Events<E>> {}

#[diagnostic::do_not_recommend]
impl<E: Event, S: HasResource<Events<E>>> HasEvent<E> for S {}

/// The resource that holds the events of one type.
#[doc(hidden)]
pub struct Events<E> {
    channel: Channel<E>,
    /// In a cell, as one system can have both `Timers` and an `EventReader`.
    pub(super) timers: UnsafeCell<TimerQueue<E>>,
    #[cfg(feature = "std")]
    inboxes: crate::events::Inboxes<E>,
}

// SAFETY: events are `Send + Sync`, and the timers are written only by whoever declares them.
unsafe impl<E: Event> Resource for Events<E> {
    type Home = E::Home;
    type Thread = AnyThread;
    const NAME: Name = E::NAME;
    const EXTERNAL: bool = false;
    const EVENT: bool = true;
    const TRANSIENT: bool = E::TRANSIENT;
    const TYPE_NAME: fn() -> &'static str = core::any::type_name::<E>;
}

// SAFETY: `EXTERNAL` is false for the resource of an event.
unsafe impl<E: Event> Listed for Events<E> {}

impl<E> Default for Events<E> {
    fn default() -> Self {
        Self {
            channel: Channel::default(),
            timers: UnsafeCell::default(),
            #[cfg(feature = "std")]
            inboxes: crate::events::Inboxes::default(),
        }
    }
}

/// Inboxes are wires to other threads, so they stay with the world that made them.
impl<E: Clone> Clone for Events<E> {
    fn clone(&self) -> Self {
        let mut events = Self::default();
        events.clone_from(self);
        events
    }

    fn clone_from(&mut self, source: &Self) {
        self.channel.clone_from(&source.channel);
        self.timers.get_mut().clone_from(source.timers());
    }
}

impl<E> Events<E> {
    #[inline(always)]
    pub(crate) fn channel(&self) -> &Channel<E> {
        &self.channel
    }

    #[inline(always)]
    pub(crate) fn channel_mut(&mut self) -> &mut Channel<E> {
        &mut self.channel
    }

    pub(crate) fn timers(&self) -> &TimerQueue<E> {
        // SAFETY: only `Permit::timers` writes the cell through a shared borrow. Meanwhile no
        // code outside `raw` has a `&Events`: the checks refuse a `Res` of it, and readers get the channel.
        unsafe { &*self.timers.get() }
    }

    pub(crate) fn timers_mut(&mut self) -> &mut TimerQueue<E> {
        self.timers.get_mut()
    }

    #[cfg(feature = "std")]
    pub(crate) fn inboxes_mut(&mut self) -> &mut crate::events::Inboxes<E> {
        &mut self.inboxes
    }
}

impl<E: Event> Events<E> {
    /// Whether there was room for it.
    #[inline]
    pub(crate) fn send(&mut self, event: E) -> bool {
        let has_room = self.channel.make_room(E::CAPACITY);
        if has_room {
            self.channel.push(event);
        }
        has_room
    }

    pub(crate) fn full(refused: usize) -> Error {
        Error::EventsFull { event: E::NAME.written, refused, timer: false }
    }
}

impl<E: Event> EventUpdate for Events<E> {
    fn start_tick(&mut self, storage: &Storage, time: &Time) {
        self.channel.trim();
        self.timers.get_mut().deliver(&mut self.channel, &storage.slots, time);
        #[cfg(feature = "std")]
        self.inboxes.deliver(&mut self.channel);
    }

    fn next_due(&mut self, storage: &Storage) -> Option<Duration> {
        #[cfg(feature = "std")]
        if !self.inboxes.is_empty() {
            return Some(Duration::ZERO);
        }
        self.timers.get_mut().next_due(&storage.slots)
    }

    fn shrink_to_fit(&mut self) {
        self.channel.shrink_to_fit();
    }
}
