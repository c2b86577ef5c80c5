//! Writing the rows in which a scene differs from the baseline.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;

use super::baseline::{Baseline, LinkValueMap, RowRef, StoredLink, is_same, value_state};
use super::conflict::{check_exists, check_link, check_row, check_unchanged, conflict};
use super::error::{DatabaseError, DatabaseErrorKind, Result};
use super::layout::{DatabaseLayout, kind_name, set_meta};
use super::positions::renumber;
use super::shape::to_json;
use super::sql::{execute, first};
use super::table::{RESOURCE_ROW, ValueState};
use crate::Entity;
use crate::save::{Member, MemberKind, Record, Scene, Value};

type StoredEntities<S> = HashMap<Entity, (RowRef, Record<S>)>;

pub struct Writer<'a, S> {
    pub connection: &'a Connection,
    pub layout: &'a DatabaseLayout<S>,
    pub old: &'a Baseline<S>,
    /// Whether the rows may differ from the baseline. If so, each row is checked before it is
    /// written.
    pub is_edited: bool,
}

impl<S> Writer<'_, S> {
    /// Writes the scene, and returns the next baseline, which still has the old baseline's `saves`
    /// and `data_version`.
    pub fn write(&self, scene: Scene<S>) -> Result<Baseline<S>> {
        self.unlink(&scene.links)?;
        self.despawn(&scene.entities)?;
        let entities = self.write_entities(scene.entities)?;
        let links = self.link(&scene.links, &scene.link_values, &entities)?;
        for value in &scene.resources {
            let old = self.old.resources.get(&value.member());
            let change = [old, Some(value)].map(|value| value.map(|value| (value, true)));
            self.write_row(value.member(), RESOURCE_ROW, change)?;
        }
        self.write_queue(&scene.queued)?;
        let outline = to_json(&scene.outline)?;
        if outline != self.old.outline {
            set_meta(self.connection, "outline", &outline)?;
        }
        let resources = scene.resources.into_iter().map(|value| (value.member(), value)).collect();
        let Baseline { saves, data_version, .. } = *self.old;
        Ok(Baseline {
            entities,
            handles: Default::default(),
            links,
            link_values: scene.link_values,
            resources,
            queued: scene.queued,
            outline,
            saves,
            data_version,
        })
    }

    fn unlink(&self, kept: &[StoredLink<S>]) -> Result {
        let kept: HashSet<_> = kept.iter().collect();
        for link @ (member, source, target) in
            self.old.links.keys().filter(|link| !kept.contains(link))
        {
            let table = self.layout.table(*member);
            let ends = [source, target].map(|end| self.old.entities[end].0.id);
            if self.is_edited && table.has_link_values {
                check_link(self.connection, table, ends, [self.old.link_values.get(link), None])?;
            }
            let table = table.quoted();
            execute(
                self.connection,
                &format!("DELETE FROM {table} WHERE source = ? AND target = ?"),
                ends,
            )?;
        }
        Ok(())
    }

    fn despawn(&self, kept: &[(Entity, Record<S>)]) -> Result {
        let kept: HashSet<_> = kept.iter().map(|(entity, _)| *entity).collect();
        let mut gone: Vec<_> =
            self.old.entities.iter().filter(|(it, _)| !kept.contains(*it)).collect();
        gone.sort_unstable_by_key(|(_, (row_ref, _))| row_ref.id);
        for (_, (row_ref, record)) in gone {
            if self.is_edited {
                check_unchanged(self.connection, self.layout, row_ref.id, record)?;
            }
            execute(self.connection, "DELETE FROM entity WHERE id = ?", [row_ref.id])?;
        }
        Ok(())
    }

    fn write_entities(&self, entities: Vec<(Entity, Record<S>)>) -> Result<StoredEntities<S>> {
        let olds: Vec<_> =
            entities.iter().map(|(entity, _)| self.old.entities.get(entity)).collect();
        let positions: Vec<_> = olds.iter().map(|old| old.and_then(|old| old.0.position)).collect();
        let (mut written, nothing) = (HashMap::with_capacity(entities.len()), Record::new());
        for (((entity, record), old), position) in
            entities.into_iter().zip(olds).zip(renumber(&positions))
        {
            let id = self.put_entity(entity, old.map(|old| old.0), position)?;
            self.write_record(id, old.map_or(&nothing, |old| &old.1), &record)?;
            written.insert(entity, (RowRef { id, position: Some(position) }, record));
        }
        Ok(written)
    }

    /// Inserts or updates the entity's row in `entity`, and returns the row's id.
    fn put_entity(&self, entity: Entity, old: Option<RowRef>, position: i64) -> Result<i64> {
        match old {
            Some(old) if old.position == Some(position) => Ok(old.id),
            Some(RowRef { id, .. }) => {
                let sql = "UPDATE entity SET handle = ?, position = ? WHERE id = ?";
                execute(self.connection, sql, (entity.to_string(), position, id)).map(|()| id)
            }
            None => {
                // The handle may be on a row that someone has made into a template.
                let (sql, handle) = ("SELECT id FROM entity WHERE handle = ?", entity.to_string());
                if self.is_edited
                    && let Some(row) = first(self.connection, sql, [&handle])?
                {
                    let error = conflict(format_args!("the world has another entity {entity}"));
                    return Err(error.in_table("entity").in_row(row).in_column("handle"));
                }
                execute(
                    self.connection,
                    "INSERT INTO entity (handle, position) VALUES (?, ?)",
                    (handle, position),
                )?;
                let id = self.connection.last_insert_rowid();
                if self.is_edited {
                    // Someone may have written rows for this id, meaning to add the entity next.
                    check_unchanged(self.connection, self.layout, id, &Record::new())?;
                }
                Ok(id)
            }
        }
    }

    fn write_record(&self, id: i64, old: &Record<S>, new: &Record<S>) -> Result {
        if old == new {
            return Ok(());
        }
        let members = new.iter().chain(old.iter().filter(|(it, _)| new.get(it.member()).is_none()));
        members.map(|(value, _)| value.member()).try_for_each(|member| {
            self.write_row(member, id, [old, new].map(|record| value_state(record, member)))
        })
    }

    fn write_row(
        &self,
        member: Member<S>,
        key: i64,
        [old, new]: [Option<ValueState<'_, S>>; 2],
    ) -> Result {
        if is_same(old, new) {
            return Ok(());
        }
        let table = self.layout.table(member);
        if self.is_edited {
            if member.kind() == MemberKind::Component && new.is_some() {
                check_exists(self.connection, key)?;
            }
            check_row(self.connection, table, key, [old, new])?;
        }
        match new {
            Some(new) => table.put(self.connection, key, new, false),
            None => table.delete(self.connection, key),
        }
    }

    fn link(
        &self,
        links: &[StoredLink<S>],
        values: &LinkValueMap<S>,
        entities: &StoredEntities<S>,
    ) -> Result<HashMap<StoredLink<S>, Option<i64>>> {
        let mut written = HashMap::with_capacity(links.len());
        for links in links.chunk_by(|one, next| one.0 == next.0) {
            let table = self.layout.table(links[0].0);
            let update = format!(
                "UPDATE {} SET position = ?3 WHERE source = ?1 AND target = ?2",
                table.quoted()
            );
            let olds: Vec<_> = links.iter().map(|link| self.old.links.get(link).copied()).collect();
            let positions = renumber(&olds.iter().map(|old| old.flatten()).collect::<Vec<_>>());
            for ((&link, old), position) in links.iter().zip(olds).zip(positions) {
                written.insert(link, Some(position));
                let change = [self.old.link_values.get(&link), values.get(&link)];
                let [before, after] = change.map(|value| value.map(|value| (value, true)));
                let has_only_moved = old.is_some() && is_same(before, after);
                if has_only_moved && old == Some(Some(position)) {
                    continue;
                }
                let [source, target] = [link.1, link.2].map(|end| entities[&end].0.id);
                if has_only_moved {
                    execute(self.connection, &update, [source, target, position])?;
                    continue;
                }
                if self.is_edited {
                    [source, target]
                        .into_iter()
                        .try_for_each(|id| check_exists(self.connection, id))?;
                    if table.has_link_values {
                        check_link(self.connection, table, [source, target], change)?;
                    }
                }
                table.put_link(
                    self.connection,
                    [source, target, position].map(Into::into),
                    change[1],
                )?;
            }
        }
        Ok(written)
    }

    fn write_queue(&self, queued: &[Value<S>]) -> Result {
        let old = &self.old.queued;
        if old.len() == queued.len()
            && old.iter().zip(queued).all(|(old, new)| old.is_equivalent(new))
        {
            return Ok(());
        }
        execute(self.connection, "DELETE FROM ecs_queue", [])?;
        queued.iter().try_for_each(|value| {
            let sql = "INSERT INTO ecs_queue (kind, name, version, value) VALUES (?, ?, ?, ?)";
            let member = value.member();
            execute(
                self.connection,
                sql,
                (kind_name(member.kind()), member.name(), member.version(), to_json(value)?),
            )
        })
    }

    /// Gives entities their slugs. `entities` are the entities that were just written.
    pub fn write_slugs(&self, slugs: &[(Entity, &str)], entities: &StoredEntities<S>) -> Result {
        let mut rows = Vec::new();
        for &(entity, slug) in slugs {
            let dead = crate::Error::NoSuchEntity { entity, component: None };
            let id = entities.get(&entity).ok_or(dead)?.0.id;
            check_exists(self.connection, id)?;
            // All the old slugs are cleared first, so that two entities can swap slugs.
            execute(
                self.connection,
                "UPDATE entity SET slug = NULL WHERE id = ? AND slug != ?",
                (id, slug),
            )?;
            rows.push((id, slug));
        }
        for (id, slug) in rows {
            match first(self.connection, "SELECT id FROM entity WHERE slug = ?", [slug])? {
                None => {
                    execute(self.connection, "UPDATE entity SET slug = ? WHERE id = ?", (slug, id))?
                }
                Some(holder) if holder == id => {}
                Some(holder) => return Err(slug_taken(slug, holder)),
            }
        }
        Ok(())
    }
}

pub fn slug_taken(slug: &str, holder: i64) -> DatabaseError {
    let error = DatabaseError::new(
        DatabaseErrorKind::DuplicateSlug,
        format_args!("the slug `{slug}` is taken"),
    );
    error.in_table("entity").in_row(holder).in_column("slug")
}
