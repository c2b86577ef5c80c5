pub use raw::{LinkData, TrackedRelation};
pub use system::{LinkChange, LinkChanges, LinksMut};
