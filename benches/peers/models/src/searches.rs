//! Building an index and searching it from each of its points, beside the k-d tree of kiddo.

use std::num::NonZero;

use ecs::prelude::*;
use ecs::space::{InSpace, Neighbours, Space};
use ecs::{Random, Threading};
use harness::library::OURS;
use harness::{Contender, Workload};
use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::digest_all;

const POINTS: usize = 20_000;
const RADIUS: f64 = 2.0;
const NEAREST: usize = 8;

#[derive(Component, Clone, Copy)]
pub struct Point([f64; 2]);

/// How many others are within the radius, or the square of the distance to the last of the nearest.
#[derive(Component)]
pub struct Found(f64);

impl InSpace for Point {
    type Vector = [f64; 2];

    fn position(&self) -> [f64; 2] {
        self.0
    }
}

#[derive(Schema)]
#[schema(components(Point, Found), resources(Space<Point>))]
pub struct Plane;

#[system]
fn count_near(at: &Point, found: &mut Found, others: Neighbours<Point>) {
    found.0 = others.sum_within(at.0, RADIUS, |_| 1.0);
}

#[system]
fn find_nearest(at: &Point, found: &mut Found, others: Neighbours<Point>) {
    found.0 = others.nearest(at.0, NEAREST)[NEAREST - 1].distance_squared;
}

schedule! { pub Within for Plane { update: [count_near] } }
schedule! { pub Nearest for Plane { update: [find_nearest] } }

/// One for each unit of area.
fn points(count: usize) -> impl Iterator<Item = [f64; 2]> {
    let (mut random, side) = (Random::new(1), (count as f64).sqrt());
    (0..count).map(move |_| [random.range(0.0..side), random.range(0.0..side)])
}

pub fn plane(count: usize) -> World<Plane> {
    let mut world = World::with_resources(Space::<Point>::unbounded());
    world.spawn_batch(points(count).map(|at| (Point(at), Found(0.0))));
    world
}

fn digest(found: impl Iterator<Item = f64>) -> u64 {
    digest_all(found.map(|it| [crate::rounded(it, 6)]))
}

type Step = Box<dyn FnMut(&mut World<Plane>)>;

pub fn ours(workload: Workload, threading: Threading) -> Option<Contender> {
    let (mut within, mut nearest) = (Within::new(), Nearest::new());
    let run: Step = match workload {
        Workload::WithinRadius => Box::new(move |world| within.run(world).unwrap()),
        Workload::NearestEight => Box::new(move |world| nearest.run(world).unwrap()),
        _ => return None,
    };
    let mut world = plane(POINTS);
    world.set_threading(threading);
    Some(Contender::new(OURS, world, run, |world| {
        digest(world.view::<&Found>().iter().map(|it| it.0))
    }))
}

type Tree = ImmutableKdTree<f64, 2>;

/// kiddo finds the point itself too.
pub fn on_kiddo(workload: Workload) -> Option<Contender> {
    let search: fn(&Tree, &[f64; 2]) -> f64 = match workload {
        Workload::WithinRadius => |tree, at| {
            let mut count = -1;
            tree.query(at)
                .within::<SquaredEuclidean<f64>>(RADIUS * RADIUS)
                .unsorted()
                .visit(|_| count += 1);
            count.into()
        },
        Workload::NearestEight => |tree, at| {
            let count = NonZero::new(NEAREST + 1).unwrap();
            tree.query(at).nearest_n::<SquaredEuclidean<f64>>(count).execute()[NEAREST].distance
        },
        _ => return None,
    };
    let run = move |(points, found): &mut (Vec<[f64; 2]>, Vec<f64>)| {
        let tree = Tree::new_from_slice(points).unwrap();
        found.iter_mut().zip(&*points).for_each(|(found, at)| *found = search(&tree, at));
    };
    let state = (points(POINTS).collect(), vec![0.0; POINTS]);
    Some(Contender::new("kiddo", state, run, |(_, found)| digest(found.iter().copied())))
}
