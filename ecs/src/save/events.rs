//! The events and timers that a save holds.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;

use super::Queued;
use super::column::{Decoder, Saveable, copy};
use crate::events::{Delay, Event, Timer, TimerQueue, Unit};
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
