//! What the macros' output refers to. None of it is public API.

use core::marker::PhantomData;

pub use ecs_macros::{schedule, schema, systems};

pub use crate::__named_term as named_term;
pub use crate::check::{Access, Contents, Rule, check_system, refuse, refuse_at};
pub use crate::error::BoxedError;
pub use crate::query::{Columns, DataIn, Field, NamedTerm, Row};
pub use crate::query::{QueryData, Sliceable};
pub use crate::schedule::{
    Entry, Instance, Node, Order, Plan, Step, Target, check_entry, count_members, count_steps, plan,
};
pub use crate::schedule::{Schedule, Stage, System, SystemIn};
pub use crate::schema::{
    AnyThread, AnyWorld, External, Holds, HoldsResource, Listed, Listing, MainThread, Members,
    Module, Owns, ResourceCell, ResourceInfo, RulesIn, check_schema, count_rules, join_rules, rule,
};
pub use crate::schema::{Has, Resource, Schema};
pub use crate::storage::{
    Borrow, Choose, ComponentInfo, Declared, Fieldwise, Guessed, Home, If, Name, Reader, Scalars,
    Slicer, Storage, Stored, Whole, Writer,
};
pub use crate::storage::{Component, Split, Toggleable};
pub use crate::system::{
    AsDebug, AsDisplay, AsError, Declaration, Function, FunctionState, Lender, Outcome, ParamIn,
    Returned, Turn,
};
pub use crate::system::{SystemParam, lend_whole, relabel};
pub use crate::world::{Bundle, BundleOf};
pub use crate::world::{Choices, Group, Sink};

/// Asks a question about a concrete type. An inherent constant, which exists only if the
/// type meets its bound, shadows the one of [`Otherwise`].
pub struct Probe<T, By = ()>(PhantomData<(T, By)>);

pub trait Otherwise<T> {
    const SCALARS: Option<usize> = None;
    const DEFAULT: Option<fn() -> T> = None;
}

impl<T, By> Otherwise<T> for Probe<T, By> {}

impl<T: Scalars<By>, By> Probe<T, By> {
    pub const SCALARS: Option<usize> = Some(T::COUNT);
}

impl<T: Default> Probe<T> {
    pub const DEFAULT: Option<fn() -> T> = Some(T::default);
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

/// Passes a type on once a constant has been evaluated. If that fails the type is an error,
/// which silences every error that would follow from the same mistake.
pub struct Gate<const OPEN: bool>;

pub trait Through<T> {
    type Type;
}

impl<T> Through<T> for Gate<true> {
    type Type = T;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Copy`, so it can't be split",
    label = "split storage lends copies",
    note = "add `#[derive(Clone, Copy)]`, or store the component `whole`"
)]
pub trait Copied {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Copied for T {}

pub const fn is_copy<T: Copied>() {}
pub const fn is_split<T: crate::Split>() {}
pub const fn is_field<T: Field>() {}
pub const fn is_whole_system_param<T: SystemParam<Data = ()>>() {}

pub const fn access_of<P: ParamIn<AnyWorld>>() -> &'static Access {
    P::ACCESS
}
