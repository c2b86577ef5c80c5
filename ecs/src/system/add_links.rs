mod link_changes;
mod links_mut;

pub use link_changes::{LinkChange, LinkChanges};
pub use links_mut::LinksMut;
