//! One rank's part of a simulation.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::HashMap;

use super::ghosts::Mirror;
use super::links::ErasedRelation;
use super::mail::Route;
use super::packet::MemberNumbers;
use super::partition::BorderScan;
use super::{Cluster, Error, ErrorKind, GlobalId, Partition};
use crate::{Has, Schema};

/// Keeps one rank's world in step with the other ranks' worlds. See [the module](super) for an
/// example.
pub struct Shard<'c, S: Schema, P> {
    pub(super) cluster: &'c Cluster,
    pub(super) partition: P,
    pub(super) scan_border: BorderScan<S, P>,
    pub(super) mirrors: Vec<Box<dyn Mirror<S>>>,
    pub(super) routes: Vec<Box<dyn Route<S>>>,
    pub(super) relations: Vec<ErasedRelation<S>>,
    pub(super) members: MemberNumbers<S>,
    /// The owner of each ghost, and of each entity that has just left. The map is filled only if
    /// there are routes.
    pub(super) owners: HashMap<GlobalId, usize>,
    pub(super) is_interrupted: bool,
}

impl<S, P> Shard<'_, S, P>
where
    S: Schema + Has<GlobalId> + Has<P::Place>,
    P: Partition,
{
    /// Whether this rank owns an entity in this place, as for spawning each entity on one rank
    /// only. A place with no owner counts as rank 0's, so that the next exchange reports the place.
    pub fn owns(&self, place: &P::Place) -> bool {
        let owner = self.partition.owner(place).filter(|&owner| owner < self.cluster.size());
        owner.unwrap_or(0) == self.cluster.rank()
    }

    pub(super) fn check_not_interrupted(&self) -> Result<(), Error> {
        let message = "an earlier failure left the worlds between two ticks; restore a checkpoint";
        if self.is_interrupted { Err(Error::new(ErrorKind::Interrupted, message)) } else { Ok(()) }
    }
}

impl<S: Schema, P> fmt::Debug for Shard<'_, S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shard").field("cluster", self.cluster).finish_non_exhaustive()
    }
}
