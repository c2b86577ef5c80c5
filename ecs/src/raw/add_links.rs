mod link_access;
mod link_transfer;
mod link_values;
mod typed_links;

pub use component::{LinkData, TrackedRelation};
pub use erased::ErasedLink;
pub use typed_links::{RelationMut, RelationRef, SentValue};
