//! Structural changes to many entities in one call.

use alloc::vec::Vec;

use super::structure::{NOTHING, check_exchange};
use crate::entity::{Entity, Spawned};
use crate::error::Error;
use crate::meta::{
    Access, BundleInfo, BundleUse, Diagnostic, Moment, Parts, check_bundle, check_query,
    emit_error, propagate,
};
use crate::raw::{
    Bundle, BundleOf, Disposal, FilterIn, Schema, World, is_plain_and_unobserved, unpack,
};

/// The `_matching` methods work on whole tables where they can: where the filter has no sparse or
/// toggled component and no relation, and the bundle's components are neither of those, nor tracked,
/// indexed or observed. Each returns the number of entities that matched.
impl<S: Schema> World<S> {
    /// Spawns an entity for each position of some columns, which are a tuple of `Vec`s, arrays or other
    /// iterators of known length. It is otherwise as [`spawn_batch`](Self::spawn_batch).
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Mass(f32);
    /// # #[derive(Component)] struct Charge(i8);
    /// # #[derive(Schema)] #[schema(components(Mass, Charge))] struct Lab;
    /// # let mut world = World::<Lab>::new();
    /// let (masses, charges) = (vec![Mass(1.0), Mass(4.0)], [1, 2]);
    /// assert_eq!(world.spawn_columns((masses, charges.map(Charge)))?.len(), 2);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::UnequalColumns`].
    pub fn spawn_columns<C: Columns<Row: BundleOf<S>>>(
        &mut self,
        columns: C,
    ) -> Result<Spawned, Error> {
        const { emit_error(&check_bundle(C::Row::CONTENTS, S::RULES, BundleUse::Spawn)) };
        Ok(self.spawn_bundles(columns.into_rows()?))
    }

    /// [Despawns](Self::despawn) every entity that matches a filter.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component, Clone)] struct Shell;
    /// # #[derive(Component, Clone)] struct Spent;
    /// # #[derive(Schema)] #[schema(components(Shell, Spent))] struct Game;
    /// # let mut world = World::<Game>::new();
    /// world.spawn_batch([Shell, Shell]);
    /// world.insert_matching::<With<Shell>, _>(Spent)?;
    /// assert_eq!(world.despawn_matching::<With<Spent>>(), 2);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    pub fn despawn_matching<F: FilterIn<S>>(&mut self) -> usize {
        const { emit_error(&check_query(F::ACCESS)) };
        let count = self.view_filtered::<Entity, F>().count();
        let doomed =
            |world: &Self| world.storage().with_cascade(world.view_filtered::<Entity, F>());
        let Some(tables) = self.whole_tables::<F>() else {
            self.despawn_after(&doomed(self), |_| ());
            return count;
        };
        self.observed(|world| {
            if tables.iter().any(|&table| world.may_observe_despawn(table)) {
                world.before_despawn(&doomed(world));
            }
            tables.into_iter().for_each(|table| world.despawn_table(table));
        });
        count
    }

    /// [Inserts](Self::insert) a clone of a bundle into every entity that matches a filter. It doesn't
    /// compile if the bundle has a key.
    ///
    /// # Errors
    ///
    /// [`Error::Requires`] or [`Error::Excludes`], for the first entity that would break a rule. No
    /// entity is changed then.
    pub fn insert_matching<F: FilterIn<S>, B: BundleOf<S> + Clone>(
        &mut self,
        bundle: B,
    ) -> Result<usize, Error> {
        const { emit_error(&check_insert_matching(F::ACCESS, B::CONTENTS)) };
        let count = self.view_filtered::<Entity, F>().count();
        if const { B::CONTENTS.involves(S::RULES) } {
            let (values, entities) =
                (unpack(bundle.clone()), Vec::from_iter(self.view_filtered::<Entity, F>()));
            entities.into_iter().try_for_each(|entity| self.check_insert(entity, &values))?;
        }
        let is_plain =
            const { is_plain_and_unobserved::<S>(B::CONTENTS, &[Moment::Add, Moment::Replace]) };
        let (tables, entities) =
            self.divide::<F>(is_plain, |held| !held.iter().any(|&it| B::CONTENTS.contains(it)));
        tables.into_iter().for_each(|table| self.insert_into_table(table, &bundle));
        self.observed(|world| {
            entities.into_iter().try_for_each(|entity| world.insert_bundle(entity, bundle.clone()))
        })?;
        Ok(count)
    }

    /// Removes from every entity that matches a filter those components of a bundle that it has.
    ///
    /// # Errors
    ///
    /// [`Error::Requires`], for the first entity that would break a rule. No entity is changed then.
    pub fn remove_matching<F: FilterIn<S>, B: BundleOf<S>>(&mut self) -> Result<usize, Error> {
        const { emit_error(&check_remove_matching(F::ACCESS, B::CONTENTS)) };
        let count = self.view_filtered::<Entity, F>().count();
        if const { B::CONTENTS.involves(S::RULES) } {
            self.view_filtered::<Entity, F>()
                .into_iter()
                .try_for_each(|entity| self.check_removal(entity, B::CONTENTS))?;
        }
        let is_plain = const { is_plain_and_unobserved::<S>(B::CONTENTS, &[Moment::Remove]) };
        let (tables, entities) = self.divide::<F>(is_plain, |_| true);
        tables.into_iter().for_each(|table| self.remove_from_table(table, B::CONTENTS));
        let remove = |world: &mut Self, entity| {
            world.take_bundle::<B>(entity, Disposal::DropIfPresent).map(drop)
        };
        self.observed(|world| entities.into_iter().try_for_each(|entity| remove(world, entity)))?;
        Ok(count)
    }

    /// Divides the entities that match a filter into whole tables whose components are `suitable`, and the rest.
    fn divide<F: FilterIn<S>>(
        &self,
        by_table: bool,
        suitable: impl Fn(&[usize]) -> bool,
    ) -> (Vec<usize>, Vec<Entity>) {
        let Some(tables) = self.whole_tables::<F>().filter(|_| by_table) else {
            return (Vec::new(), Vec::from_iter(self.view_filtered::<Entity, F>()));
        };
        let (all, slots) = (self.storage().tables(), self.storage().slots());
        let (whole, rest): (Vec<_>, Vec<_>) =
            tables.into_iter().partition(|&table| suitable(all[table].components()));
        (
            whole,
            rest.into_iter()
                .flat_map(|table| all[table].entities())
                .map(|&index| slots.handle(index))
                .collect(),
        )
    }

    /// Checks that the rules let an entity lose whatever it has of a bundle.
    fn check_removal(&self, entity: Entity, bundle: &BundleInfo) -> Result<(), Error> {
        let (storage, mut verdict) = (self.storage(), Ok(()));
        let change = |component| bundle.contains(component).then_some(false);
        Parts::all(bundle).for_each(&mut |component| {
            if verdict.is_ok() {
                verdict = storage.check_rules(
                    self.rules(),
                    storage.slots().find(entity),
                    Some(entity),
                    component,
                    &change,
                );
            }
        });
        verdict
    }
}

pub const fn check_insert_matching(filter: &Access, bundle: &BundleInfo) -> Option<Diagnostic> {
    propagate!(check_query(filter));
    let Some(key) = bundle.first_key() else { return check_bundle(bundle, &[], BundleUse::Insert) };
    Some(Diagnostic::format(
        "`{}` is a key, so several entities can't be given one value of it; call `insert` for each",
        &[key.name],
    ))
}

pub const fn check_remove_matching(
    filter: &Access,
    bundle: &'static BundleInfo,
) -> Option<Diagnostic> {
    propagate!(check_query(filter));
    check_exchange(bundle, NOTHING, false)
}

/// A tuple of lists of components or bundles, for [`World::spawn_columns`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of columns",
    note = "each column is a `Vec`, an array or an `ExactSizeIterator` of components; write one alone as `(column,)`"
)]
pub trait Columns {
    /// The bundle of one entity.
    type Row: Bundle;

    #[doc(hidden)]
    fn into_rows(self) -> Result<impl Iterator<Item = Self::Row>, Error>;
}

macro_rules! tuples {
    () => {};
    ($($column:ident $at:tt)+) => {
        #[diagnostic::do_not_recommend]
        impl<$($column: IntoIterator<Item: Bundle, IntoIter: ExactSizeIterator>),+> Columns for ($($column,)+) {
            type Row = ($($column::Item,)+);

            fn into_rows(self) -> Result<impl Iterator<Item = Self::Row>, Error> {
                let mut columns = ($(self.$at.into_iter(),)+);
                let lengths = [$(columns.$at.len()),+];
                if let Some(column) = lengths.iter().position(|&len| len != lengths[0]) {
                    return Err(Error::UnequalColumns { column, len: lengths[column], expected: lengths[0] });
                }
                Ok((0..lengths[0]).map(move |_| ($(columns.$at.next().expect("a column is as long as it says"),)+)))
            }
        }
    };
}

for_each_tuple!(tuples);
