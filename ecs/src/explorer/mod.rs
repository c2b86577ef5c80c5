//! A page in the browser for a live world and its schedule. Feature `explorer`.
//!
//! Make an [`Explorer`], and have it run each tick. The manual's page on the explorer describes the
//! screens and the JSON API.

#![forbid(unsafe_code)]

mod assets;
mod blame;
mod call;
mod control;
mod driver;
mod edit;
mod guard;
mod history;
mod members;
mod routes;
mod scan;
mod search;
mod server;
mod timings;
mod views;

pub use driver::Explorer;
