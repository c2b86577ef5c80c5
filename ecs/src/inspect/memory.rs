//! Where a world's memory goes.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};

use super::labels::labels;
use super::text_table::Align::{Left, Right};
use super::text_table::TextTable;
use crate::raw::{IdleStorage, Schema, Table, World};

/// The bytes that a world has allocated for its entities. It displays as two tables.
///
/// The figures leave out what values own on the heap, resources, timers, queued events and
/// removals, and a few bytes for each component.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Each component and relation, in the order of the schema.
    pub components: Vec<ComponentMemory>,
    /// The same columns by table, except for the columns of sparse components. A table that has no
    /// room for a row is left out.
    pub tables: Vec<TableMemory>,
    /// The bytes that record where each entity is, and which handles are free.
    pub entities: usize,
    /// The bytes that describe the tables and the edges between them, whether or not the tables
    /// have rows.
    pub table_bookkeeping: usize,
    /// How many tables have no rows: see [`World::remove_empty_tables`].
    pub empty_tables: usize,
}

/// The memory of one component or relation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentMemory {
    /// The name of the component or relation.
    pub name: String,
    /// How many values or links there are.
    pub count: usize,
    /// The bytes that hold values.
    pub used: usize,
    /// The bytes of its columns, or of its links' values, spare room included.
    pub allocated: usize,
    /// The bytes of the component's sparse set, enabled bits, journal and index, or of the
    /// relation's links.
    pub bookkeeping: usize,
}

/// The memory of one table's columns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableMemory {
    /// The names of the table's components.
    pub components: Vec<String>,
    /// How many entities the table has.
    pub rows: usize,
    /// How many entities the table has room for.
    pub capacity: usize,
    /// The bytes that hold values.
    pub used: usize,
    /// The bytes of its columns, spare room included.
    pub allocated: usize,
}

impl<S: Schema> World<S> {
    /// The memory that entities take, by component and by table.
    pub fn memory(&self) -> Memory {
        Memory::of(self.idle(), &labels(S::MODULES))
    }

    /// Frees the spare room of tables, sparse sets, journals, indexes, relations and event queues.
    /// It changes no value, no order of iteration and no future handle.
    ///
    /// Each entity that the world has had at once keeps its slot of about 20 bytes, so that old
    /// handles stay dead. Each table stays too, until [`remove_empty_tables`](Self::remove_empty_tables).
    pub fn shrink_to_fit(&mut self) {
        self.shrink_storage();
        self.state_mut().skipped.shrink_to_fit();
        self.visit_events(|events, _| events.shrink_to_fit());
    }

    /// Removes the tables that have no entities, and returns how many there were.
    ///
    /// There is a table for each set of components that an entity has ever had. An empty one
    /// takes memory and goes into every save, as it keeps its place in the order of iteration.
    /// This call changes no value, handle or present order, but a table that is needed again then
    /// comes last. So worlds that must stay equal make the call at the same point.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// # #[derive(Component)] struct Stunned;
    /// # #[derive(Schema)] #[schema(components(Health, Stunned))] struct Game;
    /// let mut world = World::<Game>::new();
    /// let bunny = world.spawn((Health(9), Stunned));
    /// world.discard::<Stunned>(bunny)?;
    /// assert_eq!(world.memory().empty_tables, 1);
    /// assert_eq!(world.remove_empty_tables(), 1);
    /// # Ok::<(), ecs::Error>(())
    /// ```
    pub fn remove_empty_tables(&mut self) -> usize {
        self.drop_empty_tables()
    }
}

impl Memory {
    #[inline]
    fn of(storage: IdleStorage<'_>, labels: &[String]) -> Self {
        let stores = storage.stores();
        let mut counts: Vec<_> = (stores.iter())
            .map(|store| store.links().map_or(store.members().len(), |it| it.len()))
            .collect();
        for table in storage.tables() {
            table.components().iter().for_each(|&index| counts[index] += table.entities().len());
        }
        let component = |(index, count): (usize, usize)| ComponentMemory {
            name: labels[index].clone(),
            count,
            used: count * stores[index].value_bytes().0,
            allocated: stores[index].value_bytes().1,
            bookkeeping: storage.bookkeeping_bytes(index),
        };
        let table = |(id, table): (usize, &Table)| {
            let (rows, own) = (table.entities().len(), table.components().iter().copied());
            TableMemory {
                components: own.clone().map(|index| labels[index].clone()).collect(),
                rows,
                capacity: storage.capacity(id),
                used: own.clone().map(|index| rows * stores[index].info().row_bytes).sum(),
                allocated: own.map(|index| stores[index].column_bytes(id)).sum(),
            }
        };
        let tables = storage.tables().iter().enumerate().map(table);
        Self {
            components: counts.into_iter().enumerate().map(component).collect(),
            tables: tables.filter(|table| table.capacity != 0).collect(),
            entities: storage.entity_bytes(),
            table_bookkeeping: storage.table_bytes(),
            empty_tables: storage.count_empty_tables(),
        }
    }

    /// All the bytes, each counted once.
    #[inline]
    pub fn total(&self) -> usize {
        self.entities
            + self.table_bookkeeping
            + self.components.iter().map(|it| it.allocated + it.bookkeeping).sum::<usize>()
    }
}

impl Display for Memory {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grid = |name, numbers: [&str; 4]| {
            TextTable::new(
                [(name, Left)].into_iter().chain(numbers.map(|heading| (heading, Right))),
            )
        };
        let mut components = grid("component", ["count", "used", "allocated", "bookkeeping"]);
        for ComponentMemory { name, count, used, allocated, bookkeeping } in &self.components {
            let (count, sizes) = (count.to_string(), [used, allocated, bookkeeping].map(size));
            components.row([name.clone(), count].into_iter().chain(sizes));
        }
        let mut tables = grid("table", ["rows", "capacity", "used", "allocated"]);
        for TableMemory { components, rows, capacity, used, allocated } in &self.tables {
            let name = format!("({})", components.join(", "));
            tables.row([name, rows.to_string(), capacity.to_string(), size(used), size(allocated)]);
        }
        let (total, entities) = (size(&self.total()), size(&self.entities));
        let (bookkeeping, empty) = (size(&self.table_bookkeeping), self.empty_tables);
        writeln!(f, "{components}\n{tables}\n{total} in all, with {entities} to find entities")?;
        writeln!(f, "and {bookkeeping} to keep the tables; empty tables: {empty}")
    }
}

#[inline]
fn size(&bytes: &usize) -> String {
    let units = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)];
    match units.into_iter().find(|&(_, unit)| bytes >= unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}
