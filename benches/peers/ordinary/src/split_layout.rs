//! The workloads that depend on layout, with `split` on every component.

#[allow(clippy::duplicate_mod, reason = "the same systems, over other components")]
#[path = "by_layout.rs"]
mod by_layout;

pub use by_layout::contender;

const LAYOUT: &str = harness::variant::SPLIT;

mod components {
    harness::frame_components!(#[derive(ecs::prelude::Component)] #[component(split)]);
}
