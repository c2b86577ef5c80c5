//! The world as a spreadsheet.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::iter::once;

use super::entity::Viewer;
use super::text_table::Align::Left;
use super::text_table::{TextTable, joined};
use super::{EntityView, csv};
use crate::collections::End;
use crate::entity::{Entity, Location};
use crate::raw::{FilterIn, Schema, World};

/// The most characters that a cell has in the text, so that one long value doesn't hide the other
/// columns.
const WIDEST_CELL: usize = 40;

/// Entities as rows, in the order of their handles, and a column for each component or relation
/// that any of the entities has. A sheet displays as a table, with long values cut short.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Debug)]
/// struct Health(i32);
/// #[derive(Component)]
/// struct Boss;
/// # #[derive(Schema)] #[schema(components(Health, Boss))] struct Game;
///
/// let mut world = World::<Game>::new();
/// world.spawn(Health(3));
/// world.spawn((Health(90), Boss));
/// println!("{}", world.sheet().limit(20));
/// let bosses = world.sheet_filtered::<With<Boss>>();
/// assert_eq!(bosses.to_csv(), "entity,Health,Boss\r\n1v1,90,present\r\n");
/// ```
pub struct Sheet<'w> {
    viewer: Viewer<'w>,
    /// All the entities that pass the filters, whatever the limit.
    entities: Vec<Entity>,
    limit: usize,
}

impl<S: Schema> World<S> {
    /// Every entity, as a spreadsheet.
    pub fn sheet(&self) -> Sheet<'_> {
        self.sheet_filtered::<()>()
    }

    /// The entities that pass a filter, as a spreadsheet.
    pub fn sheet_filtered<F: FilterIn<S>>(&self) -> Sheet<'_> {
        let mut entities: Vec<_> = self.view_filtered::<Entity, F>().iter().collect();
        entities.sort_unstable();
        Sheet { viewer: Viewer::new(self), entities, limit: usize::MAX }
    }
}

impl Sheet<'_> {
    /// Keeps the rows for which `keep` holds.
    #[must_use]
    pub fn filter(mut self, mut keep: impl FnMut(Entity) -> bool) -> Self {
        self.entities.retain(|&entity| keep(entity));
        self
    }

    /// Shows only the first `rows` of the entities that pass the filters.
    #[must_use]
    #[inline]
    pub fn limit(self, rows: usize) -> Self {
        Self { limit: rows, ..self }
    }

    /// The rows, as data.
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = EntityView> {
        self.places().map(|at| self.viewer.entity(at))
    }

    /// The sheet as CSV, by RFC 4180, with every value in full. Text that a spreadsheet could
    /// take for a formula gets a `'` before it.
    #[inline]
    pub fn to_csv(&self) -> String {
        let (columns, mut text) = (self.columns(), String::new());
        let headings = columns.iter().map(|&column| csv::cell(&self.viewer.labels[column]));
        csv::push_record(&mut text, once("entity".into()).chain(headings));
        for at in self.places() {
            let cells = columns.iter().map(|&column| csv::cell(&self.cell(column, at)));
            csv::push_record(&mut text, once(self.handle(at)).chain(cells));
        }
        text
    }

    #[inline]
    fn places(&self) -> impl ExactSizeIterator<Item = Location> {
        let slots = &self.viewer.storage.slots();
        self.entities.iter().take(self.limit).map(|entity| slots.location(entity.index()))
    }

    #[inline]
    fn columns(&self) -> Vec<usize> {
        let has = |column: usize, at| {
            self.viewer.storage.store(column).state(at).is_some()
                || self.viewer.across(column, End::Source, at).next().is_some()
        };
        let is_used = |&column: &usize| self.places().any(|at| has(column, at));
        (0..self.viewer.labels.len()).filter(is_used).collect()
    }

    #[inline]
    fn handle(&self, at: Location) -> String {
        self.viewer.storage.slots().handle(at.index).to_string()
    }

    #[inline]
    fn cell(&self, column: usize, at: Location) -> String {
        if let Some(component) = self.viewer.component(column, at) {
            return component.to_string();
        }
        let targets = joined(self.viewer.across(column, End::Source, at), ", ");
        if targets.is_empty() { targets } else { alloc::format!("to {targets}") }
    }
}

#[inline]
fn cut_short(mut cell: String) -> String {
    let mut beyond = cell.char_indices().skip(WIDEST_CELL - 1);
    if let (Some((end, _)), Some(_)) = (beyond.next(), beyond.next()) {
        cell.replace_range(end.., "…");
    }
    cell
}

impl Display for Sheet<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns();
        let headings = columns.iter().map(|&column| &*self.viewer.labels[column]);
        let mut table =
            TextTable::new(once("entity").chain(headings).map(|heading| (heading, Left)));
        for at in self.places() {
            let cells = columns.iter().map(|&column| cut_short(self.cell(column, at)));
            table.row(once(self.handle(at)).chain(cells));
        }
        table.fmt(f)?;
        match self.entities.len().saturating_sub(self.limit) {
            0 => Ok(()),
            hidden => writeln!(f, "and {hidden} more"),
        }
    }
}

impl fmt::Debug for Sheet<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}
