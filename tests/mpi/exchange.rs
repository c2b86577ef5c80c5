use ecs::mpi::{Ghosts, GlobalId, Mail, To};
use ecs::prelude::*;

use crate::job::on_ranks;
use crate::line::*;

fn ghosts(world: &World<Line>) -> Vec<u128> {
    world.resource::<Ghosts<Name>>().iter().map(|(id, _)| id.to_bits()).collect()
}

fn mail(world: &World<Line>) -> Vec<(u128, u8)> {
    world.resource::<Mail<u8>>().iter().map(|(id, event)| (id.to_bits(), *event)).collect()
}

#[test]
fn an_entity_moves_with_all_its_components() {
    on_ranks(&[3], |cluster, _| {
        let (mut world, mut shard) = line(&cluster);
        if cluster.rank() == 0 {
            world.try_spawn((named(1, seat(2, [])), Off(Engine(7)), Marked)).unwrap();
        }
        let exchanged = shard.exchange(&mut world).unwrap();
        let counts = (exchanged.departed, exchanged.arrived, exchanged.messages, world.len());
        assert_eq!(counts, [(1, 0, 1, 0), (0, 0, 0, 0), (0, 1, 0, 1)][cluster.rank()]);
        if cluster.rank() == 2 {
            let entity = find(&world, 1).unwrap();
            assert_eq!(world.get::<Name>(entity).unwrap().0, "no. 1");
            assert!(world.has::<Marked>(entity) && !world.has::<Engine>(entity));
            assert_eq!(world.remove::<Engine>(entity), Ok(Engine(7)));
        }
    });
}

#[test]
fn ghosts_follow_their_entity_and_are_never_counted() {
    on_ranks(&[3], |cluster, _| {
        let ((mut world, mut shard), rank) = (line(&cluster), cluster.rank());
        if rank == 0 {
            world.try_spawn(named(2, seat(0, [1, 1, 0]))).unwrap();
            world.try_spawn(named(1, seat(2, [0, 1]))).unwrap();
        }
        shard.exchange(&mut world).unwrap();
        assert_eq!(ghosts(&world), [vec![1], vec![1, 2], vec![]][rank]);
        assert_eq!([world.len(), world.view::<&Name>().count()], [[1, 0, 1][rank]; 2]);

        find(&world, 1).inspect(|&it| world.insert(it, Name("renamed".into())).unwrap());
        find(&world, 2).inspect(|&it| world.despawn(it).unwrap());
        shard.step(&mut world, idle).unwrap();
        assert_eq!(ghosts(&world), [vec![1], vec![1], vec![]][rank]);
        let seen = world.resource::<Ghosts<Name>>().get(GlobalId::new(1));
        assert_eq!(seen.map(|name| &*name.0), (rank != 2).then_some("renamed"));
    });
}

#[test]
fn one_message_carries_all_and_the_interior_costs_no_bytes() {
    on_ranks(&[3], |cluster, _| {
        let sent = [0, 500].map(|interior| {
            let (mut world, mut shard) = line(&cluster);
            let (rank, next) = (cluster.rank(), (cluster.rank() + 1) % 3);
            world.spawn_batch((0..interior).map(|_| seat(rank, [])));
            for number in 0..5 {
                world.try_spawn(named(10 * rank as u64 + number, seat(rank, [next]))).unwrap();
            }
            shard.exchange(&mut world).unwrap();
            let (before, _) = world.resource::<Ghosts<Name>>().iter().next().unwrap();
            world.send(To(before, 1_u8)).unwrap();
            world.send(To(before, 2_u8)).unwrap();
            let exchanged = shard.step(&mut world, idle).unwrap();
            assert_eq!((exchanged.messages, mail(&world).len()), (2, 2));
            exchanged.bytes
        });
        assert_eq!(sent[0], sent[1]);
    });
}

#[test]
fn events_reach_an_entity_that_is_near_or_far_or_leaving() {
    on_ranks(&[4], |cluster, _| {
        let ((mut world, mut shard), rank) = (line(&cluster), cluster.rank());
        if rank == 1 {
            world.try_spawn(named(1, seat(1, [0]))).unwrap();
        }
        shard.exchange(&mut world).unwrap();

        find(&world, 1).inspect(|&it| world.insert(it, seat(2, [])).unwrap());
        world.send(To(GlobalId::new(1), 9 - rank as u8)).unwrap();
        world.send(To(GlobalId::new(404), 0_u8)).unwrap();
        assert_eq!(shard.step(&mut world, idle).unwrap().undelivered, 4);
        let expected = if rank == 2 { vec![(1, 6), (1, 7), (1, 8), (1, 9)] } else { vec![] };
        assert_eq!(mail(&world), expected);

        // With no tick the mail is unread, so it goes with its entity.
        find(&world, 1).inspect(|&it| world.insert(it, seat(3, [])).unwrap());
        shard.exchange(&mut world).unwrap();
        assert_eq!(mail(&world).len(), if rank == 3 { 4 } else { 0 });
        shard.step(&mut world, idle).unwrap();
        assert_eq!(mail(&world), []);
    });
}

#[test]
fn a_handle_in_a_moved_component_never_names_a_stranger() {
    on_ranks(&[2], |cluster, _| {
        let (mut world, mut shard) = line(&cluster);
        let resident = world.spawn(seat(cluster.rank(), []));
        if cluster.rank() == 0 {
            let first = world.try_spawn((named(1, seat(1, [])), Friend(resident))).unwrap();
            world.try_spawn((named(2, seat(1, [])), Friend(first))).unwrap();
        } else {
            world.spawn_batch([Marked, Marked]);
        }
        shard.exchange(&mut world).unwrap();
        if cluster.rank() == 1 {
            let friend = |number| world.get::<Friend>(find(&world, number).unwrap()).unwrap().0;
            assert_eq!([friend(1), friend(2)], [Entity::PLACEHOLDER, find(&world, 1).unwrap()]);
        }
    });
}

#[test]
fn a_border_marker_limits_what_a_step_looks_at() {
    on_ranks(&[2], |cluster, _| {
        let mut world = World::new();
        let mut shard = builder(&cluster).border::<Marked>().build(&mut world).unwrap();
        if cluster.rank() == 0 {
            world.try_spawn((named(1, seat(1, [])), Marked)).unwrap();
            world.try_spawn(named(2, seat(1, []))).unwrap();
        }
        shard.step(&mut world, idle).unwrap();
        assert!(world.len() == 1 && find(&world, [2, 1][cluster.rank()]).is_some());
        shard.exchange(&mut world).unwrap();
        assert_eq!(world.len(), [0, 2][cluster.rank()]);
    });
}

#[test]
fn values_are_reduced_in_the_order_of_the_ranks() {
    on_ranks(&[3], |cluster, _| {
        let mut world = World::<Line>::new();
        world.resource_mut::<Score>().0 = cluster.rank() as u64 + 1;
        let digits = cluster.reduce(world.resource::<Score>(), |a, b| Score(10 * a.0 + b.0));
        assert_eq!(digits.unwrap().0, 123);
        assert_eq!(cluster.gather(&"x".repeat(cluster.rank())).unwrap(), ["", "x", "xx"]);
    });
}

#[test]
fn a_value_that_takes_no_bytes_is_gathered() {
    on_ranks(&[1, 3], |cluster, _| {
        assert_eq!(cluster.gather(&()).unwrap().len(), cluster.size());
        assert_eq!(cluster.reduce(&[0_u8; 0], |first, _| first), Ok([]));
    });
}

#[test]
fn the_ids_of_children_are_fixed() {
    let bytes = [&7_u128.to_le_bytes()[..], &3_u64.to_le_bytes()].concat();
    let expected = xxhash_rust::xxh3::xxh3_128(&bytes) | 1 << 127;
    assert_eq!(GlobalId::new(7).child(3).to_bits(), expected);
}
