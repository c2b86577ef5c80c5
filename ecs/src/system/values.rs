//! The parameters for single values: resources, a system's own state, and its input.

#![allow(unsafe_code)]

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::copies::copier;
use super::param::{FetchContext, ParamIn, SystemParam};
use crate::meta::Access;
use crate::raw::{Affinity, Core, HasResource, Listed, Resource};

/// A parameter that reads the resource `R`. For an external one, take `Option<Res<R>>`.
pub struct Res<'a, R>(&'a R);

/// A parameter that writes the resource `R`. For an external one, take `Option<ResMut<R>>`.
pub struct ResMut<'a, R>(&'a mut R);

/// A parameter for state that belongs to one entry of one schedule, and starts as its default.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Resource, Default)] struct Score(u32);
/// # #[derive(Schema)] #[schema(resources(Score))] struct Game;
/// #[system]
/// fn reward(mut streak: Local<u32>, mut score: ResMut<Score>) {
///     *streak += 1;
///     score.0 += *streak;
/// }
/// schedule! { Tick for Game { update: [reward] } }
///
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// tick.run(&mut world)?;
/// tick.run(&mut world)?;
/// assert_eq!(world.resource::<Score>().0, 1 + 2);
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct Local<'a, T>(&'a mut T);

macro_rules! wrappers {
    ($($name:ident($($mutable:tt)?))*) => {$(
        impl<'a, T> $name<'a, T> {
            /// A value to pass when a test calls a system as a plain function.
            pub const fn new(value: &'a $($mutable)? T) -> Self {
                Self(value)
            }

            /// A plain reference with the parameter's full lifetime.
            pub fn into_inner(self) -> &'a $($mutable)? T {
                self.0
            }
        }

        impl<T> Deref for $name<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                self.0
            }
        }

        $(impl<T> DerefMut for $name<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &$mutable T {
                self.0
            }
        })?

        impl<T: fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

wrappers!(Res() ResMut(mut) Local(mut));

macro_rules! resources {
    ($($param:ty: $bound:ident, $item:ty, $write:literal, $copier:expr, |$cell:ident, $from:ident| $lent:expr;)*) => {$(
        impl<R: $bound> SystemParam for $param {
            type Item<'a> = $item;
            type Data = ();
            type Input = ();
            type State = ();
        }

        // SAFETY: it declares the resource, and the thread that it needs.
        unsafe impl<R: $bound, S: HasResource<R>> ParamIn<S> for $param {
            const ACCESS: &'static Access =
                &Access::Resource { member: S::MEMBER, write: $write, main_thread: R::Thread::MAIN, copier: $copier };
            const MATCHER: () = ();

            #[inline(always)]
            unsafe fn lend<'a>((): &'a mut (), $from: FetchContext<'a>, (): ()) -> $item {
                // SAFETY: the caller's promise. A `Listed` resource always has a value.
                unsafe {
                    let $cell = S::cell(&*Core::resources($from.core)).get();
                    $lent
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
    };
    ResMut<'_, R>: Listed, ResMut<'a, R>, true, None, |cell, from| ResMut((*cell).as_mut().unwrap_unchecked());
    Option<Res<'_, R>>: Resource, Option<Res<'a, R>>, false, None, |cell, from| (*cell).as_ref().map(Res);
    Option<ResMut<'_, R>>: Resource, Option<ResMut<'a, R>>, true, None, |cell, from| (*cell).as_mut().map(ResMut);
}

impl<T: Default + Send + 'static> SystemParam for Local<'_, T> {
    type Item<'a> = Local<'a, T>;
    type Data = ();
    type Input = ();
    type State = T;
}

// SAFETY: it lends only its own state.
unsafe impl<T: Default + Send + 'static, S: crate::raw::Members> ParamIn<S> for Local<'_, T> {
    const ACCESS: &'static Access = &Access::Local;
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>(state: &'a mut T, _: FetchContext<'a>, (): ()) -> Local<'a, T> {
        Local(state)
    }
}

/// The first parameter of a system that is run on demand: what its caller passed to
/// [`World::run_with`](crate::World::run_with) or [`run_on_with`](crate::World::run_on_with).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct In<T>(pub T);

impl<T: Send + 'static> SystemParam for In<T> {
    type Item<'a> = Self;
    type Data = ();
    type Input = T;
    type State = Option<T>;

    fn give(state: &mut Option<T>, input: T) {
        *state = Some(input);
    }
}

// SAFETY: it lends only its own state.
unsafe impl<T: Send + 'static, S: crate::raw::Members> ParamIn<S> for In<T> {
    const ACCESS: &'static Access = &Access::Input;
    const MATCHER: () = ();

    unsafe fn lend<'a>(state: &'a mut Option<T>, _: FetchContext<'a>, (): ()) -> Self::Item<'a> {
        Self(state.take().expect("a system with an input is called once for each"))
    }
}
