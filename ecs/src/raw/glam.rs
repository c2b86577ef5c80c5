//! glam's vectors, quaternions, matrices and transforms as scalars.

use glam::*;

use super::scalars::Mixer;
use super::scalars::{Address, Shape};
use super::scalars::{Borrow, Scalars, Slicer, Split};

macro_rules! axes {
    ($($(#[$doc:meta])* $name:ident { $($axis:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name<S> {
            $(#[doc = concat!("Every row's `", stringify!($axis), "`.")] pub $axis: S,)*
        }
    )*};
}

axes! {
    /// The slices of a two-dimensional glam vector.
    Xy { x, y }
    /// The slices of a three-dimensional glam vector.
    Xyz { x, y, z }
    /// The slices of a four-dimensional glam vector or a quaternion.
    Xyzw { x, y, z, w }
}

/// Splits `$ty` as the array or tuple of parts that it converts to and from.
macro_rules! split_as {
    ($ty:ty, $parts:ty, $from_parts:expr, $to_parts:expr, $slices:ty, $name_slices:expr) => {
        // SAFETY: each method goes through the impl of `$parts`.
        unsafe impl Scalars for $ty {
            const SHAPE: Shape = <$parts>::SHAPE;

            #[inline(always)]
            fn load(at: &mut Address) -> Self {
                $from_parts(<$parts>::load(at))
            }

            #[inline(always)]
            fn store(self, at: &mut Address) {
                <$parts>::store($to_parts(self), at);
            }

            #[inline(always)]
            fn mix(self, mixer: &mut Mixer) -> Self {
                $from_parts(<$parts>::mix($to_parts(self), mixer))
            }
        }

        // SAFETY: it goes through the impl of `$parts`.
        #[diagnostic::do_not_recommend]
        unsafe impl Split for $ty {
            type Slices<'a, B: Borrow> = $slices;

            #[inline]
            fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> $slices {
                $name_slices(<$parts>::slices(from))
            }
        }
    };
}

macro_rules! vectors {
    ($($scalar:ty: [$($two:ty),*] [$($three:ty),*] [$($four:ty),*];)*) => {$(
        $(vectors!(@ $two, $scalar, 2, Xy { x, y });)*
        $(vectors!(@ $three, $scalar, 3, Xyz { x, y, z });)*
        $(vectors!(@ $four, $scalar, 4, Xyzw { x, y, z, w });)*
    )*};
    (@ $ty:ty, $scalar:ty, $len:literal, $axes:ident { $($axis:ident),* }) => {
        split_as!(
            $ty, [$scalar; $len], <$ty>::from_array, |v: $ty| [$(v.$axis),*],
            $axes<B::Slice<'a, $scalar>>,
            |[$($axis),*]: [_; $len]| $axes { $($axis),* }
        );
    };
}

vectors! {
    f32: [Vec2] [Vec3, Vec3A] [Vec4, Quat];
    f64: [DVec2] [DVec3] [DVec4, DQuat];
    i8: [I8Vec2] [I8Vec3] [I8Vec4];
    u8: [U8Vec2] [U8Vec3] [U8Vec4];
    i16: [I16Vec2] [I16Vec3] [I16Vec4];
    u16: [U16Vec2] [U16Vec3] [U16Vec4];
    i32: [IVec2] [IVec3] [IVec4];
    u32: [UVec2] [UVec3] [UVec4];
    i64: [I64Vec2] [I64Vec3] [I64Vec4];
    u64: [U64Vec2] [U64Vec3] [U64Vec4];
}

/// A matrix's slices are an array of its columns' slices.
macro_rules! matrices {
    ($($ty:ty: [$column:ty; $len:literal] { $($axis:ident),* })*) => {$(
        split_as!(
            $ty, [$column; $len],
            |[$($axis),*]: [_; $len]| <$ty>::from_cols($($axis),*), |m: $ty| [$(m.$axis),*],
            <[$column; $len] as Split>::Slices<'a, B>, core::convert::identity
        );
    )*};
}

matrices! {
    Mat2: [Vec2; 2] { x_axis, y_axis }
    Mat3: [Vec3; 3] { x_axis, y_axis, z_axis }
    Mat3A: [Vec3A; 3] { x_axis, y_axis, z_axis }
    Mat4: [Vec4; 4] { x_axis, y_axis, z_axis, w_axis }
    Affine2: [Vec2; 3] { x_axis, y_axis, z_axis }
    Affine3: [Vec3; 4] { x_axis, y_axis, z_axis, w_axis }
    Affine3A: [Vec3A; 4] { x_axis, y_axis, z_axis, w_axis }
    DMat2: [DVec2; 2] { x_axis, y_axis }
    DMat3: [DVec3; 3] { x_axis, y_axis, z_axis }
    DMat4: [DVec4; 4] { x_axis, y_axis, z_axis, w_axis }
    DAffine2: [DVec2; 3] { x_axis, y_axis, z_axis }
    DAffine3: [DVec3; 4] { x_axis, y_axis, z_axis, w_axis }
}
