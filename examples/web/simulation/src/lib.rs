//! The flock of `examples/boids` as a WebAssembly module, which `page/worker.js` drives.

extern crate alloc;

mod exports;
#[path = "../../../boids/flock/mod.rs"]
mod flock;
mod host;
mod input;
#[path = "../../../common/random.rs"]
mod random;
mod report;
mod simulation;
