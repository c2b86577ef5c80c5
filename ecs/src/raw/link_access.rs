//! How a world and a system's parameter come by a typed borrow of a relation.

use super::component::Relation;
use super::custom_param::{CustomParam, Permit};
use super::link_values::Cuts;
use super::schema::{HasRelation, Members, Schema};
use super::typed_links::{RelationMut, RelationRef};
use super::world::World;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{Access, ENABLED, MemberInfo, Mode};

impl<S: Schema> World<S> {
    #[inline(always)]
    pub(crate) fn relation<R: Relation>(&self) -> RelationRef<'_, R>
    where
        S: HasRelation<R>,
    {
        // SAFETY: `Has` gives the index of `R`, and no system runs while the world is borrowed.
        unsafe { RelationRef::at(self.storage(), S::INDEX) }
    }

    #[inline(always)]
    pub(crate) fn relation_mut<R: Relation>(&mut self) -> RelationMut<'_, R>
    where
        S: HasRelation<R>,
    {
        // SAFETY: `Has` gives the index of `R`, and the world stays borrowed mutably.
        unsafe { RelationMut::at(self.storage(), S::INDEX) }
    }

    /// The queue of a tracked relation's cut links.
    pub(crate) fn cuts_mut<R: Relation>(&mut self) -> &mut Cuts<R::Data>
    where
        S: HasRelation<R>,
    {
        // SAFETY: `Has` gives the index of `R` in this world's storage.
        unsafe { self.core.storage.cuts_mut::<R>(S::INDEX) }
    }

    /// Makes a link with a value, or replaces the value of one that exists.
    #[inline]
    pub(crate) fn add_link_with<R: Relation>(
        &mut self,
        ends: [Entity; 2],
        value: R::Data,
    ) -> Result<(), Error>
    where
        S: HasRelation<R>,
    {
        self.add_staged_link((S::INDEX, R::LINKING), ends, |storage| {
            // SAFETY: `Has` gives the index of `R` in this world's storage.
            unsafe { storage.stage_link_value::<R>(S::INDEX, value) }
        })
    }
}

/// Whether `access` borrows the values of all a relation's links, and for `write`, mutably.
const fn borrows_links(access: &Access, relation: &MemberInfo, write: bool) -> bool {
    match access {
        Access::Query(Access::Component { member, states: ENABLED, mode: Mode::Write }) => {
            write && member.is(relation)
        }
        Access::Query(
            Access::Component { member, states: ENABLED, mode: Mode::Read }
            | Access::LinkChanges(member),
        ) => !write && member.is(relation),
        _ => false,
    }
}

impl<'a, S: Members, P: CustomParam<S>> Permit<'a, S, P> {
    /// The links of a relation that the parameter reads.
    #[inline(always)]
    pub fn relation<R: Relation>(&self) -> RelationRef<'a, R>
    where
        S: HasRelation<R>,
    {
        const { assert!(borrows_links(<P as CustomParam<S>>::ACCESS, &S::MEMBER, false)) };
        // SAFETY: `Has` gives the index of `R`, and the declared read keeps every writer away.
        unsafe { RelationRef::at(self.world().storage(), S::INDEX) }
    }

    /// The links of a relation whose values the parameter writes.
    #[inline(always)]
    pub fn relation_mut<R: Relation>(self) -> RelationMut<'a, R>
    where
        S: HasRelation<R>,
    {
        const { assert!(borrows_links(<P as CustomParam<S>>::ACCESS, &S::MEMBER, true)) };
        // SAFETY: `Has` gives the index of `R`. The declared write keeps every other borrower away,
        // and puts this system's calls in order on one thread. The permit is used up here.
        unsafe { RelationMut::at(self.world().storage(), S::INDEX) }
    }
}
