//! The workloads that depend on layout, with the layout left to the library.

#[path = "by_layout.rs"]
mod by_layout;

pub use by_layout::contender;

const LAYOUT: &str = harness::variant::DEFAULT;

mod components {
    harness::frame_components!(#[derive(ecs::prelude::Component)]);
}
