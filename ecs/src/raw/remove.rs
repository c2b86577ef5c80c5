//! Removing a bundle from an entity in one move, and perhaps inserting another in the same move.
//! The numbers are the invariants in `storage.rs`.

use core::marker::PhantomData;
use core::{mem, ptr};

use super::bundle::{BundleOf, BundleValues};
use super::insert::{RowWriter, is_well_formed, unpack};
use super::observer::observes;
use super::schema::Schema;
use super::storage::Storage;
use super::store::TableEdge;
use super::taken::{BundleSource, Journals};
use super::typed_store::AbortOnUnwind;
use super::world::World;
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, Moment, Parts};

/// What a removal does with the values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Disposal {
    Return,
    Drop,
    /// As `Drop`, and a component that the entity lacks is no error.
    DropIfPresent,
}

/// These methods panic if a bundle has a component twice. Their callers report that at compile time.
/// They give the bundle exactly if they are asked to return it.
impl<S: Schema> World<S> {
    #[inline(always)]
    pub(crate) fn take_bundle<B: BundleOf<S>>(
        &mut self,
        entity: Entity,
        disposal: Disposal,
    ) -> Result<Option<B>, Error> {
        let is_simple = const {
            matches!(B::CONTENTS, BundleInfo::One { .. })
                && !B::CONTENTS.involves(S::RULES)
                && !observes(S::OBSERVERS, &[Moment::Remove], Some(B::CONTENTS))
        };
        if !is_simple {
            return self.exchange_bundles::<B, ()>(entity, (), disposal);
        }
        // SAFETY: the storage is this world's, and the bundle has one component.
        let mut source = unsafe { BundleSource::new(&mut self.core.storage, entity, None, 0) };
        let assemble = B::take(&mut source);
        if source.is_missing() {
            // The error is made apart, which keeps its bytes off the usual path.
            return self.core.storage.find_removal(entity, B::CONTENTS, disposal).map(|_| None);
        }
        Ok(self.finish_removal(assemble, disposal))
    }

    /// The rules are checked for the outcome alone.
    #[inline]
    pub(crate) fn exchange_bundles<Old: BundleOf<S>, New: BundleOf<S>>(
        &mut self,
        entity: Entity,
        new: New,
        disposal: Disposal,
    ) -> Result<Option<Old>, Error> {
        let both: &BundleInfo = const { &BundleInfo::Group(&[Old::CONTENTS, New::CONTENTS]) };
        assert!(const { is_well_formed(&BundleInfo::Group(&[Old::CONTENTS, New::CONTENTS])) });
        let values = unpack(new).0;
        let (from, removed) = self.core.storage.find_removal(entity, Old::CONTENTS, disposal)?;
        let mut validation = self.validation((Some(from), Some(entity)), None);
        values.scan(&mut validation);
        if const { Old::CONTENTS.involves(S::RULES) || New::CONTENTS.involves(S::RULES) } {
            validation.check_bundle_rules(New::CONTENTS, removed)?;
        }
        validation.check_keys()?;
        let added = Parts(New::CONTENTS, validation.options);

        let change = |world: &mut Self| {
            if const { observes(S::OBSERVERS, &[Moment::Remove], Some(Old::CONTENTS)) } {
                world.before_remove(entity, from, removed);
            }
            let storage = &mut world.core.storage;
            // A description is aligned, so an odd address is no insertion's edge.
            let old_options = const { Old::CONTENTS.counts().1 as u32 };
            let detail = removed.1 & !u64::MAX.unbounded_shl(old_options)
                | added.1.unbounded_shl(old_options);
            let edge = TableEdge { bundle: ptr::from_ref(both).addr() + 1, detail };
            let table = storage.exchange_table(from.table, edge, removed, added);

            let abort = AbortOnUnwind;
            // SAFETY: observers move no row, so `from` is current. The entity moves in the next statement.
            let assemble = Old::take(&mut unsafe {
                BundleSource::new(storage, entity, Some(from), removed.1)
            });
            let mut at = from;
            if table != from.table {
                // SAFETY: the table lacks exactly the columns whose values were just taken, and adds only
                // those that are written next.
                at = unsafe { storage.relocate(from, table) };
            }
            // No component is both taken and written, so the old table tells which values are replaced.
            let written = values.write(&mut RowWriter {
                storage,
                from: Some(from.table),
                at,
                schema: PhantomData,
            });
            mem::forget(abort);

            if const { observes(S::OBSERVERS, &[Moment::Add, Moment::Replace], Some(New::CONTENTS)) }
            {
                world.after_insert(entity, &written);
            }
            // The old values go first, since a result is leaked if a local's `Drop` panics.
            drop(written);
            world.finish_removal(assemble, disposal)
        };
        let is_observed = const {
            observes(S::OBSERVERS, &[Moment::Remove], Some(Old::CONTENTS))
                || observes(S::OBSERVERS, &[Moment::Add, Moment::Replace], Some(New::CONTENTS))
        };
        Ok(if is_observed { self.observed(change) } else { change(self) })
    }

    /// Runs the user's `Clone` and `Drop`, now that the entity is whole.
    #[inline(always)]
    fn finish_removal<B: BundleOf<S>>(
        &mut self,
        assemble: impl FnOnce(Journals<'_, S>) -> B,
        disposal: Disposal,
    ) -> Option<B> {
        let storage = &mut self.core.storage;
        let bundle =
            (disposal == Disposal::Return).then(|| assemble(Journals(storage, PhantomData)));
        if const { B::CONTENTS.has_tracked() } {
            Parts::all(B::CONTENTS).for_each(&mut |component| storage.trim_removals(component));
        }
        bundle
    }
}

impl Storage {
    /// Where an entity is, and which parts of a bundle are to be removed from it.
    #[inline]
    fn find_removal(
        &self,
        entity: Entity,
        bundle: &'static BundleInfo,
        disposal: Disposal,
    ) -> Result<(Location, Parts<'static>), Error> {
        let Some(at) = self.slots.find(entity) else {
            let component = Parts::all(bundle).first(|_| true).map(|first| self.name_of(first));
            return Err(Error::NoSuchEntity { entity, component });
        };
        if disposal == Disposal::DropIfPresent {
            return Ok((at, Parts::all(bundle)));
        }
        let has = |component| self.has(component, at);
        match bundle.first_missing(&has) {
            Some(component) => {
                Err(Error::MissingComponent { entity, component: self.name_of(component) })
            }
            None => Ok((at, bundle.parts_held(&has))),
        }
    }

    /// The table that an entity of table `from` goes to, with room for that entity.
    #[inline]
    fn exchange_table(
        &mut self,
        from: usize,
        edge: TableEdge,
        removed: Parts<'_>,
        added: Parts<'_>,
    ) -> usize {
        let table = self.cached_edge_target(from, edge).unwrap_or_else(|| {
            self.edge_target(from, edge, &|set| {
                set.retain(|&component| removed.find(component).is_none());
                added.for_each(&mut |component| set.push(component));
            })
        });
        if table != from {
            self.reserve(table, self.tables()[table].entities.len(), 1);
        }
        table
    }

    /// Whether an entity has a component, enabled or not.
    #[inline]
    pub(crate) fn has(&self, component: usize, at: Location) -> bool {
        let store = &self.stores[component];
        store.find(store.info.sparse, at).is_some()
    }

    /// Drops the removed values of a component that have been read, if it is tracked.
    pub(super) fn trim_removals(&mut self, component: usize) {
        if let Some(tracker) = &mut self.stores[component].tracker {
            tracker.journal.get_mut().trim_removals();
        }
    }
}
