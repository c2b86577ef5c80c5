//! The geometry of continuous space.

use core::fmt;

use super::shape::{Edges, InvalidSize, check_sides};
use super::vector::Vector;
use crate::Resource;
use crate::math::{self, Arithmetic, Float, select};
use crate::raw::Component;

/// A component that places its entity in a [`Space`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no position in a space",
    note = "implement `ecs::space::InSpace` for the component"
)]
pub trait InSpace: Component {
    /// Its coordinates, such as `[f32; 2]` or `glam::DVec3`.
    type Vector: Vector<Scalar: Float>;

    /// Where the entity is.
    fn position(&self) -> Self::Vector;
}

/// The type of one coordinate of `P`.
pub type Scalar<P> = <<P as InSpace>::Vector as Vector>::Scalar;

/// The resource that gives the shape of the space which the component `P` is a position in. It holds no
/// entities: systems find those through [`Neighbours`](super::Neighbours).
#[derive(Resource)]
#[resource(crate = crate)]
pub struct Space<P: InSpace> {
    edges: Edges,
    /// Infinite, if there are no edges.
    size: P::Vector,
}

impl<P: InSpace> Space<P> {
    /// A space with no edges.
    pub fn unbounded() -> Self {
        Self {
            edges: Edges::Unbounded,
            size: Vector::from_axes(|_| Scalar::<P>::of(f64::INFINITY)),
        }
    }

    /// A box from the origin to `size`, with walls.
    ///
    /// # Errors
    ///
    /// If a side isn't finite and above zero.
    pub fn bounded(size: P::Vector) -> Result<Self, InvalidSize> {
        Self::with_edges(Edges::Bounded, size)
    }

    /// A box from the origin to `size`, whose opposite sides join up.
    ///
    /// # Errors
    ///
    /// If a side isn't finite and above zero.
    pub fn torus(size: P::Vector) -> Result<Self, InvalidSize> {
        Self::with_edges(Edges::Torus, size)
    }

    fn with_edges(edges: Edges, size: P::Vector) -> Result<Self, InvalidSize> {
        check_sides((0..P::Vector::AXES).map(|axis| size.axis(axis).widen()))?;
        Ok(Self { edges, size })
    }

    /// The length of each side, which is infinite if the space is unbounded.
    #[inline(always)]
    pub fn size(&self) -> P::Vector {
        self.size
    }

    /// Brings a point into the space: round a torus, or back to a wall. A NaN stays NaN, and on a torus
    /// an infinity becomes NaN.
    #[inline(always)]
    pub fn confine(&self, point: P::Vector) -> P::Vector {
        Vector::from_axes(
            #[inline(always)]
            |axis| {
                let (zero, x, side) =
                    (Scalar::<P>::of(0.0), point.axis(axis), self.size.axis(axis));
                let stopped = select(x < zero, zero, select(x > side, side, x));
                let confined =
                    select(self.edges == Edges::Torus, math::wrap(x, zero..side), stopped);
                select(self.edges == Edges::Unbounded, x, confined)
            },
        )
    }

    /// The way from one point of the space to another, which on a torus is the short way round.
    #[inline(always)]
    pub fn offset(&self, from: P::Vector, to: P::Vector) -> P::Vector {
        self.period().offset(from, to)
    }

    #[inline(always)]
    pub(super) fn period(&self) -> Period<P::Vector> {
        let (wraps, endless) = (self.edges == Edges::Torus, Scalar::<P>::of(f64::INFINITY));
        Period(Vector::from_axes(|axis| select(wraps, self.size.axis(axis), endless)))
    }
}

/// The distance after which each axis repeats. It is infinite except on a torus, so that one formula
/// serves every space.
#[derive(Clone, Copy)]
pub struct Period<V>(pub V);

impl<V: Vector<Scalar: Float>> Period<V> {
    #[inline(always)]
    pub fn none() -> Self {
        Self(V::from_axes(|_| V::Scalar::of(f64::INFINITY)))
    }

    #[inline(always)]
    pub fn offset(self, from: V, to: V) -> V {
        V::from_axes(
            #[inline(always)]
            |axis| {
                let (way, side) = (to.axis(axis) - from.axis(axis), self.0.axis(axis));
                let is_long = math::abs(way) > side * V::Scalar::of(0.5);
                way - select(is_long, math::flip(side, math::sign_bit(way)), V::Scalar::of(0.0))
            },
        )
    }

    /// The point within the first period, unless it isn't finite.
    #[inline(always)]
    pub fn canonical(self, point: V) -> Option<V> {
        let (zero, endless) = (V::Scalar::of(0.0), V::Scalar::of(f64::INFINITY));
        let holds = |point: V| {
            super::vector::on_all_axes::<V>(|axis| {
                let (x, side) = (point.axis(axis), self.0.axis(axis));
                (math::abs(x) < side) & ((x >= zero) | (side == endless))
            })
        };
        if holds(point) {
            return Some(point);
        }
        core::hint::cold_path();
        Some(V::from_axes(|axis| math::wrap(point.axis(axis), zero..self.0.axis(axis))))
            .filter(|&wrapped| holds(wrapped))
    }
}

impl<P: InSpace> Clone for Space<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: InSpace> Copy for Space<P> {}

impl<P: InSpace> fmt::Debug for Space<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Space").field("edges", &self.edges).field("size", &self.size).finish()
    }
}

#[cfg(feature = "serde")]
impl<P: InSpace> serde::Serialize for Space<P> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let axes = if self.edges == Edges::Unbounded { 0 } else { P::Vector::AXES };
        let size = (0..axes).map(|axis| self.size.axis(axis).widen()).collect();
        super::shape::StoredShape { edges: self.edges, size }.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, P: InSpace> serde::Deserialize<'de> for Space<P> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = super::shape::StoredShape::<f64>::deserialize(deserializer)?;
        if stored.edges == Edges::Unbounded {
            return Ok(Self::unbounded());
        }
        let sides = stored.sides(P::Vector::AXES)?;
        Self::with_edges(stored.edges, Vector::from_axes(|axis| Scalar::<P>::of(sides[axis])))
            .map_err(serde::de::Error::custom)
    }
}
