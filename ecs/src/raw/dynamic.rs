//! Bundles whose components are chosen at run time.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::bundle::{BundleOf, BundleSink, BundleValues, Validation};
use super::component::Component;
use super::insert::{Insertable, RowWriter};
use super::keys::KeyClaims;
use super::mover::{ErasedComponent, Mover};
use super::schema::{Has, Schema};
use super::storage::Storage;
use super::world::{World, components};
use super::written::Written;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::VTables;

/// Components of the schema `S` that are put together at run time, for
/// [`World::spawn_dynamic`](crate::World::spawn_dynamic) and
/// [`insert_dynamic`](crate::World::insert_dynamic). Each value is boxed, so a tuple is faster.
///
/// ```
/// use ecs::{DynamicBundle, prelude::*};
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Component)] struct Undead;
/// # #[derive(Schema)] #[schema(components(Health, Undead))] struct Game;
/// # let (mut world, is_night) = (World::<Game>::new(), true);
///
/// let mut monster = DynamicBundle::new();
/// monster.insert(Health(9));
/// if is_night {
///     monster.insert(Undead);
/// }
/// let monster = world.spawn_dynamic(monster)?;
/// assert!(world.has::<Undead>(monster));
/// # Ok::<(), ecs::Error>(())
/// ```
#[doc(alias = "EntityBuilder")]
pub struct DynamicBundle<S> {
    /// The index of a different component, whether it is enabled, and a value of that component.
    parts: Vec<(usize, bool, ErasedComponent)>,
    schema: PhantomData<fn(S) -> S>,
}

/// The functions of a component, by its index in `S`.
pub(super) fn mover<S: Schema>(component: usize) -> &'static Mover {
    VTables::component(S::MOVERS, component).expect("every component has a mover")
}

impl<S: Schema> DynamicBundle<S> {
    /// A bundle with no components.
    pub const fn new() -> Self {
        Self { parts: Vec::new(), schema: PhantomData }
    }

    pub(crate) fn with_capacity(parts: usize) -> Self {
        Self { parts: Vec::with_capacity(parts), schema: PhantomData }
    }

    /// Adds a value, in place of any of that component. It panics if `component` is the index of
    /// another type.
    pub(crate) fn set(&mut self, component: usize, enabled: bool, value: ErasedComponent) {
        let is_its_own =
            components::<S>().nth(component).is_some_and(|info| info.has_type_of(value.0.info()));
        assert!(is_its_own, "it is the index of this component");
        self.retain(|other| other != component);
        self.parts.push((component, enabled, value));
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        self.parts.retain(|part| keep(part.0));
    }

    fn validate_without<'v>(
        &'v self,
        removed: &[usize],
        validation: &mut Validation<'_, 'v, S>,
    ) -> Result<(), Error> {
        let given = |wanted| self.parts.iter().find(|part| part.0 == wanted).map(|part| part.1);
        let change = |wanted| given(wanted).or(removed.contains(&wanted).then_some(false));
        removed.iter().try_for_each(|&component| validation.check_rules(component, &change))?;
        self.parts.iter().try_for_each(|(component, _, value)| {
            validation.check_rules(*component, &change)?;
            value.0.scan(validation.storage, *component, &mut validation.keys);
            validation.check_keys()
        })
    }

    /// Adds a bundle's components, in place of any that it has.
    pub fn insert<B: BundleOf<S>>(&mut self, bundle: B) -> &mut Self {
        bundle.unpack().write(&mut PartSink(self));
        self
    }

    /// Drops the value of a component, and says whether there was one.
    pub fn discard<C: Component>(&mut self) -> bool
    where
        S: Has<C>,
    {
        let before = self.len();
        self.retain(|component| component != S::INDEX);
        self.len() != before
    }

    /// The value of a component, enabled or not.
    pub fn get<C: Component>(&self) -> Option<&C>
    where
        S: Has<C>,
    {
        let (.., value) = self.parts.iter().find(|part| part.0 == S::INDEX)?;
        // SAFETY: `set` checked that the value is of the component with this index, which is `C`.
        unsafe { value.0.address().cast::<C>().as_ref() }
    }

    /// As [`get`](Self::get), for writing.
    pub fn get_mut<C: Component>(&mut self) -> Option<&mut C>
    where
        S: Has<C>,
    {
        let (.., value) = self.parts.iter_mut().find(|part| part.0 == S::INDEX)?;
        // SAFETY: `set` checked that the value is of the component with this index, which is `C`.
        unsafe { value.0.address_mut().cast::<C>().as_mut() }
    }

    /// The number of components.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Whether there are no components.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// A bundle with a clone of each value.
    ///
    /// # Errors
    ///
    /// [`Error::NotClone`].
    pub fn try_clone(&self) -> Result<Self, Error> {
        let clone = |(component, enabled, value): &(usize, bool, ErasedComponent)| {
            let not_clone =
                || Error::NotClone { entity: None, component: value.0.info().display_name() };
            let clone = mover::<S>(*component).clone.ok_or_else(not_clone)?;
            // SAFETY: `set` checked that the value is of the component with this index.
            Ok((*component, *enabled, unsafe { clone(value.0.address()) }))
        };
        Ok(Self {
            parts: self.parts.iter().map(clone).collect::<Result<_, Error>>()?,
            schema: PhantomData,
        })
    }
}

impl<S: Schema> World<S> {
    /// Whether a live entity could lose the `removed` components and gain these values, beside the
    /// values that made the claims.
    pub(crate) fn check_replacement<'v>(
        &mut self,
        entity: Entity,
        (removed, values): (&[usize], &'v DynamicBundle<S>),
        claims: &mut KeyClaims<'v, S>,
    ) -> Result<(), Error> {
        let at = self.core.storage.slots.find(entity);
        values.validate_without(removed, &mut self.validation((at, Some(entity)), Some(claims)))
    }
}

impl<S: Schema> Default for DynamicBundle<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for DynamicBundle<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.parts.iter().map(|part| part.2.0.info().display_name())).finish()
    }
}

struct PartSink<'a, S>(&'a mut DynamicBundle<S>);

impl<S: Schema> BundleSink<S> for PartSink<'_, S> {
    fn put<C: Component>(&mut self, value: C, enabled: bool) -> Option<C>
    where
        S: Has<C>,
    {
        self.0.set(S::INDEX, enabled, ErasedComponent::new(value));
        None
    }
}

// SAFETY: `set` keeps the components distinct and checks each value's type, so writing doesn't
// unwind. The replaced values stay in the parts until all are written.
unsafe impl<S: Schema> Insertable<S> for DynamicBundle<S> {
    type Written = Replaced<S>;

    fn validate<'v>(&'v self, validation: &mut Validation<'_, 'v, S>) -> Result<(), Error> {
        self.validate_without(&[], validation)
    }

    fn table(&self, storage: &mut Storage, from: usize, _: u64) -> usize {
        let held = storage.tables()[from].components.iter().copied();
        storage.table_with(held.chain(self.parts.iter().map(|part| part.0)).collect())
    }

    fn write(mut self, row: RowWriter<'_, S>) -> Replaced<S> {
        for (component, enabled, value) in &mut self.parts {
            // SAFETY: the entity is in the table for these values, which have the component once.
            unsafe { value.0.put(row.storage, *component, (row.from, row.at), *enabled) };
        }
        Replaced(self)
    }
}

/// A bundle that has been written, whose parts hold the values that they replaced.
pub struct Replaced<S>(DynamicBundle<S>);

// SAFETY: `set` checked that each value is of the component with its index.
unsafe impl<S> Written<S> for Replaced<S> {
    fn find(&self, component: usize) -> Option<*const ()> {
        self.0.parts.iter().find(|part| part.0 == component).map(|part| part.2.0.address())
    }
}

#[cfg(feature = "serde")]
impl<S: Schema> World<S> {
    /// The first entity that has this value of an indexed component. It panics if `component` is the
    /// index of another type.
    pub(crate) fn holder_of(
        &mut self,
        component: usize,
        value: &ErasedComponent,
    ) -> Option<Entity> {
        let (storage, address) = (&mut self.core.storage, value.0.address());
        let is_its_own = storage.stores[component].info.has_type_of(value.0.info());
        assert!(is_its_own && !address.is_null(), "it is a value of this component");
        // SAFETY: the mover, the index and the value are all of one component.
        unsafe { (mover::<S>(component).holder)(storage, component, address) }
    }
}
