//! Saving every rank at one moment, and restoring such a checkpoint on any number of ranks.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cluster::Collective;
use super::folder::{Folder, Manifest};
use super::mail::RoutedEvent;
use super::partition::scan_border;
use super::{Error, ErrorKind, GlobalId, Partition, Shard};
use crate::save::{MemberKind, Scene, Unknown};
use crate::{Has, Schema, World};

/// What a part has besides entities: resources, events and timers. These can't be divided among
/// another number of ranks, so they must be the same in every part.
#[derive(Serialize, Deserialize)]
struct SharedState {
    checksum: u64,
    /// A hash of each member's bytes. It only serves to name the member that differs, since equal
    /// values can have different bytes.
    hashes: BTreeMap<String, u64>,
}

impl<S, P> Shard<'_, S, P>
where
    S: Schema + Has<GlobalId> + Has<P::Place>,
    P: Partition,
{
    /// Saves every rank's world in a folder that all ranks share, in place of the checkpoint that
    /// was there. Whenever the job dies, the folder holds either the old checkpoint or the new one,
    /// whole. Collective.
    ///
    /// As for any save, call [`record_progress`](crate::Schedule::record_progress) first to keep a
    /// schedule's progress.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Checkpoint`]. The worlds are then unchanged, and so is the old checkpoint,
    /// unless the message says that the new one is in place but may not be on the disk.
    pub fn checkpoint(&self, world: &World<S>, folder: impl AsRef<Path>) -> Result<(), Error> {
        let (cluster, folder) = (self.cluster, Folder(folder.as_ref()));
        let is_first = cluster.rank() == 0;
        let begun = self
            .check_not_interrupted()
            .and_then(|()| if is_first { folder.begin() } else { Ok(0) });
        let (_, generation) =
            cluster.send_and_sum(Collective::Checkpoint, begun.map(|it| (&[][..], it)))?;

        let bytes = world.to_bytes().map_err(failed);
        let digest = bytes.and_then(|bytes| folder.write_part(generation, cluster.rank(), &bytes));
        let digests =
            cluster.all_gather(Collective::Checkpoint, digest.as_ref().map_err(Error::clone))?;
        let committed = if is_first { folder.commit(generation, digests) } else { Ok(()) };
        cluster.all_succeed(Collective::Checkpoint, committed)
    }

    /// Replaces every rank's world with its share of a checkpoint, which any number of ranks may
    /// have written, and exchanges. Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoCheckpoint`], which changes nothing. [`ErrorKind::Checkpoint`], if the
    /// checkpoint can't be read, or if it is from another number of ranks whose saved resources,
    /// events or timers differed. Or as for [`exchange`](Self::exchange).
    pub fn restore(&mut self, world: &mut World<S>, folder: impl AsRef<Path>) -> Result<(), Error> {
        let (cluster, folder) = (self.cluster, Folder(folder.as_ref()));
        // One rank reads the manifest, so that all ranks are sure to have the same one.
        let manifest = (cluster.rank() == 0).then(|| folder.manifest()).transpose();
        let mut manifests =
            cluster.all_gather(Collective::Restore, manifest.as_ref().map_err(Error::clone))?;
        let manifest = manifests.swap_remove(0).expect("rank 0 has read it");

        self.is_interrupted = true;
        self.owners.clear();
        let (mut extras, mut events) = (Vec::new(), Vec::new());
        if manifest.parts.len() != cluster.size() {
            let own = self.take_apart(world, folder, &manifest, &mut extras, &mut events);
            compare(&cluster.all_gather(Collective::Restore, own.as_ref().map_err(Error::clone))?)?;
        }
        let loaded = self.load(world, folder, &manifest, extras);
        cluster.all_succeed(Collective::Restore, loaded)?;
        self.run_exchange(world, scan_border::<S, P, ()>, Ok(events)).map(drop)
    }

    /// Loads each of this rank's parts into `world` in turn, and returns each part's shared state.
    /// The entities and the mail of every part but the first go into `extras` and `events`; `load`
    /// takes the first part whole.
    fn take_apart(
        &self,
        world: &mut World<S>,
        folder: Folder<'_>,
        manifest: &Manifest,
        extras: &mut Vec<Scene<S>>,
        events: &mut Vec<RoutedEvent>,
    ) -> Result<Vec<SharedState>, Error> {
        let (here, mut states) = (self.cluster.rank(), Vec::new());
        for part in (here..manifest.parts.len()).step_by(self.cluster.size()) {
            folder.read_part(manifest, part, |bytes| world.load(bytes, Unknown::Refuse))?;
            if part != here {
                self.routes.iter().try_for_each(|route| route.take_back(world, events))?;
                extras.push(world.to_scene().map_err(failed)?);
            }
            self.empty(world);
            states.push(SharedState::of(world).map_err(failed)?);
        }
        Ok(states)
    }

    fn load(
        &self,
        world: &mut World<S>,
        folder: Folder<'_>,
        manifest: &Manifest,
        extras: Vec<Scene<S>>,
    ) -> Result<(), Error> {
        let (here, parts) = (self.cluster.rank(), manifest.parts.len());
        folder.read_part(manifest, here % parts, |bytes| world.load(bytes, Unknown::Refuse))?;
        if here >= parts {
            self.empty(world);
        }
        world.without_observers(|world| {
            extras.iter().try_for_each(|scene| world.merge(scene).map(drop).map_err(failed))
        })
    }

    fn empty(&self, world: &mut World<S>) {
        world.without_observers(World::clear);
        self.routes.iter().for_each(|route| route.discard_mail(world));
    }
}

impl SharedState {
    fn of<S: Schema>(emptied: &World<S>) -> Result<Self, crate::Error> {
        let (scene, mut hashes) = (emptied.to_scene()?, BTreeMap::new());
        let values = scene.resources.iter().chain(&scene.queued);
        for value in values.filter(|value| {
            matches!(value.member().kind(), MemberKind::Resource | MemberKind::Event)
        }) {
            let hash = hashes.entry(value.member().name().into()).or_default();
            *hash = xxh3_64_with_seed(value.as_bytes(), *hash);
        }
        Ok(Self { checksum: emptied.checksum()?, hashes })
    }
}

fn compare(ranks: &[Vec<SharedState>]) -> Result<(), Error> {
    let (first, count) = (&ranks[0][0], ranks.iter().flatten().count());
    let Some(other) = ranks.iter().flatten().find(|other| other.checksum != first.checksum) else {
        return Ok(());
    };
    let mut names = first.hashes.keys().chain(other.hashes.keys());
    let name = names.find(|name| first.hashes.get(*name) != other.hashes.get(*name));
    let what = name.map_or("a timer".into(), |name| alloc::format!("`{name}`"));
    Err(failed(format_args!(
        "the checkpoint can be restored only on the {count} ranks that wrote it, since {what} differs among them; for any other number, resources, events and timers must be the same on every rank, or be `transient`"
    )))
}

fn failed(why: impl core::fmt::Display) -> Error {
    Error::new(ErrorKind::Checkpoint, why)
}
