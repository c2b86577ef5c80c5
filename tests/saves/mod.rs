//! Snapshots, checksums, saves in each form, and merging.

mod checksums;
mod damage;
mod files;
mod fixture;
mod forged;
mod forms;
mod game;
mod hostile;
mod layouts;
mod merging;
mod progress;
mod rollback;
mod round_trips;
mod text;
mod values;
mod versions;
