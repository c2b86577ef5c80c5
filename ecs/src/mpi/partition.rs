//! Which rank owns an entity, and which other ranks see it.

use alloc::vec::Vec;

use crate::{Component, Entity, FilterIn, Has, Schema, World};

/// Says which rank owns an entity and which other ranks see it, from one of the entity's
/// components. Every rank must give the same answers. [`Grid`](super::Grid) is ready-made.
///
/// ```
/// # use ecs::{mpi::Partition, prelude::*};
/// #[derive(Component)]
/// struct Router { subnet: usize, peers: Vec<usize> }
///
/// struct BySubnet { ranks: usize }
///
/// impl Partition for BySubnet {
///     type Place = Router;
///
///     fn owner(&self, router: &Router) -> Option<usize> {
///         Some(router.subnet % self.ranks)
///     }
///
///     fn watchers(&self, router: &Router, ranks: &mut Vec<usize>) {
///         ranks.extend(router.peers.iter().map(|subnet| subnet % self.ranks));
///     }
/// }
/// ```
pub trait Partition {
    /// The component that decides the owner. An entity that lacks the component stays on its rank,
    /// and no other rank sees it.
    type Place: Component;

    /// The rank that owns an entity in this place. `None` makes the exchange fail.
    fn owner(&self, place: &Self::Place) -> Option<usize>;

    /// Adds the ranks that need a ghost of an entity in this place. The list may include the owner,
    /// and may have a rank twice.
    fn watchers(&self, place: &Self::Place, ranks: &mut Vec<usize>);

    /// A quick test, which spares most entities the calls of `owner` and `watchers`. The test may
    /// be true only of a place that `rank` owns and no other rank watches.
    fn interior(&self, rank: usize) -> impl Fn(&Self::Place) -> bool {
        let _ = rank;
        |_| false
    }
}

pub type BorderScan<S, P> = fn(&World<S>, &P, usize) -> Vec<Entity>;

/// The entities that aren't in the interior of a rank's own part. This scan is the only work of an
/// exchange that can grow with the size of the world.
pub fn scan_border<S, P, F>(world: &World<S>, partition: &P, rank: usize) -> Vec<Entity>
where
    S: Schema + Has<P::Place>,
    P: Partition,
    F: FilterIn<S>,
{
    let (is_interior, mut border) = (partition.interior(rank), Vec::new());
    world.view_filtered::<(Entity, &P::Place), F>().for_each(|(entity, place)| {
        if !is_interior(place) {
            border.push(entity);
        }
    });
    border
}
