//! Altering a table in place after its member's fields have changed with no migration, so that the
//! table keeps the indexes and triggers that people have given it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use rusqlite::types::Value as Cell;
use rusqlite::{Connection, Row};

use super::cell::CellType;
use super::error::{DatabaseError, DatabaseErrorKind as Kind, Result};
use super::layout::kind_named;
use super::names::{Identifiers, quoted};
use super::shape::{FieldColumn, TableShape, to_json};
use super::sql::{all, execute};
use super::table::MemberTable;
use super::{doubles, triggers, views};
use crate::Schema;
use crate::save::{Member, Unknown};

/// Gives a table with rows the columns of `shape`, at the same version.
pub fn alter<S>(
    connection: &Connection,
    mut old: MemberTable<S>,
    shape: TableShape,
    unknown: Unknown,
) -> Result<MemberTable<S>> {
    let successors = successors(&old, &shape, unknown)?;
    old.shape.read_as(&shape);
    let mut rows = Vec::new();
    old.each_row(connection, |key, row| {
        let value =
            old.decode_with(key, row, unknown).map_err(|error| lacks_default(&old, error))?;
        let cells = shape.encode(&value.value).map_err(|error| error.in_table(&old.name))?;
        for (at, successor) in successors.iter().enumerate() {
            let Some(next) = *successor else { continue };
            if !old.shape.columns[at].doubles.is_subset(&shape.columns[next].doubles) {
                doubles::check_cell(&old, (key, row), at, &cells[next])?;
            }
        }
        rows.push((key, cells));
        Ok(())
    })?;

    remove_dependents(connection)?;
    alter_columns(connection, &old, &shape, &successors)?;
    let table = MemberTable::new(old.member, old.name, shape, old.version);
    table.record_shape(connection)?;
    rows.into_iter().try_for_each(|(key, cells)| table.update_fields(connection, key, cells))?;
    Ok(table)
}

/// For each of the table's columns, the position of its field in `shape`, or `None` to drop it.
fn successors<S>(
    old: &MemberTable<S>,
    shape: &TableShape,
    unknown: Unknown,
) -> Result<Vec<Option<usize>>> {
    let name = old.member.name();
    if !old.shape.may_become(shape) {
        return Err(needs_migration(old, shape));
    }
    let successor = |column: &FieldColumn| {
        let found = shape.position_of(old.member, &column.field);
        let error = match found.map(|at| &shape.columns[at]) {
            Some(next) if (next.holds, next.optional) != (column.holds, column.optional) => {
                needs_migration(old, shape)
            }
            None if unknown != Unknown::Drop => {
                let message = format_args!(
                    "`{name}` no longer has the field `{}`; if it was renamed, give it a `#[serde(alias)]`; if it was removed, open with `Unknown::Drop`",
                    column.field
                );
                DatabaseError::new(Kind::ChangedShape, message).in_table(&old.name)
            }
            _ => return Ok(found),
        };
        Err(error.in_column(&column.name))
    };
    old.shape.columns.iter().map(successor).collect()
}

pub fn needs_migration<S>(old: &MemberTable<S>, shape: &TableShape) -> DatabaseError {
    let message = format_args!(
        "`{}` was saved as {} and is now {}; give it a higher `version` and a migration in `from(..)`",
        old.member.name(),
        old.shape.describe(),
        shape.describe()
    );
    DatabaseError::new(Kind::ChangedShape, message).in_table(&old.name)
}

/// An error that is about none of the table's columns is about a field that the table lacks.
fn lacks_default<S>(old: &MemberTable<S>, error: DatabaseError) -> DatabaseError {
    if error.column().is_some() {
        return error;
    }
    let advice = match error.message().contains("missing field `") {
        true => "if the field is new, give it `#[serde(default)]`",
        false => "give the type a higher `version` and a migration in `from(..)`",
    };
    let message = format_args!("{}; {advice}", error.message());
    DatabaseError::new(Kind::ChangedShape, message).in_table(&old.name)
}

fn alter_columns<S>(
    connection: &Connection,
    old: &MemberTable<S>,
    shape: &TableShape,
    successors: &[Option<usize>],
) -> Result {
    let change =
        |how: String| execute(connection, &format!("ALTER TABLE {} {how}", old.quoted()), []);
    let rename =
        |from: &str, to: &str| change(format!("RENAME {} TO {}", quoted(from), quoted(to)));
    // A column moves by way of a spare name, since another may still have its new one.
    let mut spare = Identifiers::new(old.columns().chain(shape.columns.iter().map(|it| &*it.name)));
    let mut sources: Vec<Option<String>> = alloc::vec![None; shape.columns.len()];
    for (column, successor) in old.shape.columns.iter().zip(successors) {
        match successor.filter(|&next| sources[next].is_none()) {
            None => change(format!("DROP {}", quoted(&column.name)))?,
            Some(next) if shape.columns[next].name == column.name => {
                sources[next] = Some(column.name.clone());
            }
            Some(next) => rename(&column.name, sources[next].insert(spare.claim(&column.name)))?,
        }
    }
    shape.columns.iter().zip(sources).try_for_each(|(column, source)| match source {
        None => change(format!("ADD {} {}", quoted(&column.name), column.holds.declared())),
        Some(source) if source != column.name => rename(&source, &column.name),
        Some(_) => Ok(()),
    })
}

/// Rewrites each row that loads only without some field within a JSON column.
pub fn drop_inner_fields<S>(connection: &Connection, table: &MemberTable<S>) -> Result {
    if table.shape.columns.iter().all(|column| column.holds != CellType::Json) {
        return Ok(());
    }
    let mut rows: Vec<(i64, Vec<Cell>)> = Vec::new();
    table.each_row(connection, |key, row: &Row<'_>| {
        if table.decode(key, row).is_err()
            && let Ok(kept) = table.decode_with(key, row, Unknown::Drop)
        {
            rows.push((key, table.shape.encode(&kept.value)?));
        }
        Ok(())
    })?;
    rows.into_iter().try_for_each(|(key, cells)| table.update_fields(connection, key, cells))
}

/// As [`drop_inner_fields`], for the values in `ecs_queue`.
pub fn drop_queued_fields<S: Schema>(connection: &Connection) -> Result {
    let sql = "SELECT position, kind, name, version, value FROM ecs_queue \
               WHERE typeof(version) = 'integer' AND typeof(value) = 'text'";
    let rows: Vec<(i64, String, String, i64, String)> = all(connection, sql, [])?;
    for (position, kind, name, version, json) in rows {
        let member = kind_named(&kind).and_then(|kind| Member::<S>::find(kind, &name).ok());
        let (Some(member), Ok(version)) = (member, u32::try_from(version)) else { continue };
        let parse = |unknown| {
            member.parse_with(version, &mut serde_json::Deserializer::from_str(&json), unknown)
        };
        if let (Err(_), Ok(kept)) = (parse(Unknown::Refuse), parse(Unknown::Drop)) {
            let sql = "UPDATE ecs_queue SET version = ?, value = ? WHERE position = ?";
            execute(connection, sql, (member.version(), to_json(&kept)?, position))?;
        }
    }
    Ok(())
}

/// Gives a table its member's name, in place of one that the member had.
pub fn rename<S>(
    connection: &Connection,
    old: MemberTable<S>,
    names: &mut Identifiers,
) -> Result<MemberTable<S>> {
    let (member, mut name) = (old.member, old.name.to_string());
    // SQLite ignores case, and so refuses a change of case alone.
    if !name.eq_ignore_ascii_case(member.name()) {
        name = names.claim_table(member.name());
        remove_dependents(connection)?;
        execute(
            connection,
            &format!("ALTER TABLE {} RENAME TO {}", old.quoted(), quoted(&name)),
            [],
        )?;
    }
    let sql = "UPDATE ecs_member SET name = ?, table_name = ? WHERE table_name = ?";
    execute(connection, sql, (member.name(), &name, &old.name))?;
    Ok(MemberTable::new(member, name, old.shape, old.version))
}

/// SQLite alters no table while a view or a trigger names a table or a column that has gone. The
/// upgrade makes ours again at its end.
fn remove_dependents(connection: &Connection) -> Result {
    views::remove(connection).and_then(|()| triggers::remove_delete(connection))
}
