//! Declaring a shard, and checking that every rank declares the same.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::fmt;
use core::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cluster::Collective;
use super::ghosts::{Mirror, MirrorOf};
use super::links::ErasedRelation;
use super::mail::{Route, open_route};
use super::packet::MemberNumbers;
use super::partition::{BorderScan, scan_border};
use super::{Cluster, Error, ErrorKind, Ghosts, GlobalId, Mail, Partition, Shard, To};
use crate::save::Member;
use crate::{
    Acyclic, Component, Has, HasEvent, HasRelation, HasResource, Relation, Schema, SingleTarget,
    With, World,
};

type OpenRoute<S> = fn(&mut World<S>, usize) -> Box<dyn Route<S>>;

/// What a [`Shard`] is to exchange, besides the entities that move. Every rank must make the same
/// calls, in the same order.
#[must_use = "call `build`"]
pub struct ShardBuilder<'c, S: Schema, P> {
    cluster: &'c Cluster,
    partition: P,
    scan_border: BorderScan<S, P>,
    mirrors: Vec<Box<dyn Mirror<S>>>,
    routes: Vec<OpenRoute<S>>,
    relations: Vec<ErasedRelation<S>>,
    /// Each call on the builder: a type that is the same for calls that conflict, and the call as
    /// text.
    calls: Vec<(TypeId, String)>,
}

impl<'c, S, P> Shard<'c, S, P>
where
    S: Schema + Has<GlobalId> + Has<P::Place>,
    P: Partition,
{
    /// Starts to declare this rank's shard.
    pub fn builder(cluster: &'c Cluster, partition: P) -> ShardBuilder<'c, S, P> {
        let (mirrors, routes, relations, calls) = Default::default();
        ShardBuilder {
            cluster,
            partition,
            scan_border: scan_border::<S, P, ()>,
            mirrors,
            routes,
            relations,
            calls,
        }
    }
}

impl<'c, S, P> ShardBuilder<'c, S, P>
where
    S: Schema + Has<GlobalId> + Has<P::Place>,
    P: Partition,
{
    /// Fills [`Ghosts<C>`] from the entities that this rank watches.
    pub fn mirror<C: Component + Serialize + DeserializeOwned>(mut self) -> Self
    where
        S: Has<C> + HasResource<Ghosts<C>>,
    {
        self.mirrors.push(Box::new(MirrorOf::<C>(PhantomData)));
        self.noting::<Ghosts<C>, C>("mirror")
    }

    /// Delivers each [`To<E>`] to the [`Mail<E>`] of the rank that owns its entity.
    pub fn route<E: Serialize + DeserializeOwned + Send + Sync + 'static>(mut self) -> Self
    where
        S: HasEvent<To<E>> + HasResource<Mail<E>>,
    {
        self.routes.push(open_route::<S, E>);
        self.noting::<To<E>, E>("route")
    }

    /// Keeps each tree of the relation on one rank, with its links. The tree's root decides the
    /// rank.
    pub fn carry<R: Acyclic + SingleTarget>(mut self) -> Self
    where
        S: HasRelation<R>,
    {
        self.relations.push(ErasedRelation::of::<R>(true));
        self.noting::<R, R>("carry")
    }

    /// Cuts a link of the relation when its ends go to different ranks. Cutting despawns nothing.
    pub fn cut<R: Relation>(mut self) -> Self
    where
        S: HasRelation<R>,
    {
        self.relations.push(ErasedRelation::of::<R>(false));
        self.noting::<R, R>("cut")
    }

    /// Makes a [`step`](Shard::step) look only at the entities that have `M`, which should be
    /// sparse, so that the step need not visit every entity. The systems must keep `M` on each
    /// entity that is to move or be seen: any other entity stays on its rank, unseen.
    pub fn border<M: Component>(mut self) -> Self
    where
        S: Has<M>,
    {
        self.scan_border = scan_border::<S, P, With<M>>;
        self.noting::<With<()>, M>("border")
    }

    fn noting<Key: 'static, T>(mut self, method: &str) -> Self {
        // Paths are left out, since they differ between two programs of one job.
        let words = type_name::<T>().split_inclusive(['<', ',', '(', '[', ' ']);
        let name: String = words.filter_map(|word| word.rsplit("::").next()).collect();
        self.calls.push((TypeId::of::<Key>(), format!("`{method}::<{name}>`")));
        self
    }

    /// Builds the shard, which must be used with this world only. Collective.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Mismatch`], with the first difference, if the ranks' schemas or calls differ.
    /// [`ErrorKind::Setup`], if a call is repeated, or a relation of the schema is neither
    /// [carried](Self::carry) nor [cut](Self::cut).
    pub fn build(self, world: &mut World<S>) -> Result<Shard<'c, S, P>, Error> {
        let mut lines = describe::<S>();
        lines.extend(self.calls.iter().map(|(_, call)| format!("the call {call}")));
        compare(&self.cluster.all_gather(Collective::Build, self.check().map(|()| &lines))?)?;
        let Self { cluster, partition, scan_border, mirrors, routes, relations, .. } = self;
        cluster.limit_threads(world);
        Ok(Shard {
            cluster,
            partition,
            scan_border,
            mirrors,
            routes: routes.iter().zip(0..).map(|(open, number)| open(world, number)).collect(),
            relations,
            members: MemberNumbers::new(),
            owners: Default::default(),
            is_interrupted: false,
        })
    }

    fn check(&self) -> Result<(), Error> {
        for (at, (key, call)) in self.calls.iter().enumerate() {
            if let Some((_, earlier)) = self.calls[..at].iter().find(|(other, _)| other == key) {
                let message = format_args!("{call} comes after {earlier}; keep one");
                return Err(Error::new(ErrorKind::Setup, message));
            }
        }
        let relations: Vec<_> = World::<S>::DESCRIPTION.relation_names().collect();
        if relations.len() != self.relations.len() {
            let message = format_args!(
                "each relation needs a call of `carry` or `cut`, to say what a move does to its links; the schema has `{}`",
                relations.join("`, `")
            );
            return Err(Error::new(ErrorKind::Setup, message));
        }
        Ok(())
    }
}

/// A line for each thing that the ranks must have in common to read each other's entities.
fn describe<S: Schema>() -> Vec<String> {
    let members = Member::<S>::all()
        .map(|it| format!("the {} `{}` at version {}", it.kind(), it.name(), it.version()));
    let components = World::<S>::DESCRIPTION.components().map(|it| {
        let fields: Vec<_> =
            it.fields().map(|it| format!("{}: {}", it.name, it.type_name)).collect();
        let toggle = if it.is_toggled() { ", with `toggle`" } else { "" };
        format!("`{} {{ {} }}` of {} bytes{toggle}", it.name(), fields.join(", "), it.size())
    });
    members.chain(components).collect()
}

fn compare(ranks: &[Vec<String>]) -> Result<(), Error> {
    let Some(other) = ranks.iter().position(|lines| *lines != ranks[0]) else { return Ok(()) };
    let same = ranks[0].iter().zip(&ranks[other]).take_while(|(one, other)| one == other).count();
    let [first, then] = [0, other].map(|rank| ranks[rank].get(same).map_or("nothing", |it| it));
    let message = format_args!(
        "the ranks have different schemas or shards: where rank 0 has {first}, rank {other} has {then}"
    );
    Err(Error::new(ErrorKind::Mismatch, message))
}

impl<S: Schema, P> fmt::Debug for ShardBuilder<'_, S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.calls.iter().map(|(_, call)| call)).finish()
    }
}
