//! A partition of space into boxes.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::{array, fmt};

use super::{Error, ErrorKind, Partition};
use crate::Component;

/// A component that is a point in `D` dimensions, for a [`Grid`].
pub trait Located<const D: usize>: Component {
    /// The point's coordinates.
    fn location(&self) -> [f64; D];
}

/// Cuts a box of `D` dimensions into equal cells, one for each rank.
///
/// A rank owns the entities whose `C` is in the rank's cell, and sees the entities that are within
/// the halo of that cell along every axis. The outer cells go on for ever, unless the grid
/// [wraps](Self::wrapping). A coordinate that isn't finite has no owner.
///
/// ```
/// # use ecs::{mpi::{Grid, Located, Partition}, prelude::*};
/// # #[derive(Component)] struct Position([f64; 2]);
/// # impl Located<2> for Position { fn location(&self) -> [f64; 2] { self.0 } }
/// let grid = Grid::<Position, 2>::new([0.0, 0.0], [300.0, 200.0], 5.0, 6)?;
/// assert_eq!(grid.shape(), [3, 2]);
/// assert_eq!(grid.owner(&Position([150.0, 150.0])), Some(4));
/// # Ok::<(), ecs::mpi::Error>(())
/// ```
pub struct Grid<C, const D: usize> {
    axes: [Axis; D],
    halo: f64,
    wraps: bool,
    component: PhantomData<fn(&C)>,
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    start: f64,
    length: f64,
    cells: usize,
}

impl Axis {
    fn width(&self) -> f64 {
        self.length / self.cells as f64
    }

    /// The cell of a coordinate, as if the cells went on for ever in both directions.
    fn cell(&self, at: f64) -> i64 {
        ((at - self.start) / self.width()).floor() as i64
    }
}

impl<C, const D: usize> Grid<C, D> {
    /// A grid between two corners, for this many ranks, with cells that are close to cubes.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Setup`], unless `min` is below `max`, `halo` isn't negative, all are finite,
    /// and there is a rank.
    pub fn new(min: [f64; D], max: [f64; D], halo: f64, ranks: usize) -> Result<Self, Error> {
        const { assert!(D > 0, "a grid needs a dimension") };
        let mut axes: [Axis; D] =
            array::from_fn(|at| Axis { start: min[at], length: max[at] - min[at], cells: 1 });
        let is_box = axes.iter().all(|axis| axis.length > 0.0 && axis.length.is_finite());
        if !(is_box && halo >= 0.0 && halo.is_finite() && ranks > 0) {
            let message = format_args!(
                "no grid goes from {min:?} to {max:?} with a halo of {halo} on {ranks} ranks; it needs a finite box, a finite halo of 0 or more, and a rank"
            );
            return Err(Error::new(ErrorKind::Setup, message));
        }
        for factor in prime_factors(ranks).into_iter().rev() {
            let widest = axes.iter_mut().rev().max_by(|a, b| a.width().total_cmp(&b.width()));
            widest.expect("there is an axis").cells *= factor;
        }
        Ok(Self { axes, halo, wraps: false, component: PhantomData })
    }

    /// Joins each side of the box to the opposite one. Ghosts keep their own coordinates.
    #[must_use]
    pub fn wrapping(self) -> Self {
        Self { wraps: true, ..self }
    }

    /// How many cells there are along each axis. Ranks count along the first axis first.
    pub fn shape(&self) -> [usize; D] {
        self.axes.map(|axis| axis.cells)
    }

    /// The cells along an axis that lie within `reach` of a coordinate, each once.
    fn cells_near(
        &self,
        axis: Axis,
        at: f64,
        reach: f64,
    ) -> impl Iterator<Item = usize> + use<C, D> {
        let count = axis.cells as i64;
        let ends = [axis.cell(at - reach), axis.cell(at + reach)];
        let [first, last] = if self.wraps { ends } else { ends.map(|end| end.clamp(0, count - 1)) };
        (first..=last).take(axis.cells).map(move |cell| cell.rem_euclid(count) as usize)
    }

    /// Calls `found` with each rank within `reach` of a point. `rank` is the part of the rank's
    /// number that comes from the later axes, which `at` leaves out.
    fn visit(&self, at: &[f64], reach: f64, rank: usize, found: &mut impl FnMut(usize)) {
        let Some((&last, rest)) = at.split_last() else { return found(rank) };
        let axis = self.axes[rest.len()];
        for cell in self.cells_near(axis, last, reach) {
            self.visit(rest, reach, rank * axis.cells + cell, found);
        }
    }
}

/// The prime factors of a number, in ascending order.
fn prime_factors(mut number: usize) -> Vec<usize> {
    let (mut factors, mut factor) = (Vec::new(), 2);
    while factor <= number / factor {
        if number.is_multiple_of(factor) {
            factors.push(factor);
            number /= factor;
        } else {
            factor += 1;
        }
    }
    factors.extend((number > 1).then_some(number));
    factors
}

impl<C: Located<D>, const D: usize> Partition for Grid<C, D> {
    type Place = C;

    fn owner(&self, place: &C) -> Option<usize> {
        let (at, mut owner) = (place.location(), None);
        if at.iter().all(|at| at.is_finite()) {
            self.visit(&at, 0.0, 0, &mut |rank| owner = Some(rank));
        }
        owner
    }

    fn watchers(&self, place: &C, ranks: &mut Vec<usize>) {
        self.visit(&place.location(), self.halo, 0, &mut |rank| ranks.push(rank));
    }

    fn interior(&self, mut rank: usize) -> impl Fn(&C) -> bool {
        let bounds = self.axes.map(|axis| {
            let cell = rank % axis.cells;
            rank /= axis.cells;
            // The margin is wider than any rounding in `Axis::cell`, so that this test and `owner`
            // can't disagree.
            let margin = self.halo + (axis.start.abs() + axis.length + self.halo) * 1e-12;
            let edge = |cell: usize| axis.start + axis.width() * cell as f64;
            let has_open_ends = !self.wraps || axis.cells == 1;
            let (is_first, is_last) = (cell == 0, cell + 1 == axis.cells);
            [
                if has_open_ends && is_first { f64::NEG_INFINITY } else { edge(cell) + margin },
                if has_open_ends && is_last { f64::INFINITY } else { edge(cell + 1) - margin },
            ]
        });
        let has_cell = rank == 0;
        move |place| {
            let at = place.location();
            (0..D).fold(has_cell, |inside, axis| {
                inside & (bounds[axis][0] < at[axis]) & (at[axis] < bounds[axis][1])
            })
        }
    }
}

impl<C, const D: usize> Clone for Grid<C, D> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<C, const D: usize> fmt::Debug for Grid<C, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Grid");
        out.field("axes", &self.axes).field("halo", &self.halo).field("wraps", &self.wraps).finish()
    }
}
