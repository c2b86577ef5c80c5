//! What a partial save holds of the world that it left. These types are the format: see
//! `docs/reference/format.md`.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::entity::Entity;

/// By the stable name of a relation: a link's source, its target, and its position among the links
/// that share one end with it.
pub type LinkPositions = BTreeMap<String, Vec<(Entity, Entity, u32)>>;

/// How the entities of a partial save were tied to the rest of their world.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Boundary {
    /// The entities that stayed, and that the save names. A handle that was dead is not among them.
    pub outside: Vec<Entity>,
    /// Positions among a target's sources, where the order of the save's links doesn't give them.
    pub among_sources: LinkPositions,
    /// Positions among a source's targets.
    pub among_targets: LinkPositions,
}

/// The end of the directory of a partial save. The rest of that directory numbers the entities from
/// zero, so that its size doesn't depend on that of the world.
#[derive(Serialize, Deserialize)]
pub struct PartialDirectory {
    /// How many entity indices the world had used.
    pub slots: u32,
    /// The handle that each number stands for. The boundary's `outside` has the next numbers.
    pub handles: Vec<Entity>,
    pub boundary: Boundary,
}

impl PartialDirectory {
    pub fn handle(&self, number: u32) -> Option<Entity> {
        match (number as usize).checked_sub(self.handles.len()) {
            None => Some(self.handles[number as usize]),
            Some(beyond) => self.boundary.outside.get(beyond).copied(),
        }
    }

    /// The number of each handle. A prototype is in both lists, and has its number in `handles`.
    pub fn numbers(&self) -> hashbrown::HashMap<Entity, u32> {
        let outside = self.boundary.outside.iter().copied().zip(self.handles.len() as u32..);
        outside.chain(self.handles.iter().copied().zip(0..)).collect()
    }
}
