//! What the library does at run time.

mod any_command;
mod blocks;
mod commands;
mod determinism;
mod drops;
mod errors;
mod fusion;
mod kinds;
mod loops;
mod observers;
mod queries;
mod resources;
mod schedules;
mod splitting;
mod storage;
mod structure;
mod systems;
mod terms;
mod threads;
