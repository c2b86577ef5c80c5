//! The seed, and the parameters that draw from it.

use super::stream::Random;
use crate::Resource;
use crate::meta::Access;
use crate::raw::{Custom, CustomParam, HasResource, Permit, SystemParam, read_of, termless};

/// The resource that every [`Random`] and [`Shuffled`] follows from. List it in the schema.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[resource(crate = crate, name = "Seed")]
pub struct Seed(pub u64);

/// The stream of the call that `permit` is for.
#[inline(always)]
fn stream<S: HasResource<Seed>, P: CustomParam<S>>(permit: &Permit<'_, S, P>) -> Random {
    Random::with_stream(permit.resource::<Seed>().0 ^ permit.next_run_hash(), permit.entity())
}

impl SystemParam for Random {
    termless!(Custom, Self, ());
}

impl<S: HasResource<Seed>> CustomParam<S> for Random {
    const ACCESS: &'static Access = &Access::All(&[read_of::<S, Seed>(), &Access::RunCount]);

    #[inline(always)]
    fn fetch<'a>((): &'a mut (), permit: Permit<'a, S, Self>) -> Self::Item<'a> {
        stream(&permit)
    }
}

/// A parameter that has its system visit its entities in a new random order in each run, one at a
/// time. Each call sees what the earlier calls wrote. The order follows from the [`Seed`] as the
/// draws of a [`Random`] do.
///
/// ```
/// # use ecs::{Seed, Shuffled, prelude::*};
/// # #[derive(Component)] struct Hungry(bool);
/// # #[derive(Resource, Default)] struct Loaves(u32);
/// # #[derive(Schema)] #[schema(components(Hungry), resources(Loaves, Seed))] struct Town;
/// #[system]
/// fn queue_up(hungry: &mut Hungry, mut loaves: ResMut<Loaves>, _: Shuffled) {
///     if loaves.0 > 0 {
///         (loaves.0, hungry.0) = (loaves.0 - 1, false);
///     }
/// }
///
/// let mut world = World::<Town>::with_resources(Loaves(3));
/// world.spawn_batch((0..10).map(|_| Hungry(true)));
/// world.run::<queue_up>()?;
/// assert_eq!(world.view::<&Hungry>().iter().filter(|hungry| hungry.0).count(), 7);
/// # Ok::<(), ecs::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Shuffled;

impl SystemParam for Shuffled {
    termless!(Custom, Self, ());
}

impl<S: HasResource<Seed>> CustomParam<S> for Shuffled {
    const ACCESS: &'static Access =
        &Access::All(&[read_of::<S, Seed>(), &Access::RunCount, &Access::RowOrder]);

    #[inline(always)]
    fn fetch<'a>((): &'a mut (), _: Permit<'a, S, Self>) -> Self::Item<'a> {
        Self
    }

    #[inline(always)]
    fn reorder<T>(permit: Permit<'_, S, Self>, rows: &mut [T]) {
        stream(&permit).shuffle(rows);
    }
}
