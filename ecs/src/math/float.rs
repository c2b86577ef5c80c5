//! What the functions need to know of `f32` and `f64`.
//!
//! Each polynomial is a Chebyshev interpolant over the range that its comment gives, with its highest
//! coefficient first.

use core::fmt::Debug;
use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Shl, Shr, Sub};

/// `f32` or `f64`.
pub trait Float:
    Arithmetic
    + Debug
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
}

impl Float for f32 {}
impl Float for f64 {}

/// The private part of [`Float`].
pub trait Arithmetic: Copy + Default + Send + Sync + 'static {
    type Bits: Copy
        + PartialEq
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + BitXor<Output = Self::Bits>
        + Shl<usize, Output = Self::Bits>
        + Shr<usize, Output = Self::Bits>;

    /// How many bits of the significand are stored.
    const FRACTION: usize;
    /// The least magnitude from which `exp` gives only zero or infinity.
    const EXP_LIMIT: f64;
    /// π/2 as a sum. All parts but the last are short, so their products with a count of quarter
    /// turns are exact over the stated range of angles.
    const QUARTER_TURN: &'static [Self];
    /// ln 2 as a sum, whose first part has an exact product with any exponent.
    const LN_2: [Self; 2];
    /// (sin r - r) / r³ in r², for r up to π/4.
    const SIN: &'static [Self];
    /// (cos r - 1 + r²/2) / r⁴ in r², likewise.
    const COS: &'static [Self];
    /// (atan t - t) / t³ in t², for t up to 1/2.
    const ATAN: &'static [Self];
    /// (exp r - 1 - r) / r² in r, for r within (ln 2)/2 of zero.
    const EXP: &'static [Self];
    /// (2 atanh s - 2s - 2s³/3) / s⁵ in s², for s up to 3 - 2√2.
    const ATANH: &'static [Self];
    const LEAST_NORMAL: Self;
    const LARGEST: Self;
    const NOT_A_NUMBER: Self;

    fn of(value: f64) -> Self;
    fn widen(self) -> f64;
    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;
    fn small_bits(bits: u32) -> Self::Bits;
}

macro_rules! conversions {
    ($float:ty, $bits:ty) => {
        type Bits = Wrapping<$bits>;
        const FRACTION: usize = <$float>::MANTISSA_DIGITS as usize - 1;
        const LEAST_NORMAL: Self = <$float>::MIN_POSITIVE;
        const LARGEST: Self = <$float>::MAX;
        const NOT_A_NUMBER: Self = <$float>::NAN;

        #[inline(always)]
        fn of(value: f64) -> Self {
            value as $float
        }

        #[inline(always)]
        fn widen(self) -> f64 {
            self.into()
        }

        #[inline(always)]
        fn bits(self) -> Self::Bits {
            Wrapping(self.to_bits())
        }

        #[inline(always)]
        fn with_bits(bits: Self::Bits) -> Self {
            Self::from_bits(bits.0)
        }

        #[inline(always)]
        fn small_bits(bits: u32) -> Self::Bits {
            Wrapping(bits.into())
        }
    };
}

#[rustfmt::skip]
impl Arithmetic for f32 {
    conversions!(f32, u32);
    const EXP_LIMIT: f64 = 105.0;
    const QUARTER_TURN: &'static [Self] = &[1.5703125, 4.837513e-4, 7.5495336e-8, 2.563344e-12];
    const LN_2: [Self; 2] = [0.69314575, 1.4286068e-6];
    const SIN: &'static [Self] = &[-1.9585367e-4, 8.332737e-3, -0.16666664];
    const COS: &'static [Self] = &[2.4545412e-5, -1.3888291e-3, 4.1666664e-2];
    const ATAN: &'static [Self] =
        &[4.225686e-2, -8.235506e-2, 0.110068806, -0.142798, 0.19999875, -0.33333334];
    const EXP: &'static [Self] = &[1.3926484e-3, 8.363419e-3, 4.1666552e-2, 0.16666576, 0.5];
    const ATANH: &'static [Self] = &[0.23048522, 0.2856223, 0.40000015];
}

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "the first part of a sum is meant to be short")]
impl Arithmetic for f64 {
    conversions!(f64, u64);
    const EXP_LIMIT: f64 = 746.0;
    const QUARTER_TURN: &'static [Self] =
        &[1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];
    const LN_2: [Self; 2] = [0.6931471805601177, -1.7239444525614835e-13];
    const SIN: &'static [Self] = &[
        1.591672268628647e-10, -2.5051112223400198e-8, 2.755731600793325e-6,
        -1.9841269836575246e-4, 8.333333333330827e-3, -0.16666666666666666,
    ];
    const COS: &'static [Self] = &[
        -1.1381752459316457e-11, 2.0876133993327844e-9, -2.755731721253751e-7,
        2.4801587298651e-5, -1.3888888888887322e-3, 0.041666666666666664,
    ];
    const ATAN: &'static [Self] = &[
        -0.009215792047089858, 0.025006503566489507, -0.03806653672057366, 0.04628024868570153,
        -0.05240099507994713, 0.05879578429582425, -0.06666435677235948, 0.07692294712540285,
        -0.09090908620322523, 0.11111111100917376, -0.14285714285599188, 0.19999999999999488,
        -0.3333333333333333,
    ];
    const EXP: &'static [Self] = &[
        2.091499245327924e-9, 2.510564479145537e-8, 2.755727290616548e-7, 2.755725436822675e-6,
        2.4801587326131077e-5, 1.9841269875637497e-4, 1.3888888888883581e-3, 8.3333333333259e-3,
        0.04166666666666667, 0.1666666666666667, 0.5,
    ];
    const ATANH: &'static [Self] = &[
        0.11723603622905411, 0.11706195689881364, 0.13334806212100603, 0.15384594934597917,
        0.1818181833565416, 0.22222222221654733, 0.2857142857142937, 0.4,
    ];
}

/// A choice between two values that are both computed.
#[inline(always)]
pub fn select<T: Copy>(condition: bool, yes: T, no: T) -> T {
    core::hint::select_unpredictable(condition, yes, no)
}

#[inline(always)]
pub fn sign_bit<T: Float>(x: T) -> T::Bits {
    x.bits() & T::of(-0.0).bits()
}

#[inline(always)]
pub fn is_negative<T: Float>(x: T) -> bool {
    sign_bit(x) != T::small_bits(0)
}

/// Negates `x` if `sign` has the sign bit.
#[inline(always)]
pub fn flip<T: Float>(x: T, sign: T::Bits) -> T {
    T::with_bits(x.bits() ^ sign)
}

#[inline(always)]
pub fn abs<T: Float>(x: T) -> T {
    flip(x, sign_bit(x))
}

#[inline(always)]
#[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
pub fn is_nan<T: Float>(x: T) -> bool {
    x != x
}

/// `value` if it `is_valid`, and otherwise the one NaN. Processors differ in the NaNs that they make.
#[inline(always)]
pub fn or_nan<T: Float>(is_valid: bool, value: T) -> T {
    select(is_valid, value, T::NOT_A_NUMBER)
}

#[inline(always)]
pub fn polynomial<T: Float>(x: T, coefficients: &[T]) -> T {
    let (mut sum, mut at) = (coefficients[0], 1);
    while at < coefficients.len() {
        (sum, at) = (sum * x + coefficients[at], at + 1);
    }
    sum
}

/// The magnitude from which every float is a whole number.
#[inline(always)]
pub fn whole_from<T: Float>() -> T {
    T::of((1_u64 << T::FRACTION) as f64)
}

/// Adding this rounds a small number to a whole one, and leaves that in the low bits of the sum.
/// `round` would be a call on many targets, and a cast doesn't vectorise.
#[inline(always)]
pub fn rounder<T: Float>() -> T {
    whole_from::<T>() * T::of(1.5)
}

/// The nearest whole number to any `x`.
#[inline(always)]
pub fn round<T: Float>(x: T) -> T {
    let (size, whole) = (abs(x), whole_from::<T>());
    flip(select(size < whole, size + whole - whole, size), sign_bit(x))
}
