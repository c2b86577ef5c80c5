//! The triggers on `entity`, which keep the database consistent when it is edited by hand.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use rusqlite::Connection;

use super::error::Result;
use super::layout::{DatabaseLayout, LeftOut};
use super::names::quoted;
use super::sql::{execute, first};
use crate::save::MemberKind;

/// Makes `ecs_delete` delete an entity's rows from each table of the layout, and writes nothing if
/// the trigger does so already. The `sqlite3` shell leaves foreign keys off, so `ON DELETE CASCADE`
/// alone wouldn't do.
pub fn refresh_delete<S>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    left_out: &[LeftOut],
) -> Result {
    let kinds = [MemberKind::Component, MemberKind::Relation];
    let saved = kinds.iter().flat_map(|&kind| layout.tables(kind).map(move |it| (kind, &it.name)));
    let others = left_out.iter().filter_map(|it| Some((it.kind, it.table.as_ref()?)));
    let (mut deletions, mut hiding) = (Vec::new(), None);
    for (kind, table) in saved.chain(others) {
        let keys: &[_] = match kind {
            MemberKind::Component => &["entity"],
            MemberKind::Relation => &["source", "target"],
            _ => &[],
        };
        let is_hiding = kind == MemberKind::Component && hides_old_id(connection, table)?;
        // A subquery with no `FROM` sees the trigger's `old` before the statement's table.
        let id = if is_hiding { "(SELECT old.id)" } else { "old.id" };
        hiding = hiding.or(is_hiding.then_some(table));
        deletions.extend(keys.iter().map(|key| deletion(table, key, id)));
    }
    deletions.sort();
    let wanted = Some(deletions.concat())
        .filter(|body| !body.is_empty())
        .map(|body| format!("CREATE TRIGGER ecs_delete AFTER DELETE ON entity BEGIN\n{body}END"));

    let sql = "SELECT sql FROM sqlite_schema WHERE (type, name) = ('trigger', 'ecs_delete')";
    let stored: Option<String> = first(connection, sql, [])?;
    if stored == wanted {
        return Ok(());
    }
    if let (Some(table), Some(stored)) = (hiding, stored)
        && stored.contains(&deletion(table, "entity", "old.id"))
    {
        // The stored trigger left the rows of deleted entities behind, and no load would take those
        // rows.
        let sql = format!(
            "DELETE FROM {} WHERE entity NOT IN (SELECT id FROM entity) \
             AND entity <= (SELECT seq FROM sqlite_sequence WHERE name = 'entity')",
            quoted(table)
        );
        execute(connection, &sql, [])?;
    }
    remove_delete(connection)?;
    wanted.map_or(Ok(()), |sql| execute(connection, &sql, []))
}

pub fn remove_delete(connection: &Connection) -> Result {
    execute(connection, "DROP TRIGGER IF EXISTS ecs_delete", [])
}

fn deletion(table: &str, key: &str, id: &str) -> String {
    format!("  DELETE FROM {} WHERE {key} = {id};\n", quoted(table))
}

/// Whether `old.id`, in a statement on this table, would be a column of the table itself.
fn hides_old_id(connection: &Connection, table: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM pragma_table_xinfo(?) WHERE name = 'id' COLLATE NOCASE";
    Ok(table.eq_ignore_ascii_case("old") && first::<i64>(connection, sql, [table])?.is_some())
}

/// Adds the trigger `ecs_insert` if it is missing. Slugs and handles are unique, so without the
/// trigger SQLite would refuse the second row of a spreadsheet that leaves both empty.
pub fn add_insert(connection: &Connection) -> Result {
    let sql = "CREATE TRIGGER IF NOT EXISTS ecs_insert AFTER INSERT ON entity \
               WHEN '' IN (new.slug, new.handle) BEGIN\n  \
               UPDATE entity SET slug = iif(template = 1, slug, nullif(slug, '')), \
               handle = nullif(handle, '') WHERE id = new.id;\nEND";
    execute(connection, sql, [])
}
