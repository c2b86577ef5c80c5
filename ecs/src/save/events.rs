//! The events and timers that a save holds.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::string::String;
use core::any::type_name;
use core::cell::RefCell;
use core::marker::PhantomData;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Queued;
use super::column::{Decoder, Saveable, copy};
use crate::events::{Delay, Event, Timer, TimerId, TimerQueue, Unit};
use crate::raw::{CellMut, Events};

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

    pub fn push(&mut self, event: E, queued: Queued) -> Result<(), String>
    where
        E: Saveable,
    {
        let Queued::Timer { id, in_ticks, due, length, owner, repeats } = queued else {
            self.0.push_back(event);
            return Ok(());
        };
        if repeats {
            copy(&event).map_err(|why| format!("its timer can't repeat it: {why}"))?;
        }
        let clone: fn(&E) -> E = |event| copy(event).expect("it has been tried");
        let delay = Delay { unit: if in_ticks { Unit::Ticks } else { Unit::Nanos }, length, owner };
        self.1.insert(id, due, Timer { delay, event, repeat: repeats.then_some(clone) });
        Ok(())
    }

    /// The inboxes and the cursors stay.
    pub fn swap_with(&mut self, events: &mut Events<E>) {
        events.channel_mut().swap_items(&mut self.0);
        core::mem::swap(events.timers_mut(), &mut self.1);
    }
}

/// Adds one timer to its event's cell. The timer has the next id, and an owner that is yet to be spawned.
pub type SetTimer = Box<dyn FnOnce(CellMut<'_>)>;

/// Reads the event of the timer that `queued` describes.
pub fn decode_timer<E: Event + Saveable>(
    from: &mut Decoder<'_>,
    queued: Queued,
) -> Result<SetTimer, String> {
    let mut loaded = LoadedEvents::new(0);
    loaded.push(from.next(&E::SAVING)?, queued)?;
    let ((_, due, id), timer) = loaded.1.by_due.pop_first().expect("it is a timer");
    Ok(Box::new(move |cell| {
        let pending = cell.value_or_default::<Events<E>>().timers_mut();
        pending.issued = id + 1;
        pending.owners.note_unspawned(id);
        pending.insert(id, due, timer);
    }))
}

impl<E> Serialize for TimerId<E> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(to)
    }
}

impl<'de, E> Deserialize<'de> for TimerId<E> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let id = u64::deserialize(from)?;
        let replaced = |new: &NewTimerIds| {
            new.get(type_name::<E>()).and_then(|new| new.get(&id).copied()).unwrap_or(disowned(id))
        };
        Ok(Self(NEW_IDS.with_borrow(|new| new.as_ref().map_or(id, replaced)), PhantomData))
    }
}

/// By the name of an event's type, the new id of each of its timers that has one.
pub type NewTimerIds = BTreeMap<&'static str, BTreeMap<u64, u64>>;

std::thread_local! {
    /// A `TimerId` is stored as a bare number, which no adapter can tell from any other.
    static NEW_IDS: RefCell<Option<NewTimerIds>> = const { RefCell::new(None) };
}

/// Reads values from another world. Each [`TimerId`] in them gets its new id, or else names no timer.
pub fn replacing_timer_ids<T>(new: NewTimerIds, read: impl FnOnce() -> T) -> T {
    with_timer_ids(Some(new), read)
}

/// Reads values whose [`TimerId`]s stay as they are, even while others are being replaced.
pub fn keeping_timer_ids<T>(read: impl FnOnce() -> T) -> T {
    with_timer_ids(None, read)
}

fn with_timer_ids<T>(new: Option<NewTimerIds>, read: impl FnOnce() -> T) -> T {
    struct Restore(Option<NewTimerIds>);

    impl Drop for Restore {
        fn drop(&mut self) {
            NEW_IDS.set(self.0.take());
        }
    }

    let _restore = Restore(NEW_IDS.replace(new));
    read()
}

/// Reads values that come without their timers. Each [`TimerId`] in them will name no timer.
pub fn disowning_timer_ids<T>(read: impl FnOnce() -> T) -> T {
    replacing_timer_ids(NewTimerIds::new(), read)
}

/// An id that no world gives out. Ids that differed still differ, also from those that an earlier
/// merge has disowned.
fn disowned(id: u64) -> u64 {
    /// A save can count no more timers than this.
    const NEVER_ISSUED: u64 = 1 << 62;
    const STEP: u64 = 1 << 40;
    NEVER_ISSUED + id.wrapping_add(STEP) % NEVER_ISSUED
}
