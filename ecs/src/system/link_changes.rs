//! The parameter that tells of each link of a tracked relation that was made or cut.

use alloc::vec::Vec;

use super::events::ReaderState;
use crate::entity::Entity;
use crate::meta::Access;
use crate::progress::{
    HAS_BOOKMARKS, PendingChanges, ReaderProgress, ReaderSource, Removal, Report, WorldPhase,
};
use crate::raw::{
    Custom, CustomParam, HasRelation, Permit, Relation, RelationRef, Schema, SystemParam,
    TrackedRelation, World, termless,
};
use crate::time::{Allowance, Timeline};

/// What became of a link of the relation `R`.
#[derive(Debug)]
pub enum LinkChange<'a, R: Relation> {
    /// The link has been made.
    Linked {
        /// Its source, which may have been despawned since.
        source: Entity,
        /// Its target, which may have been despawned since.
        target: Entity,
        /// Its data now, or its last data if it has been cut again. It is `()` without `data`.
        value: &'a R::Data,
    },
    /// The link has been cut or replaced, or one of its ends has been despawned.
    Unlinked {
        /// Its source, which may be dead.
        source: Entity,
        /// Its target, which may be dead.
        target: Entity,
        /// Its last data. It is `()` without `data`.
        value: &'a R::Data,
    },
}

/// A parameter that reads the links of the tracked relation `R` that were made and cut.
///
/// For each link it gives one [`LinkChange::Linked`], and later one [`LinkChange::Unlinked`]. Its
/// first run gives a `Linked` for each link that exists already. A write to a link's data is no
/// change, and neither is a new order.
///
/// ```
/// # use ecs::{LinkChange, LinkChanges, prelude::*};
/// #[derive(Relation)]
/// #[relation(track)]
/// struct WornBy;
/// # #[derive(Resource, Default)] struct Worn(u32);
/// # #[derive(Schema)] #[schema(relations(WornBy), resources(Worn))] struct Game;
///
/// #[system]
/// fn on_equip(mut changes: LinkChanges<WornBy>, mut worn: ResMut<Worn>) {
///     for change in changes.read() {
///         match change {
///             LinkChange::Linked { .. } => worn.0 += 1,
///             LinkChange::Unlinked { .. } => worn.0 -= 1,
///         }
///     }
/// }
/// # let mut world = World::<Game>::new();
/// # let (hat, ada) = (world.spawn(()), world.spawn(()));
/// # world.link::<WornBy>(hat, ada)?;
/// # world.run::<on_equip>()?;
/// # assert_eq!(world.resource::<Worn>().0, 1);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct LinkChanges<'a, R> {
    state: &'a mut LinkChangesState,
    relation: RelationRef<'a, R>,
    timeline: &'a Timeline,
}

/// How far one reader has got.
#[derive(Clone, Default)]
pub struct LinkChangesState {
    /// Its place among the cut links.
    reader: ReaderState,
    /// It has been told of each link up to this stamp.
    told_until: u64,
    /// The stamp of a later link that has been cut, and whose `Linked` it has just been given.
    told_ahead: u64,
}

impl<'a, R: TrackedRelation> LinkChanges<'a, R> {
    /// The changes that this reader has yet to see, as far as its system's budget goes. Those that
    /// aren't asked for stay unread.
    ///
    /// The links that have gone come first, in the order in which they were cut. The new links that
    /// still exist follow, in the order in which they were made.
    pub fn read(&mut self) -> impl Iterator<Item = LinkChange<'a, R>> {
        let (state, relation, timeline) = (&mut *self.state, self.relation, self.timeline);
        let (cuts, log) = (relation.cuts(), relation.log());
        let position = state.reader.position(cuts);
        let mut made = log.made_after(state.told_until).peekable();
        core::iter::from_fn(move || {
            let cut = cuts.peek(position);
            if cut.is_none() && made.peek().is_none() {
                state.told_until = log.now();
                return None;
            } else if !state.reader.allowance.spend(timeline) {
                return None;
            }
            let Some(&Removal { entity: source, added, value: ref cut }) = cut else {
                let (stamp, id) = made.next()?;
                state.told_until = stamp;
                let [source, target] =
                    relation.graph().ends_of(id).map(|it| relation.slots().handle(it));
                return Some(LinkChange::Linked { source, target, value: relation.data_at(id) });
            };
            let (target, value) = (cut.target, &cut.value);
            if added > state.told_until && core::mem::replace(&mut state.told_ahead, added) != added
            {
                return Some(LinkChange::Linked { source, target, value });
            }
            cuts.next(position);
            state.told_ahead = 0;
            Some(LinkChange::Unlinked { source, target, value })
        })
    }
}

impl<R: TrackedRelation> SystemParam for LinkChanges<'_, R> {
    termless!(Custom, LinkChanges<'a, R>, LinkChangesState);
}

impl<R: TrackedRelation, S: HasRelation<R>> CustomParam<S> for LinkChanges<'_, R> {
    const ACCESS: &'static Access = &Access::Query(&Access::LinkChanges(S::MEMBER));

    #[inline]
    fn fetch<'a>(
        state: &'a mut LinkChangesState,
        permit: Permit<'a, S, Self>,
    ) -> LinkChanges<'a, R> {
        LinkChanges {
            state,
            relation: permit.relation(),
            timeline: &permit.world().state().timeline,
        }
    }

    fn before_run(
        state: &mut LinkChangesState,
        permit: Permit<'_, S, Self>,
        allowance: Allowance,
        report: &mut Report,
    ) {
        state.reader.begin(permit.relation::<R>().cuts(), R::NAME.written, allowance, report);
    }

    fn between_runs(
        state: &mut LinkChangesState,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        let (cuts, source) = (world.cuts_mut::<R>(), ReaderSource::Component(S::INDEX));
        match phase {
            WorldPhase::Attach => {
                (state.told_until, state.told_ahead) = (0, 0);
                if cuts.rejoin(&mut state.reader.subscription) {
                    cuts.skip_all(state.reader.position(cuts));
                }
            }
            WorldPhase::Retire => {
                cuts.retire(&state.reader.subscription);
                world.drop_cut_links(S::INDEX);
            }
            WorldPhase::Poll => {
                report.has_work |= cuts.unread(state.reader.position(cuts)) != 0
                    || world.relation::<R>().log().made_after(state.told_until).next().is_some();
            }
            WorldPhase::Record if HAS_BOOKMARKS => {
                let delivered =
                    Vec::from_iter((state.told_ahead != 0).then_some((0, state.told_ahead)));
                let changes = PendingChanges {
                    queued_until: state.told_until,
                    delivered,
                    ..Default::default()
                };
                let subscription = state.reader.subscription.clone();
                report.readers.push(ReaderProgress { source, subscription, changes });
            }
            WorldPhase::Resume if HAS_BOOKMARKS => {
                let Some(saved) = report.take_reader(source) else { return };
                cuts.move_reader(&state.reader.subscription, &saved.subscription);
                state.told_until =
                    saved.changes.queued_until.min(world.relation::<R>().log().now());
                state.told_ahead = saved.changes.delivered.first().map_or(0, |told| told.1);
            }
            _ => {}
        }
    }
}

opaque_debug!(LinkChanges<'_, R>);
