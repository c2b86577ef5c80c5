//! What a space and a grid have in common: a size, and what happens at the edges.

use core::fmt;

/// The size of a [`Space`](super::Space) or a [`CellGrid`](super::CellGrid) was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InvalidSize(pub(super) SizeFault);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SizeFault {
    Side { axis: usize, length: f64 },
    TooManyCells,
}

impl fmt::Display for InvalidSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            SizeFault::Side { axis, length } => {
                let axis = ["x", "y", "z"][axis];
                write!(f, "the size along {axis} is {length}; it must be finite and above zero")
            }
            SizeFault::TooManyCells => f.write_str("a grid has at most 2^64 - 1 cells"),
        }
    }
}

impl core::error::Error for InvalidSize {}

/// Refuses a side that isn't finite and above zero.
pub fn check_sides(sides: impl Iterator<Item = f64>) -> Result<(), InvalidSize> {
    match sides.enumerate().find(|&(_, length)| !(length.is_finite() && length > 0.0)) {
        Some((axis, length)) => Err(InvalidSize(SizeFault::Side { axis, length })),
        None => Ok(()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Edges {
    Unbounded,
    Bounded,
    Torus,
}

/// The stored form of a space or a grid. The names of its fields are part of the format.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
pub struct StoredShape<T> {
    pub edges: Edges,
    pub size: alloc::vec::Vec<T>,
}

#[cfg(feature = "serde")]
impl<T: Copy> StoredShape<T> {
    /// The size, if it has this many axes.
    pub fn sides<E: serde::de::Error>(&self, axes: usize) -> Result<&[T], E> {
        let wrong = || E::invalid_length(self.size.len(), &"a size with a length for each axis");
        (self.size.len() == axes).then_some(&self.size[..]).ok_or_else(wrong)
    }
}
