use ecs::prelude::*;
use ecs::space::{InSpace, Neighbours, NeighboursMut, Space};
use ecs::{Random, Threading};
use proptest::prelude::*;

use crate::support::{in_pool, panic_of, sorted};

/// Searches in one type of vector, against a test of every point.
macro_rules! against_brute_force {
    ($module:ident, $float:ty, $axes:literal) => {
        mod $module {
            use super::*;

            type Vector = [$float; $axes];

            #[derive(Component, Clone, Copy)]
            struct At(Vector);

            /// It has padding, and a pointer.
            #[derive(Component, Clone, Copy, Debug, PartialEq)]
            struct Label(u8, &'static str, u32);

            impl InSpace for At {
                type Vector = Vector;

                fn position(&self) -> Vector {
                    self.0
                }
            }

            #[derive(Schema)]
            #[schema(components(At, Label), resources(Space<At>))]
            struct Sea;

            /// Scattered, on a lattice with many ties, in one tight crowd, far away, or nowhere.
            fn point(random: &mut Random, kinds: u32) -> Vector {
                let kind = random.range(0..=kinds);
                std::array::from_fn(|_| match kind {
                    0 => random.range(-2.0..12.0),
                    1 => random.range(0..10) as $float,
                    2 => random.range(9.99..10.0),
                    3 => random.range(-1e9..1e9),
                    _ => *random.choose(&[1.0, 2.0, <$float>::NAN, <$float>::INFINITY]).unwrap(),
                })
            }

            fn label(entity: Entity) -> Label {
                Label(entity.index() as u8, ["even", "odd"][entity.index() as usize % 2], entity.index())
            }

            #[system]
            fn compare(In((seed, kinds)): In<(u64, u32)>, all: Query<(Entity, &At)>, mut near: NeighboursMut<At, Label>) {
                let (space, mut random) = (*near.space(), Random::new(seed));
                let is_torus = space.confine([-1.0; $axes])[0] > 0.0;
                let canonical = |at: Vector| Some(if is_torus { space.confine(at) } else { at }).filter(|at| at.iter().all(|x| x.is_finite()));
                let mut points = Vec::from_iter(all.iter().filter_map(|(entity, at)| Some((entity, canonical(at.0)?))));
                for round in 0..6 {
                    let radius = [0.0, 1.0, random.range(0.0..8.0), 0.004, <$float>::INFINITY, 2.0][round];
                    let centre = point(&mut random, kinds);
                    let from = |centre: Option<Vector>| {
                        Vec::from_iter(points.iter().filter_map(|&(entity, at)| {
                            let offset = space.offset(centre?, at);
                            Some((entity, offset, offset.iter().map(|x| x * x).sum::<$float>()))
                        }))
                    };
                    let mut everyone = from(canonical(centre));
                    let expected = Vec::from_iter(everyone.iter().copied().filter(|it| it.2 <= radius * radius));
                    let mut found = Vec::from_iter(near.within(centre, radius));
                    assert!(found.iter().all(|it| it.data == label(it.entity)));
                    found.sort_by_key(|it| it.entity);
                    assert_eq!(Vec::from_iter(found.iter().map(|it| (it.entity, it.offset, it.distance_squared))), expected);

                    let indices: u32 = expected.iter().map(|it| it.0.index()).sum();
                    let sums = near.sum_within(centre, radius, |it| (1, [it.entity.index(), it.data.2]));
                    assert_eq!(sums, (expected.len() as u64, [indices; 2]));

                    let count = [0, 1, 8, 50, usize::MAX, 3][round];
                    let order = Vec::from_iter(near.within(centre, <$float>::INFINITY).map(|it| it.entity));
                    everyone.sort_by_cached_key(|it| (it.2.to_bits(), order.iter().position(|&other| other == it.0)));
                    assert!(near.nearest(centre, count).iter().map(|it| it.entity).eq(everyone.iter().take(count).map(|it| it.0)));

                    if points.len() < 100 {
                        let expected = points.iter().flat_map(|&(entity, at)| {
                            let later = from(Some(at)).into_iter().filter(move |it| it.0 > entity && it.2 <= radius * radius);
                            later.map(move |it| vec![entity, it.0])
                        });
                        assert_eq!(sorted(near.pairs(radius).map(|pair| sorted(pair.entities))), sorted(expected));
                    }

                    // Small steps, jumps and removals. Enough jumps make it build the tree anew.
                    points.retain_mut(|(entity, at)| {
                        let new = match random.range(0..20) {
                            0 => return !near.remove(*entity) || near.update(*entity, &At(*at), label(*entity)),
                            1..8 => point(&mut random, kinds),
                            _ => at.map(|x| x + random.range(-0.3..0.3)),
                        };
                        assert!(near.update(*entity, &At(new), label(*entity)));
                        canonical(new).map(|new| *at = new).is_some()
                    });
                }
            }

            proptest! {
                #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() })]

                #[test]
                fn searches_agree(seed: u64, kinds in 0..5_u32, edges in 0..3_usize, count in prop_oneof![0..90_u32, 500..700_u32]) {
                    let size = std::array::from_fn(|axis| 10.0 - axis as $float);
                    let space = [Space::<At>::unbounded(), Space::bounded(size).unwrap(), Space::torus(size).unwrap()][edges];
                    let (mut world, mut random) = (World::<Sea>::with_resources(space), Random::new(!seed));
                    for _ in 0..count {
                        let entity = world.spawn(At(point(&mut random, kinds)));
                        world.insert(entity, label(entity)).unwrap();
                    }
                    world.run_with::<compare>((seed, kinds));
                }
            }
        }
    };
}

against_brute_force!(flat_singles, f32, 2);
against_brute_force!(solid_doubles, f64, 3);

#[derive(Component, Clone, Copy)]
struct Position(glam::Vec2);
#[derive(Component, Clone, Copy)]
struct Seen(u32);
#[derive(Component)]
struct Hidden;

impl InSpace for Position {
    type Vector = glam::Vec2;

    fn position(&self) -> glam::Vec2 {
        self.0
    }
}

#[derive(Schema)]
#[schema(components(Position, Seen, Hidden), resources(Space<Position>))]
struct Field;

fn field(points: impl IntoIterator<Item = [f32; 2]>) -> World<Field> {
    let mut world = World::with_resources(Space::<Position>::unbounded());
    world.spawn_batch(points.into_iter().map(|at| (Position(at.into()), Seen(0))));
    world
}

fn seen(world: &World<Field>) -> Vec<u32> {
    world.view::<&Seen>().iter().map(|seen| seen.0).collect()
}

#[system]
fn look_and_leave(
    at: &mut Position,
    seen: &mut Seen,
    near: Neighbours<Position, (), Without<Hidden>>,
) {
    assert!(at.0.y >= 0.0);
    seen.0 = near.sum_within(at.0, 1.0, |_| 1);
    at.0.y += 100.0;
}

schedule! { Tick for Field { update: [look_and_leave] } }

#[test]
fn each_run_sees_the_others_as_they_were_at_its_start() {
    for threads in [1, 2, 8] {
        let (mut world, mut tick) = (field((0..300).map(|x| [x as f32, 0.0])), Tick::new());
        world.set_threading(Threading::Always);
        in_pool(threads, || tick.run(&mut world)).unwrap();
        assert_eq!(seen(&world), [vec![1], vec![2; 298], vec![1]].concat());

        let entities = Vec::from_iter(world.view::<Entity>());
        world.despawn(entities[299]).unwrap();
        world.insert(entities[1], Hidden).unwrap();
        let bad = world.spawn((Position(glam::Vec2::NEG_ONE), Seen(0)));
        panic_of(|| in_pool(threads, || tick.run(&mut world)));
        world.despawn(bad).unwrap();
        world.query::<&mut Position>().for_each(|at| at.0.y = 0.0);
        in_pool(threads, || tick.run(&mut world)).unwrap();
        assert_eq!(
            [0, 1, 2, 3, 298].map(|nth| world.get::<Seen>(entities[nth]).unwrap().0),
            [0, 2, 1, 2, 1]
        );
    }
    assert!(Tick::new().describe().systems().all(|system| system.may_spread()));
}

#[test]
fn bad_radii_and_sizes_have_their_documented_results() {
    #[system]
    fn count_within(In(radius): In<f32>, near: Neighbours<Position>) -> [usize; 2] {
        [near.within(glam::Vec2::ZERO, radius).count(), near.pairs(radius).count()]
    }

    let mut world =
        field([[0.0, 0.0], [0.0, 0.0], [0.5, 0.0], [f32::NAN, 0.0], [0.0, f32::INFINITY]]);
    let found =
        [0.0, -1.0, f32::NAN, f32::INFINITY].map(|radius| world.run_with::<count_within>(radius));
    assert_eq!(found, [[2, 1], [0, 0], [0, 0], [3, 3]]);
    for side in [0.0, -2.0, f32::NAN, f32::INFINITY] {
        let message = format!("the size along y is {side}; it must be finite and above zero");
        assert_eq!(Space::<Position>::torus([1.0, side].into()).unwrap_err().to_string(), message);
        assert!(Space::<Position>::bounded([side, 1.0].into()).is_err());
    }
    let read = |text| serde_json::from_str::<Space<Position>>(text).map_err(|why| why.to_string());
    assert_eq!(
        read(r#"{"edges": "Torus", "size": [2, 3]}"#).unwrap().confine([-0.5, 4.0].into()),
        [1.5, 1.0].into()
    );
    assert!(read(r#"{"edges": "Torus", "size": [2, 0]}"#).unwrap_err().contains("above zero"));
    assert!(read(r#"{"edges": "Bounded", "size": [2]}"#).unwrap_err().contains("each axis"));
}

#[test]
fn a_crowd_and_a_far_outlier_make_no_more_work() {
    /// `sum_within` calls its function for every point that it tests.
    #[system]
    fn count_tests(at: &Position, seen: &mut Seen, near: Neighbours<Position>) {
        let tests = std::cell::Cell::new(0);
        near.sum_within(at.0, 1e-5, |_| tests.set(tests.get() + 1));
        seen.0 = tests.get();
        assert_eq!(near.nearest(at.0, 2).len(), 2);
    }

    let mut random = Random::new(1);
    let crowd = (0..5000).map(|_| [random.range(0.0..0.01), random.range(0.0..0.01)]);
    let mut world = field(crowd.chain([[1e9, 1e9], [-1e9, 3.0]]));
    world.run::<count_tests>().unwrap();
    assert!(seen(&world).iter().sum::<u32>() < 5000 * 32);
}
