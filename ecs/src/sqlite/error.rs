//! Why a database could not be opened, read or written.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};
use std::path::Path;

use rusqlite::ErrorCode;

use crate::save::{SaveError, SaveErrorKind};

pub type Result<T = (), E = DatabaseError> = core::result::Result<T, E>;

/// Why a call on a [`Database`](super::Database) failed. A failed call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DatabaseError(Box<DatabaseErrorData>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct DatabaseErrorData {
    kind: DatabaseErrorKind,
    table: Option<String>,
    row: Option<i64>,
    column: Option<String>,
    message: String,
    refusal: Option<crate::Error>,
}

/// The kinds of [`DatabaseError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DatabaseErrorKind {
    /// The file is something other than a SQLite database, or another program's.
    NotADatabase,
    /// The file is damaged or cut short.
    Corrupt,
    /// The database's format, or the version of a member, is newer than this program's.
    Newer,
    /// The database has rows of a member that the schema lacks.
    UnknownMember,
    /// A member's type has changed with no migration, or its table was altered, renamed or dropped.
    ChangedShape,
    /// A row doesn't fit its member's type, or refers to nothing.
    BadRow,
    /// The rows break a rule, a key or a relation, or lack a resource: see
    /// [`DatabaseError::refusal`].
    Refused,
    /// Nothing has the slug.
    NoSuchSlug,
    /// Something else has the slug.
    DuplicateSlug,
    /// Saving would undo what someone else has written.
    Conflict,
    /// A value can't be written in a way that could be read back.
    Unsaveable,
    /// Another connection kept the database locked for five seconds.
    Busy,
    /// SQLite failed in some other way, as on a full disk.
    Sqlite,
}

impl DatabaseError {
    #[cold]
    pub(super) fn new(kind: DatabaseErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(DatabaseErrorData {
            kind,
            table: None,
            row: None,
            column: None,
            message,
            refusal: None,
        }))
    }

    pub(super) fn bad_row(table: &str, row: i64, column: &str, message: impl Display) -> Self {
        Self::new(DatabaseErrorKind::BadRow, message).in_table(table).in_row(row).in_column(column)
    }

    pub(super) fn in_table(mut self, table: &str) -> Self {
        self.0.table = Some(table.into());
        self
    }

    pub(super) fn in_row(mut self, row: i64) -> Self {
        self.0.row = Some(row);
        self
    }

    pub(super) fn in_column(mut self, column: &str) -> Self {
        self.0.column = Some(column.into());
        self
    }

    /// Names the file in the message, if the fault is with the file as a whole.
    pub(super) fn in_file(self, verb: &str, path: &Path) -> Self {
        use DatabaseErrorKind::{Busy, Corrupt, NotADatabase, Sqlite};
        let kind = self.kind();
        if self.table().is_some() || !matches!(kind, NotADatabase | Corrupt | Busy | Sqlite) {
            return self;
        }
        let message = alloc::format!("can't {verb} {}: {}", path.display(), self.message());
        self.reworded(kind, message)
    }

    pub(super) fn reworded(mut self, kind: DatabaseErrorKind, message: impl Display) -> Self {
        (self.0.kind, self.0.message) = (kind, message.to_string());
        self
    }

    pub(super) fn message(&self) -> &str {
        &self.0.message
    }

    /// What went wrong.
    pub fn kind(&self) -> DatabaseErrorKind {
        self.0.kind
    }

    /// The table at fault, if one is.
    pub fn table(&self) -> Option<&str> {
        self.0.table.as_deref()
    }

    /// The `rowid` of the row at fault. In a component's table, that is its entity's `id`.
    pub fn row(&self) -> Option<i64> {
        self.0.row
    }

    /// The column at fault, if one is.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// The error that a world gave, if one refused the rows.
    pub fn refusal(&self) -> Option<&crate::Error> {
        self.0.refusal.as_ref()
    }
}

impl Display for DatabaseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(table) = self.table() {
            write!(f, "table `{table}`")?;
            self.row().map_or(Ok(()), |row| write!(f, ", row {row}"))?;
            self.column().map_or(Ok(()), |column| write!(f, ", column `{column}`"))?;
            f.write_str(": ")?;
        }
        f.write_str(self.message())
    }
}

impl core::error::Error for DatabaseError {}

// Converts rusqlite's errors. A `From` impl would make rusqlite's version a part of the public API.
pub trait OrFail<T> {
    fn or_fail(self) -> Result<T>;
}

impl<T> OrFail<T> for rusqlite::Result<T> {
    fn or_fail(self) -> Result<T> {
        self.map_err(|error| {
            let kind = match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => DatabaseErrorKind::NotADatabase,
                Some(ErrorCode::DatabaseCorrupt) => DatabaseErrorKind::Corrupt,
                Some(ErrorCode::DatabaseBusy) => DatabaseErrorKind::Busy,
                _ => DatabaseErrorKind::Sqlite,
            };
            DatabaseError::new(kind, error)
        })
    }
}

impl From<SaveError> for DatabaseError {
    fn from(error: SaveError) -> Self {
        let kind = match error.kind() {
            SaveErrorKind::Newer => DatabaseErrorKind::Newer,
            SaveErrorKind::UnknownMember => DatabaseErrorKind::UnknownMember,
            SaveErrorKind::ChangedShape => DatabaseErrorKind::ChangedShape,
            SaveErrorKind::Unsaveable => DatabaseErrorKind::Unsaveable,
            SaveErrorKind::BadValue => DatabaseErrorKind::BadRow,
            _ => DatabaseErrorKind::Refused,
        };
        let mut converted = Self::new(kind, &error);
        converted.0.refusal = (kind == DatabaseErrorKind::Refused).then(|| error.into());
        converted
    }
}

impl From<crate::Error> for DatabaseError {
    fn from(error: crate::Error) -> Self {
        if let crate::Error::Save(error) = error {
            return error.into();
        }
        let mut converted = Self::new(DatabaseErrorKind::Refused, &error);
        converted.0.refusal = Some(error);
        converted
    }
}
