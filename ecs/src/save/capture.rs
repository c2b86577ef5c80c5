//! Writing a world's values, and making the directory for them.

use alloc::string::String;
use alloc::vec::Vec;

use super::catalogue::{Catalogue, MemberEntry};
use super::codec::CodecResult;
use super::column::Encoder;
use super::image::{Description, Directory, Notes, Section};
use super::relation::capture_relation;
use super::{MemberKind, Outline, SaveError, SaveErrorKind};
use crate::meta::Role;
use crate::raw::{CellRef, IdleStorage, Schema, World};

#[cold]
pub fn unsaveable(entry: &MemberEntry, why: &str) -> SaveError {
    let message = format_args!("a value of `{}` can't be saved: {why}", entry.name);
    SaveError::new(SaveErrorKind::Unsaveable, message).about(&entry.name)
}

impl<S: Schema> World<S> {
    /// Appends the values of each member that has any data, and then their descriptions. The directory lacks its generations,
    /// which are many, so that they can go straight to where they are wanted.
    pub(super) fn capture(
        &self,
        catalogue: &Catalogue,
        bytes: &mut Vec<u8>,
    ) -> Result<Directory, SaveError> {
        catalogue.check_names()?;
        let storage = self.idle();
        let mut directory = self.capture_entities(catalogue);
        let with_changes = !self.state().bookmarks.is_empty();
        let mut descriptions = Vec::new();
        for entry in catalogue.entries.iter().filter(|entry| entry.is_saved) {
            let (mut section, mut notes) =
                (Section::new(entry), Notes::new(entry.kind, entry.name.clone()));
            let mut encoder = Encoder::for_section(bytes);
            let into = (&mut section, &mut notes, &mut encoder);
            let has_data = match entry.kind {
                MemberKind::Relation => capture_relation(storage, entry, with_changes, into),
                MemberKind::Component => capture_component(storage, entry, with_changes, into),
                _ => capture_resource(self.cell_at(entry.index), entry, into),
            };
            let has_data = has_data.map_err(|why| unsaveable(entry, &why))?;
            descriptions.extend(has_data.then_some(section.finish(encoder)));
            directory.sections.extend(has_data.then_some(section));
            if notes != Notes::new(entry.kind, entry.name.clone()) {
                directory.outline.notes.push(notes);
            }
        }
        Description::append_all(&descriptions, bytes);
        Ok(directory)
    }

    fn capture_entities(&self, catalogue: &Catalogue) -> Directory {
        let (storage, time) = (self.idle(), self.state().timeline.time);
        let allocator = storage.allocator();
        let names = |components: &[usize]| -> Vec<String> {
            let entries = components.iter().map(|&component| catalogue.entry(false, component));
            entries.filter(|entry| entry.is_saved).map(|entry| entry.name.clone()).collect()
        };
        Directory {
            outline: Outline {
                ticks: time.ticks,
                elapsed: time.elapsed,
                slots: allocator.fresh,
                free: allocator.free.clone(),
                tables: storage.tables().iter().map(|table| names(table.components())).collect(),
                notes: Vec::new(),
                progress: self.saved_bookmarks(&catalogue.for_bookmarks()),
            },
            generations: Vec::new(),
            rows: storage.tables().iter().map(|table| runs(table.entities())).collect(),
            sections: Vec::new(),
            partial: None,
        }
    }
}

/// Each run of consecutive indices, as its first and its length.
fn runs(mut indices: &[u32]) -> Vec<(u32, u32)> {
    /// How many are compared at once, in a run that is long enough.
    const BATCH: usize = 32;
    let mut runs = Vec::new();
    while let Some(&first) = indices.first() {
        let follows = |at: usize, index: u32| index == first.wrapping_add(at as u32);
        let mut len = 1;
        while indices.get(len).is_some_and(|&index| follows(len, index)) {
            let batch = indices[len..].first_chunk::<BATCH>().filter(|_| len >= BATCH);
            let all_follow = |batch: &[u32; BATCH]| {
                (len..).zip(batch).fold(true, |all, (at, &index)| all & follows(at, index))
            };
            len += if batch.is_some_and(all_follow) { BATCH } else { 1 };
        }
        runs.push((first, len as u32));
        indices = &indices[len..];
    }
    runs
}

type MemberOutput<'a, 'b> = (&'a mut Section, &'a mut Notes, &'a mut Encoder<'b>);

/// Returns whether there is anything to save.
fn capture_component(
    storage: IdleStorage<'_>,
    entry: &MemberEntry,
    with_changes: bool,
    (section, notes, encoder): MemberOutput<'_, '_>,
) -> CodecResult<bool> {
    let (store, codec) = (storage.store(entry.index), entry.component_codec());
    let mut has_holders = false;
    for (table, holders) in storage.columns_of(entry.index) {
        has_holders = true;
        encoder.bytes.reserve(holders.len() * store.info().row_bytes.min(256));
        (codec.encode)(storage.values(entry.index, table), encoder)?;
        if store.info().toggle {
            let disabled =
                holders.iter().enumerate().filter(|(row, _)| !store.is_enabled(table, *row));
            section.disabled.extend(disabled.map(|(_, index)| index));
        }
    }
    section.holders = store.info().sparse.then(|| store.members().to_vec());
    if matches!(store.info().role, Role::Index) {
        notes.index_order = store.index().in_order();
    }
    if let Some(removals) = codec.removals.as_ref().filter(|_| with_changes) {
        let journal = storage.journal(entry.index);
        (notes.count, notes.stamps) = journal.saved_stamps(store.dirty());
        notes.queue = (removals.encode)(storage, entry.index, encoder)?;
        return Ok(true);
    }
    Ok(has_holders)
}

fn capture_resource(
    cell: CellRef<'_>,
    entry: &MemberEntry,
    (_, notes, encoder): MemberOutput<'_, '_>,
) -> CodecResult<bool> {
    let codec = entry.resource_codec();
    (codec.visit)(cell, &mut |value, queued| {
        notes.queue.extend(queued);
        value.encode(encoder)
    })?;
    notes.count = codec.events.as_ref().map_or(0, |events| (events.timers_set)(cell));
    Ok(codec.events.is_none() || notes.count != 0 || !notes.queue.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_end_where_the_indices_jump() {
        for len in 1..140 {
            let indices: Vec<u32> = (500..500 + len).chain(3..103).chain([2, 1]).collect();
            assert_eq!(runs(&indices), [(500, len), (3, 100), (2, 1), (1, 1)]);
        }
    }
}
