//! One simulation over many machines, on MPI. Feature `mpi`; `docs/reference/mpi.md` is the manual.
//!
//! Each rank runs an ordinary schedule on an ordinary [`World`](crate::World). Between ticks its
//! [`Shard`] moves entities to the owner that a [`Partition`] names, mirrors those near a border
//! as [`Ghosts`], and delivers the events that were sent [`To`] a [`GlobalId`].
//!
//! ```no_run
//! use ecs::mpi::{Cluster, GlobalId, Grid, Located, Shard};
//! use ecs::prelude::*;
//!
//! #[derive(Component, serde::Serialize, serde::Deserialize)]
//! struct Position([f64; 2]);
//!
//! impl Located<2> for Position {
//!     fn location(&self) -> [f64; 2] { self.0 }
//! }
//!
//! #[derive(Schema)]
//! #[schema(components(GlobalId, Position))]
//! struct Sea;
//!
//! #[system]
//! fn drift(at: &mut Position) { at.0[0] += 1.0 }
//!
//! schedule! { Tick for Sea { update: [drift] } }
//!
//! let cluster = Cluster::join()?;
//! let grid = Grid::<Position, 2>::new([0.0; 2], [100.0; 2], 5.0, cluster.size())?;
//! let (mut world, mut tick) = (World::<Sea>::new(), Tick::new());
//! let mut shard = Shard::builder(&cluster, grid).build(&mut world)?;
//!
//! let start = Position([0.0, 50.0]);
//! if shard.owns(&start) {
//!     world.try_spawn((GlobalId::new(1), start))?;
//! }
//! for _ in 0..100 {
//!     shard.step(&mut world, |world| tick.run(world))?;
//! }
//! assert_eq!(cluster.reduce(&world.len(), |a, b| a + b)?, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod builder;
mod checkpoint;
mod cluster;
mod encoding;
mod error;
mod exchange;
mod folder;
mod ghosts;
mod grid;
mod id;
mod links;
mod mail;
mod packet;
mod packing;
mod partition;
mod shard;
mod transport;

pub use builder::ShardBuilder;
pub use cluster::Cluster;
pub use error::{Error, ErrorKind};
pub use exchange::Exchanged;
pub use ghosts::Ghosts;
pub use grid::{Grid, Located};
pub use id::GlobalId;
pub use mail::{Mail, To};
pub use partition::Partition;
pub use shard::Shard;
