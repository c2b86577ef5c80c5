//! What the library does at run time. One binary, with a module for each topic, links once.

mod blocks;
mod commands;
mod determinism;
mod drops;
mod errors;
mod fusion;
mod kinds;
mod loops;
mod model;
mod queries;
mod resources;
mod schedules;
mod splitting;
mod storage;
mod support;
mod systems;
mod threads;
