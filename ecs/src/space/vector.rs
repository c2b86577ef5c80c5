//! The types that hold a point's or a cell's coordinates.

use core::fmt::Debug;

use super::lanes::Numbers;

/// Two or three coordinates: an array of `f32`, `f64` or `i32`. With the feature `glam`, also its
/// `Vec2`, `Vec3`, `DVec2`, `DVec3`, `IVec2` and `IVec3`.
pub trait Vector: Copy + Debug + Send + Sync + IsVector + 'static {
    /// The type of one coordinate.
    type Scalar: Copy;
    #[doc(hidden)]
    const AXES: usize;
    #[doc(hidden)]
    fn axis(self, axis: usize) -> Self::Scalar;
    #[doc(hidden)]
    fn from_axes(coordinate: impl FnMut(usize) -> Self::Scalar) -> Self;
}

/// Keeps other crates from implementing [`Vector`].
pub trait IsVector: Numbers {}

macro_rules! vectors {
    ($($vector:ty: [$scalar:ty; $($axis:literal)*];)*) => {$(
        impl IsVector for $vector {}

        impl Vector for $vector {
            type Scalar = $scalar;
            const AXES: usize = [$($axis),*].len();

            #[inline(always)]
            fn axis(self, axis: usize) -> $scalar {
                self[axis]
            }

            #[inline(always)]
            fn from_axes(mut coordinate: impl FnMut(usize) -> $scalar) -> Self {
                Self::from([$(coordinate($axis)),*])
            }
        }
    )*};
}

vectors! {
    [f32; 2]: [f32; 0 1];
    [f32; 3]: [f32; 0 1 2];
    [f64; 2]: [f64; 0 1];
    [f64; 3]: [f64; 0 1 2];
    [i32; 2]: [i32; 0 1];
    [i32; 3]: [i32; 0 1 2];
}

#[cfg(feature = "glam")]
vectors! {
    glam::Vec2: [f32; 0 1];
    glam::Vec3: [f32; 0 1 2];
    glam::DVec2: [f64; 0 1];
    glam::DVec3: [f64; 0 1 2];
    glam::IVec2: [i32; 0 1];
    glam::IVec3: [i32; 0 1 2];
}

/// Whether the test holds on every axis. Each is tested, so that there is no branch.
#[inline(always)]
pub fn on_all_axes<V: Vector>(test: impl Fn(usize) -> bool) -> bool {
    test(0) & test(1) & (V::AXES == 2 || test(2))
}
