//! One entity's components and links, as text.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};

use super::labels::labels;
use super::text_table::Align::Left;
use super::text_table::{TextTable, joined};
use crate::collections::End;
use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::VTables;
use crate::raw::{ColumnSlice, ComponentInfo, IdleStorage, Printer, Schema, World};

/// The components and links of one entity. The view displays as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityView {
    /// The entity's handle.
    pub entity: Entity,
    /// The entity's components in the order of the schema, disabled ones too.
    pub components: Vec<ComponentView>,
    /// The links of each relation that the entity takes part in.
    pub links: Vec<LinksView>,
}

/// One component of an [`EntityView`]. It displays as its cell in a [`Sheet`](super::Sheet).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentView {
    /// The component's name.
    pub name: String,
    /// What the component's `Debug` prints, less a struct's own name and brackets: `x: 1.0, y:
    /// 2.0`. `None` if the component has no `Debug`.
    pub value: Option<String>,
    /// False if the component is toggled off.
    pub enabled: bool,
}

/// The links of one relation in an [`EntityView`], in their order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinksView {
    /// The relation's name.
    pub name: String,
    /// The entities that this one links to.
    pub targets: Vec<Entity>,
    /// The entities that link to this one.
    pub sources: Vec<Entity>,
    /// The data of the link to each of `targets`, printed as a [component's](ComponentView::value)
    /// is. It is empty if the relation has no data, or the data has no `Debug`.
    pub target_values: Vec<String>,
    /// The same for each of `sources`.
    pub source_values: Vec<String>,
}

impl<S: Schema> World<S> {
    /// One entity in full.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchEntity`].
    pub fn inspect(&self, entity: Entity) -> Result<EntityView, Error> {
        let at = self.storage().slots().find(entity);
        Ok(Viewer::new(self).entity(at.ok_or(Error::NoSuchEntity { entity, component: None })?))
    }
}

/// A world that nothing is writing, and the name and the printer of each of its components.
pub(super) struct Viewer<'w> {
    pub storage: IdleStorage<'w>,
    pub labels: Vec<String>,
    printers: Vec<Option<&'static Printer>>,
}

impl<'w> Viewer<'w> {
    pub fn new<S: Schema>(world: &'w World<S>) -> Self {
        let printers = VTables::components(S::PRINTERS).collect();
        Self { storage: world.idle(), labels: labels(S::MODULES), printers }
    }

    #[inline]
    pub fn entity(&self, at: Location) -> EntityView {
        let all = 0..self.labels.len();
        let links = |relation| {
            let targets: Vec<_> = self.across(relation, End::Source, at).collect();
            let sources: Vec<_> = self.across(relation, End::Target, at).collect();
            let is_linked = !(targets.is_empty() && sources.is_empty());
            is_linked.then(|| LinksView {
                name: self.labels[relation].clone(),
                targets,
                sources,
                target_values: self.link_values(relation, End::Source, at),
                source_values: self.link_values(relation, End::Target, at),
            })
        };
        EntityView {
            entity: self.storage.slots().handle(at.index),
            components: all.clone().filter_map(|index| self.component(index, at)).collect(),
            links: all.filter_map(links).collect(),
        }
    }

    /// The entities at the other end of the links that have the entity at `at` as their `end`.
    /// There are none if `index` is a component's.
    #[inline]
    pub fn across(&self, index: usize, end: End, at: Location) -> impl Iterator<Item = Entity> {
        let links = self.storage.store(index).links().into_iter();
        let others = links.flat_map(move |links| links.across(end, at.index));
        others.map(|other| self.storage.slots().handle(other))
    }

    #[inline]
    fn link_values(&self, relation: usize, end: End, at: Location) -> Vec<String> {
        let ids = self.storage.links(relation).ids(end, at.index);
        ids.map_while(|id| self.print(relation, &|| self.storage.link_value(relation, id)))
            .collect()
    }

    #[inline]
    fn print(&self, index: usize, value: &dyn Fn() -> ColumnSlice<'w>) -> Option<String> {
        let (print, mut text) = (self.printers[index]?, String::new());
        if write!(text, "{}", fmt::from_fn(|f| print(value(), f))).is_err() {
            text.push_str("(its `Debug` failed)");
        }
        Some(contents(&text, self.storage.store(index).info()).unwrap_or(&text).into())
    }

    #[inline]
    pub fn component(&self, index: usize, at: Location) -> Option<ComponentView> {
        let store = self.storage.store(index);
        let (table, row) = store.find(store.info().sparse, at)?;
        let value = self.print(index, &|| self.storage.values(index, table).only(row));
        let (name, enabled) = (self.labels[index].clone(), store.state(at) == Some(true));
        Some(ComponentView { name, value, enabled })
    }
}

/// What a derived `Debug` puts inside a struct's name and brackets.
#[inline]
fn contents<'a>(text: &'a str, info: &ComponentInfo) -> Option<&'a str> {
    let rest = text.strip_prefix(info.name.written.split('<').next()?)?;
    let within = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
    match info.fields {
        [] => (rest.is_empty() && info.row_bytes == 0).then_some(""),
        _ => within(" { ", " }").or_else(|| within("(", ")")),
    }
}

impl Display for ComponentView {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.value.as_deref().unwrap_or_default(), self.enabled) {
            ("", true) => f.write_str("present"),
            ("", false) => f.write_str("disabled"),
            (value, true) => f.write_str(value),
            (value, false) => write!(f, "disabled ({value})"),
        }
    }
}

impl Display for EntityView {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = TextTable::new([("entity", Left), (&*self.entity.to_string(), Left)]);
        for component in &self.components {
            table.row([&component.name, &component.to_string()]);
        }
        for LinksView { name, targets, sources, target_values, source_values } in &self.links {
            for (way, others, values) in
                [("to", targets, target_values), ("from", sources, source_values)]
            {
                if !others.is_empty() {
                    let others =
                        others.iter().enumerate().map(|(at, other)| match values.get(at) {
                            Some(value) if !value.is_empty() => format!("{other} ({value})"),
                            _ => other.to_string(),
                        });
                    table.row([name, &format!("{way} {}", joined(others, ", "))]);
                }
            }
        }
        table.fmt(f)
    }
}
