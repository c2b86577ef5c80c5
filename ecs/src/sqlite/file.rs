//! A connection, and the transaction around each call.

use core::time::Duration;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::error::{DatabaseError, DatabaseErrorKind, OrFail, Result};
use super::layout::DatabaseLayout;
use super::sql::pragma;
use super::upgrade::upgrade;
use super::{doubles, triggers};
use crate::Schema;
use crate::save::{Member, Unknown};

/// How long one call waits, in all, for other connections' locks.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

pub struct DatabaseFile<S> {
    path: PathBuf,
    pub connection: Connection,
    pub layout: DatabaseLayout<S>,
    /// SQLite's count of changes to the tables' definitions, as of when the tables last fitted the
    /// layout.
    schema_version: Option<i64>,
}

impl<S: Schema> DatabaseFile<S> {
    pub fn open(path: &Path, unknown: Unknown) -> Result<Self> {
        let connection = Connection::open(literal(path)?).or_fail()?;
        connection.set_prepared_statement_cache_capacity(4 * Member::<S>::all().count() + 32);
        for (option, is_on) in [
            (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
            (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
            // With this option on, the quoted name of a missing column would read as a string.
            (DbConfig::SQLITE_DBCONFIG_DQS_DML, false),
            // Foreign keys aren't needed: a trigger deletes an entity's rows, and a load checks
            // what rows refer to.
            (DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false),
        ] {
            connection.set_db_config(option, is_on).or_fail()?;
        }
        let layout = DatabaseLayout::new([].into(), [].into());
        let mut file = Self { path: path.into(), connection, layout, schema_version: None };
        let mut timeout = LOCK_TIMEOUT;
        // Most databases need no write. A transaction can wait for the write lock only if it asks
        // for the lock at its start, hence the second try.
        let mut prepare = |behavior| file.transact(behavior, unknown, &mut timeout, |_, _| Ok(()));
        let prepared = prepare(TransactionBehavior::Deferred).or_else(|error| match error.kind() {
            DatabaseErrorKind::Busy => prepare(TransactionBehavior::Immediate),
            _ => Err(error),
        });
        prepared.map(|()| file).map_err(|error| error.in_file("open", path))
    }

    pub fn read<T>(
        &mut self,
        call: impl FnOnce(&Connection, &DatabaseLayout<S>) -> Result<T>,
    ) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, Unknown::Refuse, &mut { LOCK_TIMEOUT }, call)
            .map_err(|error| error.in_file("read", &self.path))
    }

    pub fn write<T>(
        &mut self,
        call: impl FnOnce(&Connection, &DatabaseLayout<S>) -> Result<T>,
    ) -> Result<T> {
        // An older database gains the trigger and the `f64`s only on a write, so that a read-only
        // database still opens.
        let call = |connection: &Connection, layout: &DatabaseLayout<S>| {
            triggers::add_insert(connection)?;
            doubles::record_all(connection, layout)?;
            call(connection, layout)
        };
        self.transact(TransactionBehavior::Immediate, Unknown::Refuse, &mut { LOCK_TIMEOUT }, call)
            .map_err(|error| error.in_file("write", &self.path))
    }

    fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        unknown: Unknown,
        timeout: &mut Duration,
        call: impl FnOnce(&Connection, &DatabaseLayout<S>) -> Result<T>,
    ) -> Result<T> {
        let connection = &self.connection;
        // A deferred transaction takes its lock with its first statement.
        let (transaction, found) = waiting(connection, timeout, || {
            let transaction = Transaction::new_unchecked(connection, behavior).or_fail()?;
            pragma(connection, "schema_version").map(|found| (transaction, found))
        })?;
        if self.schema_version != Some(found) {
            self.layout = upgrade(&transaction, unknown)?;
            // An upgrade is undone if the call fails, so the version is kept only if the database
            // needed no upgrade.
            self.schema_version =
                Some(found).filter(|_| pragma(&transaction, "schema_version") == Ok(found));
        }
        let outcome = call(&transaction, &self.layout)?;
        waiting(connection, timeout, || transaction.commit().or_fail()).map(|()| outcome)
    }
}

/// Lets `lock` wait for what is left of `timeout`. No other statement may wait, or each statement
/// that overflows SQLite's cache would wait anew for a reader before it gives up and grows the
/// cache.
fn waiting<T>(
    connection: &Connection,
    timeout: &mut Duration,
    lock: impl FnOnce() -> Result<T>,
) -> Result<T> {
    connection.busy_timeout(*timeout).or_fail()?;
    let start = Instant::now();
    let outcome = lock();
    *timeout = timeout.saturating_sub(start.elapsed());
    connection.busy_timeout(Duration::ZERO).or_fail().and(outcome)
}

/// The path in a form that SQLite takes for a file's, and not for a URI or a temporary database.
fn literal(path: &Path) -> Result<PathBuf> {
    // SQLite would make a temporary file, and every save would be lost.
    if path.as_os_str().is_empty() {
        return Err(DatabaseError::new(DatabaseErrorKind::NotADatabase, "the path is empty"));
    }
    // The bundled SQLite reads URIs whatever the flags say.
    let text = path.to_string_lossy();
    let Some(uri) = text.strip_prefix("file:") else { return Ok(path.into()) };
    // Opening this path would make a new, empty database, which would pass for the one that was
    // meant.
    let meant = uri.split_once('?').map_or(uri, |(file, _)| file);
    if !path.exists() && Path::new(meant).is_file() {
        let message = format_args!("`{text}` is a URI; give the path `{meant}`, or `./{text}`");
        return Err(DatabaseError::new(DatabaseErrorKind::NotADatabase, message));
    }
    Ok(Path::new(".").join(path))
}
