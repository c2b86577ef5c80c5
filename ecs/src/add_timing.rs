pub use schedule::{on_event, resource_changed};
pub use system::{Received, ResChanged};
