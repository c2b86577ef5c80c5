//! Ids that name an entity on every rank.

use core::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::Component;

/// An id that names one entity on every rank, through moves and checkpoints.
///
/// The id is a key component: list it in the schema, and find its entity with a
/// [`Lookup`](crate::Lookup). No rank plays a part in making an id, so an entity's id is the same
/// on any number of ranks.
///
/// ```
/// # use ecs::{mpi::GlobalId, prelude::*};
/// # #[derive(Schema)] #[schema(components(GlobalId))] struct Farm;
/// # let mut world = World::<Farm>::new();
/// let hen = GlobalId::new(7);
/// let egg = world.try_spawn(hen.child(0))?;
/// assert_eq!(world.lookup::<GlobalId>().get(&hen.child(0)), Some(egg));
/// # Ok::<(), ecs::Error>(())
/// ```
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(crate = crate, key, name = "GlobalId")]
pub struct GlobalId(u128);

/// This bit is set in every child's id, so that no child's id equals a numbered id.
const CHILD: u128 = 1 << 127;

impl GlobalId {
    /// The id with this number. Give no two entities the same number.
    pub const fn new(number: u64) -> Self {
        Self(number as u128)
    }

    /// The id for an entity that this id's entity spawns. `number` tells the children apart: a
    /// counter that the parent keeps, or the tick if the parent spawns at most one child in each
    /// tick.
    ///
    /// A child's id is a hash of 127 bits, the same in every release. Among a trillion children,
    /// the odds that any two collide are below 1 in 10¹⁴.
    pub fn child(self, number: u64) -> Self {
        let mut bytes = [0; 24];
        bytes[..16].copy_from_slice(&self.0.to_le_bytes());
        bytes[16..].copy_from_slice(&number.to_le_bytes());
        Self(xxh3_128(&bytes) | CHILD)
    }

    /// The id as a number, as for a seed. `GlobalId::new(n)` gives `n`.
    pub const fn to_bits(self) -> u128 {
        self.0
    }
}

impl fmt::Display for GlobalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 < CHILD { write!(f, "#{}", self.0) } else { write!(f, "#{:x}", self.0) }
    }
}

impl fmt::Debug for GlobalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
