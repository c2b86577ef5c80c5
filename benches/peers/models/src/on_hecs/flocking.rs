use ecs::Random;
use glam::DVec2;
use hecs::{Entity, World};

use super::Streams;
use crate::flocking::{Bird, Position, Velocity};
use crate::{Flock, digest_birds};

/// A grid's copy of a bird.
#[derive(Clone, Copy, Default)]
struct Seen {
    id: u32,
    at: DVec2,
    velocity: DVec2,
}

/// Square cells, each at least as wide as a bird can see.
#[derive(Clone, Copy)]
struct Cells {
    side: f64,
    across: usize,
    scale: f64,
}

impl Cells {
    fn of(Flock { side, bird, .. }: Flock) -> Self {
        let across = (side / bird.sight) as usize;
        Self { side, across, scale: across as f64 / side }
    }

    #[inline(always)]
    fn locate(self, at: DVec2) -> [usize; 2] {
        at.to_array().map(|at| ((at * self.scale) as u32 as usize).min(self.across - 1))
    }

    #[inline(always)]
    fn index(self, at: DVec2) -> usize {
        let [x, y] = self.locate(at);
        y * self.across + x
    }

    /// A row or a column and the two beside it, each with what to add to a coordinate there.
    #[inline(always)]
    fn beside(self, at: usize) -> [(usize, f64); 3] {
        let before = if at == 0 { (self.across - 1, -self.side) } else { (at - 1, 0.0) };
        let after = if at + 1 == self.across { (0, self.side) } else { (at + 1, 0.0) };
        [before, (at, 0.0), after]
    }
}

#[derive(Default)]
struct Sums {
    seen: f64,
    cohere: DVec2,
    separate: DVec2,
    along: DVec2,
}

impl Sums {
    /// `from` is the bird's position, less the shift of these others round the torus.
    #[inline(always)]
    fn add(&mut self, me: Entity, bird: &Bird, from: DVec2, others: &[Seen]) {
        for other in others {
            let offset = other.at - from;
            let distance_squared = offset.length_squared();
            if distance_squared <= bird.sight * bird.sight && other.id != me.id() {
                self.seen += 1.0;
                self.cohere += offset;
                self.along += other.velocity;
                if distance_squared < bird.separation * bird.separation {
                    self.separate -= offset;
                }
            }
        }
    }

    #[inline(always)]
    fn fly(self, at: &mut Position, velocity: &mut Velocity, bird: &Bird, side: f64) {
        let pull = self.cohere * bird.factors[0]
            + self.separate * bird.factors[1]
            + self.along * bird.factors[2];
        velocity.0 = ((velocity.0 + pull / self.seen.max(1.0)) / 2.0).normalize();
        let wrap = |x: f64| {
            if x < 0.0 {
                x + side
            } else if x >= side {
                x - side
            } else {
                x
            }
        };
        at.0 = (at.0 + velocity.0 * bird.speed).map(wrap);
    }
}

fn new(Flock { side, birds, bird }: Flock, seed: u64) -> World {
    let (mut world, mut random) = (World::new(), Random::new(seed));
    let mut point = |low, high| DVec2::new(random.range(low..high), random.range(low..high));
    world.spawn_batch(
        (0..birds).map(|_| (Position(point(0.0, side)), Velocity(point(-1.0, 1.0)), bird)),
    );
    world
}

fn copies(world: &mut World) -> impl Iterator<Item = Seen> {
    let birds = world.query_mut::<(Entity, &Position, &Velocity)>().into_iter();
    birds.map(|(me, at, velocity)| Seen { id: me.id(), at: at.0, velocity: velocity.0 })
}

/// Keeps a list for each cell up to date.
pub fn in_turn(flock: Flock, seed: u64, steps: u32) -> World {
    let (mut world, cells, mut order) = (new(flock, seed), Cells::of(flock), Vec::new());
    let mut grid = vec![Vec::new(); cells.across * cells.across];
    copies(&mut world).for_each(|seen| grid[cells.index(seen.at)].push(seen));
    for step in 0..steps {
        Streams::new(seed, "flocking", "fly", step).shuffle::<&Bird>(&mut world, &mut order);
        let mut view = world.view_mut::<(&mut Position, &mut Velocity, &Bird)>();
        for &me in &order {
            let (at, velocity, bird) = view.get_mut(me).unwrap();
            let ([x, y], mut sums) = (cells.locate(at.0), Sums::default());
            for (row, dy) in cells.beside(y) {
                for (column, dx) in cells.beside(x) {
                    sums.add(
                        me,
                        bird,
                        at.0 - DVec2::new(dx, dy),
                        &grid[row * cells.across + column],
                    );
                }
            }
            sums.fly(at, velocity, bird, cells.side);
            let old = &mut grid[y * cells.across + x];
            old.swap_remove(old.iter().position(|seen| seen.id == me.id()).unwrap());
            grid[cells.index(at.0)].push(Seen { id: me.id(), at: at.0, velocity: velocity.0 });
        }
    }
    world
}

/// Sorts copies of the birds by cell in each step, so that three cells of a row are one slice.
pub fn together(flock: Flock, seed: u64, steps: u32) -> World {
    let (mut world, cells) = (new(flock, seed), Cells::of(flock));
    let (mut starts, mut sorted) =
        (vec![0_u32; cells.across * cells.across + 1], vec![Seen::default(); flock.birds]);
    for _ in 0..steps {
        starts.fill(0);
        copies(&mut world).for_each(|seen| starts[cells.index(seen.at)] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        for seen in copies(&mut world) {
            let start = &mut starts[cells.index(seen.at)];
            *start -= 1;
            sorted[*start as usize] = seen;
        }
        for (me, at, velocity, bird) in
            world.query_mut::<(Entity, &mut Position, &mut Velocity, &Bird)>()
        {
            let ([x, y], mut sums) = (cells.locate(at.0), Sums::default());
            for (row, dy) in cells.beside(y) {
                let starts = &starts[row * cells.across..];
                let mut add = |first: usize, end: usize, dx| {
                    sums.add(
                        me,
                        bird,
                        at.0 - DVec2::new(dx, dy),
                        &sorted[starts[first] as usize..starts[end] as usize],
                    );
                };
                if 0 < x && x + 1 < cells.across {
                    add(x - 1, x + 2, 0.0);
                } else {
                    cells
                        .beside(x)
                        .into_iter()
                        .for_each(|(column, dx)| add(column, column + 1, dx));
                }
            }
            sums.fly(at, velocity, bird, cells.side);
        }
    }
    world
}

pub fn digest(world: &mut World) -> u64 {
    digest_birds(world.query_mut::<&Position>().into_iter().map(|at| at.0))
}
