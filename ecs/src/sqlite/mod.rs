//! Worlds and templates in a SQLite database. Feature `sqlite`.
//!
//! A [`Database`] has a table of entities, and a table for each component with a column for each
//! field. People can read and edit it with any SQLite tool. `docs/reference/sqlite.md` specifies the layout.
//!
//! ```
//! use ecs::prelude::*;
//! use ecs::sqlite::Database;
//!
//! #[derive(Component, serde::Serialize, serde::Deserialize)]
//! struct Armour { rating: u32 }
//!
//! #[derive(Schema)]
//! #[schema(components(Armour))]
//! struct Game;
//!
//! let mut database = Database::<Game>::open(":memory:")?;
//! let mut world = World::<Game>::new();
//! let suit = world.spawn(Armour { rating: 3 });
//! database.save_with_slugs(&world, &[(suit, "combat-suit")])?;
//!
//! let loaded = database.load()?;
//! assert_eq!(database.entity("combat-suit")?, suit);
//! assert_eq!(loaded.get::<Armour>(suit).unwrap().rating, 3);
//! # Ok::<(), ecs::sqlite::DatabaseError>(())
//! ```

#![forbid(unsafe_code)]

mod alter;
mod baseline;
mod cell;
mod conflict;
mod database;
mod doubles;
mod error;
mod file;
mod layout;
mod locate;
mod names;
mod positions;
mod read;
mod saving;
mod shape;
mod sql;
mod table;
mod templates;
mod trace;
mod triggers;
mod upgrade;
mod vacancies;
mod views;
mod write;

pub use database::Database;
pub use error::{DatabaseError, DatabaseErrorKind};
pub use upgrade::FORMAT;
