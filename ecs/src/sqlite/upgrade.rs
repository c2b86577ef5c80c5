//! Making a database fit the schema: creating missing tables, and migrating tables of older
//! versions.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;
use rusqlite::{Connection, Row};

use super::error::{DatabaseError, DatabaseErrorKind as Kind, OrFail, Result};
use super::layout::{DatabaseLayout, LeftOut, kind_name, kind_named, meta, set_meta};
use super::names::{Identifiers, quoted};
use super::shape::{TableShape, to_json};
use super::sql::{all, execute, first, has_rows};
use super::table::{MemberTable, own_columns};
use super::{alter, doubles, triggers, views};
use crate::Schema;
use crate::save::{Member, MemberKind, Unknown, Value};

/// The latest version of the layout. A release opens that and all earlier ones, and raises a
/// database's version only as far as it must: to 2 for a relation with `data` or `track`, and to 3 for
/// a template with children, links or references.
pub const FORMAT: u32 = 3;

/// The tables that every database has. With `AUTOINCREMENT` no id is used twice, so a remembered id
/// never finds an unrelated entity.
const OWN_TABLES: [(&str, &str); 4] = [
    ("ecs_meta", "key TEXT PRIMARY KEY, value"),
    (
        "ecs_member",
        "kind TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, \
         table_name TEXT NOT NULL UNIQUE, shape JSON TEXT NOT NULL, PRIMARY KEY (kind, name)",
    ),
    (
        "ecs_queue",
        "position INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, \
         version INTEGER NOT NULL, value JSON TEXT NOT NULL",
    ),
    (
        "entity",
        "id INTEGER PRIMARY KEY AUTOINCREMENT, slug TEXT UNIQUE, \
         template BOOLEAN NOT NULL DEFAULT 0, handle TEXT UNIQUE, position INTEGER",
    ),
];

/// Makes the database fit the schema, and returns its layout. It writes nothing to a database that
/// fits already.
pub fn upgrade<S: Schema>(connection: &Connection, unknown: Unknown) -> Result<DatabaseLayout<S>> {
    check_format(connection)?;
    let mut relations = Member::<S>::all().filter(|member| member.kind() == MemberKind::Relation);
    let needed =
        if relations.any(|it| it.link_default().is_some() || it.is_tracked()) { 2 } else { 1 };
    if meta(connection, "format")? < Some(needed) {
        set_meta(connection, "format", needed)?;
    }
    let mut left_out = Vec::new();
    let mut stored = stored_tables::<S>(connection, unknown, &mut left_out)?;
    check_queue::<S>(connection, unknown, &mut left_out)?;
    if unknown == Unknown::Drop {
        left_out.drain(..).try_for_each(|member| remove_rows(connection, &member))?;
        alter::drop_queued_fields::<S>(connection)?;
    }
    let taken: Vec<(String,)> = all(connection, "SELECT name FROM sqlite_schema", [])?;
    let (mut names, mut tables) = (Identifiers::new(taken.iter().map(|it| &it.0)), Vec::new());
    for member in Member::<S>::all().filter(|member| member.kind() != MemberKind::Event) {
        let shape = match member.kind() {
            MemberKind::Relation if member.link_default().is_none() => TableShape::default(),
            kind => TableShape::of(member, own_columns(kind)),
        };
        tables.push(match stored.remove(&member) {
            Some((old, name)) if was_named(member, &name) => {
                migrate(connection, alter::rename(connection, old, &mut names)?, shape, unknown)?
            }
            Some((old, _)) => migrate(connection, old, shape, unknown)?,
            None => create(connection, member, names.claim_table(member.name()), shape)?,
        });
    }
    let layout = DatabaseLayout::new(tables, left_out);
    views::refresh(connection, &layout)?;
    triggers::refresh_delete(connection, &layout, &layout.left_out)?;
    Ok(layout)
}

/// Deletes the rows of members that are no longer saved, which a save would leave out of date.
pub fn drop_left_out<S>(connection: &Connection, layout: &DatabaseLayout<S>) -> Result {
    if layout.left_out.is_empty() {
        return Ok(());
    }
    layout.left_out.iter().try_for_each(|member| remove_rows(connection, member))?;
    triggers::refresh_delete(connection, layout, &[])
}

fn remove_rows(connection: &Connection, member: &LeftOut) -> Result {
    let sql = "DELETE FROM ecs_queue WHERE (kind, name) = (?, ?)";
    match &member.table {
        Some(table) => remove(connection, table),
        None => execute(connection, sql, (kind_name(member.kind), &member.name)),
    }
}

/// Whether a table has this name. A view doesn't count, since reading a view can take forever.
fn is_table(connection: &Connection, name: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE";
    Ok(first::<i64>(connection, sql, [name])?.is_some())
}

fn check_format(connection: &Connection) -> Result {
    let foreign = |why: &str| {
        DatabaseError::new(
            Kind::NotADatabase,
            format_args!("this is not a database of worlds: {why}"),
        )
    };
    if !is_table(connection, "ecs_meta")? {
        if is_table(connection, "entity")? {
            return Err(foreign("it has a table `entity`, but no `ecs_meta`"));
        }
        for (name, columns) in OWN_TABLES {
            execute(connection, &format!("CREATE TABLE {name} ({columns})"), [])?;
        }
        triggers::add_insert(connection)?;
        return set_meta(connection, "format", 1);
    }
    match meta::<rusqlite::types::Value>(connection, "format")? {
        Some(rusqlite::types::Value::Integer(format)) if format > FORMAT.into() => {
            let message = format_args!(
                "the database has format {format}, which is newer than this program's {FORMAT}"
            );
            return Err(DatabaseError::new(Kind::Newer, message));
        }
        Some(rusqlite::types::Value::Integer(1..)) => {}
        _ => return Err(foreign("`ecs_meta` has no `format`")),
    }
    for (name, _) in OWN_TABLES {
        if !is_table(connection, name)? {
            return Err(DatabaseError::new(Kind::Corrupt, "it is missing").in_table(name));
        }
    }
    Ok(())
}

/// A table, and its member's name as the database has it.
type StoredTable<S> = (MemberTable<S>, String);

/// The stored tables of the schema's saved members. Any other table is added to `left_out`, or is
/// refused.
fn stored_tables<S: Schema>(
    connection: &Connection,
    unknown: Unknown,
    left_out: &mut Vec<LeftOut>,
) -> Result<HashMap<Member<S>, StoredTable<S>>> {
    let sql = "SELECT rowid, kind, name, version, table_name, shape FROM ecs_member";
    let rows: Vec<(i64, String, String, i64, String, String)> = all(connection, sql, [])?;
    let mut tables = HashMap::new();
    for (row, kind, name, version, table, shape) in rows {
        let bad =
            |column| DatabaseError::bad_row("ecs_member", row, column, "no release writes this");
        let kind = kind_named(&kind)
            .filter(|kind| *kind != MemberKind::Event)
            .ok_or_else(|| bad("kind"))?;
        let version = u32::try_from(version).map_err(|_| bad("version"))?;
        let shape = serde_json::from_str(&shape).map_err(|_| bad("shape"))?;
        if OWN_TABLES.iter().any(|(own, _)| own.eq_ignore_ascii_case(&table)) {
            return Err(bad("table_name"));
        }
        let exists = is_table(connection, &table)?;
        match Member::<S>::resolve(kind, &name, unknown) {
            Ok(None) if exists => left_out.push(LeftOut { kind, name, table: Some(table) }),
            Ok(Some(_)) | Err(_) if !exists => {
                let message = format_args!(
                    "it held `{name}`, but was renamed or dropped; put it back, or give up its rows with `DELETE FROM ecs_member WHERE rowid = {row}`"
                );
                return Err(DatabaseError::new(Kind::ChangedShape, message).in_table(&table));
            }
            Ok(Some(member)) => {
                let mut kept = (MemberTable::new(member, table, shape, version), name);
                if let Some(other) = tables.remove(&member) {
                    kept = only_one_with_rows(connection, [other, kept])?;
                }
                tables.insert(member, kept);
            }
            Err(error) if has_rows(connection, &table)? => {
                return Err(DatabaseError::from(error).in_table(&table));
            }
            _ => remove(connection, &table)?,
        }
    }
    Ok(tables)
}

/// Of two tables that are now one member's, this keeps one and removes the other, which must be empty.
fn only_one_with_rows<S>(
    connection: &Connection,
    mut tables: [StoredTable<S>; 2],
) -> Result<StoredTable<S>> {
    if has_rows(connection, &tables[1].0.name)? {
        tables.reverse();
    }
    let [kept, (other, other_name)] = tables;
    if has_rows(connection, &other.name)? {
        let message = format_args!(
            "`{}` and `{other_name}` are both `{}` now, and both have rows; move them into one table, or remove a `was`",
            kept.1,
            other.member.name()
        );
        return Err(DatabaseError::new(Kind::ChangedShape, message).in_table(&other.name));
    }
    remove(connection, &other.name).map(|()| kept)
}

fn check_queue<S: Schema>(
    connection: &Connection,
    unknown: Unknown,
    left_out: &mut Vec<LeftOut>,
) -> Result {
    let members: Vec<(String, String)> =
        all(connection, "SELECT DISTINCT kind, name FROM ecs_queue", [])?;
    for (kind, name) in members {
        let Some(kind) = kind_named(&kind) else { continue };
        let member = Member::<S>::resolve(kind, &name, unknown);
        let member = member.map_err(|error| DatabaseError::from(error).in_table("ecs_queue"))?;
        let has_lost_data = |member: Member<S>| {
            kind == MemberKind::Relation
                && unknown == Unknown::Drop
                && member.link_default().is_none()
        };
        match member.filter(|&member| !has_lost_data(member)) {
            None => left_out.push(LeftOut { kind, name, table: None }),
            Some(member) if was_named(member, &name) => {
                let sql = "UPDATE ecs_queue SET name = ? WHERE (kind, name) = (?, ?)";
                execute(connection, sql, (member.name(), kind_name(kind), &name))?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn migrate<S>(
    connection: &Connection,
    mut old: MemberTable<S>,
    shape: TableShape,
    unknown: Unknown,
) -> Result<MemberTable<S>> {
    let (member, version) = (old.member, old.version);
    let (name, current) = (member.name(), member.version());
    let refuse = |kind, message: String| Err(DatabaseError::new(kind, message).in_table(&old.name));
    let is_relation = member.kind() == MemberKind::Relation;
    let has_lost_data = is_relation && !old.has_link_values && !old.shape.columns.is_empty();
    if version > current && !has_lost_data {
        let message = format!(
            "`{name}` was saved at version {version}, which is newer than this program's {current}"
        );
        return refuse(Kind::Newer, message);
    }
    check_columns(connection, &old)?;
    if version == current && old.shape.matches(&shape) {
        if unknown == Unknown::Drop {
            alter::drop_inner_fields(connection, &old)?;
        }
        return doubles::adopt(connection, &mut old, &shape).map(|()| old);
    }

    if has_lost_data && unknown != Unknown::Drop && has_rows(connection, &old.name)? {
        let message = format!(
            "the links of `{name}` were saved with data, and the relation has none now; give it `data` again, or open with `Unknown::Drop`"
        );
        return refuse(Kind::ChangedShape, message);
    }
    let has_gained_data = old.has_link_values && old.shape.columns.is_empty();
    if has_lost_data || has_gained_data {
        let default = member.link_default().transpose()?;
        return move_links(connection, old, shape, |_, _, _| Ok(default.clone()));
    }
    if is_relation && !old.has_link_values {
        return Err(alter::needs_migration(&old, &shape));
    } else if version == current && has_rows(connection, &old.name)? {
        return alter::alter(connection, old, shape, unknown);
    }
    if is_relation {
        return move_links(connection, old, shape, |old, key, row| {
            Ok(Some(old.decode_with(key, row, unknown)?.value))
        });
    }
    let mut rows = Vec::new();
    old.each_row(connection, |key, row| {
        old.decode_with(key, row, unknown).map(|it| rows.push(it))
    })?;
    remove(connection, &old.name)?;
    let table = create(connection, member, old.name, shape)?;
    for row in rows {
        table.put(connection, row.key, (&row.value, row.enabled), row.shared)?;
    }
    Ok(table)
}

/// Moves a relation's links into a new table, each with the value that `value_of` gives its row.
fn move_links<S>(
    connection: &Connection,
    old: MemberTable<S>,
    shape: TableShape,
    value_of: impl Fn(&MemberTable<S>, i64, &Row<'_>) -> Result<Option<Value<S>>>,
) -> Result<MemberTable<S>> {
    let mut rows = Vec::new();
    old.read_links(connection, |key, row| {
        let [source, target, position] =
            ["source", "target", "position"].map(|it| row.get(it).or_fail());
        rows.push(([source?, target?, position?], value_of(&old, key, row)?));
        Ok(())
    })?;
    remove(connection, &old.name)?;
    let table = create(connection, old.member, old.name, shape)?;
    for (own, value) in rows {
        table.put_link(connection, own, value.as_ref())?;
    }
    Ok(table)
}

/// Fails if a column is missing or was added by hand. An added column's data would never load, and
/// would be lost with its row.
fn check_columns<S>(connection: &Connection, table: &MemberTable<S>) -> Result {
    let found: Vec<(String,)> =
        all(connection, "SELECT name FROM pragma_table_xinfo(?)", [&table.name])?;
    let found: BTreeSet<_> = found.into_iter().map(|it| it.0).collect();
    let expected = table.columns().map(String::from).collect();
    let Some(column) = found.symmetric_difference(&expected).next() else { return Ok(()) };
    let why =
        if found.contains(column) { "has no such field" } else { "needs it, but it is missing" };
    let error =
        DatabaseError::new(Kind::ChangedShape, format_args!("`{}` {why}", table.member.name()));
    Err(error.in_table(&table.name).in_column(column))
}

fn create<S>(
    connection: &Connection,
    member: Member<S>,
    name: String,
    shape: TableShape,
) -> Result<MemberTable<S>> {
    let sql =
        "INSERT INTO ecs_member (kind, name, version, table_name, shape) VALUES (?, ?, ?, ?, ?)";
    execute(
        connection,
        sql,
        (kind_name(member.kind()), member.name(), member.version(), &name, to_json(&shape)?),
    )?;
    let table = MemberTable::new(member, name, shape, member.version());
    table.create(connection).map(|()| table)
}

fn remove(connection: &Connection, table: &str) -> Result {
    execute(connection, &format!("DROP TABLE IF EXISTS {}", quoted(table)), [])?;
    execute(connection, "DELETE FROM ecs_member WHERE table_name = ?", [table])
}

fn was_named<S>(member: Member<S>, name: &str) -> bool {
    name != member.name() && member.earlier_names().contains(&name)
}
