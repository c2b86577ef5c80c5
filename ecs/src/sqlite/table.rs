//! The table of one member, and the statements on that table.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use rusqlite::types::Value as Cell;
use rusqlite::{Connection, Row, params_from_iter};

use super::cell::flag_or;
use super::error::{DatabaseError, OrFail, Result};
use super::names::quoted;
use super::shape::{TableShape, to_json};
use super::sql::{each_row, execute};
use crate::save::{Member, MemberKind, Unknown, Value};

/// The key of a resource's one row.
pub const RESOURCE_ROW: i64 = 1;

/// A value, and whether it is enabled.
pub type ValueState<'a, S> = (&'a Value<S>, bool);

/// A row that has a value.
pub struct ValueRow<S> {
    /// For a link, the `rowid`.
    pub key: i64,
    pub value: Value<S>,
    pub enabled: bool,
    /// Whether the value is among a template's shared components.
    pub shared: bool,
}

pub struct MemberTable<S> {
    pub member: Member<S>,
    pub name: String,
    pub shape: TableShape,
    /// The version of the member in which the rows are written.
    pub version: u32,
    /// Whether the member is a relation with data.
    pub has_link_values: bool,
    /// The statements that read and write rows. Both start with the fields, and `select` goes on with
    /// the key.
    select: String,
    upsert: String,
}

/// The columns that a table has besides its member's fields, the key first.
pub fn own_columns(kind: MemberKind) -> &'static [&'static str] {
    match kind {
        MemberKind::Component => &["entity", "enabled", "shared"],
        MemberKind::Relation => &["source", "target", "position"],
        _ => &["id"],
    }
}

impl<S> MemberTable<S> {
    pub fn new(member: Member<S>, name: String, shape: TableShape, version: u32) -> Self {
        let (has_link_values, [select, upsert]) =
            (member.link_default().is_some(), Default::default());
        let mut table = Self { member, name, shape, version, has_link_values, select, upsert };
        let columns: Vec<_> = table.columns().map(quoted).collect();
        let (name, list, marks) =
            (table.quoted(), columns.join(", "), ["?"].repeat(columns.len()).join(", "));
        if member.kind() == MemberKind::Relation {
            let (fields, own) = columns.split_at(table.shape.columns.len());
            let selected = [fields, &["rowid".into()], own].concat().join(", ");
            table.select = format!("SELECT {selected} FROM {name}");
        } else {
            table.select = format!("SELECT {list} FROM {name}");
        }
        let updates: Vec<_> = columns.iter().map(|it| format!("{it} = excluded.{it}")).collect();
        // Without the alias, a table that is called `excluded` would hide the new row.
        table.upsert = format!(
            "INSERT INTO {name} AS stored ({list}) VALUES ({marks}) ON CONFLICT ({}) DO UPDATE SET {}",
            if member.kind() == MemberKind::Relation { "source, target" } else { table.key() },
            updates.join(", ")
        );
        table
    }

    pub fn quoted(&self) -> String {
        quoted(&self.name)
    }

    /// The names of the fields' columns, and then of the table's [own columns](own_columns).
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        let own = own_columns(self.member.kind()).iter().copied();
        self.shape.columns.iter().map(|column| &*column.name).chain(own)
    }

    fn key(&self) -> &'static str {
        own_columns(self.member.kind())[0]
    }

    fn is_component(&self) -> bool {
        self.member.kind() == MemberKind::Component
    }

    pub fn create(&self, connection: &Connection) -> Result {
        const ENTITY: &str = "REFERENCES entity ON DELETE CASCADE";
        let fields = self.shape.columns.iter();
        let fields: String =
            fields.map(|it| format!(", {} {}", quoted(&it.name), it.holds.declared())).collect();
        let columns = match self.member.kind() {
            MemberKind::Component => format!(
                "entity INTEGER PRIMARY KEY {ENTITY}{fields}, \
                 enabled BOOLEAN NOT NULL DEFAULT 1, shared BOOLEAN NOT NULL DEFAULT 0"
            ),
            // The second constraint is there for its index.
            MemberKind::Relation => format!(
                "source INTEGER NOT NULL {ENTITY}, target INTEGER NOT NULL {ENTITY}{fields}, position INTEGER, \
                 PRIMARY KEY (source, target), UNIQUE (target, source)"
            ),
            _ => format!("id INTEGER PRIMARY KEY CHECK (id = {RESOURCE_ROW}){fields}"),
        };
        execute(connection, &format!("CREATE TABLE {} ({columns})", self.quoted()), [])
    }

    /// Visits each row whose key is wanted, as a value and as cells.
    pub fn read(
        &self,
        connection: &Connection,
        wanted: impl Fn(i64) -> bool,
        mut visit: impl FnMut(ValueRow<S>, &Row<'_>) -> Result,
    ) -> Result {
        self.each_row(connection, |key, row| {
            if wanted(key) { visit(self.decode(key, row)?, row) } else { Ok(()) }
        })
    }

    /// Visits each row: its `rowid`, which is its key, and its cells.
    pub fn each_row(
        &self,
        connection: &Connection,
        mut visit: impl FnMut(i64, &Row<'_>) -> Result,
    ) -> Result {
        each_row(connection, &self.select, [], |row| {
            visit(row.get(self.shape.columns.len()).or_fail()?, row)
        })
    }

    /// Stores the shape in `ecs_member`, unless it is there.
    pub fn record_shape(&self, connection: &Connection) -> Result {
        let sql = "UPDATE ecs_member SET shape = ?1 WHERE table_name = ?2 AND shape != ?1";
        execute(connection, sql, (to_json(&self.shape)?, &self.name))
    }

    /// Replaces the cells of a row's fields.
    pub fn update_fields(&self, connection: &Connection, key: i64, cells: Vec<Cell>) -> Result {
        let fields = self.shape.columns.iter().map(|it| format!("{} = ?", quoted(&it.name)));
        let fields = Vec::from_iter(fields).join(", ");
        if fields.is_empty() {
            return Ok(());
        }
        let sql = format!("UPDATE {} SET {fields} WHERE rowid = ?", self.quoted());
        execute(connection, &sql, params_from_iter(cells.into_iter().chain([key.into()])))
    }

    pub fn get(&self, connection: &Connection, key: i64) -> Result<Option<ValueRow<S>>> {
        let (sql, mut found) = (format!("{} WHERE {} = ?", self.select, self.key()), None);
        each_row(connection, &sql, [key], |row| self.decode(key, row).map(|it| found = Some(it)))?;
        Ok(found)
    }

    /// Visits each link in order: its `rowid`, and its cells.
    pub fn read_links(
        &self,
        connection: &Connection,
        mut visit: impl FnMut(i64, &Row<'_>) -> Result,
    ) -> Result {
        let sql = format!("{} ORDER BY nullif(position, '') NULLS LAST, rowid", self.select);
        each_row(connection, &sql, [], |row| {
            visit(row.get(self.shape.columns.len()).or_fail()?, row)
        })
    }

    /// The row of a link with data, by the ids of its source and its target.
    pub fn get_link(&self, connection: &Connection, ends: [i64; 2]) -> Result<Option<ValueRow<S>>> {
        let (sql, mut found) = (format!("{} WHERE source = ? AND target = ?", self.select), None);
        each_row(connection, &sql, ends, |row| {
            let key = row.get(self.shape.columns.len()).or_fail()?;
            self.decode(key, row).map(|it| found = Some(it))
        })?;
        Ok(found)
    }

    /// Writes a link's row. `own` has its source, its target and its position.
    pub fn put_link(
        &self,
        connection: &Connection,
        own: [Cell; 3],
        value: Option<&Value<S>>,
    ) -> Result {
        let fields = value.map_or(Ok(Vec::new()), |value| self.shape.encode(value));
        let fields = fields.map_err(|error| error.in_table(&self.name))?;
        execute(connection, &self.upsert, params_from_iter(fields.into_iter().chain(own)))
    }

    pub fn decode(&self, key: i64, row: &Row<'_>) -> Result<ValueRow<S>> {
        self.decode_with(key, row, Unknown::Refuse)
    }

    pub fn decode_with(&self, key: i64, row: &Row<'_>, unknown: Unknown) -> Result<ValueRow<S>> {
        let value = self.shape.decode((self.member, self.version), row, unknown);
        let value = value.map_err(|error| error.in_table(&self.name).in_row(key))?;
        if !self.is_component() {
            return Ok(ValueRow { key, value, enabled: true, shared: false });
        }
        let state = |after_key, column, default| {
            let cell = row.get_ref(self.shape.columns.len() + after_key).or_fail()?;
            flag_or(default, cell)
                .map_err(|why| DatabaseError::bad_row(&self.name, key, column, why))
        };
        let (enabled, shared) = (state(1, "enabled", true)?, state(2, "shared", false)?);
        Ok(ValueRow { key, value, enabled, shared })
    }

    pub fn put(
        &self,
        connection: &Connection,
        key: i64,
        (value, enabled): ValueState<'_, S>,
        shared: bool,
    ) -> Result {
        let mut cells = self.shape.encode(value).map_err(|error| error.in_table(&self.name))?;
        cells.push(Cell::Integer(key));
        if self.is_component() {
            cells.extend([enabled, shared].map(Cell::from));
        }
        execute(connection, &self.upsert, params_from_iter(cells))
    }

    pub fn delete(&self, connection: &Connection, key: i64) -> Result {
        execute(
            connection,
            &format!("DELETE FROM {} WHERE {} = ?", self.quoted(), self.key()),
            [key],
        )
    }
}
