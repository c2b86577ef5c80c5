//! The stored form of a pending event, timer, removal or cut link. It is part of the format.

use serde::{Deserialize, Serialize};

use crate::entity::Entity;

/// A value that no entity holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Queued {
    Event,
    /// `due` and `length` are in ticks, or else in nanoseconds.
    Timer {
        id: u64,
        in_ticks: bool,
        due: u128,
        length: u128,
        owner: Option<Entity>,
        repeats: bool,
    },
    Removal {
        entity: Entity,
        added: u64,
    },
    /// From format 2.
    Unlink {
        source: Entity,
        target: Entity,
        made: u64,
    },
}
