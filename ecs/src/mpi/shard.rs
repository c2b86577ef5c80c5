//! One rank's part of a simulation, and the exchange between ticks.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use hashbrown::HashMap;

use super::cluster::Call;
use super::encoding::{decode, encode};
use super::ghosts::Mirror;
use super::links::{Tie, is_carried};
use super::mail::{Letter, Route};
use super::packing::{Shipment, Survey, name, survey};
use super::parcel::{Members, Parcel};
use super::wire::Message;
use super::{Cluster, Error, ErrorKind, GlobalId, Partition};
use crate::save::Scene;
use crate::{Entity, Has, Schema, World};

/// Keeps one rank's world in step with the others'. See [the module](super) for an example.
pub struct Shard<'c, S: Schema, P> {
    pub(super) cluster: &'c Cluster,
    pub(super) partition: P,
    pub(super) survey: Survey<S, P>,
    pub(super) mirrors: Vec<Box<dyn Mirror<S>>>,
    pub(super) routes: Vec<Box<dyn Route<S>>>,
    pub(super) ties: Vec<Tie<S>>,
    pub(super) members: Members<S>,
    /// Of the ghosts, and of those that have just left. It is kept only if there are routes.
    pub(super) owners: HashMap<GlobalId, usize>,
    pub(super) is_interrupted: bool,
}

/// What one exchange did on this rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchanged {
    /// The messages that it sent.
    pub messages: usize,
    /// Their bytes.
    pub bytes: usize,
    /// The entities that it gave up.
    pub departed: usize,
    /// The entities that it took in.
    pub arrived: usize,
    /// The links that it cut, because their ends parted.
    pub links_cut: usize,
    /// The events of all ranks that were dropped, because no entity has their id.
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
    /// Whether an entity in this place is this rank's, as for spawning each on one rank only.
    /// A place with no owner counts as rank 0's, so that the next exchange reports it.
    pub fn owns(&self, place: &P::Place) -> bool {
        let owner = self.partition.owner(place).filter(|&owner| owner < self.cluster.size());
        owner.unwrap_or(0) == self.cluster.rank()
    }

    /// Runs a tick, discards the [`Mail`](super::Mail) that it had, and exchanges. Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Failed`] if the tick fails on any rank, or as for [`exchange`](Self::exchange).
    pub fn step<E: Display>(
        &mut self,
        world: &mut World<S>,
        tick: impl FnOnce(&mut World<S>) -> Result<(), E>,
    ) -> Result<Exchanged, Error> {
        let ticked = self.check_whole().and_then(|()| {
            self.is_interrupted = true;
            self.cluster.limit_threads(world);
            tick(world).map_err(|why| Error::new(ErrorKind::Failed, why))?;
            self.routes.iter().for_each(|route| route.discard_mail(world));
            Ok(Vec::new())
        });
        self.trade(world, self.survey, ticked)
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
        self.trade(world, survey::<S, P, ()>, self.check_whole().map(|()| Vec::new()))
    }

    pub(super) fn check_whole(&self) -> Result<(), Error> {
        let message = "an earlier failure left the worlds between two ticks; restore a checkpoint";
        if self.is_interrupted { Err(Error::new(ErrorKind::Interrupted, message)) } else { Ok(()) }
    }

    /// An exchange, unless a rank comes with an error. `letters` are delivered with the world's.
    pub(super) fn trade(
        &mut self,
        world: &mut World<S>,
        survey: Survey<S, P>,
        letters: Result<Vec<Letter>, Error>,
    ) -> Result<Exchanged, Error> {
        self.is_interrupted = true;
        let (cluster, mut report) = (self.cluster, Exchanged::default());
        let packed = letters.and_then(|letters| self.prepare(world, survey, letters));
        let offer = packed.as_ref().map(|(_, messages)| (&messages[..], 0));
        let (incoming, _) = cluster.swap(Call::Exchange, offer.map_err(Error::clone))?;
        let (shipment, sent) = packed?;
        report.count(&sent);

        let letters = self.unpack(world, shipment, &incoming, &mut report);
        let posted = letters.and_then(|letters| self.deliver(world, letters));
        let offer = posted.as_ref().map(|strays| (&[][..], strays.len() as u64));
        let (_, strays) = cluster.swap(Call::Exchange, offer.map_err(Error::clone))?;
        if strays != 0 {
            let found = self.forward(world, posted?, &mut report)?;
            report.undelivered = strays.saturating_sub(found) as usize;
        }
        self.is_interrupted = false;
        Ok(report)
    }

    fn prepare(
        &mut self,
        world: &mut World<S>,
        survey: Survey<S, P>,
        mut letters: Vec<Letter>,
    ) -> Result<(Shipment, Vec<Message>), Error> {
        for route in &mut self.routes {
            route.take_back(world, &mut letters)?;
            route.take_sent(world, &mut letters)?;
        }
        let here = self.cluster.rank();
        let mut shipment = self.pack(world, &survey(world, &self.partition, here), letters)?;
        let others = shipment.parcels.extract_if(.., |&rank, _| rank != here);
        let messages = others.map(|(rank, parcel)| Ok((rank, encode(&parcel, Vec::new())?)));
        let messages = messages.collect::<Result<_, Error>>()?;
        Ok((shipment, messages))
    }

    /// Changes the world, now that every rank has sent its part. It returns the letters.
    fn unpack(
        &mut self,
        world: &mut World<S>,
        shipment: Shipment,
        incoming: &[Message],
        report: &mut Exchanged,
    ) -> Result<Vec<Letter>, Error> {
        let Shipment { mut parcels, leavers, links_cut, .. } = shipment;
        (report.departed, report.links_cut) = (leavers.len(), links_cut);
        self.release(world, &leavers).map_err(Error::data)?;
        for (sender, bytes) in incoming {
            let parcel: Parcel = decode(bytes)?;
            report.arrived += parcel.entities.len();
            self.admit(world, *sender, &parcel)?;
            parcels.insert(*sender, parcel);
        }
        self.renew_ghosts(world, &parcels)?;
        Ok(parcels.into_values().flat_map(|parcel| parcel.letters).collect())
    }

    fn release(&self, world: &mut World<S>, leavers: &[Entity]) -> Result<(), crate::Error> {
        for &entity in leavers {
            // Or a `cascade` would despawn the sources.
            for tie in &self.ties {
                for source in (tie.sources)(world, entity) {
                    (tie.unlink)(world, source, entity)?;
                }
            }
            world.despawn(entity)?;
        }
        Ok(())
    }

    fn admit(&self, world: &mut World<S>, sender: usize, parcel: &Parcel) -> Result<(), Error> {
        let refused = |why: &dyn Display| {
            Error::data(format_args!("an entity from rank {sender} can't be taken in: {why}"))
        };
        let mut scene = Scene::default();
        for (entity, parts) in &parcel.entities {
            scene
                .entities
                .push((*entity, self.members.record(parts).map_err(|why| refused(&why))?));
        }
        let handles = world.merge(&scene).map_err(|why| refused(&why))?;
        for (relation, source, target) in &parcel.links {
            let link = self.ties[*relation].link;
            link(world, handles[source], handles[target]).map_err(|why| refused(&why))?;
        }
        for &entity in handles.values() {
            let owner = self.owner(world, entity)?.filter(|&owner| owner != self.cluster.rank());
            if let Some(owner) = owner.filter(|_| !is_carried(&self.ties, world, entity)) {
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
        parcels: &BTreeMap<usize, Parcel>,
    ) -> Result<(), Error> {
        self.owners.clear();
        for (number, mirror) in self.mirrors.iter().enumerate() {
            let batches = parcels.iter();
            let batches: Vec<_> = batches
                .filter_map(|(sender, parcel)| Some((*sender, &parcel.ghosts.get(number)?[..])))
                .collect();
            mirror.read(world, &batches, &mut |id, sender| {
                if !self.routes.is_empty() {
                    self.owners.insert(id, sender);
                }
            })?;
        }
        self.owners.extend(parcels.values().flat_map(|parcel| &parcel.forwarding));
        Ok(())
    }

    /// Puts in the mail the letters for this rank's entities, and returns the others.
    fn deliver(&self, world: &mut World<S>, letters: Vec<Letter>) -> Result<Vec<Letter>, Error> {
        let ids = world.lookup::<GlobalId>();
        let (mut own, strays): (Vec<_>, _) =
            letters.into_iter().partition(|letter| ids.get(&letter.to).is_some());
        own.sort_unstable();
        own.iter().try_for_each(|letter| self.routes[letter.route].deliver(world, letter))?;
        Ok(strays)
    }

    /// Sends on the letters whose entity has just left, and offers to every rank those whose owner
    /// is unknown. It returns how many of all ranks' were delivered.
    fn forward(
        &self,
        world: &mut World<S>,
        strays: Vec<Letter>,
        report: &mut Exchanged,
    ) -> Result<u64, Error> {
        let (cluster, mut bags) = (self.cluster, BTreeMap::<usize, Vec<&Letter>>::new());
        for letter in &strays {
            let ranks = self.owners.get(&letter.to).map_or(0..cluster.size(), |&to| to..to + 1);
            for rank in ranks.filter(|&rank| rank != cluster.rank()) {
                bags.entry(rank).or_default().push(letter);
            }
        }
        let sent = bags.iter().map(|(rank, bag)| Ok((*rank, encode(bag, Vec::new())?)));
        let sent = sent.collect::<Result<Vec<_>, Error>>();
        let offer = sent.as_ref().map(|sent| (&sent[..], 0));
        let (incoming, _) = cluster.swap(Call::Exchange, offer.map_err(Error::clone))?;
        report.count(&sent?);
        let found = self.deliver_late(world, &incoming).map(|found| (&[][..], found as u64));
        Ok(cluster.swap(Call::Exchange, found)?.1)
    }

    /// Returns how many of the letters were for this rank.
    fn deliver_late(&self, world: &mut World<S>, incoming: &[Message]) -> Result<usize, Error> {
        let mut letters = Vec::new();
        for (_, bytes) in incoming {
            letters.extend(decode::<Vec<Letter>>(bytes)?);
        }
        letters.retain(|letter| world.lookup::<GlobalId>().get(&letter.to).is_some());
        let found = letters.len();
        if found != 0 {
            // They are sorted in among those that came on time.
            self.routes.iter().try_for_each(|route| route.take_back(world, &mut letters))?;
            self.deliver(world, letters)?;
        }
        Ok(found)
    }
}

impl<S: Schema, P> fmt::Debug for Shard<'_, S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shard").field("cluster", self.cluster).finish_non_exhaustive()
    }
}
