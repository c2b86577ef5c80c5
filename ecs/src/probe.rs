//! Testing whether a concrete type meets a bound, with no error if it doesn't.
//!
//! rustc's error for an unmet bound is long, so the macros test bounds here and write their own.
//! Each inherent constant of `Probe` exists only if the type meets a bound, and then shadows the
//! constant of the same name in `Fallback`.

use core::fmt::Debug;
use core::hash::Hash;
use core::marker::PhantomData;

use crate::events::Event;
use crate::meta::{Access, Erased, Rule};
use crate::raw::{
    AnyWorld, Bundle, Compare, Component, ComponentCloner, ComponentDecoder, DefinitionIn,
    HasResource, ItemField, Listed, Node, ParamIn, Printer, QueryData, QueryFilter, Relation,
    Resource, ResourceCloner, RulesIn, Scalars, Schema, Split, System, SystemIn, SystemParam,
};
use crate::system::Listable;

pub struct Probe<T: ?Sized, By = ()>(PhantomData<fn(&T, By)>);

macro_rules! properties {
    ($($name:ident: [$($bound:tt)*])*) => {
        pub trait Fallback<T: ?Sized> {
            const SCALARS: Option<usize> = None;
            const DEFAULT: Option<fn() -> T> = None;
            const CLONER: Option<fn(&T) -> T> = None;
            const COMPARE: Option<Compare<T>> = None;
            const PRINTER: Option<Printer> = None;
            const RESOURCE_PRINTER: Option<Erased> = None;
            const COMPONENT_CLONER: Option<ComponentCloner> = None;
            const RESOURCE_CLONER: Option<ResourceCloner> = None;
            const COMPONENT_CODEC: Option<Erased> = None;
            const RESOURCE_CODEC: Option<Erased> = None;
            const DECODER: Option<ComponentDecoder> = None;
            const ACCESS: &'static Access = Access::UNFIT;
            const COMPONENT: bool = false;
            const PARAMETER: bool = false;
            const SPLITS: bool = false;
            const ALWAYS_IN: bool = false;
            $(const $name: bool = false;)*
        }

        $(impl<T: $($bound)*> Probe<T> {
            pub const $name: bool = true;
        })*
    };
}

properties! {
    BUNDLE: [Bundle]
    COPY: [Copy]
    CLONE: [Clone]
    EVENT: [Event]
    FIELD: [ItemField]
    FILTER: [QueryFilter]
    HASH_EQ: [Hash + Eq]
    LISTABLE: [Listable]
    RELATION: [Relation]
    RESOURCE: [Resource]
    SCHEMA: [Schema]
    SEND_SYNC: [Send + Sync]
    SPLIT: [Split]
    SYSTEM: [System]
    TERM: [QueryData]
    TERMLESS: [SystemParam<Data = ()>]
}

impl<T: ?Sized, By> Fallback<T> for Probe<T, By> {}

impl<T: Scalars<By>, By> Probe<T, By> {
    pub const SCALARS: Option<usize> = T::SHAPE.count();
    pub const SPLITS: bool = true;
}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
}

impl<T: Clone> Probe<T> {
    pub const CLONER: Option<fn(&T) -> T> = Some(T::clone);
}

impl<T: Clone + 'static> Probe<T> {
    pub const RESOURCE_CLONER: Option<ResourceCloner> =
        Some(|to, from| to.clone_value_from::<T>(from));
}

impl<T: Component + Clone> Probe<T> {
    pub const COMPONENT_CLONER: Option<ComponentCloner> = Some(ComponentCloner::of::<T>());
}

#[cfg(feature = "serde")]
impl<T: Component + crate::save::glue::Saveable> Probe<T> {
    pub const COMPONENT_CODEC: Option<Erased> =
        Some(Erased(&const { crate::save::glue::ComponentCodec::of::<T>() }));
    pub const DECODER: Option<ComponentDecoder> =
        Some(ComponentDecoder::of::<T, crate::save::glue::Playback>());
}

#[cfg(feature = "serde")]
impl<T: crate::save::glue::SavedResource> Probe<T> {
    pub const RESOURCE_CODEC: Option<Erased> = Some(Erased(&T::CODEC));
}

#[cfg(feature = "serde")]
impl<T: crate::inspect::PrintedResource> Probe<T> {
    pub const RESOURCE_PRINTER: Option<Erased> = Some(Erased(&T::PRINTER));
}

impl<T: Hash + Eq> Probe<T> {
    pub const COMPARE: Option<Compare<T>> = Some(Compare::OWN);
}

impl<T: Component + Debug> Probe<T> {
    pub const PRINTER: Option<Printer> =
        Some(|values, f| values.try_for_each(|value: &T| value.fmt(f)));
}

impl<T: Component> Probe<T> {
    /// It reads `NAME`, which is an error if the derive failed, so that nothing more is reported.
    pub const COMPONENT: bool = !T::NAME.written.is_empty();
}

impl<T: ParamIn<AnyWorld>> Probe<T> {
    pub const PARAMETER: bool = true;
    pub const ACCESS: &'static Access = T::ACCESS;
}

impl<R: Listed, S: HasResource<R>> Probe<R, S> {
    pub const ALWAYS_IN: bool = true;
}

/// The node of `T` in the schema `S`. Only this file makes one, so a trait of the user's can't give
/// `schedule!` another system's node for the state of `T`.
pub struct NodeOf<T, S>(pub &'static Node, PhantomData<fn(T, S)>);

impl<T: System<Definition: DefinitionIn<S>>, S> Probe<T, S> {
    pub const NODE: NodeOf<T, S> = NodeOf(T::Definition::NODE, PhantomData);
}

/// The fallback for a system that the schema can't run, which `check_members` then reports.
pub trait FallbackNode<T, S> {
    const NODE: NodeOf<T, S>;
}

impl<T: SystemIn<AnyWorld>, S> FallbackNode<T, S> for Probe<T, S> {
    const NODE: NodeOf<T, S> = NodeOf(T::NODE, PhantomData);
}

impl<M: RulesIn<S>, S> Probe<M, S> {
    pub const NESTED: &'static [&'static [Rule]] = M::NESTED;
}

/// The fallback for rules that name a component which the schema lacks. `check_schema` reports
/// them.
pub trait FallbackRules {
    const NESTED: &'static [&'static [Rule]];
}

impl<M: RulesIn<AnyWorld>, S> FallbackRules for Probe<M, S> {
    const NESTED: &'static [&'static [Rule]] = M::NESTED;
}
