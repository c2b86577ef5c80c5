//! The tables of templates' children, links and references. A database has them from the first save
//! of a template that needs one.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashSet;
use rusqlite::Connection;

use crate::sqlite::error::Result;
use crate::sqlite::layout::{meta, set_meta};
use crate::sqlite::sql::{all, execute, first};

pub const CHILDREN: &str = "ecs_template_child";
pub const LINKS: &str = "ecs_template_link";
pub const REFERENCES: &str = "ecs_template_reference";

/// The first version of the layout with these tables. An earlier release would leave them unread.
const TREE_FORMAT: u32 = 3;

/// Each table, with its columns after `template`.
const TABLES: [(&str, &str); 3] = [
    (
        CHILDREN,
        "relation TEXT NOT NULL, child INTEGER NOT NULL, name TEXT, in_place BOOLEAN NOT NULL DEFAULT 0",
    ),
    (
        LINKS,
        "relation TEXT NOT NULL, up INTEGER NOT NULL, down JSON TEXT NOT NULL, version INTEGER, data JSON TEXT",
    ),
    (REFERENCES, "up INTEGER NOT NULL, down JSON TEXT NOT NULL"),
];

pub fn has_tables(connection: &Connection) -> Result<bool> {
    let sql = "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN (?, ?, ?)";
    Ok(first::<i64>(connection, sql, TABLES.map(|(name, _)| name))? != Some(0))
}

pub fn create_tables(connection: &Connection) -> Result {
    for (name, columns) in TABLES {
        let columns = format!("position INTEGER PRIMARY KEY, template INTEGER NOT NULL, {columns}");
        execute(connection, &format!("CREATE TABLE {name} ({columns})"), [])?;
        execute(connection, &format!("CREATE INDEX {name}_of ON {name} (template)"), [])?;
    }
    if meta(connection, "format")? < Some(TREE_FORMAT) {
        set_meta(connection, "format", TREE_FORMAT)?;
    }
    Ok(())
}

/// The ids of the templates that were written in place, and so are only others' children.
pub fn in_place(connection: &Connection) -> Result<HashSet<i64>> {
    let sql = format!(
        "SELECT child FROM {CHILDREN} WHERE typeof(child) = 'integer' \
         GROUP BY child HAVING max(lower(in_place) IN ('1', 'true'))"
    );
    let ids: Vec<(i64,)> = all(connection, &sql, [])?;
    Ok(ids.into_iter().map(|(id,)| id).collect())
}

/// Deletes the children, links and references of a template.
pub fn clear(connection: &Connection, template: i64) -> Result {
    let statements: [String; 3] =
        TABLES.map(|(it, _)| format!("DELETE FROM {it} WHERE template = ?"));
    statements.iter().try_for_each(|sql| execute(connection, sql, [template]))
}
