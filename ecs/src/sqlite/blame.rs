//! Tracing a world's refusal back to a row.

use alloc::format;
use alloc::string::ToString;

use super::error::DatabaseError;
use super::layout::Layout;
use super::read::{Listed, Stored};
use crate::save::MemberKind;
use crate::{Entity, Error};

/// For a refusal of one row's components.
pub fn blame_row<S>(error: Error, layout: &Layout<S>, row: &Listed) -> DatabaseError {
    let table = match error {
        Error::Requires { component, .. }
        | Error::Excludes { component, .. }
        | Error::DuplicateKey { component, .. } => {
            layout.tables(MemberKind::Component).find(|table| table.member.name() == component)
        }
        _ => None,
    };
    let error =
        DatabaseError::from(error).in_table(table.map_or("entity", |it| &it.name)).in_row(row.id);
    let Some(slug) = &row.slug else { return error };
    error.clone().reworded(error.kind(), format_args!("in `{slug}`: {}", error.message()))
}

/// For a refusal of the whole scene.
pub fn blame<S>(error: Error, layout: &Layout<S>, stored: &Stored<S>) -> DatabaseError {
    let row_of = |entity: Entity| {
        let mut rows = stored.scene.entities.iter().zip(&stored.rows);
        rows.find(|((handle, _), _)| *handle == entity).map(|(_, row)| row)
    };
    let entity = match error {
        Error::Requires { entity, .. }
        | Error::Excludes { entity, .. }
        | Error::DuplicateKey { entity, .. } => entity,
        _ => None,
    };
    if let Some(row) = entity.and_then(row_of) {
        return blame_row(error, layout, row);
    }
    let message = error.to_string();
    let mut links = stored.scene.links.iter().zip(&stored.links);
    let link = links.find(|&(&(member, from, to), _)| match &error {
        Error::Cycle { relation, source, target } => {
            (member.name(), from, to) == (*relation, *source, *target)
        }
        // A link that is one too many is told only in words.
        Error::Save(error) => {
            error.member() == Some(member.name()) && message.contains(&format!(" {from} to {to} "))
        }
        _ => false,
    });
    let error = DatabaseError::from(error);
    let Some(((member, ..), (row, _))) = link else { return error };
    error.in_table(&layout.table(*member).name).in_row(*row).in_column("target")
}
