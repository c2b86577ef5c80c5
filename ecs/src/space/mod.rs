//! Finding an entity's neighbours, in continuous space or on a grid.
//!
//! | | Continuous | Discrete |
//! |---|---|---|
//! | The component with the position implements | [`InSpace`] | [`OnGrid`] |
//! | The resource with the size and the edges is | [`Space`] | [`CellGrid`] |
//! | A system sees where everyone was when it started through | [`Neighbours`] | [`Occupants`] |
//! | A system whose moves count at once takes | [`NeighboursMut`] | [`OccupantsMut`] |
//!
//! Each of those parameters copies the positions, and any other components that it names, just before
//! its system runs. So the system may write the same components, there is no index to keep up to date
//! or to save, and no dead entity is ever named. That takes time in proportion to the entities, in each run.
//!
//! ```
//! use ecs::prelude::*;
//! use ecs::space::{InSpace, Neighbours, Space};
//!
//! #[derive(Component, Clone, Copy)]
//! struct Position([f32; 2]);
//! #[derive(Component, Clone, Copy)]
//! struct Heat(f32);
//!
//! impl InSpace for Position {
//!     type Vector = [f32; 2];
//!     fn position(&self) -> [f32; 2] { self.0 }
//! }
//!
//! #[derive(Schema)]
//! #[schema(components(Position, Heat), resources(Space<Position>))]
//! struct Room;
//!
//! #[system]
//! fn conduct(at: &Position, heat: &mut Heat, near: Neighbours<Position, Heat>) {
//!     heat.0 += near.sum_within(at.0, 2.0, |other| other.data.0 - heat.0) / 4.0;
//! }
//!
//! let mut world = World::<Room>::with_resources(Space::<Position>::torus([10.0, 10.0])?);
//! let cold = world.spawn((Position([0.5, 5.0]), Heat(0.0)));
//! world.spawn((Position([9.5, 5.0]), Heat(8.0)));
//! world.run::<conduct>()?;
//! assert_eq!(world.get::<Heat>(cold).unwrap().0, 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod cells;
mod continuous;
mod gather;
mod grid;
mod hilbert;
mod lanes;
mod neighbours;
mod occupants;
mod search;
mod shape;
mod summand;
mod tree;
mod vector;

pub use continuous::{InSpace, Space};
pub use gather::{IndexMode, Moving, NeighbourData, Reading};
pub use grid::{CellGrid, OnGrid};
pub use neighbours::{Neighbours, NeighboursMut};
pub use occupants::{Blocked, Occupant, Occupants, OccupantsMut};
pub use search::{Neighbour, Pair};
pub use shape::InvalidSize;
pub use summand::Summand;
pub use vector::Vector;
