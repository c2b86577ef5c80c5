//! A panic at each call of user code in turn, with every value counted; leaks; impls that lie;
//! and counters at their limits.
//!
//! With `--nocapture`, each scenario prints how many faults it was given.

mod fuse;
mod game;
mod health;
mod inject;

mod bundles;
mod copies;
mod counters;
mod leaks;
mod lies;
mod link_data;
mod moves;
mod observers;
mod structure;
mod terms;
mod ticks;
mod timing;
