//! The layers above the core: inspection, saves, templates and SQLite.

mod allocator;
mod inspect;
mod saves;
mod sqlite;
mod templates;
