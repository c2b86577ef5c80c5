//! Making sure that a save undoes nothing that someone else has written since the baseline.

use alloc::format;

use rusqlite::Connection;

use super::baseline::{is_same, value_state};
use super::error::{DatabaseError, DatabaseErrorKind, Result};
use super::layout::DatabaseLayout;
use super::read::entity_rows;
use super::sql::first;
use super::table::{MemberTable, ValueRow, ValueState};
use crate::save::{MemberKind, Record, Value};

pub fn conflict(what: impl core::fmt::Display) -> DatabaseError {
    let message = format_args!("{what}; `load` to keep what the database has, or `overwrite` it");
    DatabaseError::new(DatabaseErrorKind::Conflict, message)
}

/// Fails unless the stored row holds either `old` or `new`, since any other value is someone's
/// edit.
pub fn check_row<S>(
    connection: &Connection,
    table: &MemberTable<S>,
    key: i64,
    [old, new]: [Option<ValueState<'_, S>>; 2],
) -> Result {
    check_stored(table, key, table.get(connection, key)?, [old, new])
}

/// As [`check_row`], for a link with data, which is given by the ids of its ends.
pub fn check_link<S>(
    connection: &Connection,
    table: &MemberTable<S>,
    ends @ [source, target]: [i64; 2],
    values: [Option<&Value<S>>; 2],
) -> Result {
    match (table.get_link(connection, ends)?, values.map(|value| value.map(|it| (it, true)))) {
        (Some(stored), values) => check_stored(table, stored.key, Some(stored), values),
        (None, [Some(_), Some(_)]) => {
            let what = format_args!(
                "the link from {source} to {target} has changed in the world, but is no longer in the database"
            );
            Err(conflict(what).in_table(&table.name))
        }
        (None, _) => Ok(()),
    }
}

fn check_stored<S>(
    table: &MemberTable<S>,
    key: i64,
    stored: Option<ValueRow<S>>,
    [old, new]: [Option<ValueState<'_, S>>; 2],
) -> Result {
    let stored = stored.as_ref().map(|entry| (&entry.value, entry.enabled));
    if is_same(stored, old) || is_same(stored, new) {
        return Ok(());
    }
    Err(conflict("it has changed both in the database and in the world")
        .in_table(&table.name)
        .in_row(key))
}

pub fn check_exists(connection: &Connection, id: i64) -> Result {
    if entity_rows(connection, "WHERE id = ?", [id])?.iter().any(|row| !row.is_template) {
        return Ok(());
    }
    let what = "it has changed in the world, but is no longer an entity in the database";
    Err(conflict(what).in_table("entity").in_row(id))
}

/// Fails unless the stored entity has no links, and no rows but those of `old`.
pub fn check_unchanged<S>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    id: i64,
    old: &Record<S>,
) -> Result {
    if entity_rows(connection, "WHERE id = ?", [id])?.iter().any(|row| row.is_template) {
        return check_exists(connection, id);
    }
    for table in layout.tables(MemberKind::Component) {
        check_row(connection, table, id, [value_state(old, table.member), None])?;
    }
    for table in layout.tables(MemberKind::Relation) {
        let sql = format!("SELECT rowid FROM {} WHERE source = ?1 OR target = ?1", table.quoted());
        if let Some(row) = first(connection, &sql, [id])? {
            let what = "it is a new link of an entity that the world has spawned or despawned";
            return Err(conflict(what).in_table(&table.name).in_row(row));
        }
    }
    Ok(())
}
