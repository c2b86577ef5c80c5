//! Snapshots, checksums, saves in each form, and merging.

mod changed_tagged;
mod changed_types;
mod checksums;
mod damage;
mod files;
mod fixture;
mod fixture_2;
mod fixture_fields;
mod fixture_partial;
mod forged;
pub mod forms;
mod game;
mod hostile;
mod layouts;
mod links;
mod merging;
mod partial;
mod progress;
mod renamed;
mod rollback;
mod round_trips;
mod serde_attributes;
mod stores;
mod text;
mod values;
mod versions;
