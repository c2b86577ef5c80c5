//! Running statements.

use alloc::format;
use alloc::vec::Vec;

use rusqlite::{Connection, Row};

use super::error::{OrFail, Result};
use super::names::quoted;

/// Calls `visit` for each row of a query.
pub fn each_row(
    connection: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    mut visit: impl FnMut(&Row<'_>) -> Result,
) -> Result {
    let mut statement = connection.prepare_cached(sql).or_fail()?;
    let mut rows = statement.query(parameters).or_fail()?;
    while let Some(row) = rows.next().or_fail()? {
        visit(row)?;
    }
    Ok(())
}

/// The first column of a query's first row.
pub fn first<T: rusqlite::types::FromSql>(
    connection: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
) -> Result<Option<T>> {
    let mut statement = connection.prepare_cached(sql).or_fail()?;
    let mut rows = statement.query(parameters).or_fail()?;
    rows.next().or_fail()?.map(|row| row.get(0)).transpose().or_fail()
}

pub fn execute(connection: &Connection, sql: &str, parameters: impl rusqlite::Params) -> Result {
    connection.prepare_cached(sql).or_fail()?.execute(parameters).map(drop).or_fail()
}

pub fn has_rows(connection: &Connection, table: &str) -> Result<bool> {
    Ok(first::<i64>(connection, &format!("SELECT 1 FROM {}", quoted(table)), [])?.is_some())
}

/// Each row of a query, as a tuple.
pub fn all<T>(
    connection: &Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
{
    let mut statement = connection.prepare_cached(sql).or_fail()?;
    statement
        .query_map(parameters, |row| row.try_into())
        .or_fail()?
        .collect::<Result<_, _>>()
        .or_fail()
}

pub fn pragma(connection: &Connection, name: &'static str) -> Result<i64> {
    Ok(first(connection, &format!("PRAGMA {name}"), [])?.unwrap_or_default())
}
