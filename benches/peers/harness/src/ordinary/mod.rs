//! What the contenders share in the workloads of ordinary code: loops written the way a game
//! programmer first writes them.
//!
//! A faster contender runs more ticks than a slower one. So every workload is in a steady state:
//! its branches keep their odds, and no float becomes subnormal or infinite.

mod frame;
mod loops;
mod scenarios;

pub use frame::{Generator, Kind, Screen, Status};
pub use scenarios::{may_despawn, tracked_write};

use crate::pick;

/// How much work there is.
pub mod size {
    /// Entities in a workload that names no other number.
    pub const ENTITIES: usize = 20_000;
    /// Entities in frame_16k.
    pub const SMALL_FRAME: usize = 16_000;
    /// Entities in frame_1m.
    pub const LARGE_FRAME: usize = 1_000_000;
    /// Entities in chain.
    pub const PARTICLES: usize = 4_000_000;
    /// Entities in small_tables.
    pub const TAGGED: usize = 2_000;
    /// Tables in small_tables: one for each set of eight tags.
    pub const TABLES: usize = 256;
    /// Worlds in many_worlds.
    pub const WORLDS: usize = 1_024;
    /// Entities in each of those worlds.
    pub const IN_EACH_WORLD: usize = 4;
    /// Ticks that an entity lives in may_despawn, and the mean between its events in may_send.
    pub const LIFETIME: u32 = 2_000;
    /// Entries in the table of scalar_loop_lookup.
    pub const MATERIALS: u32 = 16;
}

/// Seconds a tick. A power of two, so that multiplying by it is exact.
pub const DT: f32 = 1.0 / 64.0;

/// Whether toggled disables the engine of the entity with this index: 5%, at random.
pub fn is_disabled(index: usize) -> bool {
    pick("disabled", index, 0..100) < 5
}

/// Whether without_sparse freezes the entity with this index: 2%, at random.
pub fn is_frozen(index: usize) -> bool {
    pick("frozen", index, 0..100) < 2
}

/// Whether the entity with this index has tag number `tag` in small_tables.
pub fn has_tag(index: usize, tag: u32) -> bool {
    (index % size::TABLES) >> tag & 1 != 0
}

/// The indices of the entities in one of the worlds of many_worlds.
pub fn indices_in_world(world: usize) -> std::ops::Range<usize> {
    world * size::IN_EACH_WORLD..(world + 1) * size::IN_EACH_WORLD
}

/// The stiffness of each material, for scalar_loop_lookup.
pub fn stiffness_table() -> Vec<f32> {
    (1..=size::MATERIALS).map(|material| material as f32 / 8.0).collect()
}

/// One checksum from those of a world's parts.
pub fn combine(checksums: impl IntoIterator<Item = u64>) -> u64 {
    checksums.into_iter().fold(0, |all, part| all.rotate_left(7) ^ part)
}
