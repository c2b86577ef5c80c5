//! What loading a save needs of the storage. The numbers are the invariants in `rows.rs`.

use alloc::vec::Vec;

use super::rebuild::Rebuild;
use super::storage::Storage;
use crate::collections::{End, Graph};
use crate::entity::Entity;
use crate::meta::Linking;

impl Storage {
    /// Each column of a component that has values: its table, and the entity in each row.
    pub(crate) fn columns_of(&self, component: usize) -> impl Iterator<Item = (usize, &[u32])> {
        let store = &self.stores[component];
        let tables = if store.info.sparse { &[] } else { self.tables() };
        let tabled = tables.iter().map(|table| &*table.entities).enumerate();
        let tabled = tabled.filter(|(table, _)| !store.column(*table).is_null());
        tabled.chain([(0, store.sparse.members())]).filter(|(_, holders)| !holders.is_empty())
    }

    pub(crate) fn enable_all(&mut self, component: usize) {
        self.stores[component].enabled.iter_mut().for_each(|bits| bits.fill(u64::MAX));
    }

    /// Gives a relation with no links a graph of these, which are between live entities.
    pub(crate) fn adopt_links(&mut self, relation: usize, graph: Graph, links: &[[u32; 2]]) {
        let store = &mut self.stores[relation];
        store.links = Some(graph.into());
        for &end in links.iter().flatten() {
            self.tables.list[self.slots.place(end).table].sparse_hints |= store.sparse_hint;
        }
    }
}

impl Rebuild<'_> {
    /// Has a new storage count this many indices as used, and give out these handles next.
    pub fn open_slots(&mut self, count: u32, free: &[Entity]) {
        self.storage.slots.slots = Storage::bulk_vec(count as usize);
        let allocator = self.storage.allocator.get_mut();
        (allocator.fresh, allocator.free) = (count, free.to_vec());
    }

    /// Gives `count` entities in vacant slots rows with no values, which breaks (2) until the
    /// caller has written them. It returns the first row.
    pub fn seat(
        &mut self,
        table: usize,
        count: usize,
        runs: &[(u32, u32)],
        generations: &[u32],
    ) -> usize {
        let storage = &mut *self.storage;
        let first_row = storage.tables.list[table].entities.len();
        if storage.tables.list[table].capacity == 0 {
            storage.open_table(table, count);
        }
        storage.reserve(table, first_row, count);
        let entities = &mut storage.tables.list[table].entities;
        for &(first, count) in runs {
            let generations = &generations[first as usize..][..count as usize];
            storage.slots.occupy_run(first, generations, table, entities.len());
            entities.extend(first..first + count);
        }
        first_row
    }

    /// As [`seat`](Self::seat), for distinct live entities in a sparse set that is empty.
    pub fn seat_sparse(&mut self, component: usize, holders: &[u32]) {
        let Storage { stores, tables, slots, .. } = &mut *self.storage;
        let store = &mut stores[component];
        store.reserve_members(holders.len());
        for &holder in holders {
            store.insert_sparse(holder);
            tables.list[slots.place(holder).table].sparse_hints |= store.sparse_hint;
        }
    }
}

impl Storage {
    /// Gives a table that has no room as many rows as are about to be written.
    fn open_table(&mut self, table: usize, rows: usize) {
        self.tables.list[table].entities = Self::bulk_vec(rows);
        self.reserve(table, 0, rows);
        for &component in &self.tables.list[table].components {
            let column = &self.stores[component].columns[table];
            super::pages::map_ends(column.data, column.bytes);
        }
    }
}

/// Why a relation can't have a link.
pub enum BadLink {
    /// It has it already, or one end has its one link.
    Excess,
    Cycle,
}

impl Graph {
    /// A graph of these links, made in order, or one that the relation doesn't allow. It takes
    /// linear time whatever their shape.
    pub fn with_links(linking: Linking, links: &[[u32; 2]]) -> Result<Self, (BadLink, [u32; 2])> {
        let mut graph = Self::new(linking.many_targets);
        for &[source, target] in links {
            if graph.contains(source, target)
                || !linking.many_targets && !graph.ring(End::Source, source).is_empty()
                || !linking.many_sources && !graph.ring(End::Target, target).is_empty()
            {
                return Err((BadLink::Excess, [source, target]));
            }
            graph.insert(source, target);
        }
        match linking.acyclic.then(|| graph.link_on_a_cycle(links)).flatten() {
            Some(link) => Err((BadLink::Cycle, link)),
            None => Ok(graph),
        }
    }

    fn link_on_a_cycle(&self, links: &[[u32; 2]]) -> Option<[u32; 2]> {
        // Take away the nodes with no targets left until none remains, or only cycles hold them up.
        let last = *links.iter().flatten().max()?;
        let mut targets: Vec<_> =
            (0..=last).map(|node| self.ring(End::Source, node).len()).collect();
        let mut loose: Vec<_> = (0..=last).filter(|&node| targets[node as usize] == 0).collect();
        while let Some(node) = loose.pop() {
            for source in self.across(End::Target, node) {
                targets[source as usize] -= 1;
                loose.extend((targets[source as usize] == 0).then_some(source));
            }
        }
        let mut node = (0..=last).find(|&node| targets[node as usize] != 0)?;
        let mut visited = alloc::vec![false; targets.len()];
        loop {
            let next = self.across(End::Source, node).find(|&next| targets[next as usize] != 0)?;
            if core::mem::replace(&mut visited[node as usize], true) {
                return Some([node, next]);
            }
            node = next;
        }
    }
}
