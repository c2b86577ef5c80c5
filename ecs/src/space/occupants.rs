//! The parameter for a grid.

use core::fmt;
use core::marker::PhantomData;

use super::cells::CellIndex;
use super::gather::{IndexMode, IndexState, Moving, NeighbourData, Reading, index_parameter};
use super::grid::{CellGrid, OnGrid};
use super::vector::Vector;
use crate::entity::Entity;
use crate::meta::Access;
use crate::random::Random;
use crate::raw::{
    Custom, CustomParam, DataIn, Exchange, FilterIn, GatherPermit, Has, HasResource, ParamIn,
    Permit, Query, QueryFilter, SystemParam, read_of, termless,
};

/// A parameter that tells who is in each cell of a grid, as of when the system started.
///
/// It covers the entities that have the cell `P` and the components `T`, and pass the filter `F`. The
/// schema must list [`CellGrid<P>`]. An entity outside a bounded grid is in no cell. A cell's entities are in the
/// order of a query, followed by any that have arrived since, and the entity in hand is among them.
pub struct Occupants<'a, P: OnGrid, T: NeighbourData = (), F = (), M: IndexMode = Reading> {
    index: M::Borrow<'a, CellIndex<T>>,
    shape: &'a CellGrid<P>,
    #[expect(dead_code, reason = "a cell's list leaves nobody out")]
    entity: u32,
    filter: PhantomData<fn(F)>,
}

/// As [`Occupants`], with moves that take effect at once. It keeps its system on one thread.
///
/// ```
/// use ecs::prelude::*;
/// use ecs::space::{CellGrid, OccupantsMut, OnGrid};
///
/// #[derive(Component, Clone, Copy)]
/// struct Tile([i32; 2]);
///
/// impl OnGrid for Tile {
///     type Vector = [i32; 2];
///     fn cell(&self) -> [i32; 2] { self.0 }
///     fn from_cell(cell: [i32; 2]) -> Self { Self(cell) }
/// }
/// # #[derive(Schema)] #[schema(components(Tile), resources(CellGrid<Tile>))] struct Dungeon;
///
/// #[system]
/// fn rush(me: Entity, at: &mut Tile, mut tiles: OccupantsMut<Tile>) {
///     _ = tiles.move_to(me, at, Tile([1, 0]));
/// }
///
/// let mut world = World::<Dungeon>::with_resources(CellGrid::<Tile>::bounded([3, 1])?);
/// world.spawn_batch([Tile([0, 0]), Tile([2, 0])]);
/// world.run::<rush>()?;
/// assert!(world.view::<&Tile>().iter().map(|at| at.0).eq([[1, 0], [2, 0]]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type OccupantsMut<'a, P, T = (), F = ()> = Occupants<'a, P, T, F, Moving>;

/// An entity in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupant<P, T> {
    /// Its handle.
    pub entity: Entity,
    /// Its cell.
    pub cell: P,
    /// The copies of its components.
    pub data: T,
}

/// Why a move was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blocked {
    /// The cell is outside the grid.
    Wall,
    /// This entity is the first in the cell.
    By(Entity),
    /// The entity that was to move is in no cell.
    NotOnGrid,
}

impl fmt::Display for Blocked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wall => f.write_str("the cell is outside the grid"),
            Self::By(entity) => write!(f, "the cell is taken by {entity}"),
            Self::NotOnGrid => f.write_str("the entity is in no cell; `place` it first"),
        }
    }
}

impl core::error::Error for Blocked {}

index_parameter!(Occupants: OnGrid, CellGrid, CellIndex<T>, build);

fn build<P: OnGrid, T: NeighbourData, F: QueryFilter>(
    index: &mut CellIndex<T>,
    &grid: &CellGrid<P>,
    mut all: Query<'_, (Entity, &P, T::Terms), F>,
    can_change: bool,
) {
    index.clear(grid.cell_count(), all.count());
    all.for_each(
        #[inline(always)]
        |(entity, &cell, data)| {
            if let Some(cell) = grid.index(cell) {
                index.push(entity, cell, T::copy(data), can_change);
            }
        },
    );
}

impl<'a, P: OnGrid, T: NeighbourData, F, M: IndexMode> Occupants<'a, P, T, F, M> {
    /// The shape of the grid.
    #[inline(always)]
    pub fn grid(&self) -> &'a CellGrid<P> {
        self.shape
    }

    #[inline(always)]
    fn in_cell(&self, cell: Option<[u32; 3]>) -> impl Iterator<Item = Occupant<P, T>> + Clone {
        let entries = self.index.in_cell(cell.map(|cell| self.shape.number(cell)));
        let cell = CellGrid::<P>::component(cell.unwrap_or_default());
        entries.map(move |entry| Occupant { entity: entry.entity, cell, data: entry.data })
    }

    /// The entities in a cell.
    #[inline(always)]
    pub fn at(&self, cell: P) -> impl Iterator<Item = Occupant<P, T>> + Clone {
        self.in_cell(self.shape.locate(cell))
    }

    /// Whether a cell is in the grid, and has no entity.
    #[inline(always)]
    pub fn is_free(&self, cell: P) -> bool {
        self.shape.index(cell).is_some_and(|cell| self.index.is_empty(cell))
    }

    /// The entities in the cells [around](CellGrid::around) one. It takes time for each of those cells.
    #[inline]
    pub fn around(&self, centre: P, radius: u32) -> impl Iterator<Item = Occupant<P, T>> {
        self.shape.coordinates_around(centre, radius).flat_map(|cell| self.in_cell(Some(cell)))
    }

    /// How many of the entities [around](Self::around) a cell have data that passes a test.
    ///
    /// While no two entities share a cell, and the radius is at most 3, it tests a row of cells at once.
    /// `test` is then called for some other entities too, so it should only compute.
    #[inline(always)]
    pub fn count_around(&self, centre: P, radius: u32, test: impl Fn(T) -> bool) -> usize {
        let (grid, index) = (self.shape, &*self.index);
        let Some(own) = grid.locate(centre) else { return 0 };
        let [xs, ys, zs] = grid.reach(own, radius);
        let is_unbroken = (xs.first <= own[0])
            & (ys.first <= own[1])
            & (grid.along(0, xs, xs.len - 1) >= own[0])
            & (grid.along(1, ys, ys.len - 1) >= own[1]);
        if !(index.counts_rows(radius) & is_unbroken) {
            return self.count_one_by_one(centre, radius, test);
        }
        let (mut count, shape) = (0, [xs.len, ys.len, grid.size().axis(0) as u32]);
        for layer in 0..zs.len {
            let z = if P::Vector::AXES == 2 { 0 } else { grid.along(2, zs, layer) };
            count += index.count_in_rows(grid.number([xs.first, ys.first, z]), shape, &test);
        }
        count.saturating_sub(index.first_in(grid.number(own)).is_some_and(test).into())
    }

    #[inline(never)]
    fn count_one_by_one(&self, centre: P, radius: u32, test: impl Fn(T) -> bool) -> usize {
        self.around(centre, radius).filter(|other| test(other.data)).count()
    }
}

impl<P: OnGrid, T: NeighbourData, F> OccupantsMut<'_, P, T, F> {
    /// Moves an entity to a free cell, and writes that cell to `at`, which is the entity's component.
    ///
    /// # Errors
    ///
    /// If the move is blocked, and then nothing changes. An entity doesn't block itself.
    #[inline]
    pub fn move_to(&mut self, entity: Entity, at: &mut P, to: P) -> Result<(), Blocked> {
        let (slot, data) = self.index.find(entity).ok_or(Blocked::NotOnGrid)?;
        let to = self.shape.locate(to).ok_or(Blocked::Wall)?;
        if let Some(other) = self.in_cell(Some(to)).find(|other| other.entity != entity) {
            return Err(Blocked::By(other.entity));
        }
        self.index.shift(slot, self.shape.number(to), data);
        *at = CellGrid::<P>::component(to);
        Ok(())
    }

    /// Puts an entity in a cell for the rest of this run, whoever else is there. The entity may be new,
    /// such as one from [`Spawn`](crate::Spawn). Its components are the caller's to write. For one that has no
    /// handle yet, pass [`Entity::PLACEHOLDER`]: each such call takes a cell, and can't be undone.
    ///
    /// # Errors
    ///
    /// [`Blocked::Wall`], and then nothing changes.
    #[inline]
    pub fn place(&mut self, entity: Entity, cell: P, data: T) -> Result<(), Blocked> {
        let cell = self.shape.index(cell).ok_or(Blocked::Wall)?;
        match self.index.find(entity) {
            Some((slot, _)) => self.index.shift(slot, cell, data),
            None => {
                let is_named = self.index.can_name(entity);
                self.index.push(entity, cell, data, is_named);
            }
        }
        Ok(())
    }

    /// Takes an entity off the grid for the rest of this run, as when it is to be despawned. It returns
    /// whether the entity was in a cell.
    #[inline]
    pub fn remove(&mut self, entity: Entity) -> bool {
        self.index.find(entity).map(|(slot, _)| self.index.leave(slot)).is_some()
    }

    /// Any free cell, with equal chances, unless the grid is full.
    #[inline(always)]
    pub fn random_free(&mut self, random: &mut Random) -> Option<P> {
        self.index.random_empty(random).map(|cell| self.shape.cell(cell))
    }
}
