//! Exponentials, logarithms and powers.

use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::float::{
    Arithmetic, Float, abs, flip, is_nan, is_negative, or_nan, polynomial, round, rounder, select,
    sign_bit,
};

/// 2 to the power of a whole number, which is the exponent of a normal float.
#[inline(always)]
fn power_of_two<T: Float>(exponent: T) -> T {
    T::with_bits(((exponent + rounder()).bits() << T::FRACTION) + T::of(1.0).bits())
}

/// A whole `k` and an `f` such that e^(`x` + `tail`) is 2^`k` (1 + `f`).
#[inline(always)]
fn split_exp<T: Float>(x: T, tail: T) -> (T, T) {
    let k = x * T::of(LOG2_E) + rounder() - rounder();
    let rest = (x - k * T::LN_2[0]) + (tail - k * T::LN_2[1]);
    (k, rest + rest * rest * polynomial(rest, T::EXP))
}

/// e^(`x` + `tail`), where `x` isn't NaN and `tail` is a small correction.
#[inline(always)]
fn exp_of_sum<T: Float>(x: T, tail: T) -> T {
    let limit = T::of(T::EXP_LIMIT);
    let is_within = abs(x) < limit;
    let (k, fraction) = split_exp(
        select(is_within, x, flip(limit, sign_bit(x))),
        select(is_within, tail, T::of(0.0)),
    );
    // In two steps, since 2^k itself may be too large or too small.
    let half = k * T::of(0.5) + rounder() - rounder();
    (T::of(1.0) + fraction) * power_of_two(half) * power_of_two(k - half)
}

/// e to the power `x`. It overflows to infinity and underflows to zero, and a NaN gives NaN.
#[inline(always)]
pub fn exp<T: Float>(x: T) -> T {
    or_nan(!is_nan(x), exp_of_sum(x, T::of(0.0)))
}

/// The hyperbolic tangent. A huge argument or an infinity gives ±1, and a NaN gives NaN.
#[inline(always)]
pub fn tanh<T: Float>(x: T) -> T {
    // From here on the result rounds to 1.
    let size = select(abs(x) < T::of(20.0), abs(x), T::of(20.0));
    let (k, fraction) = split_exp(size + size, T::of(0.0));
    let scale = power_of_two(k);
    let growth = scale * fraction + (scale - T::of(1.0));
    or_nan(!is_nan(x), flip(growth / (growth + T::of(2.0)), sign_bit(x)))
}

/// A whole `k` and an `m` from √½ to √2 such that a positive, finite `x` is 2^`k` `m`.
#[inline(always)]
fn split_exponent<T: Float>(x: T) -> (T, T) {
    let is_tiny = x < T::LEAST_NORMAL;
    let boost = select(is_tiny, T::of(64.0), T::of(0.0));
    let bits = (x * select(is_tiny, power_of_two(T::of(64.0)), T::of(1.0))).bits();
    let one = T::of(1.0).bits();
    let biased = (bits + one - T::of(FRAC_1_SQRT_2).bits()) >> T::FRACTION;
    let k = T::with_bits(rounder::<T>().bits() + biased - (one >> T::FRACTION)) - rounder();
    (k - boost, T::with_bits(bits - (biased << T::FRACTION) + one))
}

/// The logarithm of `x`, given what it is if `x` is positive and finite.
#[inline(always)]
fn with_limits<T: Float>(x: T, logarithm: T) -> T {
    let (zero, infinity) = (T::of(0.0), T::of(f64::INFINITY));
    or_nan(x >= zero, select(x == zero, -infinity, select(x == infinity, infinity, logarithm)))
}

/// The natural logarithm. A zero gives minus infinity, infinity gives itself, and a negative number
/// or a NaN gives NaN.
#[inline(always)]
pub fn ln<T: Float>(x: T) -> T {
    let (k, m) = split_exponent(x);
    // ln m is 2 atanh s, and 2s is f - sf, so the largest term is exact.
    let f = m - T::of(1.0);
    let s = f / (m + T::of(1.0));
    let square = s * s;
    let series = square * (T::of(2.0 / 3.0) + square * polynomial(square, T::ATANH));
    with_limits(x, k * T::LN_2[0] + (f - (s * (f - series) - k * T::LN_2[1])))
}

/// `x` to the power `y`. Zeros, infinities and NaNs give what they do in `x.powf(y)`. So a negative
/// `x` needs a whole `y`, and the result is 1 if `x` is 1 or `y` is 0, whatever the other.
#[inline(always)]
pub fn powf<T: Float>(x: T, y: T) -> T {
    let one = T::of(1.0);
    // The error of the logarithm is multiplied by `y`, so it needs more digits than the result.
    let size = T::of(if size_of::<T>() < size_of::<f64>() {
        exp_of_sum(y.widen() * ln(abs(x).widen()), 0.0)
    } else {
        let (logarithm, tail) = long_ln(abs(x).widen());
        let (product, error) = exact_product(y.widen(), logarithm);
        exp_of_sum(product, error + y.widen() * tail)
    });
    let size = select(abs(x) == one, one, size);

    let is_whole = |y: T| round(y) == y;
    let is_odd = is_whole(y) & !is_whole(y * T::of(0.5));
    let has_root = is_whole(y) | !((x < T::of(0.0)) & (x > T::of(f64::NEG_INFINITY)));
    let power = select(is_odd & is_negative(x), -size, size);
    select((x == one) | (y == T::of(0.0)), one, or_nan(has_root & !(is_nan(x) | is_nan(y)), power))
}

/// The natural logarithm as a rounded value and a correction, which have about 64 bits together.
#[inline(always)]
fn long_ln(x: f64) -> (f64, f64) {
    const TWO_THIRDS: [f64; 2] = [2.0 / 3.0, 3.700743415417188e-17];
    let (k, m) = split_exponent(x);
    let (sum, sum_error) = exact_sum(1.0, m);
    let s = (m - 1.0) / sum;
    let (back, back_error) = exact_product(s, sum);
    let s_error = (m - 1.0 - back - back_error - s * sum_error) / sum;

    let (square, square_error) = exact_product(s, s);
    let (cube, cube_error) = exact_product(square, s);
    let cube_error = cube_error + square_error * s;
    let (third, third_error) = exact_product(cube, TWO_THIRDS[0]);
    let third_error = third_error + cube_error * TWO_THIRDS[0] + cube * TWO_THIRDS[1];

    // The series has the slope 2 / (1 - s²), by which the error of `s` counts.
    let small = third_error + 2.0 * s_error * (1.0 + square + square * square) + k * f64::LN_2[1];
    let fifth = cube * square * polynomial(square, f64::ATANH);
    let (total, first) = exact_sum(k * f64::LN_2[0], s + s);
    let (total, second) = exact_sum(total, third);
    let (total, tail) = exact_sum(total, first + second + small + fifth);
    (with_limits(x, total), tail)
}

/// The rounded sum, and what rounding lost. `large` is zero, or its exponent is at least that of `small`.
#[inline(always)]
fn exact_sum(large: f64, small: f64) -> (f64, f64) {
    let sum = large + small;
    (sum, small - (sum - large))
}

/// The rounded product, and very nearly what rounding lost. `mul_add` would be a call on many targets.
#[inline(always)]
fn exact_product(a: f64, b: f64) -> (f64, f64) {
    let halves = |x: f64| {
        let high = f64::from_bits(x.to_bits() >> 27 << 27);
        (high, x - high)
    };
    let ((a_high, a_low), (b_high, b_low), product) = (halves(a), halves(b), a * b);
    (product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low)
}
