//! What a system can take as a parameter.

use core::marker::PhantomData;

use super::component::{Component, SingleTarget, Toggleable};
use super::context::{FetchContext, Lifecycle, WorldCell, copier};
use super::fetch::{AnyState, Related};
use super::filter::{
    Added, Changed, Disabled, FilterIn, Linked, Only, Or, QueryFilter, Unlinked, With, Without,
};
use super::guard::{Mut, Ref};
use super::matcher::SealedMatcher;
use super::query::Query;
use super::resource::{Affinity, Listed, Resource};
use super::schema::{AnyWorld, HasResource, Members, Schema};
use super::staging::{Staged, StagingSlots};
use super::term::{DataIn, QueryData, ReadOnly};
use super::world::World;
use crate::collections::States;
use crate::entity::Entity;
use crate::meta::{Access, SystemFlags};

/// A type that a [`#[system]`](macro@crate::system) can take: a query term, a filter,
/// [`Res`](crate::Res), [`ResMut`](crate::ResMut), [`Local`](crate::Local), [`Query`], a
/// command, an event's writer, reader or timers, [`Changes`](crate::Changes),
/// [`Time`](crate::Time), [`Links`](crate::Links), [`Lookup`](crate::Lookup), [`In`](crate::In), a [`ParamSet`](crate::ParamSet), a tuple of these, a struct that
/// [derives](macro@crate::SystemParam) it, `&World` or `&mut World`.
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
    /// The terms and filters that the parameter has for the current entity, or `()`.
    #[doc(hidden)]
    type Data: QueryData;
    /// What the system's caller must pass, or `()`.
    #[doc(hidden)]
    type Input;
    /// What the parameter keeps between calls.
    #[doc(hidden)]
    type State: Default + Send + 'static;
    /// Selects the impl of [`ParamIn`], since a blanket impl would overlap those for references.
    #[doc(hidden)]
    type Kind;

    #[doc(hidden)]
    fn set_input(_: &mut Self::State, _: Self::Input) {}
}

/// The flags of the parameters `P`. As a constant, they are worked out once for all who ask.
pub(super) struct FlagsOf<S, P>(PhantomData<(S, P)>);

impl<S: Schema, P: ParamIn<S>> FlagsOf<S, P> {
    pub(super) const FLAGS: &'static SystemFlags = &SystemFlags::of(P::ACCESS);
}

/// When the chunks of a run exchange data. Only a system that gathers or reduces is asked.
#[derive(Clone, Copy, PartialEq)]
pub enum Exchange {
    /// Before the later chunk runs.
    Fork,
    /// Once all chunks have run, for each later chunk in order.
    Join,
}

/// A [`SystemParam`] whose members are all in the schema `S`.
///
/// # Safety
///
/// `ACCESS` declares all that `fetch` gives access to, and `MATCHER` is that of `Data`. `Item`
/// borrows for its own lifetime alone.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a system's parameter here",
    label = "not a system parameter",
    note = "take a component as `&C` or `&mut C`, a resource as `Res<R>` or `ResMut<R>`, \
            and the system's own state as `Local<T>`; `&mut World` must be the world that runs it"
)]
#[doc(hidden)]
pub unsafe trait ParamIn<S: Members, Kind = <Self as SystemParam>::Kind>:
    SystemParam
{
    const ACCESS: &'static Access;
    const MATCHER: SealedMatcher<<Self::Data as QueryData>::Matcher>;

    /// # Safety
    ///
    /// The context's world is a `World<S>`, from which the caller may borrow what `ACCESS` declares
    /// for `'a`. The system that has this parameter passes `check_system`.
    unsafe fn fetch<'a>(
        state: &'a mut Self::State,
        from: FetchContext<'a>,
        row: <Self::Data as QueryData>::Arg<'a>,
    ) -> Self::Item<'a>;

    /// Moves what the parameter staged in a block to the parameter's queue.
    ///
    /// # Safety
    ///
    /// The earlier parameters have been drained, in the order in which they were fetched.
    #[inline(always)]
    unsafe fn drain(_: &mut Self::State, _: &mut Staged<'_>) {}

    /// Passes data between the states of a run's first chunk and of a later one.
    fn exchange(_first: &mut Self::State, _later: &mut Self::State, _: Exchange) {}

    /// Puts the system's rows in the parameter's order. Knowing nothing of `T`, it can only permute them.
    ///
    /// # Safety
    ///
    /// As for [`fetch`](Self::fetch), and no parameter is fetched.
    #[inline(always)]
    unsafe fn reorder<T>(_: FetchContext<'_>, _rows: &mut [T]) {}

    /// Does the parameter's work in one phase, such as applying its next commands.
    #[inline]
    fn run_phase(_: &mut Self::State, _: &mut Lifecycle<'_, S>)
    where
        S: Schema,
    {
    }
}

/// The [`SystemParam::Kind`] of a parameter that has its own impl of [`ParamIn`].
#[doc(hidden)]
pub struct Direct;

/// The types of a [`SystemParam`] that has no terms and takes no input.
macro_rules! termless {
    ($kind:ty, $item:ty, $state:ty) => {
        type Item<'a> = $item;
        type Data = ();
        type Kind = $kind;
        type Input = ();
        type State = $state;
    };
}

pub(crate) use termless;

/// The access of a custom parameter's fields. Its matcher is `()`, so a term or a filter among
/// them would promise the checks a condition that no row is held to.
pub const fn termless_access<S: Members, P: ParamIn<S, Kind>, Kind>() -> &'static Access {
    assert!(
        !P::Data::PER_ENTITY,
        "a term or a filter can't be a field of a custom parameter; put it in a `Query`, or derive `QueryData`"
    );
    P::ACCESS
}

/// Fetches a parameter that has no terms or filters.
///
/// # Safety
///
/// As for [`ParamIn::fetch`].
#[inline(always)]
pub unsafe fn fetch_termless<'a, S: Members, P: ParamIn<S, Kind>, Kind>(
    state: &'a mut P::State,
    from: FetchContext<'a>,
) -> P::Item<'a> {
    assert!(
        !P::Data::PER_ENTITY,
        "a term or a filter can only be a parameter of the system itself"
    );
    // SAFETY: `fetch` has the contract of this function. With no terms, the row's type is made of
    // `()`, so it has no bytes to be invalid.
    unsafe { P::fetch(state, from, core::mem::zeroed()) }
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
            type Kind = $crate::__private::Direct;
            type Input = ();
            type State = ();
        }

        // SAFETY: the access and the matcher are the term's own, and `fetch` only passes the term on.
        unsafe impl<$($generics)* __S: $crate::__private::Members> $crate::__private::ParamIn<__S, $crate::__private::Direct> for $term
        where
            Self: $crate::__private::DataIn<__S>
                + for<'__a> $crate::SystemParam<Data = Self, Item<'__a> = <Self as $crate::QueryData>::Arg<'__a>>,
            $($bounds)*
        {
            const ACCESS: &'static $crate::__private::Access = <Self as $crate::__private::DataIn<__S>>::ACCESS;
            const MATCHER: $crate::__private::SealedMatcher<<Self as $crate::QueryData>::Matcher> = <Self as $crate::__private::DataIn<__S>>::MATCHER;

            #[inline(always)]
            unsafe fn fetch<'__a>(
                _: &'__a mut <Self as $crate::SystemParam>::State,
                _: $crate::__private::FetchContext<'__a>,
                row: <<Self as $crate::SystemParam>::Data as $crate::QueryData>::Arg<'__a>,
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
            type Kind = Direct;
            type Input = ();
            type State = ();
        }

        // SAFETY: the access and the matcher are the filter's own, and the item borrows nothing.
        unsafe impl<T, S: Members> ParamIn<S, Direct> for $filter<T> where Self: FilterIn<S> {
            const ACCESS: &'static Access = <Self as FilterIn<S>>::ACCESS;
            const MATCHER: SealedMatcher<<Self as QueryFilter>::Matcher> = <Self as FilterIn<S>>::MATCHER;

            #[inline(always)]
            unsafe fn fetch<'a>((): &'a mut (), _: FetchContext<'a>, (): ()) -> Self::Item<'a> {
                Self::new()
            }
        }
    )*};
}

filters!(With Without Disabled Or Added Changed Linked Unlinked);

impl<Q: QueryData, F: QueryFilter> SystemParam for Query<'_, Q, F> {
    termless!(Direct, Query<'a, Q, F>, ());
}

// SAFETY: the access declares the query's terms and filters.
unsafe impl<Q: DataIn<S>, F: FilterIn<S>, S: Members> ParamIn<S, Direct> for Query<'_, Q, F> {
    const ACCESS: &'static Access = &Access::Query(&Access::All(&[Q::ACCESS, F::ACCESS]));
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    #[inline(always)]
    unsafe fn fetch<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> Query<'a, Q, F> {
        // SAFETY: the world's schema is `S`, the query's access may be borrowed for `'a`, and
        // `check_system` has refused aliasing terms. It also refuses `&mut World` beside a query, so the
        // core is only shared, and its tables stay as they are.
        unsafe { Query::new::<S>(from.world.core(), from.whole_blocks).into_parameter() }
    }
}

impl<S: Schema> SystemParam for &mut World<S> {
    termless!(Direct, &'a mut World<S>, ());
}

// SAFETY: the access declares the whole world.
unsafe impl<S: Schema> ParamIn<S, Direct> for &mut World<S> {
    const ACCESS: &'static Access = &Access::World;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    unsafe fn fetch<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> &'a mut World<S> {
        // SAFETY: the world's schema is `S`, and the caller may borrow all of it for `'a`.
        unsafe { from.world.world_mut() }
    }
}

// SAFETY: `fetch` borrows nothing, since no world has this schema.
unsafe impl<S: Schema> ParamIn<AnyWorld, Direct> for &mut World<S> {
    const ACCESS: &'static Access = &Access::World;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    unsafe fn fetch<'a>((): &'a mut (), _: FetchContext<'a>, (): ()) -> &'a mut World<S> {
        unreachable!("no system runs on `AnyWorld`")
    }
}

impl<S: Schema> SystemParam for &World<S> {
    termless!(Direct, &'a World<S>, ());
}

// SAFETY: the access declares a read of the whole world.
unsafe impl<S: Schema> ParamIn<S, Direct> for &World<S> {
    const ACCESS: &'static Access = &Access::SharedWorld;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    #[inline(always)]
    unsafe fn fetch<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> &'a World<S> {
        // SAFETY: the world's schema is `S`, and the system runs alone on the world's thread.
        // `check_system` refuses a parameter that writes during a call, and handles are only promised.
        unsafe { from.world.world() }
    }
}

// SAFETY: `fetch` borrows nothing, since no world has this schema.
unsafe impl<S: Schema> ParamIn<AnyWorld, Direct> for &World<S> {
    const ACCESS: &'static Access = &Access::SharedWorld;
    const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

    unsafe fn fetch<'a>((): &'a mut (), _: FetchContext<'a>, (): ()) -> &'a World<S> {
        unreachable!("no system runs on `AnyWorld`")
    }
}

macro_rules! first_takes_the_input {
    () => {
        type Input = ();
    };
    ($first:ident $($rest:ident)*) => {
        type Input = $first::Input;

        fn set_input(state: &mut Self::State, input: Self::Input) {
            $first::set_input(&mut state.0.0, input);
        }
    };
}

macro_rules! tuples {
    ($($param:ident $at:tt)*) => {
        #[allow(unused_variables)]
        #[diagnostic::do_not_recommend]
        impl<$($param: SystemParam),*> SystemParam for ($($param,)*) {
            type Item<'a> = ($($param::Item<'a>,)*);
            type Data = ($($param::Data,)*);
            type Kind = Direct;
            type State = States<($($param::State,)*)>;
            first_takes_the_input!($($param)*);
        }

        // SAFETY: the access and the matcher each list all of the parameters.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<S: Members, $($param: ParamIn<S>),*> ParamIn<S, Direct> for ($($param,)*) {
            const ACCESS: &'static Access = &Access::All(&[$($param::ACCESS),*]);
            const MATCHER: SealedMatcher<<Self::Data as QueryData>::Matcher> = SealedMatcher(($($param::MATCHER.0,)*));

            #[inline(always)]
            unsafe fn fetch<'a>(
                state: &'a mut Self::State,
                from: FetchContext<'a>,
                row: <Self::Data as QueryData>::Arg<'a>,
            ) -> Self::Item<'a> {
                // SAFETY: the tuple's access covers each parameter's, and `check_system` has shown
                // that the parameters don't alias.
                unsafe { ($($param::fetch(&mut state.0.$at, from, row.$at),)*) }
            }

            #[inline(always)]
            unsafe fn drain(state: &mut Self::State, staged: &mut Staged<'_>) {
                // SAFETY: the parameters are drained in the order in which `fetch` takes them.
                unsafe { $($param::drain(&mut state.0.$at, staged);)* }
            }

            fn exchange(first: &mut Self::State, later: &mut Self::State, when: Exchange) {
                $($param::exchange(&mut first.0.$at, &mut later.0.$at, when);)*
            }

            #[inline(always)]
            unsafe fn reorder<Row>(from: FetchContext<'_>, rows: &mut [Row]) {
                // SAFETY: the tuple's access covers each parameter's, and they are called one by one.
                unsafe { $($param::reorder(from, rows);)* }
            }

            #[inline]
            fn run_phase(state: &mut Self::State, lifecycle: &mut Lifecycle<'_, S>)
            where
                S: Schema,
            {
                $($param::run_phase(&mut state.0.$at, lifecycle);)*
            }
        }
    };
}

for_each_tuple!(tuples);

/// A parameter that reads the resource `R`. For an external one, take `Option<Res<R>>`.
pub struct Res<'a, R>(&'a R);

/// A parameter that writes the resource `R`. For an external one, take `Option<ResMut<R>>`.
pub struct ResMut<'a, R> {
    value: &'a mut R,
    /// A tracked resource's count of writes. For any other it is a constant `None`, and folds away.
    writes: Option<&'a mut u64>,
}

reference_wrappers!(Res());

impl<'a, T> ResMut<'a, T> {
    /// A value to pass when a test calls a system as a plain function.
    pub const fn new(value: &'a mut T) -> Self {
        Self { value, writes: None }
    }

    /// A plain reference with the parameter's full lifetime.
    pub fn into_inner(mut self) -> &'a mut T {
        count_write(&mut self.writes);
        self.value
    }
}

#[inline(always)]
fn count_write(writes: &mut Option<&mut u64>) {
    if let Some(writes) = writes {
        **writes += 1;
    }
}

/// # Safety
///
/// The world's schema is `S`, and `value` is its `R`, which may be borrowed mutably for `'a`.
#[inline(always)]
unsafe fn res_mut<'a, S: HasResource<R>, R: Resource>(
    value: &'a mut R,
    world: WorldCell<'a>,
) -> ResMut<'a, R> {
    let writes = if const { R::TRACKED } {
        // SAFETY: the count belongs to whoever has the value, and is apart from it.
        Some(unsafe { &mut *world.cell::<S, R>().writes() })
    } else {
        None
    };
    ResMut { value, writes }
}

impl<T> core::ops::Deref for ResMut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> core::ops::DerefMut for ResMut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        count_write(&mut self.writes);
        self.value
    }
}

impl<T: core::fmt::Debug> core::fmt::Debug for ResMut<'_, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.value.fmt(f)
    }
}

macro_rules! resources {
    ($($param:ty: $bound:ident, $item:ty, $write:literal, $copier:expr, |$cell:ident, $from:ident| $fetched:expr, $mutably:literal;)*) => {$(
        impl<R: $bound> SystemParam for $param {
            termless!(Direct, $item, ());
        }

        // SAFETY: the access declares the resource in the item's mode, and the thread that the resource needs.
        unsafe impl<R: $bound, S: HasResource<R>> ParamIn<S, Direct> for $param {
            const ACCESS: &'static Access =
                &Access::Resource { member: S::MEMBER, write: $write, main_thread: R::Thread::MAIN, copier: $copier };
            const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

            #[inline(always)]
            unsafe fn fetch<'a>((): &'a mut (), $from: FetchContext<'a>, (): ()) -> $item {
                // SAFETY: the world's schema is `S`, and the resource may be borrowed in this mode for
                // `'a`. A `Listed` resource always has a value, and a copy lasts as long as the context.
                unsafe {
                    let $cell = $from.world.resource_cell::<S, R>();
                    if cfg!(debug_assertions) {
                        let index = S::MEMBER.index();
                        $from.world.core().storage.resource_borrows.record($mutably, index, index as u32);
                    }
                    $fetched
                }
            }
        }
    )*};
}

resources! {
    Res<'_, R>: Listed, Res<'a, R>, false, copier::<S, R>(), |cell, from| {
        match if let Some(copies) = from.copies { copies.get::<S, R>() } else { None } {
            Some(copy) => Res(&*copy),
            None => Res((*cell).as_ref().unwrap_unchecked()),
        }
    }, false;
    ResMut<'_, R>: Listed, ResMut<'a, R>, true, None, |cell, from| res_mut::<S, R>((*cell).as_mut().unwrap_unchecked(), from.world), true;
    Option<Res<'_, R>>: Resource, Option<Res<'a, R>>, false, None, |cell, from| (*cell).as_ref().map(Res), false;
    Option<ResMut<'_, R>>: Resource, Option<ResMut<'a, R>>, true, None, |cell, from| (*cell).as_mut().map(|value| res_mut::<S, R>(value, from.world)), true;
}

/// A parameter that holds up to eight others which may alias, and lends one at a time
/// through `p0()`, `p1()` and so on.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Component)] struct Healer;
/// #[system]
/// fn heal(mut set: ParamSet<(Query<&Health, With<Healer>>, Query<&mut Health>)>) {
///     let healers = set.p0().iter().filter(|health| health.0 > 0).count();
///     set.p1().for_each(|health| health.0 += healers as i32);
/// }
/// ```
pub struct ParamSet<'a, T: Alternatives> {
    state: &'a mut T::State,
    from: FetchContext<'a>,
    /// Each member's `fetch` for the world at hand, which this type doesn't name.
    fetchers: T::Fetchers,
}

/// A tuple of parameters that can be in a [`ParamSet`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be the members of a `ParamSet`",
    note = "it takes a tuple of two to eight parameters, such as queries, and no terms or filters"
)]
pub trait Alternatives: SystemParam {
    type Fetchers;
}

type Fetcher<P> = for<'a> unsafe fn(
    &'a mut <P as SystemParam>::State,
    FetchContext<'a>,
) -> <P as SystemParam>::Item<'a>;

macro_rules! sets {
    ($(($($param:ident $at:tt $method:ident),*))*) => {$(
        impl<$($param: SystemParam<Data = ()>),*> Alternatives for ($($param,)*) {
            type Fetchers = ($(Fetcher<$param>,)*);
        }

        impl<$($param: SystemParam<Data = ()>),*> ParamSet<'_, ($($param,)*)> {$(
            #[doc = concat!("Lends member ", stringify!($at), ".")]
            #[inline]
            pub fn $method(&mut self) -> $param::Item<'_> {
                // SAFETY: the fetcher is for the context's world, and the set may borrow what each
                // member declares. The item borrows the set mutably, so only one member is alive.
                unsafe { (self.fetchers.$at)(&mut self.state.0.$at, self.from) }
            }
        )*}

        impl<$($param: SystemParam<Data = ()>),*> SystemParam for ParamSet<'_, ($($param,)*)> {
            termless!(Direct, ParamSet<'a, ($($param,)*)>, <($($param,)*) as SystemParam>::State);
        }

        // SAFETY: the access lists all of the members.
        unsafe impl<S: Members, $($param: ParamIn<S, Data = ()>),*> ParamIn<S, Direct> for ParamSet<'_, ($($param,)*)> {
            const ACCESS: &'static Access = &Access::Set(&[$($param::ACCESS),*]);
            const MATCHER: SealedMatcher<()> = SealedMatcher::NONE;

            #[inline(always)]
            unsafe fn fetch<'a>(state: &'a mut Self::State, from: FetchContext<'a>, (): ()) -> Self::Item<'a> {
                // A member is fetched any number of times, so it has no slot of its own.
                let from = FetchContext { slots: StagingSlots::NONE, ..from };
                ParamSet { state, from, fetchers: ($(fetch_termless::<S, $param, $param::Kind> as Fetcher<$param>,)*) }
            }

            fn exchange(first: &mut Self::State, later: &mut Self::State, when: Exchange) {
                <($($param,)*)>::exchange(first, later, when);
            }

            unsafe fn reorder<Row>(from: FetchContext<'_>, rows: &mut [Row]) {
                // SAFETY: the set's access covers the tuple's, whose members are called one by one.
                unsafe { <($($param,)*)>::reorder(from, rows) }
            }

            fn run_phase(state: &mut Self::State, lifecycle: &mut Lifecycle<'_, S>)
            where
                S: Schema,
            {
                <($($param,)*)>::run_phase(state, lifecycle);
            }
        }
    )*};
}

sets! {
    (A 0 p0, B 1 p1)
    (A 0 p0, B 1 p1, C 2 p2)
    (A 0 p0, B 1 p1, C 2 p2, D 3 p3)
    (A 0 p0, B 1 p1, C 2 p2, D 3 p3, E 4 p4)
    (A 0 p0, B 1 p1, C 2 p2, D 3 p3, E 4 p4, F 5 p5)
    (A 0 p0, B 1 p1, C 2 p2, D 3 p3, E 4 p4, F 5 p5, G 6 p6)
    (A 0 p0, B 1 p1, C 2 p2, D 3 p3, E 4 p4, F 5 p5, G 6 p6, H 7 p7)
}

opaque_debug!(ParamSet<'_, T: Alternatives>);
