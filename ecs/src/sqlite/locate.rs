//! Finding the row that caused a world's error.

use super::error::DatabaseError;
use super::layout::DatabaseLayout;
use super::read::{EntityRow, StoredWorld};
use crate::save::Record;
use crate::{Entity, Error};

/// Locates a world's error about `record`, which holds the components of `row`.
pub fn locate_in_row<S>(
    error: Error,
    layout: &DatabaseLayout<S>,
    row: &EntityRow,
    record: &Record<S>,
) -> DatabaseError {
    let member = match error {
        Error::Requires { component, .. }
        | Error::Excludes { component, .. }
        | Error::DuplicateKey { component, .. } => {
            let members = record.iter().map(|(value, _)| value.member());
            only(members.filter(|member| member.display_name() == Some(component)))
        }
        _ => None,
    };
    let table = member.map_or("entity", |member| &layout.table(member).name);
    let error = DatabaseError::from(error).in_table(table).in_row(row.id);
    let Some(slug) = &row.slug else { return error };
    error.clone().reworded(error.kind(), format_args!("in `{slug}`: {}", error.message()))
}

/// Locates a world's error about the whole scene.
pub fn locate<S>(
    error: Error,
    layout: &DatabaseLayout<S>,
    stored: &StoredWorld<S>,
) -> DatabaseError {
    let row_of = |entity: Entity| {
        let mut rows = stored.scene.entities.iter().zip(&stored.rows);
        rows.find(|((handle, _), _)| *handle == entity)
    };
    let entity = match error {
        Error::Requires { entity, .. }
        | Error::Excludes { entity, .. }
        | Error::DuplicateKey { entity, .. } => entity,
        _ => None,
    };
    if let Some(((_, record), row)) = entity.and_then(row_of) {
        return locate_in_row(error, layout, row, record);
    }
    let (relation, ends) = match &error {
        Error::Cycle { relation, source, target } => (Some(*relation), Some((*source, *target))),
        Error::Save(error) => (error.member(), error.link()),
        _ => (None, None),
    };
    let links = stored.scene.links.iter().zip(&stored.links);
    let link = only(links.filter(|&(&(member, source, target), _)| {
        member.display_name() == relation && Some((source, target)) == ends
    }));
    let error = DatabaseError::from(error);
    let Some(((member, ..), (row, _))) = link else { return error };
    error.in_table(&layout.table(*member).name).in_row(*row).in_column("target")
}

/// The only candidate, if there is exactly one. Two members can have one display name, and it is
/// better to name neither than the wrong one.
fn only<T>(mut candidates: impl Iterator<Item = T>) -> Option<T> {
    candidates.next().filter(|_| candidates.next().is_none())
}
