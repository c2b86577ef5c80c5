//! The views of a schedule and of a world.

mod arena;
mod components;
mod descriptions;
mod links;
mod memory;
mod pictures;
mod profile;
mod sheets;
mod spans;
mod stepping;
mod zoo;
