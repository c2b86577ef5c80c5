mod received;
mod resource_changes;

pub use received::Received;
pub use resource_changes::ResChanged;
