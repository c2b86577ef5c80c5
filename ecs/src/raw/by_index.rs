//! Removing and toggling a component that is known only by its index. The numbers are the
//! invariants in `storage.rs`.

use core::mem;

use super::dynamic::mover;
use super::schema::Schema;
use super::typed_store::AbortOnUnwind;
use super::world::World;
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, MemberInfo, Parts};

impl<S: Schema> World<S> {
    /// As [`discard`](Self::discard).
    pub(crate) fn discard_by_index(
        &mut self,
        entity: Entity,
        component: usize,
    ) -> Result<(), Error> {
        self.check_by_index(entity, component, false)?;
        self.discard_despite_rules(entity, component);
        Ok(())
    }

    /// Drops a component if the entity has it. It is one step of a change whose outcome has been
    /// checked against the rules.
    pub(crate) fn discard_despite_rules(&mut self, entity: Entity, component: usize) {
        let storage = &self.core.storage;
        let from = storage.slots.find(entity).filter(|&at| storage.has(component, at));
        let Some(from) = from else { return };
        let info = self.core.storage.stores[component].info();
        let removed = BundleInfo::One {
            member: MemberInfo::new(info.name, component, false, info.toggle),
            enabled: true,
            sparse: info.sparse,
            tracked: info.tracked,
            returnable: false,
        };
        let extract = mover::<S>(component).extract;
        self.observed(|world| {
            world.before_remove(entity, from, Parts::all(&removed));
            let storage = &mut world.core.storage;
            let mut kept = storage.tables()[from.table].components.to_vec();
            kept.retain(|&other| other != component);
            let table = storage.table_with(kept);
            if table != from.table {
                storage.reserve(table, storage.tables()[table].entities.len(), 1);
            }
            let abort = AbortOnUnwind;
            // SAFETY: the mover is the component's own, and observers move no row, so `from` is
            // current. Unless the component is sparse, the entity moves in the next statement.
            let value = unsafe { extract(storage, component, entity, from) };
            if table != from.table {
                // SAFETY: the table lacks only the column whose value was just taken.
                unsafe { storage.relocate(from, table) };
            }
            mem::forget(abort);
            drop(value);
            storage.trim_removals(component);
        });
    }

    /// As [`set_enabled`](Self::set_enabled). It panics unless the component has `toggle`.
    pub(crate) fn set_enabled_by_index(
        &mut self,
        entity: Entity,
        component: usize,
        on: bool,
    ) -> Result<(), Error> {
        let at = self.check_by_index(entity, component, on)?;
        let store = &mut self.core.storage.stores[component];
        assert!(store.info.toggle, "the component can be toggled");
        let has_value = store.toggle((store.info.sparse, store.info.tracked), at, on);
        assert!(has_value, "the entity has the component");
        Ok(())
    }

    /// Where an entity is, if it has the component and the rules let that become present or absent.
    fn check_by_index(
        &self,
        entity: Entity,
        component: usize,
        present: bool,
    ) -> Result<Location, Error> {
        let storage = &self.core.storage;
        let at =
            storage.slots.find(entity).ok_or_else(|| storage.no_such_entity(entity, component))?;
        if !storage.has(component, at) {
            return Err(Error::MissingComponent { entity, component: storage.name_of(component) });
        }
        let change = |other| (other == component).then_some(present);
        storage.check_rules(self.rules(), Some(at), Some(entity), component, &change).map(|()| at)
    }
}
