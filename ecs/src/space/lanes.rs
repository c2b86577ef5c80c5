//! Eight numbers, vectors or tuples of those, as an array for each scalar.

/// The children of a node, and the points of a leaf.
pub const FANOUT: usize = 8;

/// A value that is made of numbers.
pub trait Numbers: Copy {
    type Arrays: Copy + Send + Sync;
    const ZEROS: Self::Arrays;

    fn read(arrays: &Self::Arrays, lane: usize) -> Self;
    fn write(self, arrays: &mut Self::Arrays, lane: usize);
}

/// A value for each lane.
#[derive(Clone, Copy)]
pub struct Lanes<T: Numbers>(T::Arrays);

impl<T: Numbers> Lanes<T> {
    pub const ZEROS: Self = Self(T::ZEROS);

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> T) -> Self {
        let mut lanes = Self::ZEROS;
        (0..FANOUT).for_each(|lane| lanes.set(lane, value(lane)));
        lanes
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        T::read(&self.0, lane)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        value.write(&mut self.0, lane);
    }
}

macro_rules! scalars {
    ($($scalar:ty)*) => {$(
        impl Numbers for $scalar {
            type Arrays = [Self; FANOUT];
            const ZEROS: Self::Arrays = [0 as Self; FANOUT];

            #[inline(always)]
            fn read(array: &Self::Arrays, lane: usize) -> Self {
                array[lane]
            }

            #[inline(always)]
            fn write(self, array: &mut Self::Arrays, lane: usize) {
                array[lane] = self;
            }
        }
    )*};
}

scalars!(f32 f64 u32 i32 u64 i64);

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    type Arrays = [T::Arrays; N];
    const ZEROS: Self::Arrays = [T::ZEROS; N];

    #[inline(always)]
    fn read(arrays: &Self::Arrays, lane: usize) -> Self {
        let mut values = [T::read(&T::ZEROS, 0); N];
        for at in 0..N {
            values[at] = T::read(&arrays[at], lane);
        }
        values
    }

    #[inline(always)]
    fn write(self, arrays: &mut Self::Arrays, lane: usize) {
        for at in 0..N {
            self[at].write(&mut arrays[at], lane);
        }
    }
}

macro_rules! tuples {
    ($($part:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($part: Numbers),*> Numbers for ($($part,)*) {
            type Arrays = ($($part::Arrays,)*);
            const ZEROS: Self::Arrays = ($($part::ZEROS,)*);

            #[inline(always)]
            fn read(arrays: &Self::Arrays, lane: usize) -> Self {
                ($($part::read(&arrays.$at, lane),)*)
            }

            #[inline(always)]
            fn write(self, arrays: &mut Self::Arrays, lane: usize) {
                $(self.$at.write(&mut arrays.$at, lane);)*
            }
        }
    };
}

for_each_tuple!(tuples);

#[cfg(feature = "glam")]
macro_rules! vectors {
    ($($vector:ident: $array:ty),*) => {$(
        impl Numbers for glam::$vector {
            type Arrays = <$array as Numbers>::Arrays;
            const ZEROS: Self::Arrays = <$array>::ZEROS;

            #[inline(always)]
            fn read(arrays: &Self::Arrays, lane: usize) -> Self {
                <$array>::read(arrays, lane).into()
            }

            #[inline(always)]
            fn write(self, arrays: &mut Self::Arrays, lane: usize) {
                self.to_array().write(arrays, lane);
            }
        }
    )*};
}

#[cfg(feature = "glam")]
vectors!(Vec2: [f32; 2], Vec3: [f32; 3], DVec2: [f64; 2], DVec3: [f64; 3], IVec2: [i32; 2], IVec3: [i32; 3]);
