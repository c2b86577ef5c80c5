//! A spatial index: a copy of the flock, sorted into square cells of side 1.

use ecs::prelude::*;
use glam::Vec2;

#[derive(Clone, Copy, Default)]
pub struct Boid {
    pub position: Vec2,
    pub velocity: Vec2,
}

#[derive(Resource, Default)]
pub struct Grid {
    side: usize,
    /// Cell `n` holds `sorted[starts[n]..starts[n + 1]]`. Cells are numbered row by row.
    starts: Vec<usize>,
    sorted: Vec<Boid>,
    /// Each boid with its cell. It is kept only to reuse its memory.
    unsorted: Vec<(usize, Boid)>,
}

impl Grid {
    pub fn new(side: usize) -> Self {
        Self { side, starts: vec![0; side * side + 1], ..Self::default() }
    }

    /// Replaces the contents, by a counting sort.
    pub fn refill(&mut self, boids: impl Iterator<Item = Boid>) {
        self.starts.fill(0);
        self.unsorted.clear();
        for boid in boids {
            let [column, row] = self.locate(boid.position);
            let cell = row * self.side + column;
            self.starts[cell] += 1;
            self.unsorted.push((cell, boid));
        }
        // Each count becomes its cell's end, and filling the cell backwards makes that its start.
        for cell in 1..self.starts.len() {
            self.starts[cell] += self.starts[cell - 1];
        }
        self.sorted.resize(self.unsorted.len(), Boid::default());
        for &(cell, boid) in &self.unsorted {
            self.starts[cell] -= 1;
            self.sorted[self.starts[cell]] = boid;
        }
    }

    /// The boids in the cell of `position` and in the eight around it.
    pub fn around(&self, position: Vec2) -> impl Iterator<Item = &Boid> {
        let [columns, rows] =
            self.locate(position).map(|at| at.saturating_sub(1)..(at + 2).min(self.side));
        rows.flat_map(move |row| {
            let starts = &self.starts[row * self.side..];
            &self.sorted[starts[columns.start]..starts[columns.end]]
        })
    }

    fn locate(&self, position: Vec2) -> [usize; 2] {
        position.to_array().map(|at| (at as usize).min(self.side - 1))
    }
}
