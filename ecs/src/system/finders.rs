//! The parameters that find entities by their links, or by a value.

#![allow(unsafe_code)]

use super::param::{FetchContext, ParamIn, SystemParam};
use crate::meta::{Access, DISABLED, ENABLED, Mode};
use crate::raw::{Has, HasRelation, Indexed, Relation, StoreRef};
use crate::world::{Links, Lookup};

impl<R: Relation> SystemParam for Links<'_, R> {
    type Item<'a> = Links<'a, R>;
    type Data = ();
    type Input = ();
    type State = ();
}

// SAFETY: it declares the relation, whose links change only between stages.
unsafe impl<R: Relation, S: HasRelation<R>> ParamIn<S> for Links<'_, R> {
    const ACCESS: &'static Access =
        &Access::Query(&Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Read });
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> Links<'a, R> {
        // SAFETY: the caller's promise.
        Links::new(unsafe { &(*from.core).storage }, S::INDEX)
    }
}

impl<C: Indexed> SystemParam for Lookup<'_, C> {
    type Item<'a> = Lookup<'a, C>;
    type Data = ();
    type Input = ();
    type State = ();
}

// SAFETY: it declares that it reads `C` on any entity.
unsafe impl<C: Indexed, S: Has<C>> ParamIn<S> for Lookup<'_, C> {
    const ACCESS: &'static Access = &Access::Query(&Access::Component {
        member: S::MEMBER,
        states: ENABLED | DISABLED,
        mode: Mode::Read,
    });
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>((): &'a mut (), from: FetchContext<'a>, (): ()) -> Lookup<'a, C> {
        // SAFETY: the caller's promise, and `Has` vouches for the index.
        Lookup::new(unsafe { StoreRef::new::<S>(&(*from.core).storage) })
    }
}
