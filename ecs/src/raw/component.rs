//! The traits of components and relations.

use alloc::boxed::Box;
use core::convert::Infallible;
use core::hash::{BuildHasher, Hash};
use core::marker::PhantomData;

use hashbrown::DefaultHashBuilder;

use super::layout::{ColumnLayout, Whole};
use super::link_values::LinkValues;
use crate::meta::{Definition, Home, Linking, Name, Role, Saving};

/// Data that an entity can have. Derive it: see [`macro@crate::Component`] for the options.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "add `#[derive(Component)]` to it; a resource is reached through `Res<..>` or `ResMut<..>`"
)]
pub unsafe trait Component: Send + Sync + Sized + 'static {
    #[doc(hidden)]
    type Layout: ColumnLayout<Self>;
    #[doc(hidden)]
    type Presence: Presence;
    /// The module that lists it, or `()`.
    #[doc(hidden)]
    type Home: Home;
    /// The type that carries its `requires` and `excludes`: itself, or `()`.
    #[doc(hidden)]
    type Rules;
    #[doc(hidden)]
    const NAME: Name;
    #[doc(hidden)]
    const TRACKED: bool = false;
    #[doc(hidden)]
    const KEEPS_PREVIOUS: bool = false;
    #[doc(hidden)]
    const EXPIRES: bool = false;
    /// For a tracked component that is `Clone`.
    #[doc(hidden)]
    const CLONE: Option<fn(&Self) -> Self> = None;
    #[doc(hidden)]
    const TYPE_NAME: fn() -> &'static str = core::any::type_name::<Self>;
    /// The name and the type of each field, as they are written. An enum has none.
    #[doc(hidden)]
    const FIELDS: &'static [(&'static str, &'static str)] = &[];
    #[doc(hidden)]
    const DEFINITION: Definition = Definition::Declared;
    #[doc(hidden)]
    const ROLE: Role = Role::Plain;
    /// For a key or an index.
    #[doc(hidden)]
    const COMPARE: Option<Compare<Self>> = None;
    #[doc(hidden)]
    const TRANSIENT: bool = false;
    #[doc(hidden)]
    const SAVING: Saving<Self> = Saving::PLAIN;
    /// For what stands for a relation with `data` or `track`.
    #[doc(hidden)]
    const LINK_VALUES: Option<fn() -> Box<LinkValues>> = None;
}

/// A component with `#[component(track)]`.
#[diagnostic::on_unimplemented(
    message = "changes to `{Self}` aren't tracked",
    label = "needs a tracked component",
    note = "add `#[component(track)]` to `{Self}`"
)]
pub trait Tracked: Component {}

/// A component with `#[component(toggle)]`.
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be disabled",
    label = "needs a toggled component",
    note = "add `#[component(toggle)]` to `{Self}`"
)]
pub unsafe trait Toggleable: Component {}

/// How to tell whether an entity has a component. It is a type of its own so that all
/// components that answer alike share one copy of the matching code.
pub trait Presence: Copy + Send + Sync + 'static {
    const SPARSE: bool;
    const TOGGLE: bool;
}

#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Stored<const SPARSE: bool, const TOGGLE: bool>;

impl<const SPARSE: bool, const TOGGLE: bool> Presence for Stored<SPARSE, TOGGLE> {
    const SPARSE: bool = SPARSE;
    const TOGGLE: bool = TOGGLE;
}

/// A component with `#[component(key)]` or `#[component(index)]`.
#[diagnostic::on_unimplemented(
    message = "entities can't be looked up by `{Self}`",
    label = "needs an indexed component",
    note = "add `#[component(key)]` to `{Self}` if its values are unique, else `#[component(index)]`"
)]
pub trait Indexed: Component {}

/// A component with `#[component(key)]`.
#[diagnostic::on_unimplemented(
    message = "several entities can have one value of `{Self}`",
    label = "needs a key",
    note = "call `all`, or declare `{Self}` with `#[component(key)]`"
)]
pub trait Key: Indexed {}

/// The `Hash` and `Eq` of an indexed component.
#[doc(hidden)]
pub struct Compare<C: ?Sized> {
    pub(super) hash: fn(&DefaultHashBuilder, &C) -> u64,
    pub(super) equal: fn(&C, &C) -> bool,
}

impl<C: Hash + Eq> Compare<C> {
    pub(crate) const OWN: Self = Self { hash: |by, value| by.hash_one(value), equal: C::eq };
}

/// A kind of link from one entity, its source, to another, its target. Derive it: see
/// [`macro@crate::Relation`] for the options.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    label = "not a relation",
    note = "add `#[derive(Relation)]` to it"
)]
pub trait Relation: 'static {
    /// What each link carries: `Self` with `#[relation(data)]`, and otherwise `()`.
    type Data: Default + Send + Sync + 'static;
    #[doc(hidden)]
    type Home: Home;
    #[doc(hidden)]
    const NAME: Name;
    #[doc(hidden)]
    const LINKING: Linking;
    #[doc(hidden)]
    const TRANSIENT: bool = false;
    #[doc(hidden)]
    const FIELDS: &'static [(&'static str, &'static str)] = &[];
    #[doc(hidden)]
    const SAVING: Saving<Self::Data> = Saving::PLAIN;

    #[doc(hidden)]
    fn data_of(_: Self) -> Self::Data
    where
        Self: Sized,
    {
        Self::Data::default()
    }
}

/// A relation with `#[relation(data)]`, each of whose links carries a value of the relation's type.
#[diagnostic::on_unimplemented(
    message = "the links of `{Self}` carry no data",
    label = "needs a relation with data",
    note = "add `#[relation(data)]` to `{Self}`, and give it fields"
)]
pub trait LinkData: Relation<Data = Self> + Default + Send + Sync {}

/// A relation with `#[relation(track)]`.
#[diagnostic::on_unimplemented(
    message = "the links of `{Self}` aren't tracked",
    label = "needs a tracked relation",
    note = "add `#[relation(track)]` to `{Self}`"
)]
pub trait TrackedRelation: Relation {}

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

/// The component that stands for the relation `R`: a sparse one that no entity can have. It gives
/// the relation an index, a name and a part in the checks, and its store holds the links.
#[doc(hidden)]
pub struct Linkage<R>(PhantomData<fn() -> R>, Infallible);

// SAFETY: `Whole` suits any type, and the other items are those of an ordinary sparse component.
unsafe impl<R: Relation> Component for Linkage<R> {
    type Layout = Whole;
    type Presence = Stored<true, false>;
    type Home = R::Home;
    type Rules = ();
    const NAME: Name = R::NAME;
    const TYPE_NAME: fn() -> &'static str = core::any::type_name::<R>;
    const ROLE: Role = Role::Relation(R::LINKING);
    const TRANSIENT: bool = R::TRANSIENT;
    const FIELDS: &'static [(&'static str, &'static str)] = R::FIELDS;
    const LINK_VALUES: Option<fn() -> Box<LinkValues>> =
        if R::LINKING.has_values() { Some(LinkValues::new::<R::Data>) } else { None };
}
