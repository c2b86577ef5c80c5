//! Reading templates, each after its children.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, Row};

use super::trees::{CHILDREN, LINKS, REFERENCES, has_tables, in_place};
use crate::Schema;
use crate::save::{Member, MemberKind, Unknown};
use crate::sqlite::error::{DatabaseError, DatabaseErrorKind, OrFail, Result};
use crate::sqlite::layout::DatabaseLayout;
use crate::sqlite::read::{EntityRow, cell, entity_rows, optional, records};
use crate::sqlite::sql::each_row;
use crate::template::{
    EntityPath, Template, TemplateChild, TemplateError, TemplateLink, TemplateParts, Templates,
};

pub fn read_one<S: Schema>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
    row: &EntityRow,
) -> Result<Template<S>> {
    if !row.is_template {
        let message = format_args!(
            "`{}` is an entity, and no template",
            row.slug.as_deref().unwrap_or_default()
        );
        return Err(DatabaseError::new(DatabaseErrorKind::NoSuchSlug, message));
    }
    TemplateReader::new(connection, layout)?.read(row)
}

pub fn read_all<S: Schema>(
    connection: &Connection,
    layout: &DatabaseLayout<S>,
) -> Result<Templates<S>> {
    let (mut reader, mut templates) = (TemplateReader::new(connection, layout)?, Templates::new());
    let only_children = if reader.has_trees { in_place(connection)? } else { HashSet::new() };
    // The clause also picks a row whose flag is bad, so that the row is reported.
    let clause = "WHERE lower(template) NOT IN ('0', 'false', '') ORDER BY id";
    for row in
        entity_rows(connection, clause, [])?.iter().filter(|it| !only_children.contains(&it.id))
    {
        templates.insert(reader.read(row)?).map_err(|error| refused(layout, row.id, error))?;
    }
    Ok(templates)
}

fn refused<S>(layout: &DatabaseLayout<S>, id: i64, error: TemplateError) -> DatabaseError {
    let mut tables = layout.tables(MemberKind::Component);
    let table = tables.find(|table| error.field() == Some(table.member.name()));
    let error = DatabaseError::new(DatabaseErrorKind::Refused, error);
    error.in_table(table.map_or("entity", |table| &table.name)).in_row(id)
}

struct TemplateReader<'a, S> {
    connection: &'a Connection,
    layout: &'a DatabaseLayout<S>,
    has_trees: bool,
    /// Each template that has been reached, by its id. It is `None` until its children are read.
    reached: HashMap<i64, Option<Template<S>>>,
}

struct ChildRow<S> {
    position: i64,
    relation: Member<S>,
    child: i64,
    name: Option<String>,
}

/// A template that waits for the last of its `unread` children.
struct UnfinishedTemplate<S> {
    id: i64,
    name: String,
    parts: TemplateParts<S>,
    unread: Vec<ChildRow<S>>,
}

impl<'a, S: Schema> TemplateReader<'a, S> {
    fn new(connection: &'a Connection, layout: &'a DatabaseLayout<S>) -> Result<Self> {
        Ok(Self { connection, layout, has_trees: has_tables(connection)?, reached: HashMap::new() })
    }

    /// This doesn't recurse, since a tree can be as deep as it is large.
    fn read(&mut self, root: &EntityRow) -> Result<Template<S>> {
        let mut chain = Vec::new();
        if !self.reached.contains_key(&root.id) {
            chain.push(self.start(root)?);
        }
        while let Some(mut last) = chain.pop() {
            let Some(row) = last.unread.pop() else {
                let template = Template::from_parts(&last.name, last.parts);
                let template = template.map_err(|error| refused(self.layout, last.id, error))?;
                self.reached.insert(last.id, Some(template));
                continue;
            };
            let bad = |why: &str| DatabaseError::bad_row(CHILDREN, row.position, "child", why);
            match self.reached.get(&row.child) {
                Some(None) => {
                    return Err(bad(&format!("the template `{}` contains itself", last.name)));
                }
                Some(Some(template)) => {
                    let mut child = TemplateChild::new(row.relation, template.clone());
                    child.name = row.name;
                    last.parts.children.push(child);
                    chain.push(last);
                }
                None => {
                    let child = entity_rows(self.connection, "WHERE id = ?", [row.child])?.pop();
                    let missing = || bad(&format!("no template has the id {}", row.child));
                    let child =
                        self.start(&child.filter(|it| it.is_template).ok_or_else(missing)?)?;
                    last.unread.push(row);
                    chain.extend([last, child]);
                }
            }
        }
        Ok(self.reached[&root.id].clone().expect("it has been read"))
    }

    /// Reads all of a template but its children's own rows.
    fn start(&mut self, row: &EntityRow) -> Result<UnfinishedTemplate<S>> {
        let (id, mut parts, mut unread) = (row.id, TemplateParts::default(), Vec::new());
        self.reached.insert(id, None);
        [parts.own, parts.shared] = records(self.connection, self.layout, row)?;
        let nameless = || DatabaseError::bad_row("entity", id, "slug", "a template needs one");
        let name = row.slug.clone().ok_or_else(nameless)?;
        self.each(CHILDREN, id, |position, row| {
            let Some(relation) = relation(CHILDREN, position, row)? else { return Ok(()) };
            let (child, name) = (cell(CHILDREN, row, "child")?, cell(CHILDREN, row, "name")?);
            unread.push(ChildRow { position, relation, child, name });
            Ok(())
        })?;
        unread.reverse();
        self.each(LINKS, id, |position, row| link(position, row).map(|it| parts.links.extend(it)))?;
        self.each(REFERENCES, id, |position, row| {
            path(REFERENCES, position, row).map(|path| parts.references.push(path))
        })?;
        Ok(UnfinishedTemplate { id, name, parts, unread })
    }

    /// Visits a template's rows of one table in order, each with its `position`.
    fn each(
        &self,
        table: &str,
        template: i64,
        mut visit: impl FnMut(i64, &Row<'_>) -> Result,
    ) -> Result {
        if !self.has_trees {
            return Ok(());
        }
        let sql = format!("SELECT rowid, * FROM {table} WHERE template = ? ORDER BY 1");
        each_row(self.connection, &sql, [template], |row| visit(row.get(0).or_fail()?, row))
    }
}

/// A row's relation, or `None` if that has become transient.
fn relation<S: Schema>(table: &str, position: i64, row: &Row<'_>) -> Result<Option<Member<S>>> {
    let name: String = cell(table, row, "relation")?;
    Member::resolve(MemberKind::Relation, &name, Unknown::Refuse).map_err(|error| {
        DatabaseError::from(error).in_table(table).in_row(position).in_column("relation")
    })
}

fn path(table: &str, position: i64, row: &Row<'_>) -> Result<EntityPath> {
    let down = serde_json::from_str(&cell::<String>(table, row, "down")?).map_err(|_| {
        DatabaseError::bad_row(
            table,
            position,
            "down",
            r#"expected a list of names, such as `["axe"]`"#,
        )
    })?;
    Ok(EntityPath { up: cell::<u32>(table, row, "up")? as usize, down })
}

fn link<S: Schema>(position: i64, row: &Row<'_>) -> Result<Option<TemplateLink<S>>> {
    let Some(relation) = relation::<S>(LINKS, position, row)? else { return Ok(None) };
    let version = optional(LINKS, position, row, "version")?.unwrap_or(relation.version());
    let data = optional::<String>(LINKS, position, row, "data")?.map(|json| {
        let value = relation.parse(version, &mut serde_json::Deserializer::from_str(&json));
        value.map_err(|error| {
            DatabaseError::from(error).in_table(LINKS).in_row(position).in_column("data")
        })
    });
    let mut link = TemplateLink::new(relation, path(LINKS, position, row)?);
    link.data = data.transpose()?;
    Ok(Some(link))
}
