//! Filling a storage anew, while user code that may panic or fail makes its values.

use alloc::vec::Vec;

use super::storage::Storage;

/// Consecutive rows of one column.
#[derive(Clone, Copy)]
pub struct ColumnRun {
    pub component: usize,
    pub table: usize,
    pub first: usize,
    pub rows: usize,
}

/// A storage whose invariants are suspended: the values that it holds are listed here, whatever
/// its rows say. Unless it is finished, those are dropped and the storage is left empty.
pub struct Rebuild<'a> {
    pub storage: &'a mut Storage,
    /// Only those that need a drop.
    written: Vec<ColumnRun>,
}

impl<'a> Rebuild<'a> {
    /// Drops every value and forgets every row, but keeps the memory.
    pub fn new(storage: &'a mut Storage) -> Self {
        let needs_drop = |span: &ColumnRun| storage.stores[span.component].info.drop_rows.is_some();
        let written = storage.spans().filter(needs_drop).collect();
        let mut rebuild = Self { storage, written };
        rebuild.empty();
        rebuild
    }

    fn empty(&mut self) {
        for table in &mut self.storage.tables.list {
            table.entities.clear();
            table.generations.clear();
        }
        self.storage.stores.iter_mut().for_each(|store| store.sparse.members.clear());
        self.storage.doomed.clear();
        while let Some(ColumnRun { component, table, first, rows }) = self.written.pop() {
            let store = &self.storage.stores[component];
            if let Some(drop_rows) = store.info.drop_rows {
                // SAFETY: these rows hold values, and have just been struck off the list.
                unsafe { drop_rows(store.column(table), first, rows) };
            }
        }
    }

    /// # Safety
    ///
    /// These rows have been given values, and haven't been noted before.
    pub unsafe fn note_written(&mut self, span: ColumnRun) {
        if self.storage.stores[span.component].info.drop_rows.is_some() {
            self.written.push(span);
        }
    }

    /// # Safety
    ///
    /// The storage's invariants hold again, with the values that were noted.
    pub unsafe fn finish(mut self) {
        self.written = Vec::new();
        core::mem::forget(self);
    }
}

impl Drop for Rebuild<'_> {
    fn drop(&mut self) {
        /// Even if a value's `Drop` panics.
        struct Reset<'a, 'b>(&'a mut Rebuild<'b>);

        impl Drop for Reset<'_, '_> {
            fn drop(&mut self) {
                self.0.empty();
                let infos = &mut self.0.storage.stores.iter().map(|store| &store.info);
                *self.0.storage = Storage::new(infos);
            }
        }

        Reset(self).0.empty();
    }
}

impl Storage {
    /// All the rows that hold a value which takes memory, or needs a drop.
    pub(super) fn spans(&self) -> impl Iterator<Item = ColumnRun> {
        let span = |component, table, rows| ColumnRun { component, table, first: 0, rows };
        let tabled = self.tables.list.iter().enumerate().flat_map(move |(id, table)| {
            table.columns.iter().map(move |column| span(column.component, id, table.entities.len()))
        });
        let members = |component: usize| self.stores[component].sparse.members().len();
        let sparse =
            self.sparse.iter().map(move |&component| span(component, 0, members(component)));
        tabled.chain(sparse).filter(|span| span.rows != 0)
    }
}
