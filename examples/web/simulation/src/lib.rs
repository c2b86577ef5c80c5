//! The flock of `examples/boids` as a WebAssembly module, which `page/worker.js` drives.

mod exports;
#[path = "../../../boids/flock.rs"]
mod flock;
mod host;
mod input;
mod report;
mod simulation;
