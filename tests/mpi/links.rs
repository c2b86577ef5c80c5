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

#[derive(Relation, Default, serde::Serialize, serde::Deserialize)]
#[relation(data, acyclic)]
struct Tows {
    length: u32,
    hitched_by: Option<Entity>,
}

#[derive(Schema)]
#[schema(components(GlobalId, Seat), relations(Tows))]
struct Yard;

#[test]
fn a_link_keeps_its_data_and_its_position_in_a_move_and_a_checkpoint() {
    on_ranks(&[3, 1], |cluster, folder| {
        let mut world = World::<Yard>::new();
        let mut shard = Shard::builder(&cluster, BySeat).carry::<Tows>().build(&mut world).unwrap();
        if cluster.size() == 1 {
            // Every part but the first is merged.
            shard.restore(&mut world, folder).unwrap();
        } else {
            if cluster.rank() == 0 {
                world.spawn_batch([(); 5]).for_each(drop);
                let truck = world.try_spawn((GlobalId::new(1), seat(1, []))).unwrap();
                for number in [2, 3] {
                    let trailer = world.try_spawn(GlobalId::new(number)).unwrap();
                    let tows = Tows { length: number as u32, hitched_by: Some(truck) };
                    world.link_with(trailer, truck, tows).unwrap();
                    world.link_at::<Tows>(trailer, truck, 0).unwrap();
                }
            }
            shard.exchange(&mut world).unwrap();
            // A single rank must be able to own the truck.
            world.query::<&mut Seat>().for_each(|seat| seat.owner = 0);
            shard.checkpoint(&world, folder).unwrap();
        }
        let truck = find(&world, 1);
        assert_eq!(truck.is_some(), cluster.size() == 1 || cluster.rank() == 1);
        let Some(truck) = truck else { return };
        let tows = world.links::<Tows>();
        let all = tows.sources(truck).map(|trailer| tows.get(trailer, truck).unwrap());
        assert!(all.map(|it| (it.length, it.hitched_by)).eq([(3, Some(truck)), (2, Some(truck))]));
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

#[derive(Resource, Default)]
#[resource(transient)]
struct Observed(u32);

#[system]
fn seated(_: ecs::OnAdd<Seat>, mut observed: ResMut<Observed>) {
    observed.0 += 1;
}

#[system]
fn unseated(_: ecs::OnRemove<Seat>, mut observed: ResMut<Observed>) {
    observed.0 += 1;
}

#[derive(Schema)]
#[schema(components(GlobalId, Seat), resources(Observed), observers(seated, unseated))]
struct Theatre;

#[test]
fn a_move_and_a_restore_run_no_observer() {
    on_ranks(&[3, 1], |cluster, folder| {
        let mut world = World::<Theatre>::new();
        let mut shard = Shard::builder(&cluster, BySeat).build(&mut world).unwrap();
        if cluster.size() == 1 {
            shard.restore(&mut world, folder).unwrap();
            assert_eq!((world.len(), world.resource::<Observed>().0), (3, 0));
            return;
        }
        let rank = cluster.rank();
        world.try_spawn((GlobalId::new(rank as u64), seat((rank + 1) % 3, []))).unwrap();
        assert_eq!(shard.exchange(&mut world).unwrap().arrived, 1);
        assert_eq!(world.resource::<Observed>().0, 1);
        // One rank will own them all.
        world.query::<&mut Seat>().for_each(|seat| seat.owner = 0);
        shard.checkpoint(&world, folder).unwrap();
    });
}
