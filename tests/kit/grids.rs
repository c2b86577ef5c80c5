use std::collections::BTreeSet;

use ecs::Random;
use ecs::prelude::*;
use ecs::space::{Blocked, CellGrid, Occupants, OccupantsMut, OnGrid};
use proptest::prelude::*;

use crate::support::sorted;

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Voxel([i32; 3]);
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tile([i32; 2]);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Team(u32);

#[derive(Schema)]
#[schema(components(Voxel, Tile, Team), resources(CellGrid<Voxel>, CellGrid<Tile>))]
struct Dungeon;

fn dungeon(voxels: Option<CellGrid<Voxel>>, tiles: Option<CellGrid<Tile>>) -> World<Dungeon> {
    let voxels = voxels.unwrap_or(CellGrid::bounded([1; 3]).unwrap());
    World::with_resources((voxels, tiles.unwrap_or(CellGrid::bounded([1; 2]).unwrap())))
}

/// Random moves on one type of cell, against a list of who is where.
macro_rules! against_a_list {
    ($module:ident, $cell:ident, $axes:literal, $dungeon:expr) => {
        impl OnGrid for $cell {
            type Vector = [i32; $axes];

            fn cell(&self) -> Self::Vector {
                self.0
            }

            fn from_cell(cell: Self::Vector) -> Self {
                Self(cell)
            }
        }

        mod $module {
            use super::*;

            /// Near the origin, and sometimes off the grid.
            fn any_cell(random: &mut Random) -> $cell {
                $cell(std::array::from_fn(|_| random.range(-1..7)))
            }

            #[system]
            fn compare(In((seed, wraps)): In<(u64, bool)>, all: Query<(Entity, &$cell, &Team)>, mut cells: OccupantsMut<$cell, Team>) {
                let (grid, mut random) = (*cells.grid(), Random::new(seed));
                let size = grid.size();
                let on_grid = |cell: $cell| {
                    let wrapped = $cell(std::array::from_fn(|axis| cell.0[axis].rem_euclid(size[axis])));
                    (wraps || wrapped == cell).then_some(wrapped)
                };
                let apart = |a: $cell, b: $cell| {
                    let along = |axis: usize| (a.0[axis] - b.0[axis]).abs();
                    (0..$axes).map(|axis| if wraps { along(axis).min(size[axis] - along(axis)) } else { along(axis) }).max().unwrap()
                };
                let entities = Vec::from_iter(all.iter().map(|it| it.0));
                let mut list = Vec::from_iter(all.iter().filter_map(|(entity, cell, team)| Some((entity, on_grid(*cell)?, *team))));
                for _ in 0..60 {
                    let (cell, radius) = (any_cell(&mut random), random.range(0..5));
                    let here = Vec::from_iter(list.iter().copied().filter(|it| Some(it.1) == on_grid(cell)));
                    assert_eq!(Vec::from_iter(cells.at(cell).map(|it| (it.entity, it.cell, it.data))), here);
                    assert_eq!(cells.is_free(cell), here.is_empty() && on_grid(cell).is_some());

                    let is_around = |other| on_grid(cell).is_some_and(|cell| (1..=radius as i32).contains(&apart(cell, other)));
                    let around = || list.iter().filter(|it| is_around(it.1));
                    assert_eq!(sorted(cells.around(cell, radius).map(|it| it.entity)), sorted(around().map(|it| it.0)));
                    assert_eq!(cells.count_around(cell, radius, |team| team.0 == 1), around().filter(|it| it.2.0 == 1).count());
                    let chosen = grid.random_around(cell, radius, &mut random);
                    assert!(chosen.map_or(grid.around(cell, radius).next().is_none(), is_around));

                    let taken = BTreeSet::from_iter(list.iter().map(|it| it.1));
                    let free = cells.random_free(&mut random);
                    assert!(free.map_or(taken.len() as u64 == grid.cell_count(), |free| !taken.contains(&free) && on_grid(free) == Some(free)));

                    let Some(&who) = random.choose(&entities) else { continue };
                    let was = list.iter().position(|it| it.0 == who);
                    let (mut at, team) = ($cell([-9; $axes]), Team(random.range(0..2)));
                    let arrival = match random.range(0..6) {
                        0 => {
                            assert_eq!(cells.remove(who), was.is_some());
                            None
                        }
                        1 => {
                            assert_eq!(cells.place(who, cell, team), on_grid(cell).map(drop).ok_or(Blocked::Wall));
                            let Some(cell) = on_grid(cell) else { continue };
                            Some((who, cell, team))
                        }
                        _ => {
                            let expected = match (was, on_grid(cell), here.iter().find(|it| it.0 != who)) {
                                (None, ..) => Err(Blocked::NotOnGrid),
                                (_, None, _) => Err(Blocked::Wall),
                                (.., Some(other)) => Err(Blocked::By(other.0)),
                                (_, Some(cell), None) => Ok(cell),
                            };
                            assert_eq!(cells.move_to(who, &mut at, cell).map(|()| at), expected);
                            let Ok(cell) = expected else { continue };
                            Some((who, cell, list[was.unwrap()].2))
                        }
                    };
                    list.retain(|it| it.0 != who);
                    list.extend(arrival);
                }
            }

            proptest! {
                #![proptest_config(ProptestConfig { cases: 60, failure_persistence: None, ..ProptestConfig::default() })]

                #[test]
                fn moves_and_searches_agree(seed: u64, wraps: bool, most in prop_oneof![1..4, 4..9, Just(2_000_000)], count in prop_oneof![0..8_u32, 8..120_u32]) {
                    let mut random = Random::new(!seed);
                    let size = std::array::from_fn(|_| random.range((most + 1) / 2..=most));
                    let grid = if wraps { CellGrid::<$cell>::torus(size) } else { CellGrid::bounded(size) };
                    let mut world = $dungeon(grid.ok());
                    world.spawn_batch((0..count).map(|nth| (any_cell(&mut random), Team(nth % 2))));
                    world.run_with::<compare>((seed, wraps));
                }
            }
        }
    };
}

against_a_list!(flat, Tile, 2, |grid| dungeon(None, grid));
against_a_list!(solid, Voxel, 3, |grid| dungeon(grid, None));

#[test]
fn cells_come_in_order_and_each_once() {
    let (walled, torus) =
        (CellGrid::<Tile>::bounded([3, 2]).unwrap(), CellGrid::<Tile>::torus([4, 2]).unwrap());
    assert!(walled.cells().map(|tile| walled.index(tile).unwrap()).eq(0..6));
    assert!(walled.around(Tile([0, 0]), 1).eq([[1, 0], [0, 1], [1, 1]].map(Tile)));
    assert!(torus.around(Tile([0, 0]), 1).eq([[3, 0], [1, 0], [3, 1], [0, 1], [1, 1]].map(Tile)));
    assert_eq!(
        [
            walled.around(Tile([1, 1]), u32::MAX).count(),
            torus.around(Tile([9, -1]), u32::MAX).count()
        ],
        [5, 7]
    );
    let mut random = Random::new(1);
    let chosen = BTreeSet::from_iter(
        (0..100).filter_map(|_| torus.random_around(Tile([0, 0]), 1, &mut random)),
    );
    assert_eq!(chosen, torus.around(Tile([0, 0]), 1).collect());
}

#[test]
fn a_grid_can_be_filled_to_its_last_cell() {
    #[system]
    fn populate(mut tiles: OccupantsMut<Tile>, mut spawn: Spawn<Tile>) {
        let mut random = Random::new(1);
        while let Some(free) = tiles.random_free(&mut random) {
            tiles.place(spawn.spawn(free), free, ()).unwrap();
        }
    }

    // The larger one starts with too few entities for an array of its cells.
    for side in [5, 130] {
        let grid = CellGrid::bounded([side; 2]).unwrap();
        let mut world = dungeon(None, Some(grid));
        (0..2).for_each(|_| world.run::<populate>().unwrap());
        assert_eq!(sorted(world.view::<&Tile>().iter().map(|tile| *tile)), sorted(grid.cells()));
    }
}

#[test]
fn a_vast_grid_costs_only_its_entities_and_names_no_dead_one() {
    #[system]
    fn who_is_at(In(tile): In<Tile>, tiles: Occupants<Tile>) -> Vec<Entity> {
        tiles.at(tile).map(|it| it.entity).collect()
    }

    let (mut world, far) =
        (dungeon(None, CellGrid::torus([i32::MAX; 2]).ok()), Tile([1_000_000_000; 2]));
    let entities = Vec::from_iter(world.spawn_batch([Tile([0, 0]), far, far]));
    assert_eq!(world.run_with::<who_is_at>(far), entities[1..]);
    world.despawn(entities[1]).unwrap();
    assert_eq!(world.run_with::<who_is_at>(far), entities[2..]);
}

#[test]
fn a_placeholder_or_a_stale_handle_takes_a_cell_and_displaces_nobody() {
    #[system]
    fn reserve(In([stale, live]): In<[Entity; 2]>, mut tiles: OccupantsMut<Tile>) -> Vec<bool> {
        for (x, entity) in (1..).zip([Entity::PLACEHOLDER, Entity::PLACEHOLDER, stale]) {
            tiles.place(entity, Tile([x, 0]), ()).unwrap();
        }
        assert!(tiles.remove(live));
        (0..5).map(|x| tiles.is_free(Tile([x, 0]))).collect()
    }

    let mut world = dungeon(None, CellGrid::bounded([5, 1]).ok());
    let stale = world.spawn(Tile([0, 0]));
    world.despawn(stale).unwrap();
    let live = world.spawn(Tile([0, 0]));
    assert_eq!(world.run_with::<reserve>([stale, live]), [true, false, false, false, true]);
}

#[test]
fn bad_sizes_are_refused() {
    let message = |size| CellGrid::<Voxel>::torus(size).unwrap_err().to_string();
    assert_eq!(message([1, 1, 0]), "the size along z is 0; it must be finite and above zero");
    assert_eq!(message([-4, 1, 1]), "the size along x is -4; it must be finite and above zero");
    assert_eq!(message([i32::MAX; 3]), "a grid has at most 2^64 - 1 cells");
    let read = |text| serde_json::from_str::<CellGrid<Tile>>(text).map_err(|why| why.to_string());
    assert_eq!(
        read(r#"{"edges": "Torus", "size": [2, 3]}"#).unwrap().index(Tile([-1, 1])),
        Some(3)
    );
    assert!(
        read(r#"{"edges": "Unbounded", "size": [2, 3]}"#)
            .unwrap_err()
            .contains("`Bounded` or a `Torus`")
    );
    assert!(read(r#"{"edges": "Bounded", "size": [0, 3]}"#).unwrap_err().contains("above zero"));
}
