//! What a system can take as a parameter.

#![allow(unsafe_code)]

use core::cell::Cell;

use super::copies::Copies;
use super::staging::{Staged, StagingSlots};
use super::turn::Turn;
use crate::entity::Entity;
use crate::meta::Access;
use crate::raw::{
    Added, AnyState, AnyWorld, Changed, Component, Core, DataIn, Disabled, FilterIn, Linked,
    Members, Mut, Only, Or, Query, QueryData, QueryFilter, ReadOnly, Ref, Related, Schema,
    SingleTarget, Toggleable, Unlinked, With, Without, World,
};

/// A type that a [`#[system]`](macro@crate::system) can take: a query term, a filter,
/// [`Res`](crate::Res), [`ResMut`](crate::ResMut), [`Local`](crate::Local), [`Query`], a
/// command, an event's writer, reader or timers, [`Changes`](crate::Changes),
/// [`Time`](crate::Time), [`Links`](crate::Links), [`Lookup`](crate::Lookup), [`In`](crate::In), a [`ParamSet`](crate::ParamSet), a tuple of these, a struct that
/// [derives](macro@crate::SystemParam) it, or `&mut World`.
///
/// Only the derive makes a new one; an impl of your own gives no usable parameter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a system's parameter",
    label = "not a system parameter",
    note = "take a component as `&C` or `&mut C`, a resource as `Res<R>` or `ResMut<R>`, \
            and the system's own state as `Local<T>`"
)]
pub trait SystemParam {
    /// The same type, borrowed for one call.
    #[doc(hidden)]
    type Item<'a>;
    /// What it takes from the entity in hand, or `()`.
    #[doc(hidden)]
    type Data: QueryData;
    /// What its caller must pass, or `()`.
    #[doc(hidden)]
    type Input;
    /// What it keeps between calls.
    #[doc(hidden)]
    type State: Default + Send + 'static;

    #[doc(hidden)]
    fn give(_: &mut Self::State, _: Self::Input) {}
}

/// A [`SystemParam`] whose members are all in the schema `S`.
///
/// # Safety
///
/// `ACCESS` declares all that `lend` gives access to, and `MATCHER` is that of `Data`. `Item`
/// borrows for its own lifetime alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a system's parameter here",
    label = "not a system parameter",
    note = "take a component as `&C` or `&mut C`, a resource as `Res<R>` or `ResMut<R>`, \
            and the system's own state as `Local<T>`; `&mut World` must be the world that runs it"
)]
#[doc(hidden)]
pub unsafe trait ParamIn<S: Members>: SystemParam {
    const ACCESS: &'static Access;
    const MATCHER: <Self::Data as QueryData>::Matcher;

    /// # Safety
    ///
    /// The lender's world is a `World<S>`, from which the caller may borrow what `ACCESS`
    /// says for `'a`. `check_system` passes.
    unsafe fn lend<'a>(
        state: &'a mut Self::State,
        from: FetchContext<'a>,
        row: <Self::Data as QueryData>::Arg<'a>,
    ) -> Self::Item<'a>;

    /// Moves what it staged in a block to its queue.
    ///
    /// # Safety
    ///
    /// The parameters before it have had their turn, as they had in `lend` for the block's rows.
    #[inline(always)]
    unsafe fn drain(_: &mut Self::State, _: &mut Staged<'_>) {}

    /// Does its part in one phase, such as carrying out the commands whose turn it is.
    #[inline]
    fn apply(_: &mut Self::State, _: &mut Turn<'_, S>)
    where
        S: Schema,
    {
    }
}

/// What parameters are lent from.
#[derive(Clone, Copy)]
pub struct FetchContext<'a> {
    /// Valid for the whole world that it is the start of.
    pub(super) core: *mut Core,
    /// A command's number is `row` plus the count of `calls`, over all the system's parameters.
    pub(super) row: u64,
    pub(super) calls: &'a Cell<u64>,
    pub(super) slots: StagingSlots<'a>,
    pub(super) copies: Option<&'a Copies>,
    /// As for a `Claim`, of each query.
    pub(super) whole_blocks: bool,
}

impl<'a> FetchContext<'a> {
    /// One that stages nothing, and has no copies.
    #[inline(always)]
    pub(super) fn new(core: *mut Core, calls: &'a Cell<u64>, whole_blocks: bool) -> Self {
        Self { core, row: 0, calls, slots: StagingSlots::NONE, copies: None, whole_blocks }
    }
}

/// The access of a custom parameter's fields. Its matcher is `()`, so a term or a filter among
/// them would promise the checks a condition that no row is held to.
pub const fn termless_access<S: Members, P: ParamIn<S>>() -> &'static Access {
    assert!(
        !P::Data::PER_ENTITY,
        "a term or a filter can't be a field of a custom parameter; put it in a `Query`, or derive `QueryData`"
    );
    P::ACCESS
}

/// Lends a parameter that has no terms or filters.
///
/// # Safety
///
/// As for [`ParamIn::lend`].
#[inline(always)]
pub unsafe fn lend_whole<'a, S: Members, P: ParamIn<S>>(
    state: &'a mut P::State,
    from: FetchContext<'a>,
) -> P::Item<'a> {
    assert!(
        !P::Data::PER_ENTITY,
        "a term or a filter can only be a parameter of the system itself"
    );
    // SAFETY: the caller's promise. With no terms, the row is made of `()`.
    unsafe { P::lend(state, from, core::mem::zeroed()) }
}

/// # Safety
///
/// `A` and `B` differ only in their lifetimes.
#[inline(always)]
pub unsafe fn relabel<'a, A: SystemParam, B: SystemParam>(item: A::Item<'a>) -> B::Item<'a> {
    // SAFETY: an item borrows for `'a` alone; its other lifetimes only name terms.
    unsafe { core::mem::transmute_copy(&core::mem::ManuallyDrop::new(item)) }
}

/// Makes a query term a parameter.
#[doc(hidden)]
#[macro_export]
macro_rules! __term_as_parameter {
    ([$($generics:tt)*] $term:ty where [$($bounds:tt)*]) => {
        impl<$($generics)*> $crate::SystemParam for $term where $($bounds)* {
            type Item<'__a> = <Self as $crate::QueryData>::Arg<'__a>;
            type Data = Self;
            type Input = ();
            type State = ();
        }

        // SAFETY: it is the term's own description.
        unsafe impl<$($generics)* __S: $crate::__private::Members> $crate::__private::ParamIn<__S> for $term
        where
            Self: $crate::__private::DataIn<__S>
                + for<'__a> $crate::SystemParam<Data = Self, Item<'__a> = <Self as $crate::QueryData>::Arg<'__a>>,
            $($bounds)*
        {
            const ACCESS: &'static $crate::__private::Access = <Self as $crate::__private::DataIn<__S>>::ACCESS;
            const MATCHER: <Self as $crate::QueryData>::Matcher = <Self as $crate::__private::DataIn<__S>>::MATCHER;

            #[inline(always)]
            unsafe fn lend<'__a>(
                _: &'__a mut Self::State,
                _: $crate::__private::FetchContext<'__a>,
                row: <Self::Data as $crate::QueryData>::Arg<'__a>,
            ) -> <Self as $crate::SystemParam>::Item<'__a> {
                row
            }
        }
    };
}

__term_as_parameter!([] Entity where []);
__term_as_parameter!(['x, C: Component,] &'x C where []);
__term_as_parameter!(['x, C: Component,] &'x mut C where []);
__term_as_parameter!(['x, C: Component,] Ref<'x, C> where []);
__term_as_parameter!(['x, C: Component,] Mut<'x, C> where []);
__term_as_parameter!(['x, C: Toggleable,] AnyState<'x, C> where []);
__term_as_parameter!(['x, R: SingleTarget, Q: ReadOnly, F: QueryFilter,] Related<'x, R, Q, F> where []);
__term_as_parameter!([Q: QueryData,] Option<Q> where []);

macro_rules! filters {
    ($($filter:ident)*) => {$(
        impl<T> SystemParam for $filter<T> where Self: QueryFilter {
            type Item<'a> = Self;
            type Data = Only<Self>;
            type Input = ();
            type State = ();
        }

        // SAFETY: it is the filter's own description.
        unsafe impl<T, S: Members> ParamIn<S> for $filter<T> where Self: FilterIn<S> {
            const ACCESS: &'static Access = <Self as FilterIn<S>>::ACCESS;
            const MATCHER: <Self as QueryFilter>::Matcher = <Self as FilterIn<S>>::MATCHER;

            #[inline(always)]
            unsafe fn lend<'a>((): &'a mut (), _: FetchContext<'a>, (): ()) -> Self::Item<'a> {
                Self::new()
            }
        }
    )*};
}

filters!(With Without Disabled Or Added Changed Linked Unlinked);

impl<Q: QueryData, F: QueryFilter> SystemParam for Query<'_, Q, F> {
    type Item<'a> = Query<'a, Q, F>;
    type Data = ();
    type Input = ();
    type State = ();
}

// SAFETY: it declares its terms and filters.
unsafe impl<Q: DataIn<S>, F: FilterIn<S>, S: Members> ParamIn<S> for Query<'_, Q, F> {
    const ACCESS: &'static Access = &Access::Query(&Access::All(&[Q::ACCESS, F::ACCESS]));
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> Query<'a, Q, F> {
        // SAFETY: the caller's promise. A system that has the whole world has no query beside it.
        unsafe { Query::new::<S>(&*from.core, from.whole_blocks).into_parameter() }
    }
}

impl<S: Schema> SystemParam for &mut World<S> {
    type Item<'a> = &'a mut World<S>;
    type Data = ();
    type Input = ();
    type State = ();
}

// SAFETY: it declares the whole world.
unsafe impl<S: Schema> ParamIn<S> for &mut World<S> {
    const ACCESS: &'static Access = &Access::World;
    const MATCHER: () = ();

    unsafe fn lend<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> &'a mut World<S> {
        // SAFETY: the caller's promise.
        unsafe { &mut *from.core.cast() }
    }
}

// SAFETY: there is no such world to lend from.
unsafe impl<S: Schema> ParamIn<AnyWorld> for &mut World<S> {
    const ACCESS: &'static Access = &Access::World;
    const MATCHER: () = ();

    unsafe fn lend<'a>((): &'a mut (), _: FetchContext<'a>, (): ()) -> &'a mut World<S> {
        unreachable!("no system runs on `AnyWorld`")
    }
}

/// The states of several parameters or systems. A plain tuple of more than 12 has no `Default`,
/// and none reuses memory in `clone_from`.
#[doc(hidden)]
pub struct States<T>(pub T);

macro_rules! first_takes_the_input {
    () => {
        type Input = ();
    };
    ($first:ident $($rest:ident)*) => {
        type Input = $first::Input;

        fn give(state: &mut Self::State, input: Self::Input) {
            $first::give(&mut state.0.0, input);
        }
    };
}

macro_rules! tuples {
    ($($param:ident $at:tt)*) => {
        #[allow(clippy::derivable_impls)]
        impl<$($param: Default),*> Default for States<($($param,)*)> {
            fn default() -> Self {
                Self(($($param::default(),)*))
            }
        }

        #[allow(unused_variables)]
        impl<$($param: Clone),*> Clone for States<($($param,)*)> {
            fn clone(&self) -> Self {
                Self(($(self.0.$at.clone(),)*))
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.0.$at.clone_from(&source.0.$at);)*
            }
        }

        #[allow(unused_variables)]
        #[diagnostic::do_not_recommend]
        impl<$($param: SystemParam),*> SystemParam for ($($param,)*) {
            type Item<'a> = ($($param::Item<'a>,)*);
            type Data = ($($param::Data,)*);
            type State = States<($($param::State,)*)>;
            first_takes_the_input!($($param)*);
        }

        // SAFETY: it declares all of its parameters.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<S: Members, $($param: ParamIn<S>),*> ParamIn<S> for ($($param,)*) {
            const ACCESS: &'static Access = &Access::All(&[$($param::ACCESS),*]);
            const MATCHER: <Self::Data as QueryData>::Matcher = ($($param::MATCHER,)*);

            #[inline(always)]
            unsafe fn lend<'a>(
                state: &'a mut Self::State,
                from: FetchContext<'a>,
                row: <Self::Data as QueryData>::Arg<'a>,
            ) -> Self::Item<'a> {
                // SAFETY: the caller's promise; `check_system` shows that they don't alias.
                unsafe { ($($param::lend(&mut state.0.$at, from, row.$at),)*) }
            }

            #[inline(always)]
            unsafe fn drain(state: &mut Self::State, staged: &mut Staged<'_>) {
                // SAFETY: the caller's promise, in the order of `lend`.
                unsafe { $($param::drain(&mut state.0.$at, staged);)* }
            }

            #[inline]
            fn apply(state: &mut Self::State, turn: &mut Turn<'_, S>)
            where
                S: Schema,
            {
                $($param::apply(&mut state.0.$at, turn);)*
            }
        }
    };
}

for_each_tuple!(tuples);
