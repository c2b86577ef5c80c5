//! The simulation kit: `math`, `Random`, `Reduce`, `SpawnDetached`, `Shuffled` and `space`.

mod determinism;
mod grids;
mod math;
mod neighbours;
mod pond;
mod random;
mod reduce;
mod turns;
