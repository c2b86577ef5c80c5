//! Relations, and the changes to their links.
//!
//! A relation takes a place among a schema's components, as a sparse one that no entity can
//! have. So it has an index, a name and a part in the checks like any other, and its store
//! holds its links. Both ends of a link are alive, and their tables carry that store's hint.

use core::convert::Infallible;
use core::marker::PhantomData;

use super::component::{Component, Stored};
use super::layout::Whole;
use super::storage::Storage;
use crate::collections::{End, Graph};
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{Home, Linking, Name, Role};

/// A kind of link from one entity, its source, to another, its target. Derive it: see
/// [`macro@crate::Relation`] for the options.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    label = "not a relation",
    note = "add `#[derive(Relation)]` to it"
)]
pub trait Relation: 'static {
    #[doc(hidden)]
    type Home: Home;
    #[doc(hidden)]
    const NAME: Name;
    #[doc(hidden)]
    const LINKING: Linking;
    #[doc(hidden)]
    const TRANSIENT: bool = false;
}

/// A relation with `#[relation(acyclic)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` may have cycles, so it is no hierarchy",
    label = "needs an acyclic relation",
    note = "add `#[relation(acyclic)]` to `{Self}`"
)]
pub trait Acyclic: Relation {}

/// A relation in which a source has at most one target: any but a `many_to_many` one.
#[diagnostic::on_unimplemented(
    message = "a source of `{Self}` can have several targets",
    label = "needs a relation with one target",
    note = "loop over `targets(..)` of `Links<{Self}>`, or remove `many_to_many`"
)]
pub trait SingleTarget: Relation {}

/// The component that stands for the relation `R`. It has no values.
#[doc(hidden)]
pub struct Linkage<R>(PhantomData<fn() -> R>, Infallible);

// SAFETY: it is an ordinary sparse component.
unsafe impl<R: Relation> Component for Linkage<R> {
    type Layout = Whole;
    type Presence = Stored<true, false>;
    type Home = R::Home;
    type Rules = ();
    const NAME: Name = R::NAME;
    const TYPE_NAME: fn() -> &'static str = core::any::type_name::<R>;
    const ROLE: Role = Role::Relation(R::LINKING);
    const TRANSIENT: bool = R::TRANSIENT;
}

impl Storage {
    #[inline]
    pub(crate) fn links(&self, relation: usize) -> &Graph {
        self.stores[relation].links.as_ref().expect("it is a relation")
    }

    #[inline]
    fn links_mut(&mut self, relation: usize) -> &mut Graph {
        self.stores[relation].links.as_mut().expect("it is a relation")
    }

    #[inline]
    fn find_end(&self, relation: usize, entity: Entity) -> Result<Location, Error> {
        self.slots.find(entity).ok_or_else(|| {
            let component = Some(self.stores[relation].info.display_name());
            Error::NoSuchEntity { entity, component }
        })
    }

    /// Links two entities, in place of any link that the relation has no room for beside it.
    #[inline]
    pub(crate) fn link(
        &mut self,
        (relation, linking): (usize, Linking),
        source: Entity,
        target: Entity,
    ) -> Result<(), Error> {
        let name = |storage: &Self| storage.stores[relation].info.display_name();
        let (Some(from), Some(to)) = (self.slots.find(source), self.slots.find(target)) else {
            let dead = if self.slots.find(source).is_none() { source } else { target };
            return Err(Error::DeadLink { relation: name(self), source, target, dead });
        };
        let links = self.links_mut(relation);
        if links.contains(from.index, to.index) {
            return Ok(());
        }
        if linking.acyclic && links.would_cycle(from.index, to.index) {
            return Err(Error::Cycle { relation: name(self), source, target });
        }
        if !linking.many_targets {
            links.pop(End::Source, from.index);
        }
        if !linking.many_sources {
            links.pop(End::Target, to.index);
        }
        links.insert(from.index, to.index);
        for table in [from.table, to.table] {
            self.tables.list[table].sparse_hints |= self.stores[relation].sparse_hint;
        }
        Ok(())
    }

    pub(crate) fn unlink(
        &mut self,
        relation: usize,
        source: Entity,
        target: Entity,
    ) -> Result<(), Error> {
        let from = self.find_end(relation, source)?;
        let to = self.slots.find(target);
        if to.is_some_and(|to| self.links_mut(relation).remove(from.index, to.index)) {
            return Ok(());
        }
        let relation = self.stores[relation].info.display_name();
        Err(Error::NotLinked { relation, source, target })
    }

    pub(crate) fn unlink_all(&mut self, relation: usize, source: Entity) -> Result<(), Error> {
        let from = self.find_end(relation, source)?;
        while self.links_mut(relation).pop(End::Source, from.index).is_some() {}
        Ok(())
    }
}
