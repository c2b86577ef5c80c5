//! Converting one field between its JSON and the cell that SQLite stores.

use alloc::format;
use alloc::string::String;
use core::fmt::Write;

use rusqlite::types::{Value as Cell, ValueRef};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CellType {
    Boolean,
    Integer,
    Real,
    Text,
    /// Any other value, as JSON. A string is stored without its quotes, unless it could then be
    /// mistaken for JSON.
    Json,
}

impl CellType {
    pub fn declared(self) -> &'static str {
        match self {
            Self::Boolean => "BOOLEAN",
            Self::Integer => "INTEGER",
            Self::Real => "REAL",
            Self::Text => "TEXT",
            Self::Json => "JSON TEXT",
        }
    }

    /// The cell for a JSON value, or `None` if the value is of another type than the column.
    pub fn encode(self, json: &str) -> Option<Cell> {
        let string = || serde_json::from_str::<String>(json).ok();
        // A number's column would round text that looks like a number, but leaves a blob alone.
        let exactly = || is_number(json).then(|| Cell::Blob(json.into()));
        match (self, json) {
            (Self::Boolean, _) => json.parse::<bool>().ok().map(Cell::from),
            (Self::Integer, _) => json.parse().ok().map(Cell::Integer).or_else(exactly),
            (Self::Real, "-0.0") => exactly(),
            (Self::Real, "\"NaN\"") => string().map(Cell::Text),
            (Self::Real, "\"inf\"") => Some(Cell::Real(f64::INFINITY)),
            (Self::Real, "\"-inf\"") => Some(Cell::Real(f64::NEG_INFINITY)),
            (Self::Real, _) => json.parse().ok().map(Cell::Real),
            (Self::Text, _) => string().map(Cell::Text),
            (Self::Json, _) => Some(Cell::Text(
                string().filter(|text| is_bare(text)).unwrap_or_else(|| json.into()),
            )),
        }
    }

    /// Appends exactly one JSON value to `json`, whatever the cell holds.
    pub fn decode(self, cell: ValueRef<'_>, json: &mut String) -> Result<(), String> {
        let mut push =
            |value: &dyn core::fmt::Display| write!(json, "{value}").map_err(|_| String::new());
        let text = |bytes| str::from_utf8(bytes).map_err(|_| String::from("the text isn't UTF-8"));
        match (self, cell) {
            (_, ValueRef::Null) => push(&"null"),
            (Self::Boolean, _) => push(&flag(cell)?),
            (_, ValueRef::Integer(number)) => push(&number),
            (_, ValueRef::Real(number)) if number.is_finite() => push(&format_args!("{number:?}")),
            (_, ValueRef::Real(number)) => push(&format_args!("\"{number}\"")),
            (Self::Json, ValueRef::Text(bytes)) if !is_bare(text(bytes)?) => {
                check_json(text(bytes)?)
                    .map_err(|error| format!("it isn't valid JSON: {error}"))?;
                push(&text(bytes)?)
            }
            (_, ValueRef::Text(bytes)) => push(&serde_json::Value::from(text(bytes)?)),
            (Self::Integer | Self::Real, ValueRef::Blob(bytes))
                if text(bytes).is_ok_and(is_number) =>
            {
                push(&text(bytes)?)
            }
            (_, ValueRef::Blob(_)) => Err(format!("expected {}, found a blob", self.declared())),
        }
    }
}

/// What a spreadsheet exports in place of `NULL`.
pub const EMPTY: ValueRef<'static> = ValueRef::Text(b"");

/// The condition in SQL that a row of `entity` is a template, as [`flag`] reads it.
pub const IS_TEMPLATE: &str = "lower(template) IN ('1', 'true')";

fn flag(cell: ValueRef<'_>) -> Result<bool, String> {
    match cell {
        ValueRef::Integer(number @ (0 | 1)) => Ok(number == 1),
        ValueRef::Text(text) if text.eq_ignore_ascii_case(b"false") => Ok(false),
        ValueRef::Text(text) if text.eq_ignore_ascii_case(b"true") => Ok(true),
        _ => Err("expected 0 or 1".into()),
    }
}

/// Reads a boolean column that has a default. An empty cell stands for the default.
pub fn flag_or(default: bool, cell: ValueRef<'_>) -> Result<bool, String> {
    if cell == EMPTY { Ok(default) } else { flag(cell) }
}

fn check_json(text: &str) -> serde_json::Result<IgnoredAny> {
    serde_json::from_str(text)
}

fn is_number(text: &str) -> bool {
    text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        && check_json(text).is_ok()
}

/// Whether this text in a JSON column is a string without its quotes.
fn is_bare(text: &str) -> bool {
    !text.trim_start().starts_with(['{', '[', '"']) && check_json(text).is_err()
}
