//! What can be added up over neighbours.

use super::lanes::Numbers;
use crate::math::select;

/// A value that [`sum_within`](super::Neighbours::sum_within) can add up: an `f32`, `f64`, `u32`, `i32`,
/// `u64` or `i64`, a glam vector of floats, or an array or a tuple of those. Integers wrap.
pub trait Summand: Addition {}

impl<T: Addition> Summand for T {}

/// The private part of [`Summand`].
pub trait Addition: Numbers {
    /// Adds `other` if it `counts`, with no branch.
    fn plus(self, other: Self, counts: bool) -> Self;
}

macro_rules! numbers {
    ($($($number:ty)*: $add:expr;)*) => {$($(
        impl Addition for $number {
            #[inline(always)]
            fn plus(self, other: Self, counts: bool) -> Self {
                $add(self, select(counts, other, 0 as Self))
            }
        }
    )*)*};
}

numbers! {
    f32 f64: core::ops::Add::add;
    u32 i32 u64 i64: Self::wrapping_add;
}

impl<T: Addition, const N: usize> Addition for [T; N] {
    #[inline(always)]
    fn plus(mut self, other: Self, counts: bool) -> Self {
        // Spelled out, since LLVM would turn the choices in a loop into one branch around it.
        macro_rules! add {
            ($($at:literal)*) => {$(
                if let (Some(sum), Some(&term)) = (self.get_mut($at), other.get($at)) {
                    *sum = sum.plus(term, counts);
                }
            )*};
        }
        add!(0 1 2 3 4 5 6 7);
        for at in 8..N {
            self[at] = self[at].plus(other[at], counts);
        }
        self
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Addition),*> Addition for ($($part,)*) {
            #[inline(always)]
            fn plus(self, other: Self, counts: bool) -> Self {
                ($(self.$at.plus(other.$at, counts),)*)
            }
        }
    };
}

for_each_tuple!(tuples);

#[cfg(feature = "glam")]
macro_rules! vectors {
    ($($vector:ident)*) => {$(
        impl Addition for glam::$vector {
            #[inline(always)]
            fn plus(self, other: Self, counts: bool) -> Self {
                self.to_array().plus(other.to_array(), counts).into()
            }
        }
    )*};
}

#[cfg(feature = "glam")]
vectors!(Vec2 Vec3 DVec2 DVec3);
