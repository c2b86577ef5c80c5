//! The parameter for the events that are addressed to the entity in hand.

use alloc::vec::Vec;
use core::iter::FusedIterator;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::events::{EventReader, ReaderState};
use crate::collections::{Channel, is_oversized};
use crate::entity::{Entity, Slots};
use crate::events::Targeted;
use crate::meta::Access;
use crate::progress::{PassOver, Report, WorldPhase};
use crate::raw::{Custom, CustomParam, HasEvent, Permit, Schema, SystemParam, World, termless};
use crate::time::Allowance;

/// A parameter of a per-entity system that iterates over the events addressed to the current entity,
/// in the order in which they were sent. `E` needs `#[event(target = field)]`.
///
/// The system is called only for entities that have such events, in the order of their first. So a
/// run costs in proportion to the events, however many entities there are. The run reads every event
/// that is waiting, and passes over one whose target is dead or doesn't match the system.
///
/// ```
/// use ecs::{Received, prelude::*};
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health), events(Hit))] struct Game;
///
/// #[derive(Event)]
/// #[event(target = victim)]
/// struct Hit { victim: Entity, damage: i32 }
///
/// #[system]
/// fn bleed(health: &mut Health, hits: Received<Hit>) {
///     health.0 -= hits.map(|hit| hit.damage).sum::<i32>();
/// }
///
/// let mut world = World::<Game>::new();
/// let [orc, elf] = [9, 9].map(|health| world.spawn(Health(health)));
/// world.send(Hit { victim: elf, damage: 2 })?;
/// world.run::<bleed>()?;
/// assert_eq!([orc, elf].map(|it| world.get::<Health>(it).unwrap().0), [9, 7]);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Received<'a, E> {
    channel: &'a Channel<E>,
    chains: &'a Chains,
    /// Which of the run's events is next.
    next: Option<usize>,
}

impl<'a, E> Iterator for Received<'a, E> {
    type Item = &'a E;

    #[inline]
    fn next(&mut self) -> Option<&'a E> {
        let nth = self.next?;
        self.next = self.chains.next[nth];
        self.channel.get(self.chains.start + nth)
    }
}

impl<E> FusedIterator for Received<'_, E> {}

impl<E> Clone for Received<'_, E> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

opaque_debug!(Received<'_, E>);

/// The events of one run, as a linked list for each target.
#[derive(Default)]
struct Chains {
    /// Where the run's events start in the channel.
    start: usize,
    /// The first event and the last of each live target, by the target's index.
    ends: HashMap<u32, (usize, usize)>,
    /// For each event, the next with the same target.
    next: Vec<Option<usize>>,
}

impl Chains {
    /// Links the channel's last `count` events, and adds each live target to `targets`.
    fn link<E: Targeted>(
        &mut self,
        channel: &Channel<E>,
        count: usize,
        slots: &Slots,
        targets: &mut Vec<Entity>,
    ) {
        if is_oversized(self.next.capacity(), count) {
            *self = Self::default();
        }
        self.start = channel.len() - count;
        self.ends.clear();
        self.next.clear();
        self.next.resize(count, None);
        for (nth, event) in (self.start..).map_while(|at| channel.get(at)).enumerate() {
            let target = event.target();
            if slots.find(target).is_none() {
                continue;
            }
            match self.ends.entry(target.index()) {
                Entry::Occupied(mut ends) => {
                    self.next[core::mem::replace(&mut ends.get_mut().1, nth)] = Some(nth);
                }
                Entry::Vacant(ends) => {
                    ends.insert((nth, nth));
                    targets.push(target);
                }
            }
        }
    }
}

#[derive(Default)]
pub struct ReceivedState {
    reader: ReaderState,
    chains: Chains,
}

/// The chains last for one run, so a clone has none.
impl Clone for ReceivedState {
    fn clone(&self) -> Self {
        Self { reader: self.reader.clone(), chains: Chains::default() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.reader.clone_from(&source.reader);
    }
}

impl<E: Targeted> SystemParam for Received<'_, E> {
    termless!(Custom, Received<'a, E>, ReceivedState);
}

impl<E: Targeted, S: HasEvent<E>> CustomParam<S> for Received<'_, E> {
    const ACCESS: &'static Access =
        &Access::All(&[<EventReader<'_, E> as CustomParam<S>>::ACCESS, &Access::Addressed]);

    #[inline]
    fn fetch<'a>(state: &'a mut ReceivedState, permit: Permit<'a, S, Self>) -> Received<'a, E> {
        let next = state.chains.ends.get(&permit.entity()).map(|&(first, _)| first);
        Received { channel: permit.events(), chains: &state.chains, next }
    }

    fn before_run(
        ReceivedState { reader, chains }: &mut ReceivedState,
        permit: Permit<'_, S, Self>,
        allowance: Allowance,
        report: &mut Report,
    ) {
        let (channel, slots) = (permit.events::<E>(), permit.world().storage().slots());
        reader.begin(channel, E::NAME.written, allowance, report);
        let position = reader.position(channel);
        chains.link(channel, channel.unread(position), slots, &mut report.targets);
        channel.skip_all(position);
    }

    fn pass_over(
        state: &mut ReceivedState,
        permit: Permit<'_, S, Self>,
        when: PassOver,
        report: &Report,
    ) {
        if const { E::EXPIRES } {
            state.reader.pass_over(permit.events::<E>(), &S::MEMBER, when, report);
        }
    }

    fn between_runs(
        state: &mut ReceivedState,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        state.reader.between_runs::<E, S>(phase, world, report);
    }
}
