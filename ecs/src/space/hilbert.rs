//! Sorting points along a Hilbert curve, so that points which are close in the order are close in space.
//!
//! A pass lays a grid over some points' bounding cube, and sorts them by cell with a counting sort.
//! A crowded cell gets a pass of its own, so clusters and far outliers cost no more than a pass or two.

use alloc::vec::Vec;
use core::ops::Range;

use super::vector::Vector;
use crate::math::{Arithmetic, Float, select};

/// A cell with more points than this is sorted again.
const CROWD: usize = 16;
/// The most bits in the number of a cell.
const MOST_BITS: u32 = 16;

/// For each orientation of the curve and each corner of a cube: the next orientation times 8, plus that
/// corner's place along the curve. The rules are those of Hamilton, "Compact Hilbert indices" (2006).
const fn turns(axes: u32) -> [u8; 256] {
    const fn rotate(bits: u32, by: u32, axes: u32) -> u32 {
        (bits << (by % axes) | bits >> (axes - by % axes)) & ((1 << axes) - 1)
    }

    let (mut table, mut case) = ([0; 256], 0);
    while case < axes << (2 * axes) {
        let (place, orientation) = (case % (1 << axes), case >> axes);
        let (entry, direction) = (orientation % (1 << axes), orientation >> axes);
        let corner = rotate(place ^ place >> 1, direction + 1, axes) ^ entry;
        let (even, odd) = (place.saturating_sub(1) & !1, place.saturating_sub(1) | 1);
        let turn = if place == 0 { 0 } else { odd.trailing_ones() };
        let entry = entry ^ rotate(even ^ even >> 1, direction + 1, axes);
        let next = ((direction + turn + 1) % axes) << axes | entry;
        table[(orientation * 8 + corner) as usize] = (next * 8 + place) as u8;
        case += 1;
    }
    table
}

/// The place along the curve of a cell, in a cube with `levels` bits to a coordinate.
#[inline(always)]
fn place_of<V: Vector>(cell: [u32; 3], levels: u32) -> usize {
    let (table, mut state, mut place) = (&const { turns(V::AXES as u32) }, 0, 0);
    for level in (0..levels).rev() {
        let bit = |axis: usize| if axis < V::AXES { (cell[axis] >> level & 1) << axis } else { 0 };
        state = table[usize::from(state & !7 | (bit(0) | bit(1) | bit(2)) as u8)];
        place = place << V::AXES | usize::from(state & 7);
    }
    place
}

/// The memory for a sort.
#[derive(Default)]
pub struct HilbertSort {
    order: Vec<u32>,
    /// The points of a pass, each with its cell's place.
    placed: Vec<(u32, u16)>,
    ends: Vec<u32>,
    crowds: Vec<Range<usize>>,
    /// For each number of levels, the place of each cell. Each is filled when it is first needed.
    places: [Vec<u16>; MOST_BITS as usize / 2 + 1],
}

impl HilbertSort {
    /// The numbers of `count` finite points, in order along the curve. Points in one cell keep their order.
    pub fn sort<V: Vector<Scalar: Float>>(
        &mut self,
        count: usize,
        point: impl Fn(u32) -> V,
    ) -> &[u32] {
        self.order.clear();
        self.order.extend(0..count as u32);
        self.crowds.extend((count > CROWD / 2).then_some(0..count));
        while let Some(crowd) = self.crowds.pop() {
            self.pass(crowd, &point);
        }
        &self.order
    }

    fn pass<V: Vector<Scalar: Float>>(&mut self, range: Range<usize>, point: impl Fn(u32) -> V) {
        let order = &mut self.order[range.clone()];
        let (mut low, mut high) = (point(order[0]), point(order[0]));
        for at in order.iter().map(|&number| point(number)) {
            low = V::from_axes(|axis| {
                select(at.axis(axis) < low.axis(axis), at.axis(axis), low.axis(axis))
            });
            high = V::from_axes(|axis| {
                select(at.axis(axis) > high.axis(axis), at.axis(axis), high.axis(axis))
            });
        }
        // In halves, since the distance itself may overflow.
        let past_low = |at: V, axis| at.axis(axis).widen() * 0.5 - low.axis(axis).widen() * 0.5;
        let extent = (0..V::AXES).map(|axis| past_low(high, axis)).fold(0.0, f64::max);
        if extent == 0.0 {
            return;
        }

        let axes = V::AXES as u32;
        let levels = order.len().ilog2().div_ceil(axes).min(MOST_BITS / axes);
        let (side, cells) = (1 << levels, 1 << (levels * axes));
        let places = &mut self.places[levels as usize];
        if places.is_empty() {
            let cell = |number: u32| [0, 1, 2].map(|axis| number >> (axis * levels) & (side - 1));
            places
                .extend((0..cells as u32).map(|number| place_of::<V>(cell(number), levels) as u16));
        }
        let scale = (f64::from(side) / extent).min(f64::MAX);
        self.ends.clear();
        self.ends.resize(cells, 0);
        self.placed.clear();
        self.placed.extend(order.iter().map(|&number| {
            let along = |axis| ((past_low(point(number), axis) * scale) as u32).min(side - 1);
            let cell =
                (0..V::AXES).fold(0, |cell, axis| cell | along(axis) << (axis as u32 * levels));
            (number, places[cell as usize])
        }));
        self.placed.iter().for_each(|&(_, place)| self.ends[usize::from(place)] += 1);

        let mut end = 0;
        for count in &mut self.ends {
            let (start, len) = (range.start + end as usize, *count as usize);
            // Points that no scale can part would be sorted for ever.
            if len > CROWD && len < order.len() {
                self.crowds.push(start..start + len);
            }
            end += *count;
            *count = end;
        }
        for &(number, place) in self.placed.iter().rev() {
            self.ends[usize::from(place)] -= 1;
            order[self.ends[usize::from(place)] as usize] = number;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_curve<V: Vector>() {
        let count = 1 << (3 * V::AXES);
        let mut cells =
            Vec::from_iter((0..count).map(|number| [0, 3, 6].map(|by| number >> by & 7)));
        cells.sort_by_key(|&cell| place_of::<V>(cell, 3));
        assert!(cells.iter().map(|&cell| place_of::<V>(cell, 3)).eq(0..count as usize));
        for pair in cells.windows(2) {
            assert_eq!((0..3).map(|axis| pair[0][axis].abs_diff(pair[1][axis])).sum::<u32>(), 1);
        }
    }

    #[test]
    fn the_curve_visits_each_cell_once_and_never_jumps() {
        check_curve::<[f32; 2]>();
        check_curve::<[f32; 3]>();
    }
}
