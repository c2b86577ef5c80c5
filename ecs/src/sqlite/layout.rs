//! The tables of a database, once they fit the schema.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;
use rusqlite::Connection;
use rusqlite::types::FromSql;
use serde::de::DeserializeOwned;

use super::error::{DatabaseError, DatabaseErrorKind, Result};
use super::sql::{execute, first};
use super::table::MemberTable;
use crate::save::{Member, MemberKind};

pub struct DatabaseLayout<S> {
    /// The members' tables, in the order of the schema.
    tables: Vec<MemberTable<S>>,
    indices: HashMap<Member<S>, usize>,
    pub left_out: Vec<LeftOut>,
}

/// A member that has become transient or external. The member's rows stay until the next save.
pub struct LeftOut {
    pub kind: MemberKind,
    pub name: String,
    /// The member's table. `None` stands for the member's rows in `ecs_queue`.
    pub table: Option<String>,
}

impl<S> DatabaseLayout<S> {
    pub fn new(tables: Vec<MemberTable<S>>, left_out: Vec<LeftOut>) -> Self {
        let indices = tables.iter().map(|table| table.member).zip(0..).collect();
        Self { tables, indices, left_out }
    }

    /// The table of a member. It panics for an event, which has no table.
    pub fn table(&self, member: Member<S>) -> &MemberTable<S> {
        &self.tables[self.indices[&member]]
    }

    pub fn tables(&self, kind: MemberKind) -> impl Iterator<Item = &MemberTable<S>> {
        self.tables.iter().filter(move |table| table.member.kind() == kind)
    }
}

pub fn meta<T: FromSql>(connection: &Connection, key: &str) -> Result<Option<T>> {
    first(connection, "SELECT value FROM ecs_meta WHERE key = ?", [key])
}

pub fn set_meta(connection: &Connection, key: &str, value: impl rusqlite::ToSql) -> Result {
    execute(connection, "INSERT OR REPLACE INTO ecs_meta (key, value) VALUES (?, ?)", (key, value))
}

/// Reads the JSON of the outline, or of a part of the outline.
pub fn parse_outline<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|why| {
        let message = format_args!("the `outline` is damaged: {why}");
        DatabaseError::new(DatabaseErrorKind::Corrupt, message).in_table("ecs_meta")
    })
}

/// How the database spells each kind.
const KINDS: [(MemberKind, &str); 4] = [
    (MemberKind::Component, "component"),
    (MemberKind::Relation, "relation"),
    (MemberKind::Resource, "resource"),
    (MemberKind::Event, "event"),
];

pub fn kind_name(kind: MemberKind) -> &'static str {
    KINDS.iter().find(|(known, _)| *known == kind).expect("every kind is listed").1
}

pub fn kind_named(name: &str) -> Option<MemberKind> {
    KINDS.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
}
