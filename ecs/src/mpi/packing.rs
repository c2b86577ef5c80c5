//! The first half of an exchange: what leaves this rank, and what others are to see. It only reads
//! the world.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::links::is_carried;
use super::mail::Letter;
use super::parcel::Parcel;
use super::{Error, ErrorKind, GlobalId, Partition, Shard};
use crate::{Entity, FilterIn, Has, Schema, World};

pub type Survey<S, P> = fn(&World<S>, &P, usize) -> Vec<Entity>;

/// The entities that aren't deep inside a rank's own part. This is the only work of an exchange
/// that can follow the size of the world.
pub fn survey<S, P, F>(world: &World<S>, partition: &P, rank: usize) -> Vec<Entity>
where
    S: Schema + Has<P::Place>,
    P: Partition,
    F: FilterIn<S>,
{
    let (is_interior, mut border) = (partition.interior(rank), Vec::new());
    world.view_filtered::<(Entity, &P::Place), F>().for_each(|(entity, place)| {
        if !is_interior(place) {
            border.push(entity);
        }
    });
    border
}

#[derive(Default)]
pub struct Shipment {
    /// By rank. This rank's own has what it would otherwise send to itself.
    pub parcels: BTreeMap<usize, Parcel>,
    pub leavers: Vec<Entity>,
    destinations: HashMap<Entity, usize>,
    pub links_cut: usize,
}

impl Shipment {
    fn send_off(&mut self, entity: Entity, rank: usize) {
        if self.destinations.try_insert(entity, rank).is_ok() {
            self.leavers.push(entity);
        }
    }

    fn parcel(&mut self, rank: usize) -> &mut Parcel {
        self.parcels.entry(rank).or_default()
    }
}

impl<S, P> Shard<'_, S, P>
where
    S: Schema + Has<GlobalId> + Has<P::Place>,
    P: Partition,
{
    pub(super) fn pack(
        &self,
        world: &World<S>,
        border: &[Entity],
        letters: Vec<Letter>,
    ) -> Result<Shipment, Error> {
        let (here, mut shipment) = (self.cluster.rank(), Shipment::default());
        self.choose_leavers(world, border, &mut shipment)?;
        let (leavers, mut ranks) = (shipment.leavers.clone(), Vec::new());
        for &entity in border {
            if !shipment.destinations.contains_key(&entity) {
                self.pack_ghosts(world, entity, &mut ranks, &mut shipment)?;
            }
        }
        for entity in leavers {
            self.pack_ghosts(world, entity, &mut ranks, &mut shipment)?;
            self.pack_leaver(world, entity, &mut shipment)?;
        }
        for letter in letters {
            let owner = match world.lookup::<GlobalId>().get(&letter.to) {
                Some(entity) => shipment.destinations.get(&entity),
                None => self.owners.get(&letter.to),
            };
            shipment.parcel(owner.copied().unwrap_or(here)).letters.push(letter);
        }
        Ok(shipment)
    }

    fn choose_leavers(
        &self,
        world: &World<S>,
        border: &[Entity],
        shipment: &mut Shipment,
    ) -> Result<(), Error> {
        for &entity in border {
            let owner = self.owner(world, entity)?.filter(|&owner| owner != self.cluster.rank());
            if let Some(owner) = owner.filter(|_| !is_carried(&self.ties, world, entity)) {
                shipment.send_off(entity, owner);
            }
        }
        let mut next = 0;
        while let Some(&carrier) = shipment.leavers.get(next) {
            for tie in self.ties.iter().filter(|tie| tie.carries) {
                for carried in (tie.sources)(world, carrier) {
                    shipment.send_off(carried, shipment.destinations[&carrier]);
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// The rank that the partition gives an entity, if it has a place.
    pub(super) fn owner(&self, world: &World<S>, entity: Entity) -> Result<Option<usize>, Error> {
        let Some(place) = world.get::<P::Place>(entity) else { return Ok(None) };
        let owner = self.partition.owner(&place).ok_or_else(|| {
            let message = format_args!("the partition gives {} no owner", name(world, entity));
            Error::new(ErrorKind::Partition, message)
        })?;
        self.check_rank(world, entity, "owner", owner).map(|()| Some(owner))
    }

    fn check_rank(
        &self,
        world: &World<S>,
        entity: Entity,
        role: &str,
        rank: usize,
    ) -> Result<(), Error> {
        let last = self.cluster.size() - 1;
        if rank <= last {
            return Ok(());
        }
        let message = format_args!(
            "the partition gives {} the {role} {rank}, but the ranks are 0 to {last}",
            name(world, entity)
        );
        Err(Error::new(ErrorKind::Partition, message))
    }

    /// The old owner writes a leaver's ghosts, so that they need no second message.
    fn pack_ghosts(
        &self,
        world: &World<S>,
        entity: Entity,
        ranks: &mut Vec<usize>,
        shipment: &mut Shipment,
    ) -> Result<(), Error> {
        let Some(place) = world.get::<P::Place>(entity) else { return Ok(()) };
        let destination = shipment.destinations.get(&entity).copied();
        ranks.clear();
        // A carried entity can lie in the part of a rank that doesn't own it.
        ranks.extend(self.owner(world, entity)?);
        self.partition.watchers(&place, ranks);
        ranks.retain(|&rank| rank != destination.unwrap_or(self.cluster.rank()));
        ranks.sort_unstable();
        ranks.dedup();
        for &rank in &*ranks {
            self.check_rank(world, entity, "watcher", rank)?;
            if self.mirrors.is_empty() {
                continue;
            }
            let parcel = shipment.parcel(rank);
            parcel.ghosts.resize(self.mirrors.len(), Vec::new());
            for (mirror, bytes) in self.mirrors.iter().zip(&mut parcel.ghosts) {
                mirror.write(world, entity, bytes)?;
            }
            parcel.forwarding.extend(destination.and_then(|to| self.forwarding(world, entity, to)));
        }
        Ok(())
    }

    fn forwarding(&self, world: &World<S>, entity: Entity, to: usize) -> Option<(GlobalId, usize)> {
        world.get::<GlobalId>(entity).filter(|_| !self.routes.is_empty()).map(|id| (*id, to))
    }

    fn pack_leaver(
        &self,
        world: &World<S>,
        entity: Entity,
        shipment: &mut Shipment,
    ) -> Result<(), Error> {
        let to = shipment.destinations[&entity];
        let parts = self.members.parts(&world.record(entity).map_err(Error::data)?);
        shipment.parcel(to).entities.push((entity, parts));
        shipment.parcel(self.cluster.rank()).forwarding.extend(self.forwarding(world, entity, to));
        for (relation, tie) in self.ties.iter().enumerate() {
            for source in (tie.sources)(world, entity) {
                if shipment.destinations.get(&source) == Some(&to) {
                    shipment.parcel(to).links.push((relation, source, entity));
                } else {
                    shipment.links_cut += 1;
                }
            }
            // A link to another leaver is counted with that one's sources.
            let stays = |target: &Entity| !shipment.destinations.contains_key(target);
            shipment.links_cut += (tie.targets)(world, entity).into_iter().filter(stays).count();
        }
        Ok(())
    }
}

/// What an error calls an entity.
pub fn name<S: Schema + Has<GlobalId>>(world: &World<S>, entity: Entity) -> String {
    let id = world.get::<GlobalId>(entity);
    alloc::format!("entity {}", id.map_or(entity.to_string(), |id| id.to_string()))
}
