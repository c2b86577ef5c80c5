//! Templates: their files, their mistakes, and their instances.

#[path = "../saves/allocator.rs"]
#[expect(dead_code, reason = "the saves' tests use the rest")]
mod allocator;
mod extending;
mod files;
mod game;
mod limits;
mod mistakes;
mod sharing;
mod spawning;
