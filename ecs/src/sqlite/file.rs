//! A connection, and the transaction around each call.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::error::{DatabaseError, DatabaseErrorKind, OrFail, Result};
use super::layout::Layout;
use super::sql::pragma;
use super::upgrade::upgrade;
use crate::Schema;
use crate::save::{Member, Unknown};

pub struct File<S> {
    pub connection: Connection,
    pub layout: Layout<S>,
    /// SQLite's count of changes to the tables' definitions, when they last fitted the layout.
    schema_version: Option<i64>,
}

impl<S: Schema> File<S> {
    pub fn open(path: &Path, unknown: Unknown) -> Result<Self> {
        // SQLite would make a temporary file, and every save would be lost.
        if path.as_os_str().is_empty() {
            return Err(DatabaseError::new(DatabaseErrorKind::NotADatabase, "the path is empty"));
        }
        let connection = Connection::open(path).or_fail()?;
        connection.set_prepared_statement_cache_capacity(4 * Member::<S>::all().count() + 32);
        for (option, is_on) in [
            (DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true),
            (DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false),
            // Else a missing column reads as its own name.
            (DbConfig::SQLITE_DBCONFIG_DQS_DML, false),
            // A trigger deletes an entity's rows, and a load checks what they refer to.
            (DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false),
        ] {
            connection.set_db_config(option, is_on).or_fail()?;
        }
        let mut file = Self { connection, layout: Layout::new([].into()), schema_version: None };
        // Most databases need no write. One that does can wait for its lock only from the start.
        let mut prepare = |behavior| file.transact(behavior, unknown, |_, _| Ok(()));
        prepare(TransactionBehavior::Deferred).or_else(|error| match error.kind() {
            DatabaseErrorKind::Busy => prepare(TransactionBehavior::Immediate),
            _ => Err(error),
        })?;
        Ok(file)
    }

    pub fn read<T>(
        &mut self,
        call: impl FnOnce(&Connection, &Layout<S>) -> Result<T>,
    ) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, Unknown::Refuse, call)
    }

    pub fn write<T>(
        &mut self,
        call: impl FnOnce(&Connection, &Layout<S>) -> Result<T>,
    ) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, Unknown::Refuse, call)
    }

    fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        unknown: Unknown,
        call: impl FnOnce(&Connection, &Layout<S>) -> Result<T>,
    ) -> Result<T> {
        let transaction = Transaction::new(&mut self.connection, behavior).or_fail()?;
        let found = pragma(&transaction, "schema_version")?;
        if self.schema_version != Some(found) {
            self.layout = upgrade(&transaction, unknown)?;
            // An upgrade is undone if the call fails, so only a database that needed none is known.
            self.schema_version =
                Some(found).filter(|_| pragma(&transaction, "schema_version") == Ok(found));
        }
        let outcome = call(&transaction, &self.layout)?;
        transaction.commit().or_fail().map(|()| outcome)
    }
}
