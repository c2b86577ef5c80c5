//! The parameters for events, timers and the time.

use alloc::vec::Vec;
use core::fmt;

use crate::collections::{Channel, Position, Subscription};
use crate::error::Error;
use crate::events::{Event, Timers};
use crate::meta::{Access, MemberInfo};
use crate::progress::{
    HAS_BOOKMARKS, Lead, PassOver, ReaderProgress, ReaderSource, Report, WorldPhase,
};
use crate::raw::{
    Custom, CustomParam, Events, HasEvent, HasResource, ItemQueue, Members, Permit, QueueWriter,
    Schema, SendPermit, StagedItems, SystemParam, World, termless,
};
use crate::time::{Allowance, Time, Timeline};
use crate::world::Unread;

/// A parameter that sends the event `E`.
pub struct EventWriter<'a, E>(QueueWriter<'a, Outbox<E>>);

impl<E: Event> EventWriter<'_, E> {
    /// Sends an event when this system ends, so that the next one in the list can read it.
    /// If the queue is full, it is dropped and listed among the schedule's
    /// [`skipped`](crate::Schedule::skipped).
    #[inline(always)]
    pub fn send(&mut self, event: E) {
        self.0.send(0, 1, event);
    }
}

/// The events that a system has sent in this run, and how many earlier ones didn't fit.
pub struct Outbox<E> {
    events: Vec<E>,
    refused: usize,
}

default_by_field!(Outbox<E> { events, refused });

/// The outbox is empty between ticks, so a clone has nothing to copy.
impl<E> Clone for Outbox<E> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<E: Event> SystemParam for EventWriter<'_, E> {
    termless!(Custom, EventWriter<'a, E>, Outbox<E>);
}

impl<E: Event, S: HasEvent<E>> CustomParam<S> for EventWriter<'_, E> {
    const ACCESS: &'static Access =
        &Access::Event { member: <S as HasResource<Events<E>>>::MEMBER, send: true };

    #[inline(always)]
    fn fetch<'a>(outbox: &'a mut Outbox<E>, permit: Permit<'a, S, Self>) -> EventWriter<'a, E> {
        EventWriter(permit.writer(outbox))
    }

    #[inline(always)]
    fn drain(outbox: &mut Outbox<E>, staged: StagedItems<'_, Outbox<E>>) {
        staged.drain_into(outbox);
    }

    fn after_run(outbox: &mut Outbox<E>, permit: SendPermit<'_, S, Self>) {
        let events = permit.events::<E>();
        for event in outbox.events.drain(..) {
            outbox.refused += usize::from(!events.send(event));
        }
    }

    fn between_runs(
        outbox: &mut Outbox<E>,
        phase: WorldPhase,
        _: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        match phase {
            WorldPhase::Apply if outbox.refused != 0 => {
                *report.refused.entry(E::NAME.written).or_default() +=
                    core::mem::take(&mut outbox.refused);
            }
            WorldPhase::Discard => *outbox = Outbox::default(),
            _ => {}
        }
    }
}

impl<E> ItemQueue for Outbox<E> {
    type Item = E;

    #[inline]
    fn accept(&mut self, _: u64, event: E) {
        self.events.push(event);
    }
}

/// A parameter that reads the event `E`: each one once, in the order in which they were sent.
///
/// While a state, a condition or a switch holds its system back, the events wait for it, unless
/// `E` has `#[event(expire)]`. In a per-entity system, the first entity's call can read them all: for
/// each entity's own events, take [`Received`](crate::Received).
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

/// A reader's cursor in a channel, and the reader's budget for this run.
#[derive(Clone, Default)]
pub struct ReaderState {
    pub(super) subscription: Option<Subscription>,
    pub(super) allowance: Allowance,
}

impl ReaderState {
    pub(super) fn position<'a, T>(&self, channel: &'a Channel<T>) -> &'a Position {
        let position = self.subscription.as_ref().and_then(|it| channel.position(it));
        position.expect("a schedule runs only on the world that it is attached to")
    }

    /// Starts a run with this budget, and reports the items that were dropped unread.
    pub(super) fn begin<T>(
        &mut self,
        channel: &Channel<T>,
        what: &'static str,
        allowance: Allowance,
        report: &mut Report,
    ) {
        self.allowance = allowance;
        if let count @ 1.. = self.position(channel).take_missed() {
            report.missed.get_or_insert(Error::Missed { what, count });
        }
    }
}

/// What the readers of events have in common.
impl ReaderState {
    pub(super) fn pass_over<E>(
        &self,
        channel: &Channel<E>,
        event: &MemberInfo,
        when: PassOver,
        report: &Report,
    ) {
        let position = self.position(channel);
        let PassOver::Follow(system) = when else { return channel.skip_all(position) };
        let leads =
            report.leads.iter().filter(|it| it.source == ReaderSource::Event(event.index()));
        // A system that is listed in two states goes on from where it stopped in the other, even
        // if that is further back. Any other reader only goes forward.
        let own = leads.clone().filter(|it| it.system == system).map(|it| it.unread).min();
        let furthest = || leads.map(|it| it.unread).fold(channel.unread(position), usize::min);
        channel.leave_unread(position, own.unwrap_or_else(furthest));
    }

    pub(super) fn between_runs<E: Event, S: Schema + HasEvent<E>>(
        &mut self,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) {
        let channel = world.resource_mut::<Events<E>>().channel_mut();
        let source = ReaderSource::Event(S::MEMBER.index());
        match phase {
            WorldPhase::Attach => {
                channel.rejoin(&mut self.subscription);
            }
            WorldPhase::Retire => channel.retire(&self.subscription),
            WorldPhase::Lead(system) if E::EXPIRES => {
                let unread = channel.unread(self.position(channel));
                report.leads.push(Lead { source, system, unread });
            }
            WorldPhase::Poll => report.has_work |= channel.unread(self.position(channel)) != 0,
            WorldPhase::Record if HAS_BOOKMARKS => {
                let (subscription, changes) = (self.subscription.clone(), Default::default());
                report.readers.push(ReaderProgress { source, subscription, changes });
            }
            WorldPhase::Resume if HAS_BOOKMARKS => {
                let saved = report.take_reader(source).and_then(|saved| saved.subscription);
                channel.move_reader(&self.subscription, &saved);
            }
            _ => {}
        }
    }
}

impl<E: Event> SystemParam for EventReader<'_, E> {
    termless!(Custom, EventReader<'a, E>, ReaderState);
}

impl<E: Event, S: HasEvent<E>> CustomParam<S> for EventReader<'_, E> {
    const ACCESS: &'static Access = if E::EXPIRES {
        &Access::All(&[
            &Access::Event { member: S::MEMBER, send: false },
            &Access::Expires(S::MEMBER),
        ])
    } else {
        &Access::Event { member: S::MEMBER, send: false }
    };

    #[inline]
    fn fetch<'a>(state: &'a mut ReaderState, permit: Permit<'a, S, Self>) -> EventReader<'a, E> {
        let (channel, timeline) = (permit.events(), &permit.world().state().timeline);
        EventReader {
            channel,
            position: state.position(channel),
            allowance: &mut state.allowance,
            timeline,
        }
    }

    fn before_run(
        state: &mut ReaderState,
        permit: Permit<'_, S, Self>,
        allowance: Allowance,
        report: &mut Report,
    ) {
        state.begin(permit.events::<E>(), E::NAME.written, allowance, report);
    }

    fn pass_over(
        state: &mut ReaderState,
        permit: Permit<'_, S, Self>,
        when: PassOver,
        report: &Report,
    ) {
        if const { E::EXPIRES } {
            state.pass_over(permit.events::<E>(), &S::MEMBER, when, report);
        }
    }

    fn between_runs(
        state: &mut ReaderState,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        state.between_runs::<E, S>(phase, world, report);
    }
}

impl<E: Event> SystemParam for Timers<'_, E> {
    termless!(Custom, Timers<'a, E>, ());
}

impl<E: Event, S: HasEvent<E>> CustomParam<S> for Timers<'_, E> {
    const ACCESS: &'static Access = &Access::Timers(<S as HasResource<Events<E>>>::MEMBER);

    #[inline]
    fn fetch<'a>((): &'a mut (), permit: Permit<'a, S, Self>) -> Timers<'a, E> {
        let (slots, time) = (permit.world().storage().slots(), permit.time());
        Timers::new(permit.timers(), slots, time)
    }
}

impl SystemParam for Time {
    termless!(Custom, Self, ());
}

impl<S: Members> CustomParam<S> for Time {
    const ACCESS: &'static Access = &Access::Time;

    #[inline(always)]
    fn fetch<'a>((): &'a mut (), permit: Permit<'a, S, Self>) -> Self::Item<'a> {
        permit.time()
    }
}

impl<E> fmt::Debug for EventWriter<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventWriter").field("queued", &self.0.queue().events.len()).finish()
    }
}

impl<E: Event> fmt::Debug for EventReader<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader").field("unread", &self.len()).finish()
    }
}
