//! The parameter that tells whether a tracked resource has been written.

use core::marker::PhantomData;

use crate::meta::Access;
use crate::progress::{
    HAS_BOOKMARKS, PendingChanges, ReaderProgress, ReaderSource, Report, WorldPhase,
};
use crate::raw::{
    Custom, CustomParam, GatherPermit, HasResource, Listed, Permit, Schema, SendPermit,
    SystemParam, World, termless,
};

/// A parameter that tells whether the resource `R` has changed since the system last ran. `R` needs
/// `#[resource(track)]`. For a `run_if`, there is [`resource_changed`](fn@crate::resource_changed).
///
/// Values are never compared: any mutable use is a change, but taking a [`ResMut`](crate::ResMut)
/// only to read it is none. A system doesn't see its own writes, and in its first run the resource is new.
///
/// ```
/// use ecs::{ResChanged, prelude::*};
///
/// #[derive(Resource, Default)]
/// #[resource(track)]
/// struct Score(u32);
/// # #[derive(Resource, Default)] struct Caption(String);
/// # #[derive(Schema)] #[schema(resources(Score, Caption))] struct Game;
///
/// #[system]
/// fn relabel(score: Res<Score>, change: ResChanged<Score>, mut caption: ResMut<Caption>) {
///     if change.happened() {
///         caption.0 = format!("{} points", score.0);
///     }
/// }
/// # let mut world = World::<Game>::new();
/// # world.run::<relabel>()?;
/// # assert_eq!(world.resource::<Caption>().0, "0 points");
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct ResChanged<R>(bool, PhantomData<fn() -> R>);

impl<R> ResChanged<R> {
    /// A value to pass when a test calls a system as a plain function.
    pub const fn new(happened: bool) -> Self {
        Self(happened, PhantomData)
    }

    /// Whether the resource has changed.
    pub const fn happened(self) -> bool {
        self.0
    }
}

always_copy!(ResChanged<R>);

impl<R> core::fmt::Debug for ResChanged<R> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("ResChanged").field(&self.0).finish()
    }
}

#[derive(Clone, Default)]
pub struct ResChangedState {
    /// The resource's count of writes at the end of the system's last run.
    seen: Option<u64>,
    /// The answer for the current run.
    happened: bool,
}

impl<R: Listed> SystemParam for ResChanged<R> {
    termless!(Custom, Self, ResChangedState);
}

impl<R: Listed, S: HasResource<R>> CustomParam<S> for ResChanged<R> {
    const ACCESS: &'static Access =
        &Access::ResourceChanges { member: S::MEMBER, tracked: R::TRACKED };

    #[inline(always)]
    fn fetch<'a>(state: &'a mut ResChangedState, _: Permit<'a, S, Self>) -> Self::Item<'a> {
        Self::new(state.happened)
    }

    fn gather(state: &mut ResChangedState, permit: GatherPermit<'_, S, Self>) {
        state.happened = state.seen != Some(permit.writes::<R>());
    }

    fn after_run(state: &mut ResChangedState, permit: SendPermit<'_, S, Self>) {
        state.seen = Some(permit.writes::<R>());
    }

    fn between_runs(
        state: &mut ResChangedState,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        let source = ReaderSource::Resource(S::MEMBER.index());
        match phase {
            WorldPhase::Attach => state.seen = None,
            WorldPhase::Poll => {
                report.has_work |=
                    state.seen != Some(world.cell_at(S::MEMBER.index()).write_count())
            }
            WorldPhase::Record if HAS_BOOKMARKS => {
                let Some(queued_until) = state.seen else { return };
                let changes = PendingChanges { queued_until, ..PendingChanges::default() };
                report.readers.push(ReaderProgress { source, subscription: None, changes });
            }
            WorldPhase::Resume if HAS_BOOKMARKS => {
                state.seen = report.take_reader(source).map(|saved| saved.changes.queued_until);
            }
            _ => {}
        }
    }
}
