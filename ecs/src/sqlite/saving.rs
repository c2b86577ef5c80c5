//! Saving a world in one transaction. [`save`] and [`overwrite`] each return the next baseline, and
//! the number of rows that they wrote.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use rusqlite::Connection;

use super::baseline::Baseline;
use super::cell::IS_TEMPLATE;
use super::conflict::conflict;
use super::error::Result;
use super::layout::{DatabaseLayout, meta, set_meta};
use super::locate::locate;
use super::read::StoredWorld;
use super::sql::{execute, first, has_rows, pragma};
use super::upgrade::drop_left_out;
use super::write::Writer;
use crate::save::{MemberKind, Scene};
use crate::{Entity, Schema, World};

pub fn save<S: Schema>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    old: &Baseline<S>,
    scene: Scene<S>,
    slugs: &[(Entity, &str)],
) -> Result<(Baseline<S>, u64)> {
    if meta(connection, "saves")?.unwrap_or(0) != old.saves {
        return Err(conflict("the database has a save that this connection hasn't loaded"));
    }
    drop_left_out(connection, layout)?;
    let data_version = pragma(connection, "data_version")?;
    let is_blank = old.saves == 0
        && old.entities.is_empty()
        && old.resources.is_empty()
        && !has_world(connection, layout)?;
    let is_edited = !is_blank && old.data_version != Some(data_version);
    // A row that someone has left half done is no reason to refuse a save.
    let must_load = is_edited && check_loads(connection, layout).is_ok();
    let (baseline, rows) = write(&Writer { connection, layout, old, is_edited }, scene, slugs)?;
    if must_load && let Err(error) = check_loads(connection, layout) {
        let clash =
            conflict(format_args!("the world doesn't go with an edit: {}", error.message()));
        return Err(error.reworded(clash.kind(), clash.message()));
    }
    Ok((Baseline { data_version: (!is_edited).then_some(data_version), ..baseline }, rows))
}

pub fn overwrite<S>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    old: &Baseline<S>,
    scene: Scene<S>,
) -> Result<(Baseline<S>, u64)> {
    drop_left_out(connection, layout)?;
    let (before, mut slugs) = (connection.total_changes(), Vec::new());
    let sql = format!(
        "SELECT slug FROM entity WHERE id = ? AND NOT {IS_TEMPLATE} AND typeof(slug) = 'text'"
    );
    for (entity, _) in &scene.entities {
        let Some((row_ref, _)) = old.entities.get(entity) else { continue };
        slugs.extend(first::<String>(connection, &sql, [row_ref.id])?.map(|slug| (*entity, slug)));
    }
    let slugs: Vec<_> = slugs.iter().map(|(entity, slug)| (*entity, &**slug)).collect();
    clear(connection, layout)?;
    let blank = Baseline {
        saves: meta(connection, "saves")?.unwrap_or(0),
        data_version: Some(pragma(connection, "data_version")?),
        ..Baseline::default()
    };
    let writer = Writer { connection, layout, old: &blank, is_edited: false };
    Ok((write(&writer, scene, &slugs)?.0, connection.total_changes() - before))
}

fn write<S>(
    writer: &Writer<'_, S>,
    scene: Scene<S>,
    slugs: &[(Entity, &str)],
) -> Result<(Baseline<S>, u64)> {
    let (connection, before) = (writer.connection, writer.connection.total_changes());
    let mut baseline = writer.write(scene)?;
    writer.write_slugs(slugs, &baseline.entities)?;
    if connection.total_changes() != before {
        baseline.saves = baseline.saves.wrapping_add(1);
        set_meta(connection, "saves", baseline.saves)?;
    }
    Ok((baseline, connection.total_changes() - before))
}

fn has_world<S>(connection: &Connection, layout: &DatabaseLayout<S>) -> Result<bool> {
    let sql = format!("SELECT id FROM entity WHERE NOT {IS_TEMPLATE}");
    let entity = first::<i64>(connection, &sql, [])?;
    let mut resources = layout.tables(MemberKind::Resource);
    resources.try_fold(entity.is_some(), |any, table| Ok(any || has_rows(connection, &table.name)?))
}

fn check_loads<S: Schema>(connection: &Connection, layout: &DatabaseLayout<S>) -> Result {
    let stored = StoredWorld::read(connection, layout)?;
    World::from_scene(&stored.scene).map(drop).map_err(|error| locate(error, layout, &stored))
}

/// Deletes the stored world, and leaves the templates.
fn clear<S>(connection: &Connection, layout: &DatabaseLayout<S>) -> Result {
    for table in layout.tables(MemberKind::Relation).chain(layout.tables(MemberKind::Resource)) {
        execute(connection, &format!("DELETE FROM {}", table.quoted()), [])?;
    }
    execute(connection, &format!("DELETE FROM entity WHERE NOT {IS_TEMPLATE}"), [])?;
    execute(connection, "UPDATE entity SET handle = NULL WHERE handle IS NOT NULL", [])?;
    for table in layout.tables(MemberKind::Component) {
        let sql =
            format!("DELETE FROM {} WHERE entity NOT IN (SELECT id FROM entity)", table.quoted());
        execute(connection, &sql, [])?;
    }
    execute(connection, "DELETE FROM ecs_queue", [])
}
