//! Building a storage from a save, and judging what is in it.

use alloc::vec::Vec;

use super::catalogue::Catalogue;
use super::image::{Directory, Image};
use super::part::Part;
use super::relation::load_relation;
use super::rows::{RowMap, RowRun};
use super::{MemberKind, SaveError, SaveErrorKind};
use crate::entity::Allocator;
use crate::error::Error;
use crate::meta::{Role, Rules};
use crate::raw::{ComponentInfo, LoadedStorage, Schema, Storage, StorageBuilder, components};

/// How many bytes of columns are allocated for each byte of a save, on its word alone.
const TRUSTED_GROWTH: usize = 16;

/// A storage with a save's entities, components and links.
pub fn read_storage<S: Schema>(
    image: &Image<'_>,
    parts: &[Part<'_>],
) -> Result<LoadedStorage, Error> {
    build(image, parts, Catalogue::of::<S>(), &mut components::<S>(), &Rules::new(S::RULES))
}

fn build(
    image: &Image<'_>,
    parts: &[Part<'_>],
    catalogue: &Catalogue,
    infos: &mut dyn Iterator<Item = &ComponentInfo>,
    rules: &Rules,
) -> Result<LoadedStorage, Error> {
    let directory = &image.directory;
    let of_kind = |kind| parts.iter().filter(move |part| part.entry.kind == kind);
    let components = of_kind(MemberKind::Component);
    let bytes = |part: &Part<'_>| {
        part.count_holders(directory).saturating_mul(part.entry.info.map_or(0, |it| it.row_bytes))
    };
    let size = image.values.len() + directory.generations.len();
    if components.clone().map(bytes).fold(0, usize::saturating_add) / TRUSTED_GROWTH > size {
        // The values must be there before room is made for them.
        components.clone().try_for_each(|part| part.check_values(directory))?;
    }

    let allocator =
        Allocator { free: directory.outline.free.clone(), fresh: directory.outline.slots };
    let stamps = |component| {
        let part = components.clone().find(|part| part.entry.index == component);
        part.map_or((0, &[][..]), |part| (part.notes.count, &*part.notes.stamps))
    };
    let mut loaded = LoadedStorage::build(infos, allocator, stamps, |builder| {
        let rows = RowMap::new(builder, directory, parts, catalogue);
        components.clone().try_for_each(|part| {
            let runs = rows.runs(builder, directory, part);
            decode(builder, part, runs)
        })
    })?;
    for part in components.clone() {
        restore_states(&mut loaded, directory, part)?;
    }
    of_kind(MemberKind::Relation)
        .try_for_each(|part| load_relation(&mut loaded, directory, part))?;
    components
        .into_iter()
        .try_for_each(|part| check_rules(loaded.storage(), rules, part.entry.index))?;
    Ok(loaded)
}

/// Whether every entity that has a component keeps to its rules.
fn check_rules(storage: &Storage, rules: &Rules, component: usize) -> Result<(), Error> {
    if !rules.involve(component) {
        return Ok(());
    }
    storage.columns_of(component).flat_map(|(_, entities)| entities).try_for_each(|&index| {
        let (at, entity) = (storage.slots().location(index), storage.slots().handle(index));
        storage.check_rules(rules, Some(at), Some(entity), component, &|_| None)
    })
}

/// Reads a part's values into these rows, and then its removed values.
fn decode(
    builder: &mut StorageBuilder<'_>,
    part: &Part<'_>,
    runs: Vec<RowRun>,
) -> Result<(), SaveError> {
    let (codec, component) = (part.entry.component_codec(), part.entry.index);
    part.decode(|decoder| {
        for (table, first, rows) in runs {
            (codec.decode)(decoder, builder, component, table, first..first + rows)?;
        }
        match &codec.removals {
            Some(removals) => (removals.decode)(decoder, builder, component, &part.notes.queue),
            None => part.notes.queue.iter().try_for_each(|_| (codec.decode_one)(decoder).map(drop)),
        }
    })
}

/// Sets what is kept of a component besides its values: its enabled bits and its index.
fn restore_states(
    loaded: &mut LoadedStorage,
    directory: &Directory,
    part: &Part<'_>,
) -> Result<(), Error> {
    let (component, name) = (part.entry.index, &part.entry.name);
    let info = *loaded.storage().store(component).info();
    for &index in &part.section.disabled {
        let entity = directory.known(index)?;
        if !info.toggle {
            let message =
                format_args!("entity {entity} has `{name}` disabled, but that has no `toggle`");
            return Err(SaveError::new(SaveErrorKind::ChangedShape, message).about(name).into());
        }
        if !loaded.disable(component, index) {
            let what = format_args!("entity {entity} has `{name}` disabled, but lacks it");
            return Err(SaveError::invalid(what).into());
        }
    }
    let Some(index_value) = part.entry.component_codec().index_value else { return Ok(()) };
    let mut indexed = alloc::vec![false; directory.generations.len()];
    let indices = part.notes.index_order.iter().copied().chain(part.holders(directory));
    for entity in indices.filter_map(|index| directory.entity(index)) {
        if core::mem::replace(&mut indexed[entity.index() as usize], true) {
            continue;
        }
        if let (holder @ Some(_), Role::Key) =
            (index_value(loaded, component, entity.index()), info.role)
        {
            let entity = Some(entity);
            return Err(Error::DuplicateKey { entity, component: info.display_name(), holder });
        }
    }
    Ok(())
}
