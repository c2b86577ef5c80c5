//! Templates, which are rows of `entity` that no world holds.

use rusqlite::Connection;

use super::baseline::value_state;
use super::error::{DatabaseError, DatabaseErrorKind, Result};
use super::layout::DatabaseLayout;
use super::read::{EntityRow, by_slug, entity_rows, records};
use super::sql::execute;
use super::write::slug_taken;
use crate::Schema;
use crate::save::{MemberKind, Record};
use crate::template::{Template, Templates};

pub fn read_one<S: Schema>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    slug: &str,
) -> Result<Template<S>> {
    let row = by_slug(connection, slug)?;
    if !row.is_template {
        let message = format_args!("`{slug}` is an entity, and no template");
        return Err(DatabaseError::new(DatabaseErrorKind::NoSuchSlug, message));
    }
    add(&mut Templates::new(), layout, &row, records(connection, layout, &row)?)
}

pub fn read_all<S: Schema>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
) -> Result<Templates<S>> {
    let mut templates = Templates::new();
    // The clause also picks a row whose flag is bad, so that the row is reported.
    let clause = "WHERE lower(template) NOT IN ('0', 'false', '') ORDER BY id";
    for row in entity_rows(connection, clause, [])? {
        add(&mut templates, layout, &row, records(connection, layout, &row)?)?;
    }
    Ok(templates)
}

pub fn add<S: Schema>(
    templates: &mut Templates<S>,
    layout: &DatabaseLayout<S>,
    row: &EntityRow,
    [own, shared]: [Record<S>; 2],
) -> Result<Template<S>> {
    let nameless = || DatabaseError::bad_row("entity", row.id, "slug", "a template needs one");
    let added = templates.add(row.slug.as_deref().ok_or_else(nameless)?, own, shared);
    added.cloned().map_err(|error| {
        let mut tables = layout.tables(MemberKind::Component);
        let table = tables.find(|table| error.field() == Some(table.member.name()));
        let error = DatabaseError::new(DatabaseErrorKind::Refused, error);
        error.in_table(table.map_or("entity", |table| &table.name)).in_row(row.id)
    })
}

pub fn write<S>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    template: &Template<S>,
) -> Result {
    let slug = template.name();
    let id = match entity_rows(connection, "WHERE slug = ?", [slug])?.pop() {
        Some(row) if row.is_template => row.id,
        Some(row) => return Err(slug_taken(slug, row.id)),
        None => {
            execute(connection, "INSERT INTO entity (slug, template) VALUES (?, 1)", [slug])?;
            connection.last_insert_rowid()
        }
    };
    layout.tables(MemberKind::Component).try_for_each(|table| {
        match [template.own(), template.shared()].map(|record| value_state(record, table.member)) {
            [Some(own), _] => table.put(connection, id, own, false),
            [_, Some(shared)] => table.put(connection, id, shared, true),
            [None, None] => table.delete(connection, id),
        }
    })
}
