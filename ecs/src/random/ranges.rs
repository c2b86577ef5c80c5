//! Uniform draws from ranges.

use core::ops::{Range, RangeInclusive};

use crate::math::{Float, select};

/// A range that [`Random::range`](crate::Random::range) can draw a `T` from: `start..end` or
/// `start..=end`, of floats or of integers of up to 64 bits.
pub trait SampleRange<T>: Bounds<T> {}

impl<T: Uniform> SampleRange<T> for Range<T> {}
impl<T: Uniform> SampleRange<T> for RangeInclusive<T> {}

/// What a draw needs of a generator.
pub trait Generator {
    fn bits(&mut self) -> u64;
    fn unit<T: Float>(&mut self) -> T;
}

/// The private part of [`SampleRange`].
pub trait Bounds<T> {
    fn sample(self, generator: &mut impl Generator) -> T;
}

impl<T: Uniform> Bounds<T> for Range<T> {
    #[inline(always)]
    fn sample(self, generator: &mut impl Generator) -> T {
        T::between(self.start, self.end, false, generator)
    }
}

impl<T: Uniform> Bounds<T> for RangeInclusive<T> {
    #[inline(always)]
    fn sample(self, generator: &mut impl Generator) -> T {
        T::between(*self.start(), *self.end(), true, generator)
    }
}

/// A number that can be drawn from a range.
pub trait Uniform: Copy {
    fn between(start: Self, end: Self, includes_end: bool, generator: &mut impl Generator) -> Self;
}

/// A number from 0 to `most`. Which type it is for plays no part, so a `usize` is the same on every platform.
#[inline(always)]
fn up_to(most: u64, generator: &mut impl Generator) -> u64 {
    let bits = generator.bits();
    if most <= u32::MAX.into() {
        // The top of a 96-bit product, in steps that vectorise.
        let (high, low) = (bits >> 32, bits & u64::from(u32::MAX));
        return (high * most + high + ((low * most + low) >> 32)) >> 32;
    }
    let count = u128::from(most) + 1;
    ((u128::from(bits) * count + ((u128::from(generator.bits()) * count) >> 64)) >> 64) as u64
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Uniform for $integer {
            #[inline(always)]
            fn between(start: Self, end: Self, includes_end: bool, generator: &mut impl Generator) -> Self {
                let distance = end.max(start).abs_diff(start);
                let most = if includes_end { distance } else { distance.saturating_sub(1) };
                start.wrapping_add(up_to(most as u64, generator) as Self)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Uniform for $float {
            #[inline(always)]
            fn between(start: Self, end: Self, includes_end: bool, generator: &mut impl Generator) -> Self {
                // In halves, since the width itself may overflow.
                let half = generator.unit::<Self>() * (end * 0.5 - start * 0.5);
                let value = start + half + half;
                let is_past = if includes_end { value > end } else { value >= end };
                select((end <= start) | is_past & value.is_finite(), start, value)
            }
        }
    )*};
}

floats!(f32 f64);
