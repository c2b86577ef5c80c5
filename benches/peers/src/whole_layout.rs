//! The workloads that depend on layout, with every component stored as whole values.

#[allow(clippy::duplicate_mod, reason = "compiled once for each layout")]
#[path = "by_layout.rs"]
mod by_layout;

pub use by_layout::contenders;

const LAYOUT: &str = harness::variant::WHOLE;

pub mod components {
    components_and_schema!(#[component(whole)]);
}
