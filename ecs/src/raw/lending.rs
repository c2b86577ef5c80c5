//! Lending a resource beside the rest of its world. The numbers are the invariants in `world.rs`.

use super::resource::Resource;
use super::schema::{HasResource, Schema};
use super::system_info::SystemInfo;
use super::world::{Core, World};
use crate::meta::walk;

impl<S: Schema> World<S> {
    /// Takes a resource out of the world while `scope` runs, so that `scope` can use both. The resource
    /// is put back afterwards, also after a panic, in place of any value that was inserted meanwhile.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// # #[derive(Resource, Default)] struct Roster(Vec<Entity>);
    /// # #[derive(Schema)] #[schema(components(Health), resources(Roster))] struct Game;
    /// let mut world = World::<Game>::new();
    /// world.resource_scope(|world, roster: &mut Roster| roster.0.push(world.spawn(Health(9))));
    /// assert_eq!(world.resource::<Roster>().0.len(), 1);
    /// ```
    ///
    /// # Panics
    ///
    /// If the resource is absent. Within `scope`, whatever needs the resource panics: reading it from the
    /// world, running a system or an observer that takes it, and cloning or saving the world.
    #[track_caller]
    pub fn resource_scope<R: Resource, T>(
        &mut self,
        scope: impl FnOnce(&mut Self, &mut R) -> T,
    ) -> T
    where
        S: HasResource<R>,
    {
        assert!(
            self.get_resource::<R>().is_some(),
            "the resource `{}` is absent, or in a scope already",
            R::NAME.written
        );
        self.core.lent.push(S::MEMBER.index());
        let mut loan = Loan { value: self.cell_mut().take(), world: self };
        scope(loan.world, loan.value.as_mut().expect("the resource was there"))
    }
}

/// Puts a resource back when it is dropped.
struct Loan<'w, S: Schema + HasResource<R>, R: Resource> {
    world: &'w mut World<S>,
    value: Option<R>,
}

impl<S: Schema + HasResource<R>, R: Resource> Drop for Loan<'_, S, R> {
    fn drop(&mut self) {
        // The value that is swapped out is dropped last, when (2) holds again.
        core::mem::swap(self.world.cell_mut(), &mut self.value);
        let lent = &mut self.world.core.lent;
        if let Some(at) = lent.iter().rposition(|&index| index == S::MEMBER.index()) {
            lent.remove(at);
        }
    }
}

impl Core {
    /// Panics if one of these systems borrows a resource that is lent, which upholds (2).
    #[inline(always)]
    pub(super) fn assert_none_lent(&self, mut systems: impl Iterator<Item = &'static SystemInfo>) {
        if !self.lent.is_empty() {
            self.search_loans(&mut systems);
        }
    }

    #[cold]
    fn search_loans(&self, systems: &mut dyn Iterator<Item = &'static SystemInfo>) {
        for system in systems {
            walk(system.access, &mut |node| {
                let Some(borrow) = node.borrow().filter(|it| it.member.resource) else { return };
                assert!(
                    !self.lent.contains(&borrow.member.index()),
                    "system `{}` takes `{}`, which `resource_scope` has taken out of the world",
                    system.declaration.name,
                    borrow.member.name
                );
            });
        }
    }
}
