//! Running observers at the moment of a change.
//!
//! An observer can't take `&mut World`, so while one runs no row, link or index entry changes.

use core::{mem, ptr};

use super::observer::{Observer, Occurrence, observes};
use super::schema::Schema;
use super::storage::Storage;
use super::world::World;
use super::written::Written;
use crate::entity::{Entity, Location};
use crate::meta::{Moment, Parts};

/// The observers of a schema, with their positions.
#[inline(always)]
pub(super) fn listed<S: Schema>() -> impl Iterator<Item = (usize, &'static Observer)> {
    S::OBSERVERS.iter().copied().flatten().enumerate()
}

/// A world that runs no observers until this is dropped.
struct Muted<'w, S: Schema> {
    world: &'w mut World<S>,
    was_muted: bool,
}

impl<S: Schema> Drop for Muted<'_, S> {
    fn drop(&mut self) {
        self.world.core.observers.is_muted = self.was_muted;
    }
}

impl<S: Schema> World<S> {
    /// Makes changes that run no observers, such as putting back entities for which they have run before.
    pub fn without_observers<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        let was_muted = mem::replace(&mut self.core.observers.is_muted, true);
        change(Muted { world: self, was_muted }.world)
    }

    /// Runs the observers for which `occurrence` gives one, on a live entity.
    ///
    /// # Safety
    ///
    /// Each occurrence is of the moment and the member that it was asked for.
    #[inline(always)]
    pub(super) unsafe fn notify(
        &mut self,
        entity: Entity,
        occurrence: impl Fn(&Storage, Location, Moment, usize) -> Option<Occurrence>,
    ) {
        if self.core.observers.is_muted {
            return;
        }
        let at = self.core.storage.slots.find(entity).expect("the entity is alive");
        self.observed(|world| {
            for (position, observer) in listed::<S>() {
                if let Some(occurrence) =
                    occurrence(&world.core.storage, at, observer.moment, observer.member)
                {
                    // SAFETY: the observer is of this schema, and the occurrence is its own. Observers move no
                    // row, so `at` is still current.
                    unsafe {
                        (observer.run)(ptr::from_mut(world).cast(), position, at, occurrence)
                    };
                }
            }
        });
    }

    /// As [`notify`](Self::notify), at a moment that has no value to lend, for the members that `applies` to.
    #[inline(always)]
    pub(super) fn notify_at(
        &mut self,
        moment: Moment,
        occurrence: Occurrence,
        applies: impl Fn(&Storage, Location, usize) -> bool,
    ) {
        assert!(!matches!(moment, Moment::Replace | Moment::Trigger));
        // SAFETY: the parameters of the other moments read no value from their occurrence.
        unsafe {
            self.notify(occurrence.entity, |storage, at, wanted, member| {
                (wanted == moment && applies(storage, at, member)).then_some(occurrence)
            });
        }
    }

    pub(crate) fn after_spawn(&mut self, entity: Entity) {
        self.notify_at(Moment::Add, Occurrence::of(entity), |storage, at, component| {
            storage.has(component, at)
        });
    }

    #[inline]
    pub(super) fn after_insert(&mut self, entity: Entity, written: &impl Written<S>) {
        let occurrence = |_: &Storage, _, moment, component| {
            let old = matches!(moment, Moment::Add | Moment::Replace)
                .then(|| written.find(component))??;
            (old.is_null() == (moment == Moment::Add))
                .then_some(Occurrence { value: old.cast_mut(), ..Occurrence::of(entity) })
        };
        // SAFETY: for `Replace` the value is one of that component, which `written` keeps alive.
        unsafe { self.notify(entity, occurrence) };
    }

    #[inline]
    pub(super) fn before_remove(&mut self, entity: Entity, at: Location, removed: Parts<'_>) {
        self.notify_at(Moment::Remove, Occurrence::of(entity), |storage, _, component| {
            storage.has(component, at) && removed.find(component).is_some()
        });
    }

    /// Runs the observers of a link that has just been made, between the entities with these indices.
    #[inline(always)]
    pub(crate) fn after_link(&mut self, relation: usize, source: u32, target: u32) {
        if const { observes(S::OBSERVERS, &[Moment::Link], None) } {
            self.notify_link(Moment::Link, relation, [source, target], false);
        }
    }

    /// Runs the observers of a link that is about to be cut.
    #[inline(always)]
    pub(super) fn before_unlink(&mut self, relation: usize, source: u32, target: u32) {
        if const { observes(S::OBSERVERS, &[Moment::Unlink], None) } {
            self.notify_link(Moment::Unlink, relation, [source, target], false);
        }
    }

    #[inline]
    pub(super) fn notify_link(
        &mut self,
        moment: Moment,
        relation: usize,
        ends: [u32; 2],
        is_despawn: bool,
    ) {
        if listed::<S>().any(|(_, it)| (it.moment, it.member) == (moment, relation)) {
            let [source, target] = ends.map(|index| self.core.storage.slots.handle(index));
            let occurrence = Occurrence { target, is_despawn, ..Occurrence::of(source) };
            self.notify_at(moment, occurrence, |_, _, member| member == relation);
        }
    }
}
