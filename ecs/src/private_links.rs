#[path = "probe_links.rs"]
mod probe_links;

pub use crate::raw::{LinkData, TrackedRelation};
