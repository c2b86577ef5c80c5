//! What the library does at run time.

mod blocks;
mod commands;
mod determinism;
mod drops;
mod errors;
mod fusion;
mod kinds;
mod loops;
mod queries;
mod resources;
mod schedules;
mod splitting;
mod storage;
mod systems;
mod terms;
mod threads;
