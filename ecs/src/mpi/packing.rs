//! The first half of an exchange: packing the entities that leave this rank, and the ghosts that
//! other ranks are to see. Packing only reads the world.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::links::is_carried;
use super::mail::RoutedEvent;
use super::packet::Packet;
use super::{Error, ErrorKind, GlobalId, Partition, Shard};
use crate::{Entity, Has, Schema, World};

#[derive(Default)]
pub struct Outgoing {
    /// The packet for each rank. This rank's own packet has what the rank would otherwise send to
    /// itself.
    pub packets: BTreeMap<usize, Packet>,
    pub migrants: Vec<Entity>,
    destinations: HashMap<Entity, usize>,
    pub links_cut: usize,
}

impl Outgoing {
    fn add_migrant(&mut self, entity: Entity, rank: usize) {
        if self.destinations.try_insert(entity, rank).is_ok() {
            self.migrants.push(entity);
        }
    }

    fn packet(&mut self, rank: usize) -> &mut Packet {
        self.packets.entry(rank).or_default()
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
        events: Vec<RoutedEvent>,
    ) -> Result<Outgoing, Error> {
        let (here, mut outgoing) = (self.cluster.rank(), Outgoing::default());
        self.choose_migrants(world, border, &mut outgoing)?;
        let (migrants, mut ranks) = (outgoing.migrants.clone(), Vec::new());
        for &entity in border {
            if !outgoing.destinations.contains_key(&entity) {
                self.pack_ghosts(world, entity, &mut ranks, &mut outgoing)?;
            }
        }
        for entity in migrants {
            self.pack_ghosts(world, entity, &mut ranks, &mut outgoing)?;
            self.pack_migrant(world, entity, &mut outgoing)?;
        }
        for routed in events {
            let owner = match world.lookup::<GlobalId>().get(&routed.to) {
                Some(entity) => outgoing.destinations.get(&entity),
                None => self.owners.get(&routed.to),
            };
            outgoing.packet(owner.copied().unwrap_or(here)).events.push(routed);
        }
        Ok(outgoing)
    }

    fn choose_migrants(
        &self,
        world: &World<S>,
        border: &[Entity],
        outgoing: &mut Outgoing,
    ) -> Result<(), Error> {
        for &entity in border {
            if let Some(owner) = self.other_owner(world, entity)? {
                outgoing.add_migrant(entity, owner);
            }
        }
        let mut next = 0;
        while let Some(&carrier) = outgoing.migrants.get(next) {
            for relation in self.relations.iter().filter(|relation| relation.carries) {
                for carried in (relation.sources)(world, carrier) {
                    outgoing.add_migrant(carried, outgoing.destinations[&carrier]);
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// The rank that an entity must move to, unless the entity belongs here or is carried.
    pub(super) fn other_owner(
        &self,
        world: &World<S>,
        entity: Entity,
    ) -> Result<Option<usize>, Error> {
        let owner = self.owner(world, entity)?.filter(|&owner| owner != self.cluster.rank());
        Ok(owner.filter(|_| !is_carried(&self.relations, world, entity)))
    }

    /// The rank that the partition gives an entity, or `None` if the entity lacks the partition's
    /// component.
    fn owner(&self, world: &World<S>, entity: Entity) -> Result<Option<usize>, Error> {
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

    /// Packs an entity's ghosts. A migrant's old owner packs them, so that they need no second
    /// message.
    fn pack_ghosts(
        &self,
        world: &World<S>,
        entity: Entity,
        ranks: &mut Vec<usize>,
        outgoing: &mut Outgoing,
    ) -> Result<(), Error> {
        let Some(place) = world.get::<P::Place>(entity) else { return Ok(()) };
        let destination = outgoing.destinations.get(&entity).copied();
        ranks.clear();
        // A carried entity can lie in the part of a rank that doesn't own it, and that rank must
        // see it.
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
            let packet = outgoing.packet(rank);
            packet.ghosts.resize(self.mirrors.len(), Vec::new());
            for (mirror, bytes) in self.mirrors.iter().zip(&mut packet.ghosts) {
                mirror.write(world, entity, bytes)?;
            }
            packet.forwarding.extend(destination.and_then(|to| self.forwarding(world, entity, to)));
        }
        Ok(())
    }

    fn forwarding(&self, world: &World<S>, entity: Entity, to: usize) -> Option<(GlobalId, usize)> {
        world.get::<GlobalId>(entity).filter(|_| !self.routes.is_empty()).map(|id| (*id, to))
    }

    fn pack_migrant(
        &self,
        world: &World<S>,
        entity: Entity,
        outgoing: &mut Outgoing,
    ) -> Result<(), Error> {
        let to = outgoing.destinations[&entity];
        let parts = self.members.parts(&world.record(entity).map_err(Error::data)?);
        outgoing.packet(to).entities.push((entity, parts));
        outgoing.packet(self.cluster.rank()).forwarding.extend(self.forwarding(world, entity, to));
        for (number, relation) in self.relations.iter().enumerate() {
            for source in (relation.sources)(world, entity) {
                if outgoing.destinations.get(&source) != Some(&to) {
                    outgoing.links_cut += 1;
                } else if let Some(value) =
                    (relation.record)(world, source, entity).map_err(Error::data)?
                {
                    let link = self.members.link([source, entity], &value);
                    outgoing.packet(to).links_with_values.push(link);
                } else {
                    outgoing.packet(to).links.push((number, source, entity));
                }
            }
            // A link to another migrant is counted with that migrant's sources.
            let stays = |target: &Entity| !outgoing.destinations.contains_key(target);
            outgoing.links_cut +=
                (relation.targets)(world, entity).into_iter().filter(stays).count();
        }
        Ok(())
    }
}

/// What an error calls an entity.
pub fn name<S: Schema + Has<GlobalId>>(world: &World<S>, entity: Entity) -> String {
    let id = world.get::<GlobalId>(entity);
    alloc::format!("entity {}", id.map_or(entity.to_string(), |id| id.to_string()))
}
