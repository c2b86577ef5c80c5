//! Each of these goes wrong on one rank, and asserts on all.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs::mpi::{Cluster, ErrorKind, GlobalId, Partition, Shard};
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::job::{assert_fails, on_ranks};
use crate::line::*;

/// A schema whose component `Cargo` has this field, and a shard of it.
macro_rules! freight {
    ($module:ident, $field:ty) => {
        mod $module {
            use super::*;

            #[derive(Component, Serialize, Deserialize)]
            pub struct Cargo(pub $field);
            #[derive(Schema)]
            #[schema(components(GlobalId, Seat, Cargo))]
            pub struct Freight;

            pub fn send(cluster: &Cluster, cargo: Option<Cargo>) -> Result<(), ecs::mpi::Error> {
                let mut world = World::<Freight>::new();
                let mut shard = Shard::builder(cluster, BySeat).build(&mut world)?;
                world.spawn_batch(cargo.map(|cargo| (seat(2, []), cargo)));
                shard.exchange(&mut world).map(drop)
            }
        }
    };
}

thread_local!(static IS_CLUMSY: Cell<bool> = const { Cell::new(false) });

/// A value that a clumsy rank can't read.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Fragile(u8);

impl TryFrom<u8> for Fragile {
    type Error = &'static str;

    fn try_from(value: u8) -> Result<Self, Self::Error> {
        if IS_CLUMSY.get() { Err("it broke") } else { Ok(Self(value)) }
    }
}

freight!(whole, u32);
freight!(real, f32);
freight!(fragile, Fragile);

#[test]
fn different_schemas_or_shards_are_refused() {
    on_ranks(&[3], |cluster, _| {
        let send = |odd| if odd { real::send(&cluster, None) } else { whole::send(&cluster, None) };
        let text = "rank 0 has `Cargo { 0: u32 }` of 4 bytes, rank 2 has `Cargo { 0: f32 }`";
        assert_fails(send(cluster.rank() == 2), ErrorKind::Mismatch, text);
        send(true).unwrap();

        let odd = if cluster.rank() == 1 {
            builder(&cluster).mirror::<Friend>()
        } else {
            builder(&cluster)
        };
        let text = "rank 0 has nothing, rank 1 has the call `mirror::<Friend>`";
        assert_fails(odd.build(&mut World::new()), ErrorKind::Mismatch, text);
    });
}

#[test]
fn a_rank_out_of_range_is_an_error_and_nothing_moves() {
    on_ranks(&[3], |cluster, folder| {
        for (bad, text) in [(seat(3, []), "the owner 3"), (seat(1, [9]), "the watcher 9")] {
            let (mut world, mut shard) = line(&cluster);
            let rank = cluster.rank();
            let own = if rank == 1 { bad } else { seat(1, []) };
            world.try_spawn(named(rank as u64, own)).unwrap();
            let text = format!(
                "on rank 1: the partition gives entity #1 {text}, but the ranks are 0 to 2"
            );
            assert_fails(shard.exchange(&mut world), ErrorKind::Partition, &text);
            assert_eq!(world.len(), 1);
            assert_fails(shard.checkpoint(&world, folder), ErrorKind::Interrupted, "restore");
        }
    });
}

#[test]
fn partitions_that_disagree_are_an_error() {
    struct AllTo(usize);

    impl Partition for AllTo {
        type Place = Seat;

        fn owner(&self, _: &Seat) -> Option<usize> {
            Some(self.0)
        }

        fn watchers(&self, _: &Seat, _: &mut Vec<usize>) {}
    }

    on_ranks(&[2], |cluster, _| {
        let mut world = World::<Line>::new();
        let mut shard =
            Shard::builder(&cluster, AllTo(1 - cluster.rank())).build(&mut world).unwrap();
        world.spawn(seat(0, []));
        assert_fails(shard.exchange(&mut world), ErrorKind::Partition, "partitions disagree");
    });
}

#[test]
fn a_failed_system_stops_every_rank_until_a_restore() {
    #[system]
    fn check(score: Res<Score>) -> Result<(), &'static str> {
        if score.0 == 2 { Err("too high") } else { Ok(()) }
    }

    on_ranks(&[3], |cluster, folder| {
        let (mut world, mut shard) = line(&cluster);
        shard.checkpoint(&world, folder).unwrap();
        world.resource_mut::<Score>().0 = cluster.rank() as u64;
        let failed = shard.step(&mut world, World::run::<check>);
        assert_eq!(failed.as_ref().unwrap_err().rank(), Some(2));
        assert_fails(failed, ErrorKind::Failed, "too high");
        assert_fails(shard.step(&mut world, idle), ErrorKind::Interrupted, "restore");
        shard.restore(&mut world, folder).unwrap();
        shard.step(&mut world, World::run::<check>).unwrap();

        let own = if cluster.rank() == 1 { Err("no input") } else { Ok(()) };
        assert_fails(cluster.agree(own), ErrorKind::Failed, "on rank 1: no input");
    });
}

#[test]
fn a_value_that_cannot_be_read_is_an_error() {
    on_ranks(&[3], |cluster, _| {
        IS_CLUMSY.set(cluster.rank() == 2);
        let cargo = (cluster.rank() == 0).then_some(fragile::Cargo(Fragile(1)));
        let text = "on rank 2: an entity from rank 0 can't be taken in: in `Cargo`";
        assert_fails(fragile::send(&cluster, cargo), ErrorKind::Data, text);
        assert_fails(cluster.gather(&Fragile(1)), ErrorKind::Data, "can't be read");
    });
}

#[test]
fn ids_that_are_missing_or_doubled_are_errors() {
    on_ranks(&[3], |cluster, _| {
        let doubled = [(seat(0, []), "GlobalId"), (seat(cluster.rank(), [0]), "the id #1")];
        for (seat, text) in doubled {
            let (mut world, mut shard) = line(&cluster);
            world.try_spawn(named(1, seat)).unwrap();
            assert_fails(shard.exchange(&mut world), ErrorKind::Data, text);
        }
        let (mut world, mut shard) = line(&cluster);
        world.spawn((seat(cluster.rank(), [0]), Name("nobody".into())));
        assert_fails(shard.exchange(&mut world), ErrorKind::Data, "needs a `GlobalId`");
    });
}

#[test]
fn a_handle_is_refused_where_it_cannot_be_remapped() {
    on_ranks(&[2], |cluster, _| {
        let mut world = World::new();
        let mut shard = builder(&cluster).mirror::<Friend>().build(&mut world).unwrap();
        let friend = world.spawn(());
        if cluster.rank() == 0 {
            world.try_spawn((named(1, seat(0, [1])), Friend(friend))).unwrap();
        }
        assert_fails(shard.exchange(&mut world), ErrorKind::Data, "Friend` holds an `Entity`");
        let nested = std::collections::BTreeMap::from([(1, vec![(0, Some(Ok::<_, ()>(friend)))])]);
        assert_fails(cluster.gather(&nested), ErrorKind::Data, "holds an `Entity`");
    });
}

#[test]
fn different_calls_are_an_error() {
    on_ranks(&[3], |cluster, folder| {
        let (mut world, mut shard) = line(&cluster);
        world.spawn(seat(1, []));
        let outcome = match cluster.rank() {
            1 => shard.checkpoint(&world, folder),
            _ => shard.step(&mut world, idle).map(drop),
        };
        assert_fails(outcome, ErrorKind::OutOfStep, "but rank 1 is in `checkpoint`");
        assert_eq!(cluster.reduce(&world.len(), |a, b| a + b), Ok(3));
    });
}

#[test]
fn a_rank_that_panics_fails_the_calls_of_the_others() {
    on_ranks(&[3], |cluster, _| {
        assert_fails(Cluster::join(), ErrorKind::Setup, "only once");
        let rank = cluster.rank();
        let outcome = catch_unwind(AssertUnwindSafe(move || {
            let (mut world, mut shard) = line(&cluster);
            let tick = |world: &mut _| if rank == 1 { panic!("on purpose") } else { idle(world) };
            assert_fails(shard.step(&mut world, tick), ErrorKind::OutOfStep, "rank 1 has left");
            assert_fails(cluster.gather(&0), ErrorKind::OutOfStep, "rank 1 has left");
        }));
        assert_eq!(outcome.is_err(), rank == 1);
    });
}
