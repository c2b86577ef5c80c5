//! The links that a merge makes, and their order.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::handles::{HandleMap, Mapping, Origin};
use crate::collections::End;
use crate::encoding::Guard;
use crate::entity::Entity;
use crate::error::Error;
use crate::meta::Linking;
use crate::raw::{ErasedLink, Schema, Storage, World};
use crate::save::catalogue::Catalogue;
use crate::save::links::build_graph;
use crate::save::{MemberKind, SaveError, Scene, Value};

/// A link that has been checked, between the world's handles.
pub struct PendingLink<'a, S> {
    /// The relation's index and rules.
    relation: (usize, Linking),
    ends: [Entity; 2],
    pub value: Option<&'a Value<S>>,
}

impl<S: Schema> PendingLink<'_, S> {
    pub fn decode(
        &self,
        remap: &dyn Fn(Entity) -> Entity,
    ) -> Result<Option<ErasedLink>, SaveError> {
        let Some(value) = self.value else { return Ok(None) };
        let codec = value.member().entry.link.expect("only a relation with data has values");
        value.read(&Guard::new(value.as_bytes().len()).remapping(remap), codec.decode_one).map(Some)
    }

    pub fn make(&self, world: &mut World<S>, value: Option<ErasedLink>) -> Result<(), Error> {
        match value {
            Some(value) => world.add_erased_link(self.relation, self.ends, value),
            None => world.add_link(self.relation, self.ends[0], self.ends[1]),
        }
    }
}

/// The links to make. None of the scene's entities has been spawned yet.
pub fn pending_links<'a, S: Schema>(
    world: &World<S>,
    scene: &'a Scene<S>,
    handles: &HandleMap<'_, S>,
) -> Result<Vec<PendingLink<'a, S>>, Error> {
    let (storage, mut pending) = (world.storage(), Vec::new());
    let mapping = |at: u32| handles.mappings[at as usize];
    for (relation, (links, values)) in
        scene.links_by_relation(&|entity| handles.position(entity), |_| Ok(()))?
    {
        build_graph(storage.store(relation).info(), &links, &|at| mapping(at).old)?;
        let linking = storage.linking(relation);
        let mut crossings = Crossings { storage, relation, claimed: HashSet::new() };
        let (first, mut leads_in) = (pending.len(), false);
        for (ends, value) in links.iter().map(|ends| ends.map(mapping)).zip(values) {
            if crossings.admit(ends) {
                leads_in |= ends[0].origin == Origin::Outside;
                // Cycles are ruled out here, and searching for one at each link could take quadratic
                // time.
                let relation = (relation, Linking { acyclic: false, ..linking });
                pending.push(PendingLink { relation, ends: ends.map(|end| end.new), value });
            }
        }
        if linking.acyclic && leads_in {
            check_cycles(storage, relation, handles, &pending[first..])?;
        }
    }
    Ok(pending)
}

/// Judges the links of one relation that have an end which the world has already.
struct Crossings<'w> {
    storage: &'w Storage,
    relation: usize,
    /// The source and the target of each such link so far, with `None` for the other end of an entity
    /// that can have only one link. The caller may have mapped several entities to one.
    claimed: HashSet<[Option<Entity>; 2]>,
}

impl Crossings<'_> {
    /// Whether to make a link. A merge replaces no link, and adds none between two entities that the
    /// world has. A prototype that the world has gains no target.
    fn admit(&mut self, [source, target]: [Mapping; 2]) -> bool {
        let linking = self.storage.linking(self.relation);
        let (end, existing, has_many) = match (source.origin, target.origin) {
            (Origin::Spawned, Origin::Spawned) => return true,
            (Origin::Spawned, _) => (End::Target, target.new, linking.many_sources),
            (Origin::Outside, Origin::Spawned) => (End::Source, source.new, linking.many_targets),
            _ => return false,
        };
        // A handle that is only reserved can have no links.
        let Some(at) = self.storage.slots().find(existing) else { return false };
        let mut claim = [Some(source.new), Some(target.new)];
        if !has_many {
            claim[1 - end as usize] = None;
        }
        let has_room = has_many || self.storage.links(self.relation).ring(end, at.index).is_empty();
        has_room && self.claimed.insert(claim)
    }
}

/// Refuses links that would close a cycle with the world's own.
fn check_cycles<S: Schema>(
    storage: &Storage,
    relation: usize,
    handles: &HandleMap<'_, S>,
    pending: &[PendingLink<'_, S>],
) -> Result<(), Error> {
    let (mut nodes, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |nodes: &mut Vec<Entity>, entity| {
        *numbers.entry(entity).or_insert_with(|| {
            nodes.push(entity);
            nodes.len() as u32 - 1
        })
    };
    let mut links =
        Vec::from_iter(pending.iter().map(|link| link.ends.map(|end| number(&mut nodes, end))));
    // Add every link of the world that can be reached from these.
    let mut next = 0;
    while let Some(&source) = nodes.get(next) {
        if let Some(at) = storage.slots().find(source) {
            for target in storage.links(relation).across(End::Source, at.index) {
                links.push([next as u32, number(&mut nodes, storage.slots().handle(target))]);
            }
        }
        next += 1;
    }
    // The entities that aren't spawned go by the scene's handles.
    let name = |at: u32| {
        let new = nodes[at as usize];
        let mut spawned = handles.mappings.iter().filter(|it| it.origin == Origin::Spawned);
        spawned.find(|it| it.new == new).map_or(new, |it| it.old)
    };
    build_graph(storage.store(relation).info(), &links, &name).map(drop)
}

/// Puts the links that were made in their saved order, where making them in turn doesn't.
pub fn order_links<S: Schema>(
    world: &mut World<S>,
    scene: &Scene<S>,
    handles: &HandleMap<'_, S>,
    made: &[PendingLink<'_, S>],
) {
    order_targets(world, scene, handles);
    let Some(boundary) = &scene.boundary else { return };
    let made = HashSet::<_>::from_iter(made.iter().map(|link| (link.relation.0, link.ends)));
    for (end, lists) in
        [(End::Target, &boundary.among_sources), (End::Source, &boundary.among_targets)]
    {
        for (name, positions) in lists {
            let Some(entry) = Catalogue::of::<S>().get(MemberKind::Relation, name) else {
                continue;
            };
            let mut rings = BTreeMap::<_, Vec<_>>::new();
            for &(source, target, position) in positions {
                if let (Some(source), Some(target)) = (handles.get(source), handles.get(target))
                    && let ends = [source.new, target.new]
                    && made.contains(&(entry.index, ends))
                {
                    rings.entry(ends[end as usize]).or_default().push((position, ends));
                }
            }
            for (entity, placed) in rings {
                place_in_ring(world, (entry.index, end, entity), placed);
            }
        }
    }
}

/// Moves some links of one entity to their positions, or as near as the number of its other links
/// allows. It takes linear time, which placing each in turn would not.
fn place_in_ring<S: Schema>(
    world: &mut World<S>,
    (relation, end, entity): (usize, End, Entity),
    mut placed: Vec<(u32, [Entity; 2])>,
) {
    placed.sort_by_key(|&(position, _)| position);
    let (storage, mut moved) = (world.storage(), HashSet::new());
    placed.retain(|&(_, ends)| moved.insert(ends));
    let graph = storage.links(relation);
    let handles = |id| graph.ends_of(id).map(|node| storage.slots().handle(node));
    let mut others = graph.ids(end, entity.index()).map(handles).filter(|it| !moved.contains(it));
    let mut order = Vec::new();
    for (position, ends) in placed {
        order.extend(others.by_ref().take((position as usize).saturating_sub(order.len())));
        order.push(ends);
    }
    drop(others);
    for ends in order.into_iter().rev() {
        world.place_link(relation, ends, (end, 0)).expect("the link is in the ring");
    }
}

/// Gives each new source its targets in the order that the scene's outline has.
fn order_targets<S: Schema>(world: &mut World<S>, scene: &Scene<S>, handles: &HandleMap<'_, S>) {
    let mut by_index = None;
    for notes in scene.outline.notes.iter().filter(|notes| notes.kind == MemberKind::Relation) {
        let Some(entry) = Catalogue::of::<S>().get(notes.kind, &notes.name) else { continue };
        for [source, target] in notes.moved_links() {
            let indices = handles.to_spawn.iter().map(|(entity, _)| (entity.index(), *entity));
            let by_index = by_index.get_or_insert_with(|| HashMap::<_, _>::from_iter(indices));
            let handle = |index| Some(handles.get(*by_index.get(&index)?)?.new);
            if let Some(ends) = handle(source).zip(handle(target)) {
                // An edit may have taken the link out of the scene.
                let _ = world.place_link(entry.index, ends.into(), (End::Source, usize::MAX));
            }
        }
    }
}
