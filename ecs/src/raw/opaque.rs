//! Splitting a `Copy` field whose parts no derive has listed: an enum, an `Option`, a tuple or a
//! plain struct. Its bytes are cut into words as wide as its alignment, up to 8 bytes.
//!
//! The words are `MaybeUninit`s, which carry padding and the provenance of pointers unchanged.
//! The invariants are those at the top of `scalars.rs`.

use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::scalars::Mixer;
use super::scalars::{Address, Shape, next_cell};
use super::scalars::{Borrow, Slicer, Split, Unique};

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

// SAFETY: it passes everything on.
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
        // SAFETY: invariants 1 and 2. The cells hold every byte of a `T` that `store` was given.
        unsafe {
            for_each_word!(at, first, |word, cell: Bits| *word = *cell);
            value.assume_init()
        }
    }

    #[inline(always)]
    fn store(value: T, at: &mut Address) {
        let first = &raw const value;
        // SAFETY: invariants 1 and 2. Any bytes are a valid `MaybeUninit`.
        unsafe {
            for_each_word!(at, first, |word, cell: Bits| *cell = *word);
        }
    }

    #[inline(always)]
    fn mix(mut value: T, mixer: &mut Mixer) -> T {
        let first = &raw mut value;
        // SAFETY: invariant 3: this is never run.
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
// SAFETY: as above.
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
