//! The workloads that depend on layout, with the layout left to the library.

#[path = "by_layout.rs"]
mod by_layout;

pub use by_layout::contenders;

const LAYOUT: &str = harness::variant::DEFAULT;

pub mod components {
    components_and_schema!();
}
