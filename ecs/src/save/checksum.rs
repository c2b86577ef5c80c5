//! A hash of the state of a world.

use super::capture::unsaveable;
use super::catalogue::{Catalogue, MemberEntry};
use super::codec::CodecResult;
use super::{MemberKind, Queued};
use crate::collections::End;
use crate::encoding::{fast_hash_of_slot, hash_text, mix};
use crate::error::Error;
use crate::raw::{CellRef, IdleStorage, Schema, Tuning, World};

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
        let storage = self.idle();
        let entities = storage.tables().iter().flat_map(|table| table.entities());
        let sum =
            entities.fold(0_u64, |sum, &index| sum.wrapping_add(mix(1, bits(storage, index))));
        self.sum_members(sum, &|entry, add| add_component(storage, entry, add))
    }

    /// A hash of the same state as [`checksum`](Self::checksum), which is cheap enough to take every tick.
    ///
    /// All that is said of `checksum` holds here too, but the two give different numbers, and this
    /// one is weaker: it misses about one difference in four billion. It is fastest for components
    /// that hold no text and no collection.
    ///
    /// # Errors
    ///
    /// [`Error::Save`], as for [`to_bytes`](Self::to_bytes).
    pub fn fast_checksum(&self) -> Result<u64, Error> {
        let (storage, tuning) = (self.idle(), self.tuning());
        let sum = tuning.run(
            #[inline(always)]
            || sum_entities_fast(storage),
        );
        self.sum_members(sum, &|entry, add| add_component_fast(storage, tuning, entry, add))
    }

    fn sum_members(&self, mut sum: u64, add_component: AddComponent<'_>) -> Result<u64, Error> {
        let (storage, catalogue) = (self.idle(), Catalogue::of::<S>());
        catalogue.check_names()?;
        for entry in catalogue.entries.iter().filter(|entry| entry.is_saved) {
            let name = mix(entry.kind as u64, hash_text(&entry.name));
            let mut add =
                |whose: u64, what: u64| sum = sum.wrapping_add(mix(mix(name, whose), what));
            let outcome = match entry.kind {
                MemberKind::Relation => add_relation(storage, entry, &mut add),
                MemberKind::Component => add_component(entry, &mut add),
                _ => add_resource(self.cell_at(entry.index), entry, &mut add),
            };
            outcome.map_err(|why| unsaveable(entry, &why))?;
        }
        Ok(sum)
    }
}

type AddComponent<'a> = &'a dyn Fn(&MemberEntry, &mut dyn FnMut(u64, u64)) -> CodecResult;

/// Hashes the live entities' handles. It reads the slots in order, since a lookup for each row
/// wouldn't vectorise.
#[inline(always)]
fn sum_entities_fast(storage: IdleStorage<'_>) -> u64 {
    let (mut generations, mut sum) = ([0; 256], 0_u64);
    for first in (0..storage.slots().count()).step_by(generations.len()) {
        storage.slots().read_generations(first, &mut generations);
        for (nth, &generation) in generations.iter().enumerate() {
            let index = (first as u32).wrapping_add(nth as u32);
            sum = sum.wrapping_add(fast_hash_of_slot(index, generation));
        }
    }
    sum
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

/// Adds one term for all the values, and one for those that are disabled.
fn add_component_fast(
    storage: IdleStorage<'_>,
    tuning: Tuning,
    entry: &MemberEntry,
    add: &mut dyn FnMut(u64, u64),
) -> CodecResult {
    let (store, fast_sum) = (storage.store(entry.index), entry.component_codec().fast_sum);
    let (mut values, mut disabled) = (0_u64, 0_u64);
    for (table, holders) in storage.columns_of(entry.index) {
        values =
            values.wrapping_add(fast_sum(storage.values(entry.index, table), holders, tuning)?);
        if store.info().toggle {
            let rows = holders.iter().enumerate().filter(|&(row, _)| !store.is_enabled(table, row));
            disabled =
                rows.fold(disabled, |sum, (_, &holder)| sum.wrapping_add(mix(0, holder.into())));
        }
    }
    // As in `checksum`, a component that no entity has plays no part.
    if values != 0 {
        add(values, disabled);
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
