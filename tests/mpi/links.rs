use ecs::mpi::{Cluster, ErrorKind, Ghosts, GlobalId, Shard};
use ecs::prelude::*;

use crate::job::{assert_fails, on_ranks};
use crate::line::{BySeat, Name, Seat, find, named, seat};

#[derive(Relation)]
#[relation(acyclic, cascade)]
struct RidesIn;
#[derive(Relation)]
#[relation(many_to_many, cascade)]
struct Follows;

#[derive(Schema)]
#[schema(components(GlobalId, Seat, Name), relations(RidesIn, Follows), resources(Ghosts<Name>))]
struct Road;

fn road(cluster: &Cluster) -> (World<Road>, Shard<'_, Road, BySeat>) {
    let builder = Shard::builder(cluster, BySeat).carry::<RidesIn>().cut::<Follows>();
    let mut world = World::new();
    let shard = builder.mirror::<Name>().build(&mut world).unwrap();
    (world, shard)
}

#[test]
fn a_carried_tree_goes_where_its_root_does() {
    on_ranks(&[3], |cluster, _| {
        let ((mut world, mut shard), rank) = (road(&cluster), cluster.rank());
        if rank == 0 {
            let [rider, bus] = [named(2, seat(2, [])), named(1, seat(1, []))];
            let [rider, bus] = [rider, bus].map(|it| world.try_spawn(it).unwrap());
            let [driver, bag] = [3, 4].map(|it| world.try_spawn(GlobalId::new(it)).unwrap());
            for (source, target) in [(driver, bus), (rider, bus), (bag, rider)] {
                world.link::<RidesIn>(source, target).unwrap();
            }
        }
        for _ in 0..2 {
            assert_eq!(shard.exchange(&mut world).unwrap().links_cut, 0);
            assert_eq!(world.len(), [0, 4, 0][rank]);
            // The rider is in rank 2's part, so that one sees it.
            assert_eq!(world.resource::<Ghosts<Name>>().len(), [0, 0, 1][rank]);
        }
        if rank == 1 {
            let [bus, rider, driver, bag] = [1, 2, 3, 4].map(|it| find(&world, it).unwrap());
            assert!(world.links::<RidesIn>().sources(bus).eq([driver, rider]));
            assert_eq!(world.links::<RidesIn>().target(bag), Some(rider));
        }
    });
}

#[test]
fn a_link_whose_ends_part_is_cut_and_despawns_nothing() {
    on_ranks(&[3], |cluster, _| {
        let ((mut world, mut shard), rank) = (road(&cluster), cluster.rank());
        if rank == 0 {
            let all = [(0, 0), (1, 1), (2, 1), (3, 2)]
                .map(|(number, owner)| world.try_spawn(named(number, seat(owner, []))).unwrap());
            for (source, target) in [(0, 1), (2, 1), (3, 1), (2, 0)] {
                world.link::<Follows>(all[source], all[target]).unwrap();
            }
        }
        assert_eq!(shard.exchange(&mut world).unwrap().links_cut, [3, 0, 0][rank]);
        assert_eq!((world.len(), world.links::<Follows>().len()), [(1, 0), (2, 1), (1, 0)][rank]);
        if rank == 1 {
            let [target, source] = [1, 2].map(|it| find(&world, it).unwrap());
            assert!(world.links::<Follows>().contains(source, target));
        }
    });
}

#[test]
fn each_relation_needs_exactly_one_rule() {
    let (cluster, mut world) = (Cluster::alone(), World::<Road>::new());
    let builder = || Shard::builder(&cluster, BySeat).carry::<RidesIn>();
    assert_fails(builder().build(&mut world), ErrorKind::Setup, "`RidesIn`, `Follows`");
    let twice = builder().cut::<RidesIn>().build(&mut world);
    assert_fails(twice, ErrorKind::Setup, "`cut::<RidesIn>` comes after `carry::<RidesIn>`");
}
