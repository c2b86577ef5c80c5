//! Templates: their files, their mistakes, and their instances.

mod camp;
mod children;
mod copies;
mod extending;
mod files;
mod game;
mod indexed;
mod json_schema;
mod limits;
mod mistakes;
mod panics;
mod reloading;
mod serde_forms;
mod sharing;
mod spawning;
mod tree_mistakes;
