//! Keeping a value within bounds.

use core::ops::Range;

use super::float::{Float, abs, is_nan, or_nan, round, select};

/// The lesser of two numbers, where -0.0 is less than 0.0. `f32::min` may give either zero, and
/// which one depends on the machine code. As there, a NaN is passed over unless both are NaN.
#[inline(always)]
pub fn min<T: Float>(a: T, b: T) -> T {
    let least =
        select(a == b, T::with_bits(a.bits() | b.bits()), select((a < b) | is_nan(b), a, b));
    or_nan(!is_nan(least), least)
}

/// The greater of two numbers, as for [`min`].
#[inline(always)]
pub fn max<T: Float>(a: T, b: T) -> T {
    let most = select(a == b, T::with_bits(a.bits() & b.bits()), select((a > b) | is_nan(b), a, b));
    or_nan(!is_nan(most), most)
}

/// Moves `x` into a range by whole widths of that range, as on a torus or a dial.
///
/// A value within the range is unchanged, and any other finite one ends up within it. The error is
/// at most 2 ULP of the largest of `x`, the bounds and the width, measured round the range. An
/// infinity, a NaN, or a range that is empty or endless gives NaN.
///
/// ```
/// assert_eq!(ecs::math::wrap(-30.0, 0.0..360.0), 330.0);
/// ```
#[inline(always)]
pub fn wrap<T: Float>(x: T, Range { start, end }: Range<T>) -> T {
    let (width, infinity) = (end - start, T::of(f64::INFINITY));
    let holds = |x: T| (start <= x) & (x < end);
    let near = x - round((x - start) * (T::of(1.0) / width) - T::of(0.5)) * width;
    // Rounding can leave the value a turn out, or on the end, which is the start.
    let wrapped = select(near < start, near + width, select(near < end, near, near - width));
    let is_valid = (abs(x) < infinity) & (start < end) & (width < infinity);
    or_nan(is_valid, select(holds(x), x, select(holds(wrapped), wrapped, start)))
}
