//! Writing a set of templates, with their children.

use alloc::format;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;

use super::read::read_all;
use super::trees::{CHILDREN, LINKS, REFERENCES, clear, create_tables, has_tables, in_place};
use crate::Schema;
use crate::save::MemberKind;
use crate::sqlite::baseline::value_state;
use crate::sqlite::error::{DatabaseError, DatabaseErrorKind, Result};
use crate::sqlite::layout::DatabaseLayout;
use crate::sqlite::read::entity_rows;
use crate::sqlite::shape::to_json;
use crate::sqlite::sql::{all, execute};
use crate::sqlite::write::slug_taken;
use crate::template::{Template, Templates};

pub fn write_all<S: Schema>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    templates: &Templates<S>,
) -> Result {
    let (all, had_trees) = (with_children(templates)?, has_tables(connection)?);
    // A template that is replaced may lose a child to which another stored template refers.
    let must_read = had_trees && read_all(connection, layout).is_ok();
    let mut only_children = if had_trees { in_place(connection)? } else { HashSet::new() };
    let mut ids = HashMap::new();
    for template in &all {
        let (id, is_new) = write_components(connection, layout, template)?;
        if !templates.contains(template.name()) {
            only_children.extend(is_new.then_some(id));
        } else if only_children.remove(&id) {
            execute(
                connection,
                &format!("UPDATE {CHILDREN} SET in_place = 0 WHERE child = ?"),
                [id],
            )?;
        }
        ids.insert(template.name(), id);
    }
    if !had_trees {
        let mut parts = all.iter().map(|template| template.parts());
        if parts.all(|it| it.children.len() + it.links.len() + it.references.len() == 0) {
            return Ok(());
        }
        create_tables(connection)?;
    }
    all.iter().try_for_each(|template| write_tree(connection, template, &ids, &only_children))?;
    delete_orphans(connection, &only_children)?;
    if must_read { read_all(connection, layout).map(drop) } else { Ok(()) }
}

/// The set's templates, and then those that are only their children, each once.
fn with_children<S>(templates: &Templates<S>) -> Result<Vec<&Template<S>>> {
    let mut all = Vec::from_iter(templates.iter());
    let mut by_name: HashMap<_, _> =
        all.iter().map(|&template| (template.name(), template)).collect();
    let mut next = 0;
    while let Some(template) = all.get(next).copied() {
        for child in template.parts().children.iter().map(|child| &child.template) {
            match by_name.insert(child.name(), child) {
                None => all.push(child),
                Some(other) if other == child => {}
                Some(_) => {
                    let message =
                        format_args!("two different templates are named `{}`", child.name());
                    return Err(DatabaseError::new(DatabaseErrorKind::DuplicateSlug, message));
                }
            }
        }
        next += 1;
    }
    Ok(all)
}

/// Gives a template a row with its components. It returns the row's id, and whether the row is new.
fn write_components<S>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    template: &Template<S>,
) -> Result<(i64, bool)> {
    let slug = template.name();
    let (id, is_new) = match entity_rows(connection, "WHERE slug = ?", [slug])?.pop() {
        Some(row) if row.is_template => (row.id, false),
        Some(row) => return Err(slug_taken(slug, row.id)),
        None => {
            execute(connection, "INSERT INTO entity (slug, template) VALUES (?, 1)", [slug])?;
            (connection.last_insert_rowid(), true)
        }
    };
    layout.tables(MemberKind::Component).try_for_each(|table| {
        match [template.own(), template.shared()].map(|record| value_state(record, table.member)) {
            [Some(own), _] => table.put(connection, id, own, false),
            [_, Some(shared)] => table.put(connection, id, shared, true),
            [None, None] => table.delete(connection, id),
        }
    })?;
    Ok((id, is_new))
}

/// Replaces a template's children, links and references.
fn write_tree<S>(
    connection: &Connection,
    template: &Template<S>,
    ids: &HashMap<&str, i64>,
    only_children: &HashSet<i64>,
) -> Result {
    let (id, parts) = (ids[template.name()], template.parts());
    clear(connection, id)?;
    let sql = format!(
        "INSERT INTO {CHILDREN} (template, relation, child, name, in_place) VALUES (?, ?, ?, ?, ?)"
    );
    for child in &parts.children {
        let row = ids[child.template.name()];
        execute(
            connection,
            &sql,
            (id, child.relation.name(), row, &child.name, only_children.contains(&row)),
        )?;
    }
    let sql = format!(
        "INSERT INTO {LINKS} (template, relation, up, down, version, data) VALUES (?, ?, ?, ?, ?, ?)"
    );
    for link in &parts.links {
        let (up, down) = (link.target.up as i64, to_json(&link.target.down)?);
        let data = link.data.as_ref().map(to_json).transpose()?;
        let version = data.is_some().then(|| link.relation.version());
        execute(connection, &sql, (id, link.relation.name(), up, down, version, data))?;
    }
    let sql = format!("INSERT INTO {REFERENCES} (template, up, down) VALUES (?, ?, ?)");
    let mut paths = parts.references.iter();
    paths.try_for_each(|path| execute(connection, &sql, (id, path.up as i64, to_json(&path.down)?)))
}

/// Deletes the children that were written in place and have no parent any more.
fn delete_orphans(connection: &Connection, only_children: &HashSet<i64>) -> Result {
    let sql = format!(
        "SELECT template, child, template IN (SELECT id FROM entity) FROM {CHILDREN} \
         WHERE typeof(template) = 'integer' AND typeof(child) = 'integer'"
    );
    let (mut children, mut parents) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, usize>::new());
    let mut orphans = Vec::new();
    for (parent, child, exists) in all::<(i64, i64, bool)>(connection, &sql, [])? {
        // A parent that was deleted by hand has left its rows here.
        orphans.extend((!exists && !children.contains_key(&parent)).then_some(parent));
        children.entry(parent).or_default().push(child);
        *parents.entry(child).or_default() += 1;
    }
    orphans.extend(only_children.iter().filter(|id| !parents.contains_key(*id)));
    while let Some(orphan) = orphans.pop() {
        clear(connection, orphan)?;
        execute(
            connection,
            "DELETE FROM entity WHERE id = ? AND lower(template) IN ('1', 'true')",
            [orphan],
        )?;
        for child in children.remove(&orphan).unwrap_or_default() {
            let left = parents.entry(child).or_default();
            *left -= 1;
            orphans.extend((*left == 0 && only_children.contains(&child)).then_some(child));
        }
    }
    Ok(())
}
