use std::collections::BTreeSet;

use ecs::mpi::{Cluster, ErrorKind, GlobalId, Grid, Located, Partition, Shard};
use ecs::prelude::*;
use proptest::prelude::*;

use crate::job::assert_fails;

#[derive(Component, serde::Serialize, serde::Deserialize)]
struct Point([f64; 2]);

impl Located<2> for Point {
    fn location(&self) -> [f64; 2] {
        self.0
    }
}

type Plane = Grid<Point, 2>;

#[test]
fn cells_are_as_near_to_cubes_as_the_ranks_allow() {
    let shape = |max, ranks| Plane::new([0.0; 2], max, 1.0, ranks).unwrap().shape();
    let squares = [1, 2, 4, 7, 12, 100, 1000].map(|ranks| shape([9.0; 2], ranks));
    assert_eq!(squares, [[1, 1], [2, 1], [2, 2], [7, 1], [3, 4], [10, 10], [25, 40]]);
    assert_eq!(shape([1.0, 50.0], 4), [1, 4]);
    assert_eq!(Grid::<(), 3>::new([0.0; 3], [1.0; 3], 0.0, 1000).unwrap().shape(), [10; 3]);
}

#[test]
fn bad_grids_and_places_are_errors() {
    let (nan, inf) = (f64::NAN, f64::INFINITY);
    let bad =
        [(0.0, 1.0, 2), (nan, 1.0, 2), (inf, 1.0, 2), (9.0, -1.0, 2), (9.0, nan, 2), (9.0, 1.0, 0)];
    for (max, halo, ranks) in bad {
        assert_fails(Plane::new([0.0; 2], [9.0, max], halo, ranks), ErrorKind::Setup, "no grid");
    }

    #[derive(Schema)]
    #[schema(components(GlobalId, Point))]
    struct Map;

    for at in [nan, inf, -inf] {
        let (cluster, mut world) = (Cluster::alone(), World::<Map>::new());
        let grid = Plane::new([0.0; 2], [9.0; 2], 1.0, 1).unwrap();
        let mut shard = Shard::builder(&cluster, grid).build(&mut world).unwrap();
        world.try_spawn((GlobalId::new(4), Point([1.0, at]))).unwrap();
        assert_fails(shard.exchange(&mut world), ErrorKind::Partition, "entity #4 no owner");
    }
}

proptest! {
    #[test]
    fn watchers_are_the_owners_of_the_halo_and_the_interior_has_none(
        at in [-30..90_i32, -30..90_i32],
        (halo, ranks, wraps) in (0..25_i32, 1..13_usize, any::<bool>()),
    ) {
        let grid = Plane::new([-7.0, 0.0], [53.0, 45.0], halo.into(), ranks).unwrap();
        let grid = if wraps { grid.wrapping() } else { grid };
        let (point, mut watchers) = (Point(at.map(f64::from)), Vec::new());
        grid.watchers(&point, &mut watchers);

        let near = (-halo..=halo).flat_map(|x| (-halo..=halo).map(move |y| [at[0] + x, at[1] + y]));
        let owners: BTreeSet<_> = near.map(|at| grid.owner(&Point(at.map(f64::from))).unwrap()).collect();
        watchers.sort_unstable();
        prop_assert_eq!(&watchers, &Vec::from_iter(owners));
        prop_assert!(watchers.iter().all(|&rank| rank < ranks));
        for rank in (0..=ranks).filter(|&rank| grid.interior(rank)(&point)) {
            prop_assert_eq!(&watchers, &[rank]);
        }
    }
}

#[test]
fn the_interior_reaches_to_the_halo() {
    let grid = Plane::new([0.0; 2], [100.0; 2], 5.0, 2).unwrap();
    let inside =
        |grid: &Plane| [-9.0, 4.9, 5.1, 44.9, 45.0].map(|x| grid.interior(0)(&Point([x, 0.0])));
    assert_eq!(inside(&grid), [true, true, true, true, false]);
    assert_eq!(inside(&grid.wrapping()), [false, false, true, true, false]);
}
