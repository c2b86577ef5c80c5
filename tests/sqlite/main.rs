//! Worlds and templates in a database.

mod bad_rows;
mod crashes;
mod edits;
mod game;
mod increments;
mod names;
mod templates;
mod values;
mod versions;
mod worlds;
