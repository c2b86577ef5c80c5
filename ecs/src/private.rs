//! What the macros' output refers to. None of it is public API.

#![forbid(unsafe_code)]

#[path = "probe.rs"]
mod probe;

pub use ecs_macros::{component, schedule, schema, systems};
pub use probe::{Fallback, FallbackNode, FallbackRules, Probe};

pub use crate::__kernels as kernels;
pub use crate::__named_term as named_term;
pub use crate::collections::States;
pub use crate::error::BoxedError;
pub use crate::events::Event;
pub use crate::meta::Declaration;
pub use crate::meta::Definition;
pub use crate::meta::Order;
pub use crate::meta::OrderTarget;
pub use crate::meta::ResourceInfo;
pub use crate::meta::VTables;
pub use crate::meta::{
    Access, BundleInfo, Diagnostic, Rule, check_signature, emit_error, emit_error_at,
    emit_error_unless,
};
pub use crate::meta::{Erased, Linking, Migration, Role, Saving};
pub use crate::meta::{Home, Name};
pub use crate::progress::{Budget, budget};
pub use crate::progress::{Rate, StateTrigger, every, fixed};
pub use crate::raw::Events;
pub use crate::raw::World;
pub use crate::raw::{Acyclic, Compare, Indexed, Key, Linkage, Relation, SingleTarget, Tracked};
pub use crate::raw::{
    Address, Borrow, Choose, ComponentInfo, Declared, FieldAs, FieldLayout, Fieldwise, Guessed, If,
    Mixer, Scalars, Shape, Slicer, Storage, Stored, Whole, Words,
};
pub use crate::raw::{
    AnyThread, AnyWorld, External, HasField, HasIndex, HasResourceIndex, Listed, Listing,
    MainThread, Members, Module, ResourceCell, RulesIn, rule,
};
pub use crate::raw::{Body, Failed, Job, Staged};
pub use crate::raw::{Bundle, BundleOf};
pub use crate::raw::{BundleValues, Group, field_contents, unpack_field};
pub use crate::raw::{Caller, StageRun};
pub use crate::raw::{Cloners, Codecs, EventUpdate, Printers};
pub use crate::raw::{Component, Split, Toggleable};
pub use crate::raw::{DataIn, ItemField, NamedTerm, PartVisitor, Row};
pub use crate::raw::{DefinitionIn, FunctionSystem, OrdersIn, SystemDefinition};
pub use crate::raw::{Direct, WorldCell};
pub use crate::raw::{FetchContext, Function, Lifecycle, ParamIn};
pub use crate::raw::{GroupKind, StageInfo};
pub use crate::raw::{Has, Resource, Schema};
pub use crate::raw::{Instance, ListEntry, Node, Plan, Step, count_members, count_steps, plan};
pub use crate::raw::{List, ListState, StateOf, StateTree, leaf_offsets};
pub use crate::raw::{Loop, Portable, SingleRun, Tuned};
pub use crate::raw::{QueryData, Sliceable};
pub use crate::raw::{System, SystemIn};
pub use crate::raw::{SystemParam, fetch_termless, relabel, termless_access};
pub use crate::schedule::{Schedule, Stage};
pub use crate::schedule::{check_entry, check_members};
pub use crate::system::{AsDebug, AsDisplay, AsError, AsOutcome, AsValue, Outcome, Returned};
pub use crate::world::{check_schema, count_rules, join_rules};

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
