//! Reading rows into records and scenes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Row};
use serde::Deserialize;

use super::baseline::{Baseline, RowRef};
use super::cell::{EMPTY, flag_or};
use super::error::{DatabaseError, DatabaseErrorKind, OrFail, Result};
use super::layout::{DatabaseLayout, kind_named, meta, parse_outline};
use super::sql::each_row;
use super::table::{MemberTable, RESOURCE_ROW, ValueRow};
use super::vacancies;
use crate::save::{Member, MemberKind, Record, Scene, Unknown, Value};
use crate::{Entity, Schema};

/// A row of `entity`.
pub struct EntityRow {
    pub id: i64,
    pub slug: Option<String>,
    pub is_template: bool,
    pub handle: Option<Entity>,
    position: Option<i64>,
}

/// The world that a database holds.
pub struct StoredWorld<S> {
    pub scene: Scene<S>,
    /// The row of each of the scene's entities.
    pub rows: Vec<EntityRow>,
    /// The `rowid` and the position of each of the scene's links.
    pub links: Vec<(i64, Option<i64>)>,
    outline: String,
    saves: i64,
}

/// Reads a cell of a row that starts with its `rowid`.
pub fn cell<T: FromSql>(table: &str, row: &Row<'_>, column: &str) -> Result<T> {
    cell_of(table, row.get(0).or_fail()?, row, column)
}

/// Reads a cell of the row with this `rowid`.
fn cell_of<T: FromSql>(table: &str, id: i64, row: &Row<'_>, column: &str) -> Result<T> {
    let cell = row.get_ref(column).or_fail()?;
    T::column_result(cell).map_err(|_| {
        DatabaseError::bad_row(
            table,
            id,
            column,
            format_args!("it can't hold this {} value", cell.data_type()),
        )
    })
}

/// As [`cell_of`], for a column where `NULL` or an empty cell means none.
pub fn optional<T: FromSql>(
    table: &str,
    id: i64,
    row: &Row<'_>,
    column: &str,
) -> Result<Option<T>> {
    if row.get_ref(column).or_fail()? == EMPTY { Ok(None) } else { cell_of(table, id, row, column) }
}

/// The rows of `entity` that a clause picks.
pub fn entity_rows(
    connection: &Connection,
    clause: &'static str,
    parameters: impl rusqlite::Params,
) -> Result<Vec<EntityRow>> {
    let sql = format!("SELECT id, slug, template, handle, position FROM entity {clause}");
    let mut all = Vec::new();
    each_row(connection, &sql, parameters, |row| {
        let id = row.get(0).or_fail()?;
        let bad = |column, why: &str| DatabaseError::bad_row("entity", id, column, why);
        let handle = optional("entity", id, row, "handle")?.map(|text| {
            let handle = Entity::deserialize(serde_json::Value::String(text));
            handle.map_err(|_| bad("handle", "expected NULL, or a handle such as `3v1`"))
        });
        all.push(EntityRow {
            id,
            slug: cell("entity", row, "slug")?,
            is_template: flag_or(false, row.get_ref("template").or_fail()?)
                .map_err(|why| bad("template", &why))?,
            handle: handle.transpose()?,
            position: optional("entity", id, row, "position")?,
        });
        Ok(())
    })?;
    Ok(all)
}

pub fn by_slug(connection: &Connection, slug: &str) -> Result<EntityRow> {
    entity_rows(connection, "WHERE slug = ?", [slug])?.pop().ok_or_else(|| {
        DatabaseError::new(
            DatabaseErrorKind::NoSuchSlug,
            format_args!("nothing has the slug `{slug}`"),
        )
    })
}

/// The components of one row of `entity`: the row's own, and then the shared ones.
pub fn records<S>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    row: &EntityRow,
) -> Result<[Record<S>; 2]> {
    let mut records = [Record::new(), Record::new()];
    for table in layout.tables(MemberKind::Component) {
        if let Some(entry) = table.get(connection, row.id)? {
            add(&mut records[usize::from(entry.shared)], table, entry, row.is_template)?;
        }
    }
    Ok(records)
}

fn add<S>(
    record: &mut Record<S>,
    table: &MemberTable<S>,
    entry: ValueRow<S>,
    may_share: bool,
) -> Result {
    let bad = |column, why| Err(DatabaseError::bad_row(&table.name, entry.key, column, why));
    record.insert(entry.value);
    if !entry.enabled && !record.disable(table.member) {
        bad("enabled", "the component has no `toggle`, so it can't be disabled")
    } else if entry.shared && !may_share {
        bad("shared", "only a template can share a component")
    } else {
        Ok(())
    }
}

impl<S: Schema> StoredWorld<S> {
    pub fn read(connection: &Connection, layout: &DatabaseLayout<S>) -> Result<Self> {
        let all = entity_rows(connection, "ORDER BY nullif(position, '') NULLS LAST, id", [])?;
        let (templates, rows): (Vec<_>, Vec<_>) = all.into_iter().partition(|row| row.is_template);
        let templates: HashSet<_> = templates.iter().map(|row| row.id).collect();
        let indices: HashMap<_, _> = rows.iter().map(|row| row.id).zip(0_usize..).collect();
        let index_of = |table: &MemberTable<S>, row, column, id| {
            indices.get(&id).copied().ok_or_else(|| {
                let why = if templates.contains(&id) {
                    "is a template, which can't be linked"
                } else {
                    "doesn't exist"
                };
                DatabaseError::bad_row(
                    &table.name,
                    row,
                    column,
                    format_args!("the entity with the id {id} {why}"),
                )
            })
        };
        let mut stored = Self {
            scene: Scene::default(),
            rows,
            links: Vec::new(),
            outline: meta(connection, "outline")?.unwrap_or_else(|| "{}".into()),
            saves: meta(connection, "saves")?.unwrap_or(0),
        };
        stored.give_handles(connection)?;
        let Self { scene, links, .. } = &mut stored;
        for table in layout.tables(MemberKind::Component) {
            let visit = |entry: ValueRow<S>, _: &Row<'_>| {
                let at = index_of(table, entry.key, "entity", entry.key)?;
                add(&mut scene.entities[at].1, table, entry, false)
            };
            table.read(connection, |id| !templates.contains(&id), visit)?;
        }
        for table in layout.tables(MemberKind::Relation) {
            table.read_links(connection, |id, row| {
                let end = |column| {
                    index_of(table, id, column, cell_of(&table.name, id, row, column)?)
                        .map(|at| scene.entities[at].0)
                };
                let link = (table.member, end("source")?, end("target")?);
                scene.links.push(link);
                if table.has_link_values {
                    scene.link_values.insert(link, table.decode(id, row)?.value);
                }
                links.push((id, optional(&table.name, id, row, "position")?));
                Ok(())
            })?;
        }
        for table in layout.tables(MemberKind::Resource) {
            scene.resources.extend(table.get(connection, RESOURCE_ROW)?.map(|entry| entry.value));
        }
        scene.queued = queued(connection)?;
        Ok(stored)
    }

    /// Fills in the scene's outline, and adds the entities with empty records. A row with no handle
    /// gets an index that was never used, so that no stale handle finds the row.
    fn give_handles(&mut self, connection: &Connection) -> Result {
        #[derive(Deserialize)]
        struct Used {
            #[serde(default)]
            slots: u32,
        }

        let Used { slots } = parse_outline(&self.outline)?;
        let indices = self.rows.iter().filter_map(|row| row.handle).map(Entity::index);
        let mut next = indices.map(|index| index.saturating_add(1)).fold(slots, u32::max);
        let mut taken = HashMap::with_capacity(self.rows.len());
        for row in &self.rows {
            let handle = row.handle.unwrap_or_else(|| {
                let fresh = Entity::from_bits(u64::from(next) << 32 | 1);
                next = next.saturating_add(1);
                fresh.expect("its generation isn't zero")
            });
            if let Some(other) = taken.insert(handle.index(), row.id) {
                let why = format_args!(
                    "row {other} has the index of {handle} too; leave it NULL to get a new one"
                );
                return Err(DatabaseError::bad_row("entity", row.id, "handle", why));
            }
            self.scene.entities.push((handle, Record::new()));
        }
        let mended = vacancies::free_excess(connection, &self.outline, next, &taken)?;
        self.scene.outline = parse_outline(mended.as_ref().unwrap_or(&self.outline))?;
        Ok(())
    }

    pub fn into_baseline(self, data_version: i64) -> Baseline<S> {
        let Scene { entities, links, link_values, resources, queued, .. } = self.scene;
        let indices = self
            .rows
            .iter()
            .map(|row| RowRef { id: row.id, position: row.handle.and(row.position) });
        Baseline {
            entities: entities
                .into_iter()
                .zip(indices)
                .map(|((it, record), at)| (it, (at, record)))
                .collect(),
            handles: Default::default(),
            links: links
                .into_iter()
                .zip(self.links.iter().map(|(_, position)| *position))
                .collect(),
            link_values,
            resources: resources.into_iter().map(|value| (value.member(), value)).collect(),
            queued,
            outline: self.outline,
            saves: self.saves,
            data_version: Some(data_version),
        }
    }
}

fn queued<S: Schema>(connection: &Connection) -> Result<Vec<Value<S>>> {
    const QUEUE: &str = "ecs_queue";
    let (sql, mut all) =
        ("SELECT position, kind, name, version, value FROM ecs_queue ORDER BY 1", Vec::new());
    each_row(connection, sql, [], |row| {
        let id = row.get(0).or_fail()?;
        let locate =
            |error, column| DatabaseError::from(error).in_table(QUEUE).in_row(id).in_column(column);
        let kind = kind_named(&cell::<String>(QUEUE, row, "kind")?);
        let kind =
            kind.ok_or_else(|| DatabaseError::bad_row(QUEUE, id, "kind", "there is no such kind"))?;
        let member = Member::resolve(kind, &cell::<String>(QUEUE, row, "name")?, Unknown::Refuse);
        let Some(member) = member.map_err(|it| locate(it, "name"))? else { return Ok(()) };
        let json: String = cell(QUEUE, row, "value")?;
        let value = member
            .parse(cell(QUEUE, row, "version")?, &mut serde_json::Deserializer::from_str(&json));
        all.push(value.map_err(|error| locate(error, "value"))?);
        Ok(())
    })?;
    Ok(all)
}
