//! Events that are sent later.

use alloc::collections::BTreeMap;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::time::Duration;

use super::event::Event;
use super::owners::Owners;
use crate::collections::Channel;
use crate::entity::{Entity, Slots};
use crate::error::Error;
use crate::time::Time;

/// How long a timer waits. It fires at the start of a tick, never of the one that set it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Delay {
    pub(crate) unit: Unit,
    /// In ticks or nanoseconds.
    pub(crate) length: u128,
    pub(crate) owner: Option<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Unit {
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

    /// Ties the timer to an entity. If that isn't alive when the timer is due, the timer sends
    /// nothing. It may end sooner once its owner is dead, and then keeps no new timer out.
    #[must_use]
    pub const fn owned_by(self, entity: Entity) -> Self {
        Self { owner: Some(entity), ..self }
    }
}

/// Names a timer, to cancel it.
pub struct TimerId<E>(pub(crate) u64, pub(crate) PhantomData<fn() -> E>);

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
    pending: &'a mut TimerQueue<E>,
    slots: &'a Slots,
    now: Time,
}

impl<'a, E: Event> Timers<'a, E> {
    pub(crate) fn new(pending: &'a mut TimerQueue<E>, slots: &'a Slots, now: Time) -> Self {
        Self { pending, slots, now }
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
        self.pending.remove(timer.0).is_some()
    }

    fn set(&mut self, timer: Timer<E>) -> Result<TimerId<E>, Error> {
        if self.pending.by_id.len() >= E::CAPACITY {
            let orphans = self.pending.owners.all_orphans(self.slots);
            orphans.into_iter().for_each(|id| drop(self.pending.remove(id)));
        }
        if self.pending.by_id.len() >= E::CAPACITY {
            return Err(Error::EventsFull { event: E::NAME.written, refused: 1, timer: true });
        }
        let id = self.pending.issued;
        self.pending.issued += 1;
        if timer.is_orphan(self.slots) {
            self.pending.owners.note_unspawned(id);
        }
        self.pending.insert(id, timer.delay.unit.of(&self.now) + timer.delay.length, timer);
        Ok(TimerId(id, PhantomData))
    }
}

#[derive(Clone)]
pub(crate) struct Timer<E> {
    pub delay: Delay,
    pub event: E,
    pub repeat: Option<fn(&E) -> E>,
}

impl<E> Timer<E> {
    fn is_orphan(&self, slots: &Slots) -> bool {
        self.delay.owner.is_some_and(|owner| slots.find(owner).is_none())
    }
}

/// The timers of one event type that have yet to fire.
#[derive(Clone)]
pub struct TimerQueue<E> {
    pub(crate) by_due: BTreeMap<(Unit, u128, u64), Timer<E>>,
    pub(crate) by_id: BTreeMap<u64, (Unit, u128)>,
    pub(crate) owners: Owners,
    pub(crate) issued: u64,
}

default_by_field!(TimerQueue<E> { by_due, by_id, owners, issued });

impl<E: Event> TimerQueue<E> {
    pub(crate) fn insert(&mut self, id: u64, due: u128, timer: Timer<E>) {
        if let Some(owner) = timer.delay.owner {
            self.owners.insert(id, owner);
        }
        self.queue(id, due, timer);
    }

    fn queue(&mut self, id: u64, due: u128, timer: Timer<E>) {
        self.by_id.insert(id, (timer.delay.unit, due));
        self.by_due.insert((timer.delay.unit, due, id), timer);
    }

    fn remove(&mut self, id: u64) -> Option<Timer<E>> {
        let (unit, due) = self.by_id.remove(&id)?;
        self.by_due.remove(&(unit, due, id)).inspect(|timer| self.forget_owner(id, timer))
    }

    fn forget_owner(&mut self, id: u64, timer: &Timer<E>) {
        if timer.delay.owner.is_some() {
            self.owners.remove(id);
        }
    }

    pub fn deliver(&mut self, channel: &mut Channel<E>, slots: &Slots, time: &Time) {
        self.owners.clear_unspawned();
        if self.by_due.is_empty() {
            return;
        }
        let orphans = self.owners.some_orphans(slots, time.ticks);
        orphans.into_iter().for_each(|id| drop(self.remove(id)));
        for unit in [Unit::Ticks, Unit::Nanos] {
            let now = unit.of(time);
            while let Some((&key, timer)) =
                self.by_due.range((unit, 0, 0)..=(unit, now, u64::MAX)).next()
            {
                let sends = !timer.is_orphan(slots);
                if sends && !channel.make_room(E::CAPACITY) {
                    break;
                }
                // Clone the event first, so that the timer stays set if `clone` panics.
                let copy = timer.repeat.filter(|_| sends).map(|clone| clone(&timer.event));
                let (_, due, id) = key;
                let timer = self.by_due.remove(&key).expect("it was just found");
                if let Some(copy) = copy {
                    channel.push(copy);
                    let period = timer.delay.length;
                    self.queue(id, now + period - (now - due) % period, timer);
                    continue;
                }
                self.by_id.remove(&id);
                self.forget_owner(id, &timer);
                if sends {
                    channel.push(timer.event);
                }
            }
        }
    }

    /// The age of the world at which a tick is next needed. A timer in ticks needs a tick at once.
    pub fn next_due(&self, slots: &Slots) -> Option<Duration> {
        let (&(unit, due, _), _) = self.by_due.iter().find(|(_, timer)| !timer.is_orphan(slots))?;
        let nanos = if unit == Unit::Ticks { 0 } else { due };
        Some(Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX)))
    }
}

always_copy!(TimerId<E>);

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
