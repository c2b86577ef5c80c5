//! Noticing that an `f64` has become an `f32`, which a column's type doesn't show.
//!
//! A cell doesn't show the change either, since people type numbers that an `f32` must round. So a
//! table's shape records where the type has an `f64`, and the rows are checked when such an `f64`
//! has gone.

use alloc::format;
use alloc::string::String;

use rusqlite::types::{Value as Cell, ValueRef};
use rusqlite::{Connection, Row};
use serde_json::Value as Json;

use super::error::{DatabaseError, DatabaseErrorKind, OrFail, Result};
use super::layout::DatabaseLayout;
use super::shape::{FieldColumn, TableShape};
use super::table::{MemberTable, ValueRow};
use crate::save::MemberKind;

/// Gives a table the `f64`s of the `current` shape, which matches the table's. It fails if loading
/// the rows would then round a number.
pub fn adopt<S>(
    connection: &Connection,
    table: &mut MemberTable<S>,
    current: &TableShape,
) -> Result {
    let narrowed = table.shape.adopt_doubles(current);
    if narrowed.is_empty() {
        return Ok(());
    }
    let check = |entry: ValueRow<S>, row: &Row<'_>| {
        let loaded = table.shape.encode(&entry.value)?;
        narrowed.iter().try_for_each(|&at| check_cell(table, (entry.key, row), at, &loaded[at]))
    };
    table.read(connection, |_| true, check)?;
    table.record_shape(connection)
}

/// Fails if `loaded`, which is what a row's cell has become by loading, has a number rounded.
pub fn check_cell<S>(
    table: &MemberTable<S>,
    (key, row): (i64, &Row<'_>),
    at: usize,
    loaded: &Cell,
) -> Result {
    let column = &table.shape.columns[at];
    let cells = [row.get_ref(at).or_fail()?, loaded.into()];
    let [stored, loaded] = cells.map(|cell| as_json(column, cell));
    let Some(number) = first_rounded(&stored, &loaded) else { return Ok(()) };
    let message = format!(
        "`{}` had an `f64` here, and its type now would round {number:?}; give it a higher `version` and a migration in `from(..)`",
        table.member.name()
    );
    let error = DatabaseError::new(DatabaseErrorKind::ChangedShape, message);
    Err(error.in_table(&table.name).in_row(key).in_column(&column.name))
}

/// Records each table's new `f64`s, before rows are written with them.
pub fn record_all<S>(connection: &Connection, layout: &DatabaseLayout<S>) -> Result {
    let kinds = [MemberKind::Component, MemberKind::Relation, MemberKind::Resource];
    (kinds.into_iter().flat_map(|kind| layout.tables(kind)))
        .filter(|table| table.shape.columns.iter().any(|column| !column.doubles.is_empty()))
        .try_for_each(|table| table.record_shape(connection))
}

/// A cell as JSON. The cell's row has loaded, so only an empty cell can fail to convert.
fn as_json(column: &FieldColumn, cell: ValueRef<'_>) -> Json {
    let mut text = String::new();
    let decoded = column.holds.decode(cell, &mut text);
    decoded.ok().and_then(|()| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// The first number of `stored` that `loaded` has neither with the same digits nor as the same
/// value.
fn first_rounded(stored: &Json, loaded: &Json) -> Option<f64> {
    match (stored, loaded) {
        (Json::Array(stored), Json::Array(loaded)) => {
            stored.iter().zip(loaded).find_map(|(stored, loaded)| first_rounded(stored, loaded))
        }
        (Json::Object(stored), Json::Object(loaded)) => {
            stored.iter().find_map(|(key, stored)| first_rounded(stored, loaded.get(key)?))
        }
        (Json::Number(stored), Json::Number(loaded)) if loaded.is_f64() => {
            let (stored, loaded) = (stored.as_f64()?, loaded.as_f64()?);
            (stored != loaded && stored != f64::from(loaded as f32)).then_some(stored)
        }
        _ => None,
    }
}
