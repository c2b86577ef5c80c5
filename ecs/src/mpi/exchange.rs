//! The exchange between ticks, which moves entities, renews ghosts and delivers events.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Display;

use super::cluster::Collective;
use super::encoding::{decode, encode};
use super::mail::RoutedEvent;
use super::packet::Packet;
use super::packing::{Outgoing, name};
use super::partition::{BorderScan, scan_border};
use super::transport::Message;
use super::{Error, ErrorKind, GlobalId, Partition, Shard};
use crate::save::Scene;
use crate::{Entity, Has, Schema, World};

/// What one exchange did on this rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchanged {
    /// How many messages this rank sent.
    pub messages: usize,
    /// How many bytes those messages had.
    pub bytes: usize,
    /// How many entities this rank gave up.
    pub departed: usize,
    /// How many entities this rank took in.
    pub arrived: usize,
    /// How many links this rank cut, because their ends went to different ranks.
    pub links_cut: usize,
    /// How many events of all ranks were dropped, because no entity has their id.
    pub undelivered: usize,
}

impl Exchanged {
    fn count(&mut self, messages: &[Message]) {
        self.messages += messages.len();
        self.bytes += messages.iter().map(|(_, bytes)| bytes.len()).sum::<usize>();
    }
}

impl<S, P> Shard<'_, S, P>
where
    S: Schema + Has<GlobalId> + Has<P::Place>,
    P: Partition,
{
    /// Runs a tick, discards the [`Mail`](super::Mail) that the tick could read, and exchanges.
    /// Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Failed`] if the tick fails on any rank, or as for [`exchange`](Self::exchange).
    pub fn step<E: Display>(
        &mut self,
        world: &mut World<S>,
        tick: impl FnOnce(&mut World<S>) -> Result<(), E>,
    ) -> Result<Exchanged, Error> {
        let ticked = self.check_not_interrupted().and_then(|()| {
            self.is_interrupted = true;
            self.cluster.limit_threads(world);
            tick(world).map_err(|why| Error::new(ErrorKind::Failed, why))?;
            self.routes.iter().for_each(|route| route.discard_mail(world));
            Ok(Vec::new())
        });
        self.run_exchange(world, self.scan_border, ticked)
    }

    /// Moves entities to their owners, renews the ghosts and delivers events, with no tick. Call
    /// it once the first entities are spawned. Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Partition`] or [`ErrorKind::Data`]. After any error the worlds may be part of
    /// the way through, so every call but [`restore`](Self::restore) gives
    /// [`ErrorKind::Interrupted`].
    pub fn exchange(&mut self, world: &mut World<S>) -> Result<Exchanged, Error> {
        self.run_exchange(
            world,
            scan_border::<S, P, ()>,
            self.check_not_interrupted().map(|()| Vec::new()),
        )
    }

    /// Runs an exchange, unless a rank comes with an error. `events` are delivered along with the
    /// events that the world has sent.
    pub(super) fn run_exchange(
        &mut self,
        world: &mut World<S>,
        scan_border: BorderScan<S, P>,
        events: Result<Vec<RoutedEvent>, Error>,
    ) -> Result<Exchanged, Error> {
        self.is_interrupted = true;
        let (cluster, mut report) = (self.cluster, Exchanged::default());
        let packed = events.and_then(|events| self.prepare(world, scan_border, events));
        let offer = packed.as_ref().map(|(_, messages)| (&messages[..], 0));
        let (incoming, _) =
            cluster.send_and_sum(Collective::Exchange, offer.map_err(Error::clone))?;
        let (outgoing, sent) = packed?;
        report.count(&sent);

        let events = self.unpack(world, outgoing, &incoming, &mut report);
        let posted = events.and_then(|events| self.deliver(world, events));
        let offer = posted.as_ref().map(|unclaimed| (&[][..], unclaimed.len() as u64));
        let (_, unclaimed) =
            cluster.send_and_sum(Collective::Exchange, offer.map_err(Error::clone))?;
        if unclaimed != 0 {
            let found = self.forward(world, posted?, &mut report)?;
            report.undelivered = unclaimed.saturating_sub(found) as usize;
        }
        self.is_interrupted = false;
        Ok(report)
    }

    fn prepare(
        &mut self,
        world: &mut World<S>,
        scan_border: BorderScan<S, P>,
        mut events: Vec<RoutedEvent>,
    ) -> Result<(Outgoing, Vec<Message>), Error> {
        for route in &mut self.routes {
            route.take_back(world, &mut events)?;
            route.take_sent(world, &mut events)?;
        }
        let here = self.cluster.rank();
        let mut outgoing = self.pack(world, &scan_border(world, &self.partition, here), events)?;
        let others = outgoing.packets.extract_if(.., |&rank, _| rank != here);
        let messages = others.map(|(rank, packet)| Ok((rank, encode(&packet, Vec::new())?)));
        let messages = messages.collect::<Result<_, Error>>()?;
        Ok((outgoing, messages))
    }

    /// Changes the world, now that every rank has sent its packets. It returns the routed events of
    /// all the packets.
    fn unpack(
        &mut self,
        world: &mut World<S>,
        outgoing: Outgoing,
        incoming: &[Message],
        report: &mut Exchanged,
    ) -> Result<Vec<RoutedEvent>, Error> {
        let Outgoing { mut packets, migrants, links_cut, .. } = outgoing;
        (report.departed, report.links_cut) = (migrants.len(), links_cut);
        // An entity that changes ranks is neither born nor dead, or results would depend on the partition.
        world.without_observers(|world| self.release(world, &migrants)).map_err(Error::data)?;
        for (sender, bytes) in incoming {
            let packet: Packet = decode(bytes)?;
            report.arrived += packet.entities.len();
            world.without_observers(|world| self.admit(world, *sender, &packet))?;
            packets.insert(*sender, packet);
        }
        self.renew_ghosts(world, &packets)?;
        Ok(packets.into_values().flat_map(|packet| packet.events).collect())
    }

    fn release(&self, world: &mut World<S>, migrants: &[Entity]) -> Result<(), crate::Error> {
        for &entity in migrants {
            // The links go first, or a `cascade` would despawn the sources.
            for relation in &self.relations {
                for source in (relation.sources)(world, entity) {
                    (relation.unlink)(world, source, entity)?;
                }
            }
            world.despawn(entity)?;
        }
        Ok(())
    }

    fn admit(&self, world: &mut World<S>, sender: usize, packet: &Packet) -> Result<(), Error> {
        let refused = |why: &dyn Display| {
            Error::data(format_args!("an entity from rank {sender} can't be taken in: {why}"))
        };
        let mut scene = Scene::default();
        for (entity, parts) in &packet.entities {
            scene
                .entities
                .push((*entity, self.members.record(parts).map_err(|why| refused(&why))?));
        }
        // The merge makes these links, so that the handles in their values are remapped.
        for link in &packet.links_with_values {
            self.members.add_link(link, &mut scene).map_err(|why| refused(&why))?;
        }
        let handles = world.merge(&scene).map_err(|why| refused(&why))?;
        for (relation, source, target) in &packet.links {
            let link = self.relations[*relation].link;
            link(world, handles[source], handles[target]).map_err(|why| refused(&why))?;
        }
        for &entity in handles.values() {
            if let Some(owner) = self.other_owner(world, entity)? {
                let message = format_args!(
                    "the ranks' partitions disagree: rank {sender} sent {}, which this one gives to rank {owner}",
                    name(world, entity)
                );
                return Err(Error::new(ErrorKind::Partition, message));
            }
        }
        Ok(())
    }

    fn renew_ghosts(
        &mut self,
        world: &mut World<S>,
        packets: &BTreeMap<usize, Packet>,
    ) -> Result<(), Error> {
        self.owners.clear();
        for (number, mirror) in self.mirrors.iter().enumerate() {
            let batches = packets.iter();
            let batches: Vec<_> = batches
                .filter_map(|(sender, packet)| Some((*sender, &packet.ghosts.get(number)?[..])))
                .collect();
            mirror.read(world, &batches, &mut |id, sender| {
                if !self.routes.is_empty() {
                    self.owners.insert(id, sender);
                }
            })?;
        }
        self.owners.extend(packets.values().flat_map(|packet| &packet.forwarding));
        Ok(())
    }

    /// Puts the events for this rank's entities in the mail, and returns the other events.
    fn deliver(
        &self,
        world: &mut World<S>,
        events: Vec<RoutedEvent>,
    ) -> Result<Vec<RoutedEvent>, Error> {
        let ids = world.lookup::<GlobalId>();
        let (mut own, unclaimed): (Vec<_>, _) =
            events.into_iter().partition(|routed| ids.get(&routed.to).is_some());
        own.sort_unstable();
        own.iter().try_for_each(|routed| self.routes[routed.route].deliver(world, routed))?;
        Ok(unclaimed)
    }

    /// Forwards each event whose entity has just left, and sends to every rank each event whose
    /// entity's owner is unknown. It returns how many forwarded events were delivered on all ranks.
    fn forward(
        &self,
        world: &mut World<S>,
        unclaimed: Vec<RoutedEvent>,
        report: &mut Exchanged,
    ) -> Result<u64, Error> {
        let (cluster, mut by_rank) = (self.cluster, BTreeMap::<usize, Vec<&RoutedEvent>>::new());
        for routed in &unclaimed {
            let ranks = self.owners.get(&routed.to).map_or(0..cluster.size(), |&to| to..to + 1);
            for rank in ranks.filter(|&rank| rank != cluster.rank()) {
                by_rank.entry(rank).or_default().push(routed);
            }
        }
        let sent = by_rank.iter().map(|(rank, events)| Ok((*rank, encode(events, Vec::new())?)));
        let sent = sent.collect::<Result<Vec<_>, Error>>();
        let offer = sent.as_ref().map(|sent| (&sent[..], 0));
        let (incoming, _) =
            cluster.send_and_sum(Collective::Exchange, offer.map_err(Error::clone))?;
        report.count(&sent?);
        let found = self.deliver_late(world, &incoming).map(|found| (&[][..], found as u64));
        Ok(cluster.send_and_sum(Collective::Exchange, found)?.1)
    }

    /// Delivers forwarded events, and returns how many were for this rank.
    fn deliver_late(&self, world: &mut World<S>, incoming: &[Message]) -> Result<usize, Error> {
        let mut events = Vec::new();
        for (_, bytes) in incoming {
            events.extend(decode::<Vec<RoutedEvent>>(bytes)?);
        }
        events.retain(|routed| world.lookup::<GlobalId>().get(&routed.to).is_some());
        let found = events.len();
        if found != 0 {
            // The late events are sorted in among the events that came on time.
            self.routes.iter().try_for_each(|route| route.take_back(world, &mut events))?;
            self.deliver(world, events)?;
        }
        Ok(found)
    }
}
