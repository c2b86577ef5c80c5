//! Giving a save's entities their rows, under layouts that may have changed since.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::MemberKind;
use super::catalogue::Catalogue;
use super::image::Directory;
use super::part::Part;
use crate::raw::StorageBuilder;

/// Consecutive rows: their table, the first one, and how many there are.
pub type RowRun = (usize, usize, usize);

/// For each table of the save, where its entities went, in order.
pub struct RowMap(Vec<Vec<RowRun>>);

/// The components that were saved with a list of holders, and now belong in tables. Sets of them
/// form a tree, in which each is an earlier set and one more component. Set 0 is empty.
struct Extras {
    sets: Vec<(usize, usize)>,
    /// By index, unless there are none.
    set_of: Vec<usize>,
}

impl Extras {
    fn new(parts: &[Part<'_>], slots: usize) -> Self {
        let mut extras = Self { sets: alloc::vec![(0, 0)], set_of: Vec::new() };
        for part in parts.iter().filter(|part| part.entry.info.is_some_and(|info| !info.sparse)) {
            let Some(holders) = &part.section.holders else { continue };
            let mut grown = HashMap::new();
            extras.set_of.resize(slots, 0);
            for &holder in holders {
                let set = &mut extras.set_of[holder as usize];
                *set = *grown.entry(*set).or_insert_with(|| {
                    extras.sets.push((*set, part.entry.index));
                    extras.sets.len() - 1
                });
            }
        }
        extras
    }

    fn components(&self, set: usize) -> impl Iterator<Item = usize> {
        let sets = core::iter::successors(Some(set), |&set| Some(self.sets[set].0));
        sets.take_while(|&set| set != 0).map(|set| self.sets[set].1)
    }
}

impl RowMap {
    /// Fills the tables and slots of an empty storage, and leaves its columns unwritten. Each
    /// entity gets a column for exactly the parts that it holds, sparse ones aside.
    pub fn new(
        builder: &mut StorageBuilder<'_>,
        directory: &Directory,
        parts: &[Part<'_>],
        catalogue: &Catalogue,
    ) -> Self {
        let Directory { outline, generations, rows, .. } = directory;
        let extras = Extras::new(parts, generations.len());
        let add_table = |(saved, names): (usize, &Vec<alloc::string::String>)| {
            let entries =
                names.iter().filter_map(|name| catalogue.get(MemberKind::Component, name));
            let components: Vec<_> = entries.map(|entry| entry.index).collect();
            let table = builder.table_with(components.clone());
            if extras.set_of.is_empty() {
                let count = rows[saved].iter().map(|&(_, count)| count as usize).sum();
                return alloc::vec![(
                    table,
                    builder.add_rows(table, &rows[saved], generations),
                    count
                )];
            }
            let (mut tables, mut runs) = (HashMap::new(), Vec::new());
            for index in directory.indices(saved) {
                let set = extras.set_of[index as usize];
                let all = || components.iter().copied().chain(extras.components(set)).collect();
                let table = *tables.entry(set).or_insert_with(|| builder.table_with(all()));
                push_row(&mut runs, table, builder.add_rows(table, &[(index, 1)], generations));
            }
            runs
        };
        Self(outline.tables.iter().enumerate().map(add_table).collect())
    }

    /// Where the values of a component go, in order. A sparse one's holders join its set.
    pub fn runs(
        &self,
        builder: &mut StorageBuilder<'_>,
        directory: &Directory,
        part: &Part<'_>,
    ) -> Vec<RowRun> {
        let component = part.entry.index;
        let mut runs = Vec::new();
        if builder.storage().store(component).info().sparse {
            let holders = part.holders(directory);
            builder.add_members(component, &holders);
            runs.push((0, 0, holders.len()));
        } else if let Some(holders) = &part.section.holders {
            for at in holders.iter().map(|&holder| builder.storage().slots().location(holder)) {
                push_row(&mut runs, at.table, at.row);
            }
        } else {
            runs.extend(part.tables.iter().flat_map(|&table| &self.0[table]));
        }
        runs
    }
}

fn push_row(runs: &mut Vec<RowRun>, table: usize, row: usize) {
    match runs.last_mut() {
        Some((last, first, rows)) if (*last, *first + *rows) == (table, row) => *rows += 1,
        _ => runs.push((table, row, 1)),
    }
}
