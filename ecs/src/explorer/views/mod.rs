//! The JSON that the reading routes answer with.

mod entities;
mod memory;
mod plot;
mod resources;
mod schedule;
mod schema;
mod tree;
mod value;
mod window;

pub use entities::{entities, entity};
pub use memory::memory;
pub use plot::plot;
pub use resources::resources;
pub use schedule::schedule;
pub use schema::schema;
pub use tree::tree;
