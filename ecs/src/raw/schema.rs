//! The members of a world, and how a type finds its index among them at compile time.
//!
//! A derive can't see another crate's list of members. So a member names its home module,
//! [`Has`] forwards to `HasIndex<Home, _>`, and `include(Module)` is one blanket impl of that.

use core::any::Any;

use super::column::ComponentInfo;
use super::component::{Component, Linkage, Presence, Relation};
use super::component_writer::Decoders;
use super::erased::ColumnSlice;
use super::mover::Movers;
use super::observer::Observer;
use super::rebuild::ComponentCloner;
use super::resource::{CellMut, CellRef, EventUpdate, Resource, ResourceCell};
use crate::meta::{Erased, Home, MemberInfo, ResourceInfo, Rule, VTables, any, each};

/// The components and resources that a [`World`](crate::World) can hold. Derive it: see
/// [`macro@crate::Schema`].
///
/// # Safety
///
/// Only the derive may implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a schema",
    note = "add `#[derive(Schema)]` and `#[schema(components(..), resources(..))]` to it"
)]
pub unsafe trait Schema: Members<Resources: Default> + Module {
    /// Its own listing, then those that it includes. Indices count through them in order.
    #[doc(hidden)]
    const MODULES: &'static [&'static Listing];

    /// The tables of each of `MODULES`.
    #[doc(hidden)]
    const PRINTERS: &'static [Printers];
    #[doc(hidden)]
    const CLONERS: &'static [Cloners];
    #[doc(hidden)]
    const CODECS: &'static [Codecs];
    /// The same tables, without the check that every member can be saved.
    #[doc(hidden)]
    const UNCHECKED_CODECS: &'static [Codecs];
    #[doc(hidden)]
    const MOVERS: &'static [Movers];
    #[doc(hidden)]
    const DECODERS: &'static [Decoders];
    /// The observers of each of `MODULES`, which are made for this schema.
    #[doc(hidden)]
    const OBSERVERS: &'static [&'static [Observer]] = &[];

    /// A static of this schema alone, in which `save` keeps the schema's catalogue.
    #[doc(hidden)]
    fn catalogue() -> Erased;

    /// Gives each resource that has no value its default. It panics if a listed one has neither.
    #[doc(hidden)]
    fn fill_all(resources: &mut Self::Resources);

    /// The `Option` in the cell of the resource with this index.
    #[doc(hidden)]
    fn cell_at(resources: &Self::Resources, index: usize) -> *mut dyn Any;

    /// Visits the resources of its events.
    #[doc(hidden)]
    fn visit_events(resources: &mut Self::Resources, visit: &mut dyn FnMut(&mut dyn EventUpdate));
}

/// The members that one schema lists itself.
#[doc(hidden)]
pub struct Listing {
    pub name: &'static str,
    pub key: u64,
    pub components: &'static [ComponentInfo],
    pub resources: &'static [ResourceInfo],
}

impl Listing {
    /// How many components, and how many resources, come before the `n`th of `modules`.
    pub const fn base(modules: &[&Self], n: usize) -> (usize, usize) {
        let mut base = (0, 0);
        each!(module in modules.split_at(n).0 => {
            base = (base.0 + module.components.len(), base.1 + module.resources.len());
        });
        base
    }

    pub(crate) const fn any_has_events(modules: &[&Self]) -> bool {
        any!(module in modules => any!(resource in module.resources => resource.event))
    }
}

impl ResourceInfo {
    pub const fn of<R: Resource>(has_default: bool) -> Self {
        Self {
            name: R::NAME,
            home: R::Home::KEY,
            event: R::EVENT,
            external: R::EXTERNAL,
            transient: R::TRANSIENT,
            type_name: R::TYPE_NAME,
            optional: has_default || R::EXTERNAL,
        }
    }
}

#[doc(hidden)]
pub type Printers = VTables<Printer, Erased>;
#[doc(hidden)]
pub type Cloners = VTables<ComponentCloner, ResourceCloner>;
#[doc(hidden)]
pub type Codecs = VTables<Erased, Erased>;

#[doc(hidden)]
pub type Printer = fn(ColumnSlice<'_>, &mut core::fmt::Formatter<'_>) -> core::fmt::Result;

/// Makes a resource's cell a clone of another.
#[doc(hidden)]
pub type ResourceCloner = fn(CellMut<'_>, CellRef<'_>);

/// What a schema has in common with [`AnyWorld`].
#[doc(hidden)]
pub trait Members: 'static {
    /// A struct with a [`ResourceCell`] for each resource.
    type Resources;
    type Facts: ComponentFacts;
    const RULES: &'static [Rule];
}

/// Puts a record of a component in the binary. `keep` is never called.
#[doc(hidden)]
pub trait ComponentFacts {
    fn keep<C: Component>() {}
}

impl ComponentFacts for AnyWorld {}

/// A schema's own members, without those that it includes.
#[doc(hidden)]
pub trait Module: Home {
    type Own: Default;
    const LISTING: &'static Listing;
    const OWN_PRINTERS: Printers;
    const OWN_CLONERS: Cloners;
    const OWN_CODECS: Codecs;
    const OWN_MOVERS: Movers;
    const OWN_DECODERS: Decoders;
    /// As [`Schema::cell_at`], or else what is left of the index for the modules after this one.
    fn own_cell_at(own: &Self::Own, index: usize) -> Result<*mut dyn Any, usize>;
    fn fill(own: &mut Self::Own);
    fn visit_own_events(own: &mut Self::Own, visit: &mut dyn FnMut(&mut dyn EventUpdate));
}

/// The rules of a component, or of all of a module's, with the indices of `S`.
#[doc(hidden)]
pub trait RulesIn<S> {
    const RULES: &'static [Rule] = &[];
    const NESTED: &'static [&'static [Rule]] = &[];
}

impl<S> RulesIn<S> for () {}

/// # Safety
///
/// In a schema, `INDEX` is the position of `C` among the components of `MODULES`.
#[doc(hidden)]
pub unsafe trait HasIndex<Home, C>: Members {
    const INDEX: usize;
}

/// # Safety
///
/// In a schema, `INDEX` is the position of `R` among the resources of `MODULES`, and `cell`
/// always gives the cell that `fill_all` fills for it.
#[doc(hidden)]
pub unsafe trait HasResourceIndex<Home, R: Resource>: Members {
    const INDEX: usize;
    fn cell(resources: &Self::Resources) -> &ResourceCell<R>;
}

/// Finds one of a module's own resources.
#[doc(hidden)]
pub trait HasField<R: Resource>: Module {
    fn cell(own: &Self::Own) -> &ResourceCell<R>;
}

/// A schema that lists the component `C`, or includes its module. Code that is generic over
/// the schema asks for the components that it uses with this bound.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
#[diagnostic::on_unimplemented(
    message = "the schema `{Self}` has no component `{C}`",
    label = "uses `{C}`",
    note = "add `{C}` to `components(..)` of `{Self}`, or its module to `include(..)`; in generic code, add the bound `{Self}: ecs::Has<{C}>`"
)]
pub unsafe trait Has<C>: Members {
    #[doc(hidden)]
    const MEMBER: MemberInfo;
    #[doc(hidden)]
    const INDEX: usize;
}

// SAFETY: the index is the one that `HasIndex` vouches for.
#[diagnostic::do_not_recommend]
unsafe impl<C: Component, S: HasIndex<C::Home, C>> Has<C> for S {
    const MEMBER: MemberInfo =
        MemberInfo::new(C::NAME, <S as Has<C>>::INDEX, false, C::Presence::TOGGLE)
            .in_role(C::ROLE)
            .with_facts(S::Facts::keep::<C>);
    const INDEX: usize = <S as HasIndex<C::Home, C>>::INDEX;
}

/// A schema that lists the relation `R`, or includes its module.
#[diagnostic::on_unimplemented(
    message = "the schema `{Self}` has no relation `{R}`",
    label = "uses `{R}`",
    note = "add `{R}` to `relations(..)` of `{Self}`, or its module to `include(..)`; in generic code, add the bound `{Self}: ecs::HasRelation<{R}>`"
)]
pub trait HasRelation<R: Relation>: Has<Linkage<R>> {}

#[diagnostic::do_not_recommend]
impl<R: Relation, S: Has<Linkage<R>>> HasRelation<R> for S {}

/// As [`Has`], for the resource `R`.
///
/// # Safety
///
/// It has one blanket impl, and needs no other.
#[diagnostic::on_unimplemented(
    message = "the schema `{Self}` has no resource `{R}`",
    label = "uses `{R}`",
    note = "add `{R}` to `resources(..)` of `{Self}`, or its module to `include(..)`; in generic code, add the bound `{Self}: ecs::HasResource<{R}>`"
)]
pub unsafe trait HasResource<R: Resource>: Members {
    #[doc(hidden)]
    const MEMBER: MemberInfo;
    #[doc(hidden)]
    fn cell(resources: &Self::Resources) -> &ResourceCell<R>;
}

// SAFETY: the index and the cell are those that `HasResourceIndex` vouches for.
#[diagnostic::do_not_recommend]
unsafe impl<R: Resource, S: HasResourceIndex<R::Home, R>> HasResource<R> for S {
    const MEMBER: MemberInfo = MemberInfo::new(R::NAME, S::INDEX, true, false).of_event(R::EVENT);

    #[inline(always)]
    fn cell(resources: &S::Resources) -> &ResourceCell<R> {
        <S as HasResourceIndex<R::Home, R>>::cell(resources)
    }
}

/// The rule that `C` requires `Other`, or excludes it.
pub const fn rule<S: Has<C> + Has<Other>, C, Other>(requires: bool) -> Rule {
    Rule { subject: <S as Has<C>>::MEMBER, other: <S as Has<Other>>::MEMBER, requires }
}

/// Stands in for the world where a system is defined. It has every member and no indices,
/// and is no [`Schema`], so nothing can run on it.
pub enum AnyWorld {}

impl Members for AnyWorld {
    type Resources = Self;
    type Facts = Self;
    const RULES: &'static [Rule] = &[];
}

// SAFETY: `AnyWorld` is not a schema, so the trait requires nothing of its index.
unsafe impl<H, C> HasIndex<H, C> for AnyWorld {
    const INDEX: usize = MemberInfo::NO_INDEX;
}

// SAFETY: `AnyWorld` is not a schema, so the trait requires nothing of its index.
unsafe impl<H, R: Resource> HasResourceIndex<H, R> for AnyWorld {
    const INDEX: usize = MemberInfo::NO_INDEX;

    fn cell(resources: &Self) -> &ResourceCell<R> {
        match *resources {}
    }
}
