//! The views that join all the tables of components.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use rusqlite::Connection;

use super::error::Result;
use super::layout::DatabaseLayout;
use super::names::{Identifiers, quoted};
use super::sql::{all, execute};
use super::table::MemberTable;
use crate::save::MemberKind;

/// SQLite's limits on one `SELECT`.
const MOST_TABLES: usize = 64;
const MOST_COLUMNS: usize = 2000;

const ENTITY_COLUMNS: [&str; 4] = ["id", "slug", "template", "handle"];

/// Makes the views fit the layout. It writes nothing if the views fit already.
pub fn refresh<S>(connection: &Connection, layout: &DatabaseLayout<S>) -> Result {
    replace(connection, &views(layout))
}

pub fn remove(connection: &Connection) -> Result {
    replace(connection, &[])
}

fn replace(connection: &Connection, wanted: &[String]) -> Result {
    let sql = "SELECT name, sql FROM sqlite_schema \
               WHERE type = 'view' AND (name = 'entity_view' OR name GLOB 'entity_view_[0-9]*')";
    let stored: Vec<(String, String)> = all(connection, sql, [])?;
    for (name, _) in stored.iter().filter(|(_, sql)| !wanted.contains(sql)) {
        execute(connection, &format!("DROP VIEW {}", quoted(name)), [])?;
    }
    let mut missing = wanted.iter().filter(|sql| stored.iter().all(|(_, has)| has != *sql));
    missing.try_for_each(|sql| execute(connection, sql, []))
}

fn views<S>(layout: &DatabaseLayout<S>) -> Vec<String> {
    // The tables are sorted by name, so that reordering the schema moves no column.
    let mut tables: Vec<_> = layout.tables(MemberKind::Component).collect();
    tables.sort_by_key(|table| &table.name);
    let (mut views, mut group, mut columns) = (Vec::new(), Vec::new(), ENTITY_COLUMNS.len());
    for table in tables {
        let width = 1 + table.shape.columns.len();
        if 1 + group.len() == MOST_TABLES || columns + width > MOST_COLUMNS {
            views.push(view(views.len(), &core::mem::take(&mut group)));
            columns = ENTITY_COLUMNS.len();
        }
        group.push(table);
        columns += width;
    }
    views.push(view(views.len(), &group));
    views
}

fn view<S>(earlier: usize, tables: &[&MemberTable<S>]) -> String {
    let mut names = Identifiers::new(ENTITY_COLUMNS);
    let mut columns = ENTITY_COLUMNS.map(|column| format!("entity.{column}")).join(", ");
    let mut joins = String::new();
    for table in tables {
        let from = table.quoted();
        columns += &format!(",\n  {from}.enabled AS {}", quoted(&names.claim(&table.name)));
        for column in &table.shape.columns {
            let name = names.claim(&format!("{}_{}", table.name, column.name));
            columns += &format!(", {from}.{} AS {}", quoted(&column.name), quoted(&name));
        }
        joins += &format!("\nLEFT JOIN {from} ON {from}.entity = entity.id");
    }
    let suffix = if earlier == 0 { String::new() } else { format!("_{}", earlier + 1) };
    format!("CREATE VIEW entity_view{suffix} AS SELECT {columns}\nFROM entity{joins}")
}
