//! A relation's section of a save: writing it from a storage, and reading it into one.

use hashbrown::HashMap;

use super::Queued;
use super::catalogue::MemberEntry;
use super::codec::CodecResult;
use super::column::{Decoder, Encoder};
use super::image::{Directory, Notes, Section};
use super::links::build_graph;
use super::part::Part;
use crate::collections::LinkLog;
use crate::error::Error;
use crate::raw::{IdleStorage, LoadedStorage};

/// Returns whether there is anything to save.
pub fn capture_relation(
    storage: IdleStorage<'_>,
    entry: &MemberEntry,
    with_changes: bool,
    (section, notes, encoder): (&mut Section, &mut Notes, &mut Encoder<'_>),
) -> CodecResult<bool> {
    let (relation, graph) = (entry.index, storage.links(entry.index));
    let order = graph.order();
    section.links = order.made.iter().map(|&id| graph.ends_of(id)).collect();
    notes.order = order.moved.iter().flat_map(|&id| graph.ends_of(id)).collect();
    if let Some(codec) = entry.link {
        order
            .made
            .iter()
            .try_for_each(|&id| (codec.value)(storage, relation, id).encode(encoder))?;
    }
    if let Some(log) = storage.store(relation).link_log() {
        let stamp =
            |(&[source, target], &id): (&[u32; 2], _)| (source, target.into(), log.stamp(id));
        notes.stamps = section.links.iter().zip(&order.made).map(stamp).collect();
        notes.count = log.now();
        if with_changes {
            let cut =
                |([source, target], made): ([_; 2], _)| Queued::Unlink { source, target, made };
            notes.queue = storage.wanted_cuts(relation).into_iter().map(cut).collect();
            entry.link.map_or(Ok(()), |codec| (codec.encode_cuts)(storage, relation, encoder))?;
        }
    }
    Ok(!section.links.is_empty() || notes.count != 0)
}

/// Gives a storage, which has its entities, the links of one relation.
pub fn load_relation(
    loaded: &mut LoadedStorage,
    directory: &Directory,
    part: &Part<'_>,
) -> Result<(), Error> {
    let (relation, links, notes) = (part.entry.index, &part.section.links, part.notes);
    links.iter().flatten().try_for_each(|&end| directory.known(end).map(drop))?;
    let (storage, linking) = (loaded.storage(), loaded.storage().linking(relation));
    let mut graph =
        build_graph(storage.store(relation).info(), links, &|end| storage.slots().handle(end))?;
    notes.moved_links().for_each(|ends| graph.make_last_target(ends));
    loaded.set_links(relation, graph);
    if linking.tracked {
        let stamps = notes.stamps.iter().map(|&(source, target, made)| ((source, target), made));
        let stamps: HashMap<_, _> = stamps.collect();
        let stamps =
            links.iter().map(|&[source, target]| stamps.get(&(source, target.into())).copied());
        loaded.set_link_log(relation, LinkLog::restore(notes.count, stamps));
    }
    if !linking.has_values() {
        return Ok(());
    }
    let codec = part.entry.link.filter(|_| part.has_values);
    let fill = |decoder: &mut Decoder<'_>| {
        let mut next = || codec.map(|codec| (codec.decode_one)(decoder)).transpose();
        // The graph is new, so each link's id is its position.
        for id in (0..).take(links.len()) {
            loaded.set_link_value(relation, id, next()?);
        }
        for &queued in &notes.queue {
            let value = next()?;
            if let (Queued::Unlink { source, target, made }, true) = (queued, linking.tracked) {
                loaded.queue_cut_link(relation, ([source, target], made), value);
            }
        }
        Ok(())
    };
    Ok(part.decode(fill)?)
}

impl Notes {
    /// For a relation, the links that go to the back of their sources' rings once all are made.
    pub fn moved_links(&self) -> impl Iterator<Item = [u32; 2]> {
        self.order.as_chunks().0.iter().copied()
    }
}
