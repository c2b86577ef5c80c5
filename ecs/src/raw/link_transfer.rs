//! Copying a link within a world, and moving one to another world, by its relation's index.

use super::erased::ErasedLink;
use super::schema::Schema;
use super::world::World;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::VTables;

impl<S: Schema> World<S> {
    /// Whether [`copy_link`](Self::copy_link) can copy the relation's links: they have no data, or
    /// the data is `Clone`.
    pub(crate) fn can_copy_links(&self, relation: usize) -> bool {
        !self.storage().linking(relation).data || VTables::component(S::CLONERS, relation).is_some()
    }

    /// Links the source and the target in `to`, with a clone of the value of the link `from`. It
    /// panics unless [`can_copy_links`](Self::can_copy_links).
    pub(crate) fn copy_link(
        &mut self,
        relation: usize,
        from: [Entity; 2],
        to: [Entity; 2],
    ) -> Result<(), Error> {
        let (id, linking) =
            (self.storage().find_link(relation, from)?, self.storage().linking(relation));
        if !linking.data {
            return self.add_link_at((relation, linking), to, None);
        }
        let value = self.clone_link_value(relation, id).expect("the data can be cloned");
        self.add_erased_link((relation, linking), to, value)
    }

    fn clone_link_value(&self, relation: usize, id: u32) -> Option<ErasedLink> {
        VTables::component(S::CLONERS, relation)?.clone_link(self.idle(), relation, id)
    }

    /// Cuts the link `from`, and gives its value to the link `to` of another world. If either world
    /// refuses, neither changes. This world's readers see a clone of the value.
    /// Its observers have run already, as both ends are about to be despawned.
    pub(crate) fn move_link(
        &mut self,
        relation: usize,
        from: [Entity; 2],
        other: &mut Self,
        to: [Entity; 2],
    ) -> Result<(), Error> {
        let (id, linking) =
            (self.storage().find_link(relation, from)?, self.storage().linking(relation));
        other.storage().check_link((relation, linking), to)?;
        if linking.data {
            self.hand_over_value(relation, id, other);
        }
        self.core.storage.cut_link(relation, id);
        if linking.data {
            other.add_staged_link((relation, linking), to, |_| ())?;
        } else {
            other.add_link_at((relation, linking), to, None)?;
        }
        self.drop_cut_links(relation);
        Ok(())
    }

    /// Stages a link's value in another world, and leaves a stand-in in its place.
    fn hand_over_value(&mut self, relation: usize, id: u32, other: &mut Self) {
        let is_tracked = self.storage().linking(relation).tracked;
        let clone = is_tracked.then(|| self.clone_link_value(relation, id)).flatten();
        ErasedLink::stage_or_default(clone, &mut self.core.storage, relation);
        let values = &mut self.core.storage.stores[relation].link_values_mut().erased;
        values.swap_staged(id);
        // SAFETY: two worlds of one schema have the same relation at each index.
        unsafe { values.swap_staged_with(other.core.storage.stores[relation].link_values_mut()) };
    }
}

#[cfg(test)]
mod tests {
    use alloc::string::String;
    use alloc::vec::Vec;

    use crate::{Error, LinkChange, LinkChanges, Relation, Schema, World, system};

    #[derive(Relation, Clone, Default)]
    #[relation(crate = crate, data, track)]
    struct Named(String);
    #[derive(Relation, Default)]
    #[relation(crate = crate, data, acyclic)]
    struct Unique(u8);
    #[derive(Relation)]
    #[relation(crate = crate)]
    struct Plain;
    #[derive(Schema)]
    #[schema(crate = crate, relations(Named, Unique, Plain))]
    struct Game;

    #[test]
    fn a_copy_has_a_clone_of_the_data() -> Result<(), Error> {
        let mut world = World::<Game>::new();
        let [a, b, c] = [(); 3].map(|()| world.spawn(()));
        world.link_with(a, b, Named("ab".into())).and(world.link::<Plain>(a, b))?;
        assert_eq!([0, 1, 2].map(|relation| world.can_copy_links(relation)), [true, false, true]);
        world.copy_link(0, [a, b], [c, b]).and(world.copy_link(2, [a, b], [c, a]))?;
        assert!(
            world.links::<Named>().iter().map(|it| (it.0, &*it.2.0)).eq([(a, "ab"), (c, "ab")])
        );
        assert!(world.links::<Plain>().contains(c, a));
        Ok(())
    }

    #[test]
    fn a_move_takes_the_data_along_or_changes_nothing() -> Result<(), Error> {
        #[system(crate = crate)]
        fn cut_names(mut changes: LinkChanges<Named>) -> Result<(), String> {
            let names = changes.read().filter_map(|change| match change {
                LinkChange::Unlinked { value, .. } => Some(&*value.0),
                LinkChange::Linked { .. } => None,
            });
            Some(Vec::from_iter(names).concat()).filter(|it| !it.is_empty()).map_or(Ok(()), Err)
        }
        crate::schedule! { Tick for Game { update: [cut_names] } }

        let (mut world, mut other, mut tick) =
            (World::<Game>::new(), World::<Game>::new(), Tick::new());
        let ([a, b], [x, y]) =
            ([(); 2].map(|()| world.spawn(())), [(); 2].map(|()| other.spawn(())));
        world.link_with(a, b, Named("ab".into())).and(world.link_with(a, b, Unique(7)))?;
        world.link::<Plain>(a, b).and(tick.run(&mut world))?;
        assert!(matches!(world.move_link(1, [a, b], &mut other, [x, x]), Err(Error::Cycle { .. })));
        (0..3).try_for_each(|relation| world.move_link(relation, [a, b], &mut other, [y, x]))?;

        assert!(world.links::<Unique>().is_empty() && world.links::<Plain>().is_empty());
        assert_eq!(other.links::<Named>().get(y, x).unwrap().0, "ab");
        assert_eq!(other.links::<Unique>().get(y, x).unwrap().0, 7);
        assert!(other.links::<Plain>().contains(y, x));
        assert!(alloc::format!("{}", tick.run(&mut world).unwrap_err()).ends_with("ab"));
        Ok(())
    }
}
