//! Where an agent is, in the two models on a grid.

use ecs::prelude::*;
use ecs::space::OnGrid;

#[derive(Component, Clone, Copy)]
pub struct Cell(pub [i32; 2]);

impl OnGrid for Cell {
    type Vector = [i32; 2];

    fn cell(&self) -> [i32; 2] {
        self.0
    }

    fn from_cell(cell: [i32; 2]) -> Self {
        Self(cell)
    }
}
