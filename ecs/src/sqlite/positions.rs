//! The numbers in the column `position`, which keep rows in order. Few of the numbers change when
//! the order does.

use alloc::vec::Vec;

/// The distance between new rows at the end.
const SPACING: i64 = 1 << 32;
/// The greatest distance between new rows in a gap, so that the gap lasts for many more rows.
const STEP: i64 = 1 << 16;
/// A position beyond this value is replaced, so that there is always room after the last row.
const HIGHEST: i64 = 1 << 62;

/// Rising positions for rows that had the `old` ones. As many rows as possible keep their
/// positions.
pub fn renumber(old: &[Option<i64>]) -> Vec<i64> {
    let (mut new, mut last) = (Vec::with_capacity(old.len()), 0);
    for (at, position) in longest_rise(old) {
        let waiting = (at - new.len()) as i64;
        let step = STEP.min((position - last) / (waiting + 1));
        if step > 0 {
            new.extend((1..=waiting).map(|nth| last + nth * step));
            new.push(position);
            last = position;
        }
    }
    let waiting = (old.len() - new.len()) as i64;
    let step = SPACING.min((i64::MAX - last) / (waiting + 1));
    new.extend((1..=waiting).map(|nth| last + nth * step));
    new
}

/// The longest increasing subsequence of the positions, as the index and the position of each row.
fn longest_rise(old: &[Option<i64>]) -> Vec<(usize, i64)> {
    // For each length, the lowest end of an increasing subsequence of that length.
    let mut ends: Vec<(usize, i64)> = Vec::new();
    let mut before = alloc::vec![None; old.len()];
    for (at, position) in old.iter().enumerate() {
        let Some(position @ 1..=HIGHEST) = *position else { continue };
        let length = match ends.last() {
            Some(&(_, end)) if end < position => ends.len(),
            _ => ends.partition_point(|&(_, end)| end < position),
        };
        before[at] = ends[..length].last().copied();
        match ends.get_mut(length) {
            Some(end) => *end = (at, position),
            None => ends.push((at, position)),
        }
    }
    let mut rise: Vec<_> =
        core::iter::successors(ends.last().copied(), |&(at, _)| before[at]).collect();
    rise.reverse();
    rise
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_moves_leaves_the_others_alone() {
        let old = [1, 5, 3, 4].map(|nth| Some(nth * SPACING));
        assert_eq!(renumber(&old), [SPACING, SPACING + STEP, 3 * SPACING, 4 * SPACING]);
    }

    #[test]
    fn a_full_gap_moves_only_the_rows_in_the_way() {
        assert_eq!(renumber(&[Some(1), None, Some(2), Some(10), Some(11)]), [1, 4, 7, 10, 11]);
    }

    #[test]
    fn numbers_that_leave_no_room_are_replaced() {
        let old = [Some(i64::MIN), Some(0), Some(i64::MAX), None];
        assert_eq!(renumber(&old), [1, 2, 3, 4].map(|nth| nth * SPACING));
    }
}
