//! Building a storage from a save, and judging what is in it.

#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;

use super::catalogue::Catalogue;
use super::codec::Outcome;
use super::column::{Data, Decoder, Encoder};
use super::image::{Directory, Image, Part};
use super::seating::Seating;
use super::{MemberKind, SaveError, SaveErrorKind, Unknown};
use crate::collections::Graph;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::{Linking, Role};
use crate::raw::{BadLink, ColumnRun, Component, Core, Layout, Rebuild, Schema, Storage, by_block};

/// How many bytes of columns are allocated for each byte of a save, on its word alone.
const TRUSTED_GROWTH: usize = 16;

/// A core with a save's entities, components and links, and the save's parts.
pub fn read_core<'a, S: Schema>(
    image: &'a Image<'_>,
    unknown: Unknown,
) -> Result<(Core, Vec<Part<'a>>), Error> {
    let catalogue = Catalogue::of::<S>();
    let parts = image.parts(catalogue, unknown)?;
    let mut core = Core::new::<S>();
    // SAFETY: both are of `S`.
    unsafe { fill(&mut core, image, &parts, catalogue) }?;
    Ok((core, parts))
}

/// Fills an empty core.
///
/// # Safety
///
/// The catalogue is that of the core's schema, and the parts are the image's.
unsafe fn fill(
    core: &mut Core,
    image: &Image<'_>,
    parts: &[Part<'_>],
    catalogue: &Catalogue,
) -> Result<(), Error> {
    let directory = &image.directory;
    let of_kind = |kind| parts.iter().filter(move |part| part.entry.kind == kind);
    let components = of_kind(MemberKind::Component);
    let bytes = |part: &Part<'_>| {
        part.count_holders(directory)
            .saturating_mul(core.storage.stores[part.entry.index].info.row_bytes)
    };
    let size = image.values.len() + directory.generations.len();
    if components.clone().map(bytes).fold(0, usize::saturating_add) / TRUSTED_GROWTH > size {
        components.clone().try_for_each(|part| rehearse(part, directory))?;
    }

    let mut rebuild = Rebuild::new(&mut core.storage);
    let seating = Seating::new(&mut rebuild, directory, parts, catalogue);
    for part in components.clone() {
        let spans = seating.spans(&mut rebuild, directory, part);
        // SAFETY: the caller's promise. Each span is new, and there is room for it.
        unsafe { decode(&mut rebuild, part, spans) }?;
    }
    // SAFETY: each entity has a column for exactly the parts that it holds, all now written.
    unsafe { rebuild.finish() };

    for part in components.clone() {
        restore_states(&mut core.storage, directory, part)?;
    }
    for part in of_kind(MemberKind::Relation) {
        let (relation, links) = (part.entry.index, &part.section.links);
        links.iter().flatten().try_for_each(|&end| directory.known(end).map(drop))?;
        let entity = |index| core.storage.slots.handle(index);
        let graph = build_graph(&core.storage, relation, links, &entity)?;
        core.storage.adopt_links(relation, graph, links);
    }
    components.into_iter().try_for_each(|part| core.check_holders(part.entry.index))
}

/// Reads a part's values and keeps none, to find out that they are there before making room.
fn rehearse(part: &Part<'_>, directory: &Directory) -> Result<(), SaveError> {
    let mut scratch = Vec::new();
    let mut encoder = Encoder::new(&mut scratch);
    part.decode(|decoder| {
        (0..part.count_holders(directory) + part.notes.queue.len()).try_for_each(|_| {
            encoder.bytes.clear();
            (part.entry.codec().recode)(decoder, &mut encoder).map(drop)
        })
    })
}

/// # Safety
///
/// The part is of the storage's schema. The spans are its component's, have room, and are unwritten.
unsafe fn decode(
    rebuild: &mut Rebuild<'_>,
    part: &Part<'_>,
    spans: Vec<ColumnRun>,
) -> Result<(), SaveError> {
    let (codec, component) = (part.entry.component_codec(), part.entry.index);
    part.decode(|decoder| {
        for span in spans {
            let column = rebuild.storage.stores[component].column(span.table);
            // SAFETY: the caller's promise.
            unsafe {
                (codec.decode)(decoder, column, span.first..span.first + span.rows)?;
                rebuild.note_written(span);
            }
        }
        match (&codec.removals, &mut rebuild.storage.stores[component].tracker) {
            (Some(removals), Some(tracker)) => {
                (removals.decode)(decoder, tracker.journal.get_mut(), &part.notes.queue)
            }
            _ => part.notes.queue.iter().try_for_each(|_| (codec.decode_one)(decoder).map(drop)),
        }
    })
}

/// [`decode_rows`], for one component.
pub type DecodeRows = unsafe fn(&mut Decoder<'_>, *mut u8, Range<usize>) -> Outcome;

/// Fills all of these rows, or none.
///
/// # Safety
///
/// They are spare rows of a column of `C`.
pub unsafe fn decode_rows<C: Component + Data>(
    from: &mut Decoder<'_>,
    column: *mut u8,
    rows: Range<usize>,
) -> Outcome {
    struct Written<C: Component>(*mut u8, Range<usize>, PhantomData<C>);

    impl<C: Component> Drop for Written<C> {
        fn drop(&mut self) {
            for row in self.1.clone() {
                // SAFETY: these rows were written, and nothing else knows of them.
                drop(unsafe { C::Layout::read(C::Layout::row(self.0, row)) });
            }
        }
    }

    let mut written = Written::<C>(column, rows.start..rows.start, PhantomData);
    let mut local = from.clone();
    for (block, lanes) in by_block(rows) {
        for lane in lanes {
            let value = local.next(&C::SAVING)?;
            // SAFETY: the caller's promise.
            unsafe {
                C::Layout::write(
                    C::Layout::address(&crate::raw::Bases::of(column), block, lane),
                    value,
                )
            };
            written.1.end += 1;
        }
    }
    core::mem::forget(written);
    *from = local;
    Ok(())
}

/// Sets what is kept of a component besides its values: enabled bits, stamps and its index.
fn restore_states(
    storage: &mut Storage,
    directory: &Directory,
    part: &Part<'_>,
) -> Result<(), Error> {
    let (component, name) = (part.entry.index, &part.entry.name);
    let info = storage.stores[component].info;
    if info.toggle {
        storage.enable_all(component);
    }
    for &index in &part.section.disabled {
        let entity = directory.known(index)?;
        if !info.toggle {
            let message =
                format_args!("entity {entity} has `{name}` disabled, but that has no `toggle`");
            return Err(SaveError::new(SaveErrorKind::ChangedShape, message).about(name).into());
        }
        let (at, store) = (storage.slots.place(index), &mut storage.stores[component]);
        let lacks = || {
            SaveError::invalid(format_args!("entity {entity} has `{name}` disabled, but lacks it"))
        };
        let (table, row) = store.find(info.sparse, at).ok_or_else(lacks)?;
        store.set_enabled(table, row, false);
    }
    if let Some(tracker) = &mut storage.stores[component].tracker {
        tracker.restore(&part.holders(directory), part.notes.count, &part.notes.stamps);
    }
    let Some(enrol) = part.entry.component_codec().enrol else { return Ok(()) };
    let mut enrolled = alloc::vec![false; directory.generations.len()];
    let indices = part.notes.index_order.iter().copied().chain(part.holders(directory));
    for entity in indices.filter_map(|index| directory.entity(index)) {
        if core::mem::replace(&mut enrolled[entity.index() as usize], true) {
            continue;
        }
        if let (Some(holder), Role::Key) = (enrol(storage, component, entity), info.role) {
            let (entity, holder) = (Some(entity), directory.entity(holder));
            return Err(Error::DuplicateKey { entity, component: info.display_name(), holder });
        }
    }
    Ok(())
}

/// The links of a relation, if it allows them. `entity` names a node in an error.
pub fn build_graph(
    storage: &Storage,
    relation: usize,
    links: &[[u32; 2]],
    entity: &dyn Fn(u32) -> Entity,
) -> Result<Graph, Error> {
    let info = &storage.stores[relation].info;
    let linking: Linking = info.role.linking().expect("it is a relation");
    Graph::with_links(linking, links).map_err(|(problem, ends)| {
        let (relation, [source, target]) = (info.display_name(), ends.map(entity));
        match problem {
            BadLink::Cycle => Error::Cycle { relation, source, target },
            BadLink::Excess => {
                let what = format_args!("the link of entity {source} to {target} is there twice, or is one more than `{relation}` allows");
                SaveError::invalid(what).about(relation).at_link(source, target).into()
            }
        }
    })
}
