//! Parameters that conflict, lent one at a time.

#![allow(unsafe_code)]

use core::fmt;

use super::param::{FetchContext, ParamIn, SystemParam, lend_whole};
use super::staging::StagingSlots;
use super::turn::Turn;
use crate::meta::Access;
use crate::raw::{Members, Schema};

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
    /// Each member's `lend` for the world at hand, which this type doesn't name.
    lend: T::Lend,
}

/// A tuple of parameters that can be in a [`ParamSet`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be the members of a `ParamSet`",
    note = "it takes a tuple of two to eight parameters, such as queries, and no terms or filters"
)]
pub trait Alternatives: SystemParam {
    type Lend;
}

type Lend<P> = for<'a> unsafe fn(
    &'a mut <P as SystemParam>::State,
    FetchContext<'a>,
) -> <P as SystemParam>::Item<'a>;

macro_rules! sets {
    ($(($($param:ident $at:tt $method:ident),*))*) => {$(
        impl<$($param: SystemParam<Data = ()>),*> Alternatives for ($($param,)*) {
            type Lend = ($(Lend<$param>,)*);
        }

        impl<$($param: SystemParam<Data = ()>),*> ParamSet<'_, ($($param,)*)> {$(
            #[doc = concat!("Lends member ", stringify!($at), ".")]
            #[inline]
            pub fn $method(&mut self) -> $param::Item<'_> {
                // SAFETY: the set may borrow what each member does, and `&mut self` lends one.
                unsafe { (self.lend.$at)(&mut self.state.0.$at, self.from) }
            }
        )*}

        impl<$($param: SystemParam<Data = ()>),*> SystemParam for ParamSet<'_, ($($param,)*)> {
            type Item<'a> = ParamSet<'a, ($($param,)*)>;
            type Data = ();
            type Input = ();
            type State = <($($param,)*) as SystemParam>::State;
        }

        // SAFETY: it declares all of its members.
        unsafe impl<S: Members, $($param: ParamIn<S, Data = ()>),*> ParamIn<S> for ParamSet<'_, ($($param,)*)> {
            const ACCESS: &'static Access = &Access::Set(&[$($param::ACCESS),*]);
            const MATCHER: () = ();

            #[inline(always)]
            unsafe fn lend<'a>(state: &'a mut Self::State, from: FetchContext<'a>, (): ()) -> Self::Item<'a> {
                // A member is lent any number of times, so it has no slot of its own.
                let from = FetchContext { slots: StagingSlots::NONE, ..from };
                ParamSet { state, from, lend: ($(lend_whole::<S, $param> as Lend<$param>,)*) }
            }

            fn apply(state: &mut Self::State, turn: &mut Turn<'_, S>)
            where
                S: Schema,
            {
                <($($param,)*)>::apply(state, turn);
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

impl<T: Alternatives> fmt::Debug for ParamSet<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParamSet").finish_non_exhaustive()
    }
}
