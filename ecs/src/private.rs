//! What the macros' output refers to. None of it is public API.

#![forbid(unsafe_code)]

#[path = "probe.rs"]
mod probe;
#[path = "schema_probe.rs"]
mod schema_probe;

pub use ecs_macros::{component, schedule, schema, systems};
pub use probe::{Fallback, FallbackNode, FallbackRules, NodeOf, Probe};
pub use schema_probe::{FallbackMover, FallbackObservers, ObserversOf, check_listed_observer};

pub use crate::__kernels as kernels;
pub use crate::__named_term as named_term;
pub use crate::collections::States;
pub use crate::entity::Entity;
pub use crate::error::BoxedError;
pub use crate::events::{Event, Targeted};
pub use crate::inspect::facts::Facts;
pub use crate::meta::{
    Access, BundleInfo, Declaration, Definition, Diagnostic, Erased, Home, Linking, Migration,
    Name, Order, OrderTarget, ResourceInfo, Role, Rule, Saving, VTables, check_signature,
    emit_error, emit_error_at, emit_error_unless,
};
pub use crate::progress::{ANY_VALUE, Rate, StateTrigger, budget, every, fixed, state_value};
pub use crate::raw::{
    Acyclic, Address, AnyThread, AnyWorld, Assemble, Body, Borrow, Bundle, BundleOf, BundleSource,
    BundleValues, Caller, Choose, Cloners, Codecs, Compare, Component, ComponentInfo, DataIn,
    Declared, Decoders, DefinitionIn, Direct, Either, EventUpdate, Events, Exchange, External,
    Failed, FetchContext, FieldAs, FieldLayout, Fieldwise, Function, FunctionSystem, Group,
    GroupKind, Guessed, Has, HasField, HasIndex, HasResourceIndex, If, Indexed, Instance,
    ItemField, Job, Journals, Key, Lifecycle, LinkData, Linkage, List, ListEntry, ListState,
    Listed, Listing, Loop, MainThread, Members, Mixer, Module, Movers, NamedTerm, Node, Observer,
    ObserverIn, ObserversIn, OrdersIn, ParamIn, PartVisitor, Plan, Portable, Printers, QueryData,
    Relation, Resource, ResourceCell, Row, RulesIn, Scalars, Schema, SealedMatcher, Shape,
    SingleRun, SingleTarget, Sliceable, Slicer, Split, StageInfo, StageRun, Staged, StateOf,
    StateTree, Step, Storage, Stored, System, SystemDefinition, SystemIn, SystemParam, Tracked,
    TrackedRelation, Tuned, Whole, Words, World, WorldCell, count_members, count_steps,
    fetch_termless, field_contents, leaf_offsets, plan, relabel, rule, take_field, termless_access,
    unpack_field,
};
pub use crate::schedule::{Schedule, Stage, StatePattern, check_entry, check_members, in_state};
pub use crate::system::{AsDebug, AsDisplay, AsError, AsOutcome, AsValue, Outcome, Returned};
pub use crate::world::{check_codecs, check_module, check_schema, count_rules, join_rules};

#[cfg(feature = "serde")]
pub use crate::save::glue::CatalogueCell;
#[cfg(not(feature = "serde"))]
pub use without_saves::CatalogueCell;

/// A derive can't see this crate's features, so its output names these in every build.
#[cfg(not(feature = "serde"))]
mod without_saves {
    use super::{Erased, Migration};

    pub struct NoCatalogue;
    pub use NoCatalogue as CatalogueCell;

    impl NoCatalogue {
        pub const fn empty() -> Self {
            Self
        }
    }

    impl<T> Migration<T> {
        pub const fn of<Old: Into<T>>() -> Self {
            Self(Erased(&()), core::marker::PhantomData)
        }
    }
}

/// Whether a component that names no layout is split, given its number of scalars.
/// Programs can depend on this through `into_inner`, so the range must never grow.
pub const fn splits_by_default(scalars: Option<usize>) -> bool {
    matches!(scalars, Some(2..=16))
}

/// Names the return type of `fn(&'static ()) -> T`, in which elision fills every lifetime.
pub trait Elided {
    type Type;
}

impl<T> Elided for fn(&'static ()) -> T {
    type Type = T;
}

/// Lets a public impl have a private associated type. The impl names a type parameter, and a bound
/// on this trait makes that parameter equal to the private type.
pub trait Same {
    type Type;
}

impl<T> Same for T {
    type Type = T;
}

/// `Clone` under another name, for a schedule that is `Clone` only if its systems' states are.
///
/// The schedule's impl has this as a bound on a type parameter. rustc then takes the bound as given
/// within the impl, where it would otherwise go through every system for each method.
pub trait CloneOf<T> {
    fn clone_of(source: &T) -> T;
    fn clone_to(source: &T, target: &mut T);
}

impl<T: Clone> CloneOf<T> for T {
    #[inline]
    fn clone_of(source: &T) -> T {
        source.clone()
    }

    #[inline]
    fn clone_to(source: &T, target: &mut T) {
        target.clone_from(source);
    }
}

/// Lets a type alias have parameters that its type may not use.
pub trait Ignoring<Parameters> {
    type Type;
}

impl<T, Parameters> Ignoring<Parameters> for T {
    type Type = T;
}

/// A type whose argument runs a macro's checks. If a check fails, the gate is an error type, and
/// rustc suppresses every error that would follow from the same mistake.
pub struct Gate<const OPEN: bool>;

/// Gives `T` once a gate's checks have passed, and an error type if they fail.
pub trait Checked<T> {
    type Type;
}

impl<T> Checked<T> for Gate<true> {
    type Type = T;
}

/// The home of a component, or of the resource in a cell, in a form that coherence can work out for
/// the schema `S`. Coherence takes the home of another crate's type as unknown, and so as perhaps
/// that of a module which `S` includes.
pub trait KnownHome<S, MemberInfo> {
    type Home;
}

/// Whether a member has no home (0), or its home is the schema itself (1) or another schema (2).
pub struct HomeKind<const KIND: u8>;

pub const fn home_kind<S: Home, H: Home>() -> u8 {
    match H::KEY {
        Name::UNKNOWN => 0,
        key if key == S::KEY => 1,
        _ => 2,
    }
}

impl<S, MemberInfo> KnownHome<S, MemberInfo> for HomeKind<0> {
    type Home = ();
}

impl<S, MemberInfo> KnownHome<S, MemberInfo> for HomeKind<1> {
    type Home = S;
}

impl<S, C: Component> KnownHome<S, C> for HomeKind<2> {
    type Home = C::Home;
}

impl<S, R: Resource> KnownHome<S, ResourceCell<R>> for HomeKind<2> {
    type Home = R::Home;
}
