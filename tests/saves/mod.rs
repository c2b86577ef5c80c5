//! Snapshots, checksums, saves in each form, and merging.

mod checksums;
mod damage;
mod files;
mod fixture;
mod fixture_2;
mod fixture_partial;
mod forged;
mod forms;
mod game;
mod hostile;
mod layouts;
mod links;
mod merging;
mod partial;
mod progress;
mod rollback;
mod round_trips;
mod text;
mod values;
mod versions;
