//! The parameter for continuous space.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::continuous::{InSpace, Scalar, Space};
use super::gather::{IndexMode, IndexState, Moving, NeighbourData, Reading, index_parameter};
use super::search::{Ball, Neighbour, Pair};
use super::summand::Summand;
use super::tree::BoxTree;
use crate::entity::Entity;
use crate::math::Arithmetic;
use crate::meta::Access;
use crate::raw::{
    Custom, CustomParam, DataIn, Exchange, FilterIn, GatherPermit, Has, HasResource, ParamIn,
    Permit, Query, QueryFilter, SystemParam, read_of, termless,
};

/// A parameter that finds the entities near a point, as they were when the system started.
///
/// It covers those that have the position `P` and the components `T`, and pass the filter `F`. The schema
/// must list [`Space<P>`]. In a per-entity system, every search but `pairs` leaves out the entity in hand.
///
/// - A radius includes its edge, and may be infinite. A negative one or a NaN finds nothing.
/// - An entity whose position isn't finite is never found, and nothing is found from such a point.
///   Nor is an entity so far away that the square of its distance overflows.
/// - The order of the results follows from the positions and from the order of a query. So it is the same
///   at any thread count, on every platform, and after a rollback or a load.
pub struct Neighbours<'a, P: InSpace, T: NeighbourData = (), F = (), M: IndexMode = Reading> {
    index: M::Borrow<'a, BoxTree<P::Vector, T>>,
    shape: &'a Space<P>,
    entity: u32,
    filter: PhantomData<fn(F)>,
}

/// As [`Neighbours`], with [`update`](Neighbours::update) and [`remove`](Neighbours::remove), so that each
/// entity can see the moves before its own. It keeps its system on one thread.
pub type NeighboursMut<'a, P, T = (), F = ()> = Neighbours<'a, P, T, F, Moving>;

index_parameter!(Neighbours: InSpace, Space, BoxTree<P::Vector, T>, build);

fn build<P: InSpace, T: NeighbourData, F: QueryFilter>(
    tree: &mut BoxTree<P::Vector, T>,
    space: &Space<P>,
    mut all: Query<'_, (Entity, &P, T::Terms), F>,
    can_change: bool,
) {
    tree.clear(space.period());
    all.for_each(
        #[inline(always)]
        |(entity, at, data)| tree.push(entity, at.position(), T::copy(data)),
    );
    tree.build(can_change);
}

impl<'a, P: InSpace, T: NeighbourData, F, M: IndexMode> Neighbours<'a, P, T, F, M> {
    /// The shape of the space.
    #[inline(always)]
    pub fn space(&self) -> &'a Space<P> {
        self.shape
    }

    #[inline(always)]
    fn ball(&self, centre: P::Vector, radius: Scalar<P>) -> Ball<P::Vector> {
        Ball::new(self.index.period, centre, radius, self.entity)
    }

    /// The entities within a radius of a point.
    #[inline(always)]
    pub fn within(
        &self,
        point: P::Vector,
        radius: Scalar<P>,
    ) -> impl Iterator<Item = Neighbour<P::Vector, T>> {
        self.index.within(self.ball(point, radius)).map(|(_, neighbour)| neighbour)
    }

    /// The sum of `term` over the entities within a radius of a point, in a loop that is vectorised.
    ///
    /// `term` is also called for some entities outside the radius, and with offsets that are NaN. Those results
    /// are dropped. So it should only compute, and not panic on any input.
    #[inline(always)]
    pub fn sum_within<S: Summand>(
        &self,
        point: P::Vector,
        radius: Scalar<P>,
        term: impl Fn(Neighbour<P::Vector, T>) -> S,
    ) -> S {
        self.index.sum_within(self.ball(point, radius), term)
    }

    /// The `count` entities that are nearest to a point, or all if there are fewer. The nearest is first,
    /// and equal distances are in the order of [`within`](Self::within).
    pub fn nearest(&self, point: P::Vector, count: usize) -> Vec<Neighbour<P::Vector, T>> {
        self.index.nearest(self.ball(point, Scalar::<P>::of(f64::INFINITY)), count)
    }

    /// Each two entities that are within a radius of each other, once.
    pub fn pairs(&self, radius: Scalar<P>) -> impl Iterator<Item = Pair<P::Vector, T>> {
        self.index.pairs(radius)
    }
}

impl<P: InSpace, T: NeighbourData, F> NeighboursMut<'_, P, T, F> {
    /// Gives the rest of this run an entity's new position and data. The entity's components are the caller's
    /// to write. A position that isn't finite removes the entity.
    ///
    /// A step is quick. A jump past many other entities takes time in proportion to the square root of their
    /// number, on average, since enough jumps make it build its index anew.
    ///
    /// It returns false, and does nothing, for an entity that wasn't there at the start or has been removed.
    #[inline(always)]
    pub fn update(&mut self, entity: Entity, at: &P, data: T) -> bool {
        self.index.update(entity, Some((at.position(), data)))
    }

    /// Hides an entity for the rest of this run, as when it is to be despawned. It returns whether the
    /// entity was there.
    #[inline]
    pub fn remove(&mut self, entity: Entity) -> bool {
        self.index.update(entity, None)
    }
}
