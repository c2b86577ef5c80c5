//! A world in which each entity names its own owner and watchers.

use ecs::mpi::{Cluster, Ghosts, GlobalId, Mail, Partition, Shard, ShardBuilder, To};
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub owner: usize,
    pub watchers: Vec<usize>,
}

pub fn seat<const N: usize>(owner: usize, watchers: [usize; N]) -> Seat {
    Seat { owner, watchers: watchers.into() }
}

pub struct BySeat;

impl Partition for BySeat {
    type Place = Seat;

    fn owner(&self, seat: &Seat) -> Option<usize> {
        Some(seat.owner)
    }

    fn watchers(&self, seat: &Seat, ranks: &mut Vec<usize>) {
        ranks.extend(&seat.watchers);
    }
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name(pub String);
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(toggle)]
pub struct Engine(pub u8);
#[derive(Component, Serialize, Deserialize)]
#[component(sparse)]
pub struct Marked;
#[derive(Component, Serialize, Deserialize)]
pub struct Friend(pub Entity);
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Score(pub u64);

#[derive(Schema)]
#[schema(components(GlobalId, Seat, Name, Engine, Marked, Friend), events(To<u8>))]
#[schema(resources(Ghosts<Name>, Ghosts<Friend>, Mail<u8>, Score))]
pub struct Line;

pub fn builder(cluster: &Cluster) -> ShardBuilder<'_, Line, BySeat> {
    Shard::builder(cluster, BySeat).mirror::<Name>().route::<u8>()
}

pub fn line(cluster: &Cluster) -> (World<Line>, Shard<'_, Line, BySeat>) {
    let mut world = World::new();
    let shard = builder(cluster).build(&mut world).unwrap();
    (world, shard)
}

pub fn named(number: u64, seat: Seat) -> (GlobalId, Seat, Name) {
    (GlobalId::new(number), seat, Name(format!("no. {number}")))
}

pub fn find<S: Schema + ecs::Has<GlobalId>>(world: &World<S>, number: u64) -> Option<Entity> {
    world.lookup::<GlobalId>().get(&GlobalId::new(number))
}

pub fn idle<S: Schema>(_: &mut World<S>) -> Result<(), ecs::Error> {
    Ok(())
}
