//! A hash of the state of a world.

use super::capture::unsaveable;
use super::catalogue::{Catalogue, MemberEntry};
use super::codec::CodecResult;
use super::{MemberKind, Queued};
use crate::collections::End;
use crate::encoding::{hash_text, mix};
use crate::error::Error;
use crate::raw::{CellRef, IdleStorage, Schema, World};

impl<S: Schema> World<S> {
    /// A hash of what a save would hold: entities by handle, their components, their links with any data, the
    /// resources, and the events and timers that are waiting. Compare it to detect a desync.
    ///
    /// The hash is the same on any platform, and for any order or layouts of the schema. All NaNs
    /// count as one, and a `HashMap` or a `HashSet` has no order. The time, the order of iteration
    /// and of links, the next handles, and the counts of runs behind [`Random`](crate::Random) are left out.
    /// The hash is no defence against forgery.
    ///
    /// # Errors
    ///
    /// [`Error::Save`], as for [`to_bytes`](Self::to_bytes).
    pub fn checksum(&self) -> Result<u64, Error> {
        let (storage, catalogue) = (self.idle(), Catalogue::of::<S>());
        catalogue.check_names()?;
        let entities = storage.tables().iter().flat_map(|table| table.entities());
        let mut sum =
            entities.fold(0_u64, |sum, &index| sum.wrapping_add(mix(1, bits(storage, index))));
        for entry in catalogue.entries.iter().filter(|entry| entry.is_saved) {
            let name = mix(entry.kind as u64, hash_text(&entry.name));
            let mut add =
                |whose: u64, what: u64| sum = sum.wrapping_add(mix(mix(name, whose), what));
            let outcome = match entry.kind {
                MemberKind::Relation => add_relation(storage, entry, &mut add),
                MemberKind::Component => add_component(storage, entry, &mut add),
                _ => add_resource(self.cell_at(entry.index), entry, &mut add),
            };
            outcome.map_err(|why| unsaveable(entry, &why))?;
        }
        Ok(sum)
    }
}

fn bits(storage: IdleStorage<'_>, index: u32) -> u64 {
    storage.slots().handle(index).to_bits()
}

fn add_component(
    storage: IdleStorage<'_>,
    entry: &MemberEntry,
    add: &mut dyn FnMut(u64, u64),
) -> CodecResult {
    let (store, digest) = (storage.store(entry.index), entry.component_codec().digest);
    for (table, holders) in storage.columns_of(entry.index) {
        let mut row = 0;
        digest(storage.values(entry.index, table), &mut |value| {
            let is_disabled = store.info().toggle && !store.is_enabled(table, row);
            add(bits(storage, holders[row]), if is_disabled { !value } else { value });
            row += 1;
        })?;
    }
    Ok(())
}

fn add_relation(
    storage: IdleStorage<'_>,
    entry: &MemberEntry,
    add: &mut dyn FnMut(u64, u64),
) -> CodecResult {
    let graph = storage.links(entry.index);
    for id in graph.source_nodes().flat_map(|node| graph.ids(End::Source, node)) {
        let [source, mut what] = graph.ends_of(id).map(|end| bits(storage, end));
        if let Some(codec) = entry.link {
            what = mix(what, (codec.value)(storage, entry.index, id).digest()?);
        }
        add(source, what);
    }
    Ok(())
}

fn add_resource(
    cell: CellRef<'_>,
    entry: &MemberEntry,
    add: &mut dyn FnMut(u64, u64),
) -> CodecResult {
    let mut position = 0;
    (entry.resource_codec().visit)(cell, &mut |value, queued| {
        position += 1;
        let whose = match queued {
            Some(Queued::Timer { id, in_ticks, due, length, owner, repeats }) => {
                // The end of a timer in real time depends on the clock, so it is left out.
                let due = if in_ticks { due as u64 } else { 0 };
                let owner = owner.map_or(0, |owner| owner.to_bits());
                [due, length as u64, owner, repeats.into()].into_iter().fold(!id, mix)
            }
            _ => position,
        };
        value.digest().map(|digest| add(whose, digest))
    })
}
