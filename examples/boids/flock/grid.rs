//! A spatial index: a copy of the flock, sorted into square cells of side 1.

use alloc::{vec, vec::Vec};

use ecs::prelude::*;
use glam::Vec2;

use super::Boids;

#[derive(Clone, Copy, Default)]
pub struct Boid {
    pub position: Vec2,
    pub velocity: Vec2,
}

#[derive(Resource, Default)]
#[resource(module = Boids)]
pub struct Grid {
    columns: usize,
    rows: usize,
    /// Cell `n` holds `sorted[starts[n]..starts[n + 1]]`. Cells are numbered row by row.
    starts: Vec<usize>,
    sorted: Vec<Boid>,
    /// Each boid with its cell. It is kept only to reuse its memory.
    unsorted: Vec<(usize, Boid)>,
}

impl Grid {
    pub fn covering(size: Vec2) -> Self {
        let [columns, rows] = size.ceil().to_array().map(|cells| cells as usize);
        Self { columns, rows, starts: vec![0; columns * rows + 1], ..Self::default() }
    }

    /// Replaces the contents, by a counting sort.
    pub fn refill(&mut self, boids: impl Iterator<Item = Boid>) {
        self.starts.fill(0);
        self.unsorted.clear();
        for boid in boids {
            let [column, row] = self.locate(boid.position);
            let cell = row * self.columns + column;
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
        let [column, row] = self.locate(position);
        let beside = |at: usize, count| at.saturating_sub(1)..(at + 2).min(count);
        let columns = beside(column, self.columns);
        beside(row, self.rows).flat_map(move |row| {
            let starts = &self.starts[row * self.columns..];
            &self.sorted[starts[columns.start]..starts[columns.end]]
        })
    }

    fn locate(&self, position: Vec2) -> [usize; 2] {
        [(position.x as usize).min(self.columns - 1), (position.y as usize).min(self.rows - 1)]
    }
}
