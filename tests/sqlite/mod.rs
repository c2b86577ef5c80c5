//! Worlds and templates in a database.

mod bad_rows;
mod crashes;
mod edits;
mod files;
mod floats;
mod game;
mod increments;
mod links;
mod names;
mod spreadsheets;
mod templates;
mod values;
mod versions;
mod worlds;
