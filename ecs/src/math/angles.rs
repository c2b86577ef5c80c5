//! Trigonometric functions.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

use super::float::{
    Float, abs, flip, is_nan, is_negative, or_nan, polynomial, rounder, select, sign_bit,
    whole_from,
};

/// The sine and the cosine of an angle in radians, for little more than the cost of one.
///
/// Past the [stated range](super), the error is at most the gap between the angle and the next float.
/// From 2²² for `f32` and 2⁵¹ for `f64`, where that gap is half a radian, they are 0 and 1. An infinity
/// or a NaN gives NaNs.
#[inline(always)]
pub fn sin_cos<T: Float>(angle: T) -> (T, T) {
    let size = abs(angle);
    let mut rest = select(size < whole_from::<T>() * T::of(0.5), size, T::of(0.0));
    let rounded = rest * T::of(FRAC_2_PI) + rounder();
    let quarters = rounded - rounder();
    for &part in T::QUARTER_TURN {
        rest = rest - quarters * part;
    }

    let square = rest * rest;
    let sin = rest + rest * square * polynomial(square, T::SIN);
    let cos = T::of(1.0) + square * (square * polynomial(square, T::COS) - T::of(0.5));

    // Each quarter turn swaps the two, and negates the one that becomes the cosine.
    let (count, one) = (rounded.bits(), T::small_bits(1));
    let is_swapped = count & one == one;
    let half_turn = |count: T::Bits| count >> 1 << (size_of::<T>() * 8 - 1);
    let is_finite = size < T::of(f64::INFINITY);
    (
        or_nan(is_finite, flip(select(is_swapped, cos, sin), half_turn(count) ^ sign_bit(angle))),
        or_nan(is_finite, flip(select(is_swapped, sin, cos), half_turn(count + one))),
    )
}

/// The first of [`sin_cos`].
#[inline(always)]
pub fn sin<T: Float>(angle: T) -> T {
    sin_cos(angle).0
}

/// The second of [`sin_cos`].
#[inline(always)]
pub fn cos<T: Float>(angle: T) -> T {
    sin_cos(angle).1
}

/// The tangent: the quotient of [`sin_cos`]. So a huge angle gives 0, and an infinity or a NaN gives NaN.
#[inline(always)]
pub fn tan<T: Float>(angle: T) -> T {
    let (sin, cos) = sin_cos(angle);
    or_nan(!is_nan(sin), sin / cos)
}

/// The angle of the point (`x`, `y`), from -π to π. Zeros, infinities and NaNs give what they do in
/// `y.atan2(x)`.
#[inline(always)]
pub fn atan2<T: Float>(y: T, x: T) -> T {
    let (zero, half) = (T::of(0.0), T::of(0.5));
    let is_steep = abs(y) > abs(x);
    let (low, high) = (select(is_steep, abs(x), abs(y)), select(is_steep, abs(y), abs(x)));

    // Past a slope of 1/2 the angle is taken from the diagonal. Halving keeps the sum finite.
    let is_diagonal = low + low > high;
    let scale = select(high > T::of(1.0), half, T::of(1.0));
    let rise = select(is_diagonal, (low - high) * scale, low);
    let run = select(is_diagonal, low * scale + high * scale, high);
    // Two zeros or two infinities have no quotient.
    let slope = select(low == high, zero, rise / run);
    let is_diagonal = is_diagonal & (high < T::of(f64::INFINITY)) | (low == high) & (high > zero);
    let slope = select(high < T::of(f64::INFINITY), slope, zero);

    let square = slope * slope;
    let angle = slope + slope * square * polynomial(square, T::ATAN);
    let angle = angle + select(is_diagonal, T::of(FRAC_PI_4), zero);
    let angle = select(is_steep, T::of(FRAC_PI_2) - angle, angle);
    let angle = select(is_negative(x), T::of(PI) - angle, angle);
    or_nan(!(is_nan(x) | is_nan(y)), flip(angle, sign_bit(y)))
}
