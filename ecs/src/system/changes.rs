//! The parameter that tells of each addition, update and removal of a tracked component.

use alloc::collections::VecDeque;

use super::events::ReaderState;
use crate::collections::{Channel, Paged, is_oversized};
use crate::entity::Entity;
use crate::meta::{Access, DISABLED, ENABLED, Mode};
use crate::progress::{
    HAS_BOOKMARKS, Journal, Lead, PassOver, PendingChanges, QueuedChange, ReaderProgress,
    ReaderSource, Removal, Report, Stamps, WorldPhase,
};
use crate::raw::{
    Core, Custom, CustomParam, Has, Permit, Ref, Schema, StoreRef, SystemParam, Tracked, World,
    termless,
};
use crate::time::Allowance;

/// What became of an entity's component `C`. These three are the whole life of a value, so
/// there will never be a fourth, and a `match` needs no wildcard.
#[derive(Debug)]
pub enum Change<'a, C: Tracked> {
    /// The entity has gained it.
    Added {
        /// The entity.
        entity: Entity,
        /// Its value now, or its last one if it has gone again.
        value: Ref<'a, C>,
    },
    /// It has been written, replaced or enabled, once or more.
    Updated {
        /// The entity.
        entity: Entity,
        /// The value that this reader last saw, if `C` has `#[component(track, previous)]`.
        previous: Option<C>,
        /// Its value now.
        current: Ref<'a, C>,
    },
    /// It has been removed, or its entity despawned.
    Removed {
        /// The entity, which may be dead.
        entity: Entity,
        /// Its last value.
        value: Ref<'a, C>,
    },
}

/// A parameter that reads the changes to the tracked component `C`, enabled or not.
///
/// For each entity it gives one [`Change::Added`], then any [`Change::Updated`], then one
/// [`Change::Removed`]. Its first run gives an addition for each entity that has `C` already.
///
/// While a state, a condition or a switch holds its system back, the changes wait for it. With
/// `#[component(track, expire)]` it passes over them instead, as if it had read them. It can then
/// give an update or a removal of a value whose addition it passed over.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component)]
/// #[component(track)]
/// struct Health(i32);
/// # #[derive(Resource, Default)] struct Living(u32);
/// # #[derive(Schema)] #[schema(components(Health), resources(Living))] struct Game;
///
/// #[system]
/// fn census(mut changes: Changes<Health>, mut living: ResMut<Living>) {
///     for change in changes.read() {
///         match change {
///             Change::Added { .. } => living.0 += 1,
///             Change::Updated { .. } => {}
///             Change::Removed { .. } => living.0 -= 1,
///         }
///     }
/// }
/// # let mut world = World::<Game>::new();
/// # world.spawn(Health(9));
/// # world.run::<census>()?;
/// # assert_eq!(world.resource::<Living>().0, 1);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Changes<'a, C> {
    state: &'a mut ChangesState<C>,
    core: &'a Core,
    store: StoreRef<'a, C>,
    journal: &'a Journal,
    removals: &'a Channel<Removal<C>>,
}

/// The changes that one reader has yet to be given.
pub struct ChangesState<C> {
    reader: ReaderState,
    queue: VecDeque<QueuedChange>,
    /// How many of `queue` are removals.
    removals: usize,
    /// The stamp up to which writes have been queued, even by a run that then panicked.
    queued_until: u64,
    additions: Paged<AdditionStamps>,
    previous: Paged<Option<C>>,
    /// The most holders and queued changes that there have been at once, since this state last
    /// shrank.
    peak: usize,
}

/// For one entity, the stamps of the addition that is queued and of the addition that was
/// delivered.
#[derive(Clone, Copy, Default)]
struct AdditionStamps {
    queued: u64,
    delivered: u64,
}

impl<'a, C: Tracked> Changes<'a, C> {
    /// The changes that this reader has yet to see, oldest first, as far as its system's
    /// budget goes. Those that aren't asked for stay unread.
    pub fn read(&mut self) -> impl Iterator<Item = Change<'a, C>> {
        core::iter::from_fn(|| {
            while let Some(&change) = self.state.queue.front() {
                if !self.is_obsolete(change) {
                    let may_go_on = self.state.reader.allowance.spend(&self.core.state().timeline);
                    return may_go_on.then(|| self.deliver(change));
                }
                self.pop();
            }
            None
        })
    }

    /// Whether a removal was missed, or a value has gone since the write was queued.
    fn is_obsolete(&self, change: QueuedChange) -> bool {
        match change {
            QueuedChange::Removal => {
                self.state.removals
                    > self.removals.unread(self.state.reader.position(self.removals))
            }
            QueuedChange::Write { index, added } => self.journal.stamps(index).added != added,
        }
    }

    fn pop(&mut self) {
        if let Some(QueuedChange::Removal) = self.state.queue.pop_front() {
            self.state.removals -= 1;
        }
    }

    fn deliver(&mut self, change: QueuedChange) -> Change<'a, C> {
        let QueuedChange::Write { index, added } = change else { return self.deliver_removal() };
        let value = self.store.get(index).expect("a stamp is cleared with its value");
        let entity = self.core.storage().slots().handle(index);
        let is_known = self.state.additions.get(index).delivered == added;
        // A `Clone` or a `Drop` may panic, so the change counts as read only after both have run.
        let previous = C::CLONE
            .filter(|_| C::KEEPS_PREVIOUS)
            .and_then(|clone| self.state.previous.get_mut(index).replace(clone(&value)))
            .filter(|_| is_known);
        *self.state.additions.get_mut(index) = AdditionStamps { queued: 0, delivered: added };
        self.pop();
        if is_known {
            Change::Updated { entity, previous, current: value }
        } else {
            Change::Added { entity, value }
        }
    }

    fn deliver_removal(&mut self) -> Change<'a, C> {
        let position = self.state.reader.position(self.removals);
        let removal = self.removals.peek(position).expect("the removal isn't obsolete");
        let (entity, value) = (removal.entity, Ref::of(&removal.value));
        let additions = self.state.additions.get_mut(entity.index());
        // A queued write to a value that has gone is obsolete, and would keep its page in use.
        if additions.queued != self.journal.stamps(entity.index()).added {
            additions.queued = 0;
        }
        if additions.delivered != removal.added {
            additions.delivered = removal.added;
            return Change::Added { entity, value };
        }
        if C::KEEPS_PREVIOUS {
            *self.state.previous.get_mut(entity.index()) = None;
        }
        additions.delivered = 0;
        self.removals.next(position);
        self.pop();
        Change::Removed { entity, value }
    }
}

impl<C> ChangesState<C> {
    /// Queues the new changes. Removals go first, since a slot may have been used again.
    fn catch_up(&mut self, journal: &Journal, unread_removals: usize) {
        let new = unread_removals.saturating_sub(self.removals);
        self.queue.extend(core::iter::repeat_n(QueuedChange::Removal, new));
        self.removals += new;
        for &index in &journal.changed {
            let Stamps { added, changed } = journal.stamps(index);
            if changed > self.queued_until
                && core::mem::replace(&mut self.additions.get_mut(index).queued, added) != added
            {
                self.queue.push_back(QueuedChange::Write { index, added });
            }
        }
        self.queued_until = journal.now();
        // A reader that lags would otherwise keep a write for every value that ever was.
        if self.queue.len() > self.removals + self.removals / 8 + 2 * journal.holders() + 64 {
            self.queue.retain(|&change| match change {
                QueuedChange::Removal => true,
                QueuedChange::Write { index, added } => journal.stamps(index).added == added,
            });
        }
        self.fit(journal.holders() + self.queue.len());
    }

    /// Frees memory once most holders have gone. The world's `shrink_to_fit` can't reach this
    /// state.
    fn fit(&mut self, need: usize) {
        self.peak = self.peak.max(need);
        if is_oversized(self.peak, need) {
            self.peak = need;
            self.queue.shrink_to_fit();
            self.additions.shrink(|additions| (additions.queued, additions.delivered) == (0, 0));
            self.previous.shrink(Option::is_none);
        }
    }
}

impl<C: Tracked> ChangesState<C> {
    fn pending(&self) -> PendingChanges {
        let delivered = self.additions.iter().map(|(index, stamps)| (index, stamps.delivered));
        PendingChanges {
            queued_until: self.queued_until,
            queue: self.queue.iter().copied().collect(),
            delivered: delivered.filter(|&(_, added)| added != 0).collect(),
        }
    }

    /// Resumes from a save, leaving out whatever doesn't fit a world of this many slots. Previous
    /// values aren't saved, so they are known only where nothing has been written since.
    fn resume(&mut self, saved: PendingChanges, store: StoreRef<'_, C>, slots: usize) {
        let journal = store.journal();
        let is_current = |index, added| added != 0 && journal.stamps(index).added == added;
        self.queued_until = saved.queued_until.min(journal.now());
        for change in saved.queue {
            match change {
                QueuedChange::Removal => self.removals += 1,
                QueuedChange::Write { index, added } if !is_current(index, added) => continue,
                QueuedChange::Write { index, added } => {
                    self.additions.get_mut(index).queued = added
                }
            }
            self.queue.push_back(change);
        }
        for (index, added) in
            saved.delivered.into_iter().filter(|delivered| (delivered.0 as usize) < slots)
        {
            let additions = self.additions.get_mut(index);
            additions.delivered = added;
            let is_as_delivered = is_current(index, added)
                && additions.queued == 0
                && journal.stamps(index).changed <= self.queued_until
                && !store.dirty().contains(index);
            if let Some(clone) = C::CLONE.filter(|_| C::KEEPS_PREVIOUS && is_as_delivered)
                && let Some(value) = store.get(index)
            {
                *self.previous.get_mut(index) = Some(clone(&value));
            }
        }
    }
}

default_by_field!(ChangesState<C> { reader, queue, removals, queued_until, additions, previous, peak });

impl<C: Tracked> Clone for ChangesState<C> {
    fn clone(&self) -> Self {
        let mut state = Self::default();
        state.clone_from(self);
        state
    }

    fn clone_from(&mut self, source: &Self) {
        self.reader.clone_from(&source.reader);
        self.queue.clone_from(&source.queue);
        self.additions.clone_from(&source.additions);
        (self.removals, self.queued_until) = (source.removals, source.queued_until);
        self.peak = self.peak.max(source.peak);
        let Some(clone) = C::CLONE.filter(|_| C::KEEPS_PREVIOUS) else { return };
        self.previous.reset();
        for (index, value) in source.previous.iter() {
            *self.previous.get_mut(index) = value.as_ref().map(clone);
        }
    }
}

impl<C: Tracked> SystemParam for Changes<'_, C> {
    termless!(Custom, Changes<'a, C>, ChangesState<C>);
}

impl<C: Tracked, S: Has<C>> CustomParam<S> for Changes<'_, C> {
    const ACCESS: &'static Access = &Access::Changes(&[
        &Access::Query(&Access::Component {
            member: S::MEMBER,
            states: ENABLED | DISABLED,
            mode: Mode::Read,
        }),
        &Access::Query(&Access::Component {
            member: S::MEMBER,
            states: ENABLED,
            mode: Mode::Watch,
        }),
        if C::EXPIRES { &Access::Expires(S::MEMBER) } else { Access::NOTHING },
    ]);

    #[inline]
    fn fetch<'a>(state: &'a mut ChangesState<C>, permit: Permit<'a, S, Self>) -> Changes<'a, C> {
        let store = permit.store();
        Changes {
            state,
            core: permit.world(),
            store,
            journal: store.journal(),
            removals: store.removals(),
        }
    }

    fn before_run(
        state: &mut ChangesState<C>,
        permit: Permit<'_, S, Self>,
        allowance: Allowance,
        report: &mut Report,
    ) {
        let store = permit.store::<C>();
        let removals = store.removals();
        state.reader.begin(removals, C::NAME.written, allowance, report);
        state.catch_up(store.journal(), removals.unread(state.reader.position(removals)));
    }

    fn pass_over(
        state: &mut ChangesState<C>,
        permit: Permit<'_, S, Self>,
        when: PassOver,
        report: &Report,
    ) {
        if const { C::EXPIRES } {
            let is_led = |lead: &Lead| lead.source == ReaderSource::Component(S::INDEX);
            if matches!(when, PassOver::Follow(_)) && !report.leads.iter().any(is_led) {
                return;
            }
            let store = permit.store::<C>();
            let position = state.reader.position(store.removals());
            position.take_missed();
            state.reader.allowance = Allowance::UNLIMITED;
            state.catch_up(store.journal(), store.removals().unread(position));
            <Self as CustomParam<S>>::fetch(state, permit).read().for_each(drop);
        }
    }

    fn between_runs(
        state: &mut ChangesState<C>,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        let (removals, source) =
            (world.store_mut::<C>().removals(), ReaderSource::Component(S::INDEX));
        match phase {
            WorldPhase::Attach => {
                let reader = core::mem::take(&mut state.reader);
                *state = ChangesState { reader, ..ChangesState::default() };
                if removals.rejoin(&mut state.reader.subscription) {
                    removals.skip_all(state.reader.position(removals));
                }
            }
            WorldPhase::Retire => {
                removals.retire(&state.reader.subscription);
                world.store_mut::<C>().trim_removals();
            }
            WorldPhase::Lead(system) if C::EXPIRES => {
                report.leads.push(Lead { source, system, unread: state.queue.len() });
            }
            WorldPhase::Poll => {
                let unread = removals.unread(state.reader.position(removals));
                report.has_work |= unread != 0 || !state.queue.is_empty();
            }
            WorldPhase::Record if HAS_BOOKMARKS => {
                let subscription = state.reader.subscription.clone();
                report.readers.push(ReaderProgress {
                    source,
                    subscription,
                    changes: state.pending(),
                });
            }
            WorldPhase::Resume if HAS_BOOKMARKS => {
                let Some(saved) = report.take_reader(source) else { return };
                removals.move_reader(&state.reader.subscription, &saved.subscription);
                state.resume(saved.changes, world.store(), world.storage().slots().count());
            }
            _ => {}
        }
    }
}

opaque_debug!(Changes<'_, C: Tracked>);
