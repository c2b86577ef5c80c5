//! Splitting the `Copy` fields whose parts no derive has listed.
//!
//! The parts of glam's types are listed here. Any other such field (an enum, an `Option`, a tuple or
//! a plain struct) is cut into words as wide as its alignment, up to 8 bytes.
//! The words are `MaybeUninit`s, which carry padding and the provenance of pointers unchanged.
//! The invariants are those at the top of `scalars.rs`.

use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::scalars::{Address, Borrow, Mixer, Shape, Slicer, Split, Unique, next_cell};

/// How a derive stores a field of type `T`: as its own scalars, or as [`Words`].
///
/// # Safety
///
/// As for [`Scalars`](super::Scalars) and [`Split`].
#[doc(hidden)]
pub unsafe trait FieldLayout<T> {
    const SHAPE: Shape;
    type Slices<'a, B: Borrow>;
    fn load(at: &mut Address) -> T;
    fn store(value: T, at: &mut Address);
    fn mix(value: T, mixer: &mut Mixer) -> T;
    fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> Self::Slices<'a, B>;
}

/// Chooses a field's layout, by whether its type is [`Split`].
#[doc(hidden)]
pub struct FieldAs<const SPLIT: bool>;
type OwnScalars = FieldAs<true>;
#[doc(hidden)]
pub type Words = FieldAs<false>;

// SAFETY: each method is the same method of `T`, which is `Split`.
unsafe impl<T: Split> FieldLayout<T> for OwnScalars {
    const SHAPE: Shape = T::SHAPE;
    type Slices<'a, B: Borrow> = T::Slices<'a, B>;

    #[inline(always)]
    fn load(at: &mut Address) -> T {
        T::load(at)
    }

    #[inline(always)]
    fn store(value: T, at: &mut Address) {
        value.store(at);
    }

    #[inline(always)]
    fn mix(value: T, mixer: &mut Mixer) -> T {
        value.mix(mixer)
    }

    #[inline]
    fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> T::Slices<'a, B> {
        <T as Split>::slices(from)
    }
}

const fn word_bytes<T>() -> usize {
    if align_of::<T>() < 8 { align_of::<T>() } else { 8 }
}

/// Runs `$body` for each word of the `T` at `$value`, with pointers to the word and to its cell.
/// The first 16 are spelled out, since a loop might not be unrolled in time to be vectorised.
macro_rules! for_each_word {
    ($at:expr, $value:ident, |$word:ident, $cell:ident: $bits:ident| $body:expr) => {
        for_each_word!(@sizes [i8 i16 i32 i64] $at, $value, $word, $cell, $bits, $body)
    };
    (@sizes [$($int:ty)*] $at:expr, $value:ident, $word:ident, $cell:ident, $bits:ident, $body:expr) => {$(
        if const { word_bytes::<T>() == size_of::<$int>() } {
            type $bits = $int;
            macro_rules! visit {
                ($nth:expr) => {{
                    let $word = $value.cast::<MaybeUninit<$bits>>().add($nth);
                    let $cell = next_cell!($at, MaybeUninit<$bits>);
                    $body;
                }};
            }
            for_each_word!(@words visit 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
            if const { size_of::<T>() > 16 * word_bytes::<T>() } {
                for nth in 16..size_of::<T>() / word_bytes::<T>() {
                    visit!(nth);
                }
            }
        }
    )*};
    (@words $visit:ident $($nth:literal)*) => {$(
        if const { $nth < size_of::<T>() / word_bytes::<T>() } {
            $visit!($nth);
        }
    )*};
}

// SAFETY: each method takes one array for each word. A type's size is a multiple of its alignment.
unsafe impl<T: Copy + 'static> FieldLayout<T> for Words {
    const SHAPE: Shape = Shape::words(word_bytes::<T>(), size_of::<T>() / word_bytes::<T>());
    type Slices<'a, B: Borrow> = FieldValues<'a, T, B>;

    #[inline(always)]
    fn load(at: &mut Address) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        let first = value.as_mut_ptr();
        // SAFETY: the next arrays are this field's (2), and the row is lent (1). Its cells hold
        // every byte of a `T` that `store` was given.
        unsafe {
            for_each_word!(at, first, |word, cell: Bits| *word = *cell);
            value.assume_init()
        }
    }

    #[inline(always)]
    fn store(value: T, at: &mut Address) {
        let first = &raw const value;
        // SAFETY: the next arrays are this field's (2), and the row is lent for writing (1). Any
        // bytes are a valid `MaybeUninit`.
        unsafe {
            for_each_word!(at, first, |word, cell: Bits| *cell = *word);
        }
    }

    #[inline(always)]
    fn mix(mut value: T, mixer: &mut Mixer) -> T {
        let first = &raw mut value;
        // SAFETY: `mix` is never run (3).
        unsafe {
            for_each_word!(mixer.at, first, |word, cell: Bits| {
                if const { size_of::<Bits>() >= 4 } {
                    *word.cast() = mixer.mix::<Bits>(*word.cast(), *cell.cast());
                }
            });
        }
        value
    }

    #[inline]
    fn slices<'a, B: Borrow>(from: &mut Slicer<'a, B>) -> FieldValues<'a, T, B> {
        let values = FieldValues {
            first: from.at,
            len: from.len,
            borrow: PhantomData,
            invariant: PhantomData,
        };
        let next = &mut from.at.arrays[word_bytes::<T>().ilog2() as usize];
        *next = next.wrapping_add(size_of::<T>() * crate::collections::BLOCK);
        values
    }
}

/// What [`blocks`](crate::Query::blocks) gives in place of a slice, for a field of a `split`
/// component that is an enum, an `Option`, a tuple, or a struct that doesn't derive `Split`.
///
/// ```
/// # use ecs::prelude::*;
/// #[derive(Component, Clone, Copy)]
/// #[component(split)]
/// struct Armour { worn: f32, bonus: Option<u16> }
/// # #[derive(Schema)] #[schema(components(Armour))] struct Game;
/// # let mut world = World::<Game>::new();
/// let knight = world.spawn(Armour { worn: 0.0, bonus: None });
///
/// for mut armour in world.query::<&mut Armour>().blocks_mut() {
///     assert_eq!(armour.bonus.get(0), Some(None));
///     armour.bonus.set(0, Some(3));
/// }
/// assert_eq!(world.get::<Armour>(knight).unwrap().bonus, Some(3));
/// ```
pub struct FieldValues<'a, T, B: Borrow> {
    /// The first of `len` rows, at this field's arrays, which are borrowed as `B` for `'a`.
    first: Address,
    len: usize,
    borrow: PhantomData<(&'a (), B)>,
    /// As in `&mut [T]`.
    invariant: PhantomData<fn(T) -> T>,
}

// SAFETY: it acts as a reference to a slice of `T`.
unsafe impl<T: Send + Sync, B: Borrow> Send for FieldValues<'_, T, B> {}
// SAFETY: `&FieldValues` only copies values out, as `&[T]` would.
unsafe impl<T: Send + Sync, B: Borrow> Sync for FieldValues<'_, T, B> {}

impl<T: Copy + 'static, B: Borrow> FieldValues<'_, T, B> {
    #[inline]
    fn row(&self, position: usize) -> Option<Address> {
        (position < self.len).then(|| Address { lane: self.first.lane + position, ..self.first })
    }

    /// The value at this position of the block's slices.
    #[inline]
    pub fn get(&self, position: usize) -> Option<T> {
        Some(Words::load(&mut self.row(position)?))
    }

    /// The values, in the order of the block's slices.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> {
        (0..self.len).map(|position| self.get(position).expect("it is within the length"))
    }
}

impl<T: Copy + 'static> FieldValues<'_, T, Unique> {
    /// Replaces the value at this position.
    ///
    /// # Panics
    ///
    /// If the block's slices are too short to have that position.
    #[inline]
    #[track_caller]
    pub fn set(&mut self, position: usize, value: T) {
        Words::store(value, &mut self.row(position).expect("the position is past the block's end"));
    }
}

impl<T: Copy + fmt::Debug + 'static, B: Borrow> fmt::Debug for FieldValues<'_, T, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// glam's vectors, quaternions, matrices and transforms as scalars.
#[cfg(feature = "glam")]
pub mod glam {
    use ::glam::*;

    use crate::raw::scalars::{Address, Borrow, Mixer, Scalars, Shape, Slicer, Split};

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

            // SAFETY: `slices` goes through the impl of `$parts`, like `load`.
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
}
