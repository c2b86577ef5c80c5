//! Events that are sent later.

use alloc::collections::BTreeMap;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::time::Duration;

use super::{Event, Events};
use crate::entity::Entity;
use crate::error::Error;
use crate::storage::{Channel, Storage};
use crate::time::Time;

/// How long a timer waits. It fires at the start of a tick, never of the one that set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Delay {
    pub(super) unit: Unit,
    /// In ticks or nanoseconds.
    pub(super) length: u128,
    pub(super) owner: Option<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Unit {
    Ticks,
    Nanos,
}

impl Unit {
    fn of(self, time: &Time) -> u128 {
        match self {
            Self::Ticks => time.ticks.into(),
            Self::Nanos => time.elapsed.as_nanos(),
        }
    }
}

impl Delay {
    /// A number of ticks, of any schedule on the world: 1 is the next.
    pub const fn ticks(ticks: u64) -> Self {
        Self { unit: Unit::Ticks, length: ticks as u128, owner: None }
    }

    /// A span of time by the world's clock.
    pub const fn time(span: Duration) -> Self {
        Self { unit: Unit::Nanos, length: span.as_nanos(), owner: None }
    }

    /// Ties the timer to an entity. If that isn't alive when the timer is due, the timer ends
    /// and sends nothing.
    #[must_use]
    pub const fn owned_by(self, entity: Entity) -> Self {
        Self { owner: Some(entity), ..self }
    }
}

/// Names a timer, to cancel it.
pub struct TimerId<E>(pub(super) u64, pub(super) PhantomData<fn() -> E>);

/// A parameter that sets and cancels timers for the event `E`. Outside a system, use
/// [`World::timers`](crate::World::timers). In one, a span of time counts from the tick's start.
///
/// Timers that are due in one tick fire in the order of their due times, then of their
/// setting, and those in ticks before those in time. One that finds the queue full waits.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Event)] struct Explode;
/// # #[derive(Schema)] #[schema(events(Explode))] struct Game;
/// # schedule! { Tick for Game { update: [] } }
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// let mut explosions = world.subscribe::<Explode>();
/// world.timers().once(Delay::ticks(2), Explode)?;
///
/// tick.run(&mut world)?;
/// assert_eq!(world.read(&mut explosions)?.count(), 0);
/// tick.run(&mut world)?;
/// assert_eq!(world.read(&mut explosions)?.count(), 1);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Timers<'a, E> {
    pending: &'a mut Pending<E>,
    now: Time,
}

impl<'a, E: Event> Timers<'a, E> {
    pub(crate) fn new(pending: &'a mut Pending<E>, now: Time) -> Self {
        Self { pending, now }
    }

    /// Sends the event once, after the delay.
    ///
    /// # Errors
    ///
    /// [`Error::EventsFull`], if as many timers are waiting as the event's capacity.
    pub fn once(&mut self, delay: Delay, event: E) -> Result<TimerId<E>, Error> {
        self.set(Timer { delay, event, repeat: None })
    }

    /// Sends the event after every period. It fires at most once a tick: periods that pass
    /// wholly between two ticks are left out.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidRate`] for a period of zero, or as for [`once`](Self::once).
    pub fn repeat(&mut self, period: Delay, event: E) -> Result<TimerId<E>, Error>
    where
        E: Clone,
    {
        if period.length == 0 {
            return Err(Error::InvalidRate);
        }
        self.set(Timer { delay: period, event, repeat: Some(E::clone) })
    }

    /// Stops a timer, and says whether it was still waiting.
    pub fn cancel(&mut self, timer: TimerId<E>) -> bool {
        let Some((unit, due)) = self.pending.by_id.remove(&timer.0) else { return false };
        self.pending.by_due.remove(&(unit, due, timer.0)).is_some()
    }

    fn set(&mut self, timer: Timer<E>) -> Result<TimerId<E>, Error> {
        if self.pending.by_id.len() >= E::CAPACITY {
            return Err(Events::<E>::full(1));
        }
        let id = self.pending.issued;
        self.pending.issued += 1;
        self.pending.insert(id, timer.delay.unit.of(&self.now) + timer.delay.length, timer);
        Ok(TimerId(id, PhantomData))
    }
}

#[derive(Clone)]
pub(super) struct Timer<E> {
    pub delay: Delay,
    pub event: E,
    pub repeat: Option<fn(&E) -> E>,
}

/// The timers of one event type that have yet to fire.
#[derive(Clone)]
pub struct Pending<E> {
    pub(super) by_due: BTreeMap<(Unit, u128, u64), Timer<E>>,
    pub(super) by_id: BTreeMap<u64, (Unit, u128)>,
    pub(super) issued: u64,
}

impl<E> Default for Pending<E> {
    fn default() -> Self {
        Self { by_due: BTreeMap::new(), by_id: BTreeMap::new(), issued: 0 }
    }
}

impl<E: Event> Pending<E> {
    pub(super) fn insert(&mut self, id: u64, due: u128, timer: Timer<E>) {
        self.by_id.insert(id, (timer.delay.unit, due));
        self.by_due.insert((timer.delay.unit, due, id), timer);
    }

    pub fn deliver(&mut self, channel: &mut Channel<E>, storage: &Storage, time: &Time) {
        for unit in [Unit::Ticks, Unit::Nanos] {
            let now = unit.of(time);
            while let Some((&key, timer)) =
                self.by_due.range((unit, 0, 0)..=(unit, now, u64::MAX)).next()
            {
                let sends =
                    timer.delay.owner.is_none_or(|owner| storage.slots.find(owner).is_some());
                if sends && !channel.make_room(E::CAPACITY) {
                    break;
                }
                // Cloned while the timer is still set, which it then stays if that panics.
                let copy = timer.repeat.filter(|_| sends).map(|clone| clone(&timer.event));
                let (_, due, id) = key;
                self.by_id.remove(&id);
                let Some(timer) = self.by_due.remove(&key).filter(|_| sends) else { continue };
                let Some(copy) = copy else {
                    channel.push(timer.event);
                    continue;
                };
                channel.push(copy);
                let period = timer.delay.length;
                self.insert(id, now + period - (now - due) % period, timer);
            }
        }
    }

    /// The age of the world at which a tick is next needed. Counting ticks needs one at once.
    pub fn next_due(&self) -> Option<Duration> {
        let (&(unit, due, _), _) = self.by_due.first_key_value()?;
        let nanos = if unit == Unit::Ticks { 0 } else { due };
        Some(Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX)))
    }
}

impl<E> Clone for TimerId<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for TimerId<E> {}

impl<E> PartialEq for TimerId<E> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E> Eq for TimerId<E> {}

impl<E> Hash for TimerId<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E> fmt::Debug for TimerId<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TimerId").field(&self.0).finish()
    }
}

impl<E> fmt::Debug for Timers<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timers").field("waiting", &self.pending.by_id.len()).finish()
    }
}
