//! The macros work where the library has another name, or comes through another crate.

// `::ecs` is now something else, so a path that ignores the `crate` option doesn't resolve.
extern crate core as ecs;
pub extern crate ecs as renamed;

#[macro_use]
#[path = "macros/program.rs"]
mod program;

mod engine {
    pub use renamed as entities;
}

mod under_another_name {
    program!(renamed, crate = renamed);
}

mod re_exported {
    use crate::engine::entities;

    program!(entities, crate = crate::engine::entities);
}
