//! The geometry of a grid of cells.

use core::fmt;
use core::marker::PhantomData;

use super::shape::{Edges, InvalidSize, SizeFault, check_sides};
use super::vector::{Vector, on_all_axes};
use crate::Resource;
use crate::random::Random;
use crate::raw::Component;

/// A component that is a cell of a [`CellGrid`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no cell of a grid",
    note = "implement `ecs::space::OnGrid` for the component"
)]
pub trait OnGrid: Component + Copy {
    /// Its coordinates, such as `[i32; 2]` or `glam::IVec3`.
    type Vector: Vector<Scalar = i32>;

    /// Which cell it is.
    fn cell(&self) -> Self::Vector;

    /// The component for a cell.
    fn from_cell(cell: Self::Vector) -> Self;
}

/// The resource that gives the shape of the grid which the component `P` is a cell of. It holds no
/// entities: systems find those through [`Occupants`](super::Occupants).
///
/// Coordinates start at 0. The order of cells is by x within y within z. A cell is *around* another if it is
/// a different cell, and no coordinate differs by more than the radius. On a torus any coordinates name a cell.
/// Otherwise a cell outside the grid has nothing in it and nothing around it.
#[derive(Resource)]
#[resource(crate = crate)]
pub struct CellGrid<P: OnGrid> {
    /// A flat grid has one layer.
    sides: [u32; 3],
    wraps: bool,
    cell: PhantomData<fn() -> P>,
}

/// The cells of one axis that are within some radius of a centre. On a torus they may go round the edge.
#[derive(Clone, Copy)]
pub struct Reach {
    pub first: u32,
    pub len: u32,
    /// How many of the cells come before the centre.
    centre: u32,
}

impl<P: OnGrid> CellGrid<P> {
    /// A grid with walls.
    ///
    /// # Errors
    ///
    /// If a side is zero or less, or there are 2⁶⁴ cells or more.
    pub fn bounded(size: P::Vector) -> Result<Self, InvalidSize> {
        let axes = 0..P::Vector::AXES;
        check_sides(axes.clone().map(|axis| size.axis(axis).into()))?;
        let sides =
            [0, 1, 2].map(|axis| if axes.contains(&axis) { size.axis(axis) as u32 } else { 1 });
        let cells = sides.iter().try_fold(1_u64, |cells, &side| cells.checked_mul(side.into()));
        cells.ok_or(InvalidSize(SizeFault::TooManyCells))?;
        Ok(Self { sides, wraps: false, cell: PhantomData })
    }

    /// A grid whose opposite sides join up.
    ///
    /// # Errors
    ///
    /// As for [`bounded`](Self::bounded).
    pub fn torus(size: P::Vector) -> Result<Self, InvalidSize> {
        Ok(Self { wraps: true, ..Self::bounded(size)? })
    }

    /// The number of cells along each axis.
    pub fn size(&self) -> P::Vector {
        Vector::from_axes(|axis| self.sides[axis] as i32)
    }

    /// The number of cells.
    pub fn cell_count(&self) -> u64 {
        self.sides.iter().map(|&side| u64::from(side)).product()
    }

    /// A cell's position in the order of the cells, unless it is outside the grid: an index for an array of
    /// your own.
    #[inline(always)]
    pub fn index(&self, cell: P) -> Option<u64> {
        self.locate(cell).map(|cell| self.number(cell))
    }

    /// Every cell, in order.
    pub fn cells(&self) -> impl Iterator<Item = P> + use<P> {
        let grid = *self;
        (0..self.cell_count()).map(move |number| grid.cell(number))
    }

    /// The cells around one, each once.
    #[inline]
    pub fn around(&self, centre: P, radius: u32) -> impl Iterator<Item = P> + use<P> {
        self.coordinates_around(centre, radius).map(Self::component)
    }

    /// Any cell, with equal chances.
    #[inline(always)]
    pub fn random_cell(&self, random: &mut Random) -> P {
        self.cell(random.range(0..self.cell_count()))
    }

    /// One of the cells around a cell, with equal chances, unless there are none.
    #[inline(always)]
    pub fn random_around(&self, centre: P, radius: u32, random: &mut Random) -> Option<P> {
        let reach = self.reach(self.locate(centre)?, radius);
        let lens = reach.map(|it| it.len);
        let others = lens.iter().map(|&len| u64::from(len)).product::<u64>() - 1;
        let nth = random.range(0..others);
        let steps = split::<P>(nth + u64::from(nth >= join(reach.map(|it| it.centre), lens)), lens);
        (others != 0).then(|| {
            Self::component([0, 1, 2].map(|axis| self.along(axis, reach[axis], steps[axis])))
        })
    }

    /// A cell's coordinates within the grid, unless it is outside.
    #[inline(always)]
    pub(super) fn locate(&self, cell: P) -> Option<[u32; 3]> {
        let cell = cell.cell();
        let coordinate = |axis| if axis < P::Vector::AXES { cell.axis(axis) } else { 0 };
        if on_all_axes::<P::Vector>(|axis| (coordinate(axis) as u32) < self.sides[axis]) {
            return Some([coordinate(0) as u32, coordinate(1) as u32, coordinate(2) as u32]);
        }
        core::hint::cold_path();
        let wrapped = |axis| coordinate(axis).rem_euclid(self.sides[axis] as i32) as u32;
        self.wraps
            .then(|| [wrapped(0), wrapped(1), if P::Vector::AXES == 2 { 0 } else { wrapped(2) }])
    }

    #[inline(always)]
    pub(super) fn number(&self, coordinates: [u32; 3]) -> u64 {
        join(coordinates, self.sides)
    }

    #[inline(always)]
    pub(super) fn cell(&self, number: u64) -> P {
        Self::component(split::<P>(number, self.sides))
    }

    #[inline(always)]
    pub(super) fn component(coordinates: [u32; 3]) -> P {
        P::from_cell(Vector::from_axes(|axis| coordinates[axis] as i32))
    }

    #[inline(always)]
    pub(super) fn reach(&self, centre: [u32; 3], radius: u32) -> [Reach; 3] {
        let along = |axis: usize| {
            let (at, side) = (centre[axis], self.sides[axis]);
            let (before, after) = match self.wraps {
                _ if axis >= P::Vector::AXES => (0, 0),
                true => (radius.min((side - 1) / 2), radius.min(side / 2)),
                false => (radius.min(at), radius.min(side - 1 - at)),
            };
            let first = if before <= at { at - before } else { at + side - before };
            Reach { first, len: before + 1 + after, centre: before }
        };
        [along(0), along(1), along(2)]
    }

    /// The coordinate that is some steps into a reach.
    #[inline(always)]
    pub(super) fn along(&self, axis: usize, reach: Reach, steps: u32) -> u32 {
        let at = reach.first + steps;
        at.min(at.wrapping_sub(self.sides[axis]))
    }

    #[inline(always)]
    pub(super) fn coordinates_around(
        &self,
        centre: P,
        radius: u32,
    ) -> impl Iterator<Item = [u32; 3]> + use<P> {
        let grid = *self;
        let steps = move |axis: usize, reach: [Reach; 3]| {
            (0..reach[axis].len).map(move |steps| grid.along(axis, reach[axis], steps))
        };
        self.locate(centre).into_iter().flat_map(move |centre| {
            let reach = grid.reach(centre, radius);
            let rows = steps(2, reach).flat_map(move |z| steps(1, reach).map(move |y| (y, z)));
            let cells = rows.flat_map(move |(y, z)| steps(0, reach).map(move |x| [x, y, z]));
            cells.filter(move |&cell| cell != centre)
        })
    }
}

/// The position of a cell in a box with these sides.
#[inline(always)]
fn join([x, y, z]: [u32; 3], sides: [u32; 3]) -> u64 {
    (u64::from(z) * u64::from(sides[1]) + u64::from(y)) * u64::from(sides[0]) + u64::from(x)
}

/// The reverse of [`join`].
#[inline(always)]
fn split<P: OnGrid>(number: u64, sides: [u32; 3]) -> [u32; 3] {
    let (x, rest) = (number % u64::from(sides[0]), number / u64::from(sides[0]));
    match P::Vector::AXES {
        2 => [x as u32, rest as u32, 0],
        _ => [x as u32, (rest % u64::from(sides[1])) as u32, (rest / u64::from(sides[1])) as u32],
    }
}

impl<P: OnGrid> Clone for CellGrid<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: OnGrid> Copy for CellGrid<P> {}

impl<P: OnGrid> CellGrid<P> {
    fn edges(&self) -> Edges {
        if self.wraps { Edges::Torus } else { Edges::Bounded }
    }
}

impl<P: OnGrid> fmt::Debug for CellGrid<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CellGrid")
            .field("edges", &self.edges())
            .field("size", &self.size())
            .finish()
    }
}

#[cfg(feature = "serde")]
impl<P: OnGrid> serde::Serialize for CellGrid<P> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let size = (0..P::Vector::AXES).map(|axis| self.size().axis(axis)).collect();
        super::shape::StoredShape { edges: self.edges(), size }.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, P: OnGrid> serde::Deserialize<'de> for CellGrid<P> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;

        let stored = super::shape::StoredShape::<i32>::deserialize(deserializer)?;
        let sides = stored.sides(P::Vector::AXES)?;
        let size = Vector::from_axes(|axis| sides[axis]);
        match stored.edges {
            Edges::Unbounded => Err(Error::custom("a grid is `Bounded` or a `Torus`")),
            Edges::Bounded => Self::bounded(size).map_err(Error::custom),
            Edges::Torus => Self::torus(size).map_err(Error::custom),
        }
    }
}
