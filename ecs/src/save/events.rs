//! The events and timers that a save holds.

use alloc::collections::VecDeque;
use core::cell::Cell;
use core::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Queued;
use crate::events::{Delay, Event, Timer, TimerId, TimerQueue, Unit};
use crate::raw::Events;

impl<E: Event> Events<E> {
    /// The events that some reader has yet to see, and then those of the timers.
    pub(crate) fn queued(&self) -> impl Iterator<Item = (&E, Queued)> {
        let timers = self.timers().by_due.iter().map(|(&(unit, due, id), timer)| {
            let (Delay { length, owner, .. }, repeats) = (timer.delay, timer.repeat.is_some());
            (
                &timer.event,
                Queued::Timer { id, in_ticks: unit == Unit::Ticks, due, length, owner, repeats },
            )
        });
        self.channel().wanted().map(|event| (event, Queued::Event)).chain(timers)
    }

    pub(crate) fn timers_set(&self) -> u64 {
        self.timers().issued
    }
}

/// New contents for a world's [`Events`].
pub struct LoadedEvents<E>(VecDeque<E>, TimerQueue<E>);

impl<E: Event> LoadedEvents<E> {
    pub fn new(timers_set: u64) -> Self {
        Self(VecDeque::new(), TimerQueue { issued: timers_set, ..TimerQueue::default() })
    }

    pub fn push(&mut self, event: E, queued: Queued, clone: fn(&E) -> E) {
        let Queued::Timer { id, in_ticks, due, length, owner, repeats } = queued else {
            return self.0.push_back(event);
        };
        let delay = Delay { unit: if in_ticks { Unit::Ticks } else { Unit::Nanos }, length, owner };
        self.1.insert(id, due, Timer { delay, event, repeat: repeats.then_some(clone) });
    }

    /// The inboxes and the cursors stay.
    pub fn swap_with(&mut self, events: &mut Events<E>) {
        events.channel_mut().swap_items(&mut self.0);
        core::mem::swap(events.timers_mut(), &mut self.1);
    }
}

impl<E> Serialize for TimerId<E> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(to)
    }
}

impl<'de, E> Deserialize<'de> for TimerId<E> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let id = u64::deserialize(from)?;
        Ok(Self(if IDS_ARE_FOREIGN.get() { disowned(id) } else { id }, PhantomData))
    }
}

std::thread_local! {
    /// A `TimerId` is stored as a bare number, which no adapter can tell from any other.
    static IDS_ARE_FOREIGN: Cell<bool> = const { Cell::new(false) };
}

/// Reads values that come without their timers. Each [`TimerId`] in them will name no timer.
pub fn disowning_timer_ids<T>(read: impl FnOnce() -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IDS_ARE_FOREIGN.set(self.0);
        }
    }

    let _restore = Restore(IDS_ARE_FOREIGN.replace(true));
    read()
}

/// An id that no world gives out. Ids that differed still differ, also from those that an earlier
/// merge has disowned.
fn disowned(id: u64) -> u64 {
    /// A save can count no more timers than this.
    const NEVER_ISSUED: u64 = 1 << 62;
    const STEP: u64 = 1 << 40;
    NEVER_ISSUED + id.wrapping_add(STEP) % NEVER_ISSUED
}
