//! The parameters that reach links and their data, or find entities by a value.

use crate::meta::{Access, DISABLED, ENABLED, Mode};
use crate::raw::{
    Custom, CustomParam, Has, HasRelation, Indexed, LinkData, Permit, Relation, SystemParam,
    termless,
};
use crate::world::{Links, LinksMut, Lookup};

impl<R: Relation> SystemParam for Links<'_, R> {
    termless!(Custom, Links<'a, R>, ());
}

impl<R: Relation, S: HasRelation<R>> CustomParam<S> for Links<'_, R> {
    const ACCESS: &'static Access =
        &Access::Query(&Access::Component { member: S::MEMBER, states: ENABLED, mode: Mode::Read });

    #[inline(always)]
    fn fetch<'a>((): &'a mut (), permit: Permit<'a, S, Self>) -> Links<'a, R> {
        Links::new(permit.relation())
    }
}

impl<C: Indexed> SystemParam for Lookup<'_, C> {
    termless!(Custom, Lookup<'a, C>, ());
}

impl<C: Indexed, S: Has<C>> CustomParam<S> for Lookup<'_, C> {
    const ACCESS: &'static Access = &Access::Query(&Access::Component {
        member: S::MEMBER,
        states: ENABLED | DISABLED,
        mode: Mode::Read,
    });

    #[inline(always)]
    fn fetch<'a>((): &'a mut (), permit: Permit<'a, S, Self>) -> Lookup<'a, C> {
        Lookup::new(permit.store())
    }
}

impl<R: LinkData> SystemParam for LinksMut<'_, R> {
    termless!(Custom, LinksMut<'a, R>, ());
}

impl<R: LinkData, S: HasRelation<R>> CustomParam<S> for LinksMut<'_, R> {
    const ACCESS: &'static Access = &Access::Query(&Access::Component {
        member: S::MEMBER,
        states: ENABLED,
        mode: Mode::Write,
    });

    #[inline(always)]
    fn fetch<'a>((): &'a mut (), permit: Permit<'a, S, Self>) -> LinksMut<'a, R> {
        LinksMut::new(permit.relation_mut())
    }
}
