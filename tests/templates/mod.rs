//! Templates: their files, their mistakes, and their instances.

mod extending;
mod files;
mod game;
mod limits;
mod mistakes;
mod sharing;
mod spawning;
