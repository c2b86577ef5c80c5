//! The parameters for events, timers and the time.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::fmt;

use super::param::{FetchContext, ParamIn, SystemParam};
use super::staging::{Outlet, Staged};
use super::turn::{Phase, Turn, listed};
use crate::collections::{Channel, Position, Subscription};
use crate::error::Error;
use crate::events::{Event, Timers};
use crate::meta::Access;
use crate::raw::{Events, HasEvent, HasResource, Members, Schema};
#[cfg(feature = "serde")]
use crate::save::{MemberRef, ReaderMark};
use crate::time::{Allowance, Time, Timeline};
use crate::world::Unread;

/// A parameter that sends the event `E`.
pub struct EventWriter<'a, E>(Outlet<'a, Vec<E>>);

impl<E: Event> EventWriter<'_, E> {
    /// Sends an event when this system ends, so that the next one in the list can read it.
    /// If the queue is full, it is dropped and listed among the schedule's
    /// [`skipped`](crate::Schedule::skipped).
    #[inline(always)]
    pub fn send(&mut self, event: E) {
        self.0.send(0, 1, event);
    }
}

pub struct Outbox<E> {
    events: Vec<E>,
    refused: usize,
}

impl<E> Default for Outbox<E> {
    fn default() -> Self {
        Self { events: Vec::new(), refused: 0 }
    }
}

/// Between ticks there is nothing in it.
impl<E> Clone for Outbox<E> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<E: Event> SystemParam for EventWriter<'_, E> {
    type Item<'a> = EventWriter<'a, E>;
    type Data = ();
    type Input = ();
    type State = Outbox<E>;
}

// SAFETY: it lends its own outbox, and declares the queue that it empties that into.
unsafe impl<E: Event, S: HasEvent<E>> ParamIn<S> for EventWriter<'_, E> {
    const ACCESS: &'static Access =
        &Access::Event { member: <S as HasResource<Events<E>>>::MEMBER, send: true };
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>(
        outbox: &'a mut Outbox<E>,
        from: FetchContext<'a>,
        (): (),
    ) -> EventWriter<'a, E> {
        // SAFETY: `drain` takes this outbox's slot.
        EventWriter(unsafe { from.slots.outlet(&mut outbox.events) })
    }

    #[inline(always)]
    unsafe fn drain(outbox: &mut Outbox<E>, staged: &mut Staged<'_>) {
        // SAFETY: `lend` takes this outbox's slot.
        unsafe { staged.drain_into(&mut outbox.events) }
    }

    fn apply(outbox: &mut Outbox<E>, turn: &mut Turn<'_, S>)
    where
        S: Schema,
    {
        let phase = turn.phase;
        match phase {
            Phase::End if turn.is_next_writers() => {
                // SAFETY: it declares that it writes them, and no parameter is lent any more.
                let events = unsafe { &mut *turn.resource::<Events<E>>() };
                for event in outbox.events.drain(..) {
                    outbox.refused += usize::from(!events.send(event));
                }
            }
            Phase::Apply if outbox.refused != 0 => {
                *turn.report.refused.entry(E::NAME.written).or_default() +=
                    core::mem::take(&mut outbox.refused);
            }
            Phase::Discard => *outbox = Outbox::default(),
            _ => {}
        }
    }
}

/// A parameter that reads the event `E`: each one once, in the order in which they were sent.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Event)] struct Goal(u32);
/// # #[derive(Resource, Default)] struct Score(u32);
/// # #[derive(Schema)] #[schema(events(Goal), resources(Score))] struct Game;
/// #[system]
/// fn keep_score(mut goals: EventReader<Goal>, mut score: ResMut<Score>) {
///     score.0 += goals.read().map(|goal| goal.0).sum::<u32>();
/// }
///
/// let mut world = World::<Game>::new();
/// world.send(Goal(3))?;
/// world.run::<keep_score>()?;
/// assert_eq!(world.resource::<Score>().0, 3);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct EventReader<'a, E> {
    channel: &'a Channel<E>,
    position: &'a Position,
    allowance: &'a mut Allowance,
    timeline: &'a Timeline,
}

impl<'a, E: Event> EventReader<'a, E> {
    /// The events that this reader has yet to see, as far as its system's budget goes.
    pub fn read(&mut self) -> Unread<'_, E> {
        let budget = Some((&mut *self.allowance, self.timeline));
        Unread { channel: self.channel, position: self.position, budget }
    }

    /// How many events it has yet to see.
    pub fn len(&self) -> usize {
        self.channel.unread(self.position)
    }

    /// Whether it has seen them all.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// A system's place in a channel, and its budget for this run.
#[derive(Clone, Default)]
pub struct Reading {
    pub(super) subscription: Option<Subscription>,
    pub(super) allowance: Allowance,
}

impl Reading {
    pub(super) fn position<'a, T>(&self, channel: &'a Channel<T>) -> &'a Position {
        let position = self.subscription.as_ref().and_then(|place| channel.position(place));
        position.expect("a schedule runs only on the world that it is attached to")
    }

    /// Starts a run, and reports what was dropped before it could be read.
    pub(super) fn begin<T, S>(
        &mut self,
        channel: &Channel<T>,
        what: &'static str,
        turn: &mut Turn<'_, S>,
    ) {
        if let Phase::Begin(allowance) = turn.phase {
            self.allowance = allowance;
        }
        if let count @ 1.. = self.position(channel).take_missed() {
            turn.report.missed.get_or_insert(Error::Missed { what, count });
        }
    }
}

impl<E: Event> SystemParam for EventReader<'_, E> {
    type Item<'a> = EventReader<'a, E>;
    type Data = ();
    type Input = ();
    type State = Reading;
}

// SAFETY: it declares the queue, of which it writes only its own atomic position.
unsafe impl<E: Event, S: HasEvent<E>> ParamIn<S> for EventReader<'_, E> {
    const ACCESS: &'static Access =
        &Access::Event { member: <S as HasResource<Events<E>>>::MEMBER, send: false };
    const MATCHER: () = ();

    #[inline]
    unsafe fn lend<'a>(
        state: &'a mut Reading,
        from: FetchContext<'a>,
        (): (),
    ) -> EventReader<'a, E> {
        // SAFETY: the caller's promise.
        let (channel, timeline) = unsafe {
            (&(*listed::<S, Events<E>>(from.core)).channel, &(*from.core).state.timeline)
        };
        EventReader {
            channel,
            position: state.position(channel),
            allowance: &mut state.allowance,
            timeline,
        }
    }

    fn apply(state: &mut Reading, turn: &mut Turn<'_, S>)
    where
        S: Schema,
    {
        match turn.phase {
            Phase::Attach => {
                turn.world().resource_mut::<Events<E>>().channel.rejoin(&mut state.subscription);
            }
            Phase::Begin(_) => {
                // SAFETY: it declares that it reads them.
                let channel = unsafe { &(*turn.resource::<Events<E>>()).channel };
                state.begin(channel, E::NAME.written, turn);
            }
            Phase::Retire => {
                turn.world().resource_mut::<Events<E>>().channel.retire(&state.subscription);
            }
            Phase::Poll => {
                let channel = &turn.world().resource::<Events<E>>().channel;
                let unread = channel.unread(state.position(channel));
                turn.report.has_work |= unread != 0;
            }
            #[cfg(feature = "serde")]
            Phase::Record => {
                let of = MemberRef::new(true, <S as HasResource<Events<E>>>::MEMBER.index());
                let subscription = state.subscription.clone();
                turn.report.marks.push(ReaderMark { of, subscription, ..ReaderMark::default() });
            }
            #[cfg(feature = "serde")]
            Phase::Resume => {
                let of = MemberRef::new(true, <S as HasResource<Events<E>>>::MEMBER.index());
                let saved = turn.take_mark(&of).and_then(|mark| mark.subscription);
                let channel = &mut turn.world().resource_mut::<Events<E>>().channel;
                channel.move_reader(&state.subscription, &saved);
            }
            _ => {}
        }
    }
}

impl<E: Event> SystemParam for Timers<'_, E> {
    type Item<'a> = Timers<'a, E>;
    type Data = ();
    type Input = ();
    type State = ();
}

// SAFETY: it declares the resource that the timers are in.
unsafe impl<E: Event, S: HasEvent<E>> ParamIn<S> for Timers<'_, E> {
    const ACCESS: &'static Access = &Access::Timers(<S as HasResource<Events<E>>>::MEMBER);
    const MATCHER: () = ();

    #[inline]
    unsafe fn lend<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> Timers<'a, E> {
        // SAFETY: the caller's promise. It borrows the timers alone, which have their own cell.
        unsafe {
            Timers::new(
                &mut *(*listed::<S, Events<E>>(from.core)).timers.get(),
                &(*from.core).storage.slots,
                (*from.core).state.timeline.time,
            )
        }
    }
}

impl SystemParam for Time {
    type Item<'a> = Self;
    type Data = ();
    type Input = ();
    type State = ();
}

// SAFETY: the time is written only between stages.
unsafe impl<S: Members> ParamIn<S> for Time {
    const ACCESS: &'static Access = &Access::Time;
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> Self::Item<'a> {
        if let Some(copies) = from.copies {
            copies.time
        } else {
            // SAFETY: the caller's promise.
            unsafe { (*from.core).state.timeline.time }
        }
    }
}

impl<E> fmt::Debug for EventWriter<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventWriter").field("queued", &self.0.sink().len()).finish()
    }
}

impl<E: Event> fmt::Debug for EventReader<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader").field("unread", &self.len()).finish()
    }
}
