//! [`Random`], and what can be drawn from it.

use core::f64::consts::TAU;

use super::ranges::{Generator, SampleRange};
use super::threefry::threefry;
use crate::math::{self, Float};

/// A stream of random numbers. As a parameter, it is a new stream for each entity, system and run.
///
/// The streams follow from the resource [`Seed`](crate::Seed), which the schema must list. They are
/// the same at any thread count, on every platform, and after a rollback or a load. Drawing leaves a
/// system vectorised and on all threads. A system with no terms gets one stream for each run.
///
/// A stream depends on the entity's index, on the system's name, module and type arguments, and on
/// how many runs of that system the world has counted. So other systems play no part, unless one in
/// another crate has the same name and module: the two then share a count. A run that a
/// `run_if` skips counts too. The generator is Threefry-2x32-20; it isn't for secrets.
///
/// ```
/// use ecs::{Random, Seed, prelude::*};
///
/// #[derive(Component)]
/// struct Walker(f32);
///
/// #[derive(Schema)]
/// #[schema(components(Walker), resources(Seed))]
/// struct Street;
///
/// #[system]
/// fn stagger(walker: &mut Walker, mut random: Random) {
///     walker.0 += random.range(-1.0..1.0);
/// }
///
/// let mut world = World::<Street>::with_resources(Seed(7));
/// let walker = world.spawn(Walker(0.0));
/// let mut copy = World::<Street>::with_resources(Seed(7));
/// copy.spawn(Walker(0.0));
/// world.run::<stagger>()?;
/// copy.run::<stagger>()?;
/// assert_eq!(world.get::<Walker>(walker).unwrap().0, copy.get::<Walker>(walker).unwrap().0);
/// # Ok::<(), ecs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Random {
    // An array or an `Option` would be copied as 64 bits, which halves the lanes of a vector loop.
    key_low: u32,
    key_high: u32,
    /// The number of the next pair of words, which carries into that of the stream.
    pair: u32,
    stream: u32,
    /// The second word of the last pair, until it is drawn.
    spare: u32,
    has_spare: bool,
}

#[inline(always)]
const fn words(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

impl Random {
    /// A stream of its own: for filling a world, or for a test that calls a system as a function.
    #[inline(always)]
    pub const fn new(seed: u64) -> Self {
        Self::with_stream(seed, 0)
    }

    /// One of 2³² streams for a seed, which don't overlap within their first 2³³ words.
    #[inline(always)]
    pub const fn with_stream(seed: u64, stream: u32) -> Self {
        Self::at(words(seed), [0, stream])
    }

    #[inline(always)]
    const fn at([key_low, key_high]: [u32; 2], [pair, stream]: [u32; 2]) -> Self {
        Self { key_low, key_high, pair, stream, spare: 0, has_spare: false }
    }

    /// The stream that this system and run have for `id`, whatever the entity, and whatever has been
    /// drawn. Under MPI, pass the bits of the entity's `GlobalId`, since handles differ between ranks.
    #[inline(always)]
    #[must_use]
    pub fn keyed(&self, id: u128) -> Self {
        // The complement keeps the new key apart from the words of this key's own streams.
        let key = threefry([!self.key_low, self.key_high], words(id as u64));
        Self::at(threefry(key, words((id >> 64) as u64)), [0, 0])
    }

    #[inline(always)]
    fn next_pair(&mut self) -> [u32; 2] {
        let words = threefry([self.key_low, self.key_high], [self.pair, self.stream]);
        self.skip(1);
        words
    }

    #[inline(always)]
    fn skip(&mut self, pairs: u32) {
        self.pair = self.pair.wrapping_add(pairs);
        self.stream = self.stream.wrapping_add((self.pair < pairs).into());
    }

    /// Any `u32`.
    #[inline(always)]
    pub fn u32(&mut self) -> u32 {
        self.has_spare = !self.has_spare;
        if !self.has_spare {
            return self.spare;
        }
        let [word, spare] = self.next_pair();
        self.spare = spare;
        word
    }

    /// Any `u64`.
    #[inline(always)]
    pub fn u64(&mut self) -> u64 {
        let [low, high] = self.next_pair();
        u64::from(high) << 32 | u64::from(low)
    }

    /// A uniform number from 0 up to but not including 1, in steps of 2⁻²⁴.
    #[inline(always)]
    pub fn f32(&mut self) -> f32 {
        (self.u32() >> 8).cast_signed() as f32 / (1 << 24) as f32
    }

    /// A uniform number from 0 up to but not including 1, in steps of 2⁻⁵².
    #[inline(always)]
    pub fn f64(&mut self) -> f64 {
        // AVX2 has no conversion from 64-bit integers.
        f64::from_bits(1.0_f64.to_bits() | self.u64() >> 12) - 1.0
    }

    /// A uniform number in `start..end` or `start..=end`, of integers or of floats.
    ///
    /// An empty range gives its start. A bound that isn't finite gives a value that isn't either.
    /// No integer is more likely than another by more than one part in 2³².
    #[inline(always)]
    pub fn range<T>(&mut self, range: impl SampleRange<T>) -> T {
        range.sample(self)
    }

    /// True with this probability: never at 0 or below, or for a NaN, and always at 1 or above.
    #[inline(always)]
    pub fn chance<T: Float>(&mut self, probability: T) -> bool {
        self.unit::<T>() < probability
    }

    /// A draw from a normal distribution, by Box and Muller's method. It is within 5.8 deviations of
    /// the mean for `f32`, and 8.5 for `f64`.
    #[inline(always)]
    pub fn normal<T: Float>(&mut self, mean: T, deviation: T) -> T {
        let square = T::of(-2.0) * math::ln(T::of(1.0) - self.unit());
        // `core` has no square root.
        let radius = math::exp(T::of(0.5) * math::ln(square));
        mean + deviation * radius * math::cos(T::of(TAU) * self.unit())
    }

    /// One of the items, unless there are none.
    #[inline]
    pub fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.range(0..items.len()))
    }

    /// Puts the items in a random order. All orders are equally likely.
    #[inline(always)]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        const PAIRS: usize = 32;
        let mut left = items.len();
        while left > 1 {
            // Drawn ahead, in a loop that vectorises.
            let (key, mut words) = ([self.key_low, self.key_high], [0; 2 * PAIRS]);
            for pair in 0..PAIRS {
                [words[pair], words[PAIRS + pair]] =
                    threefry(key, [self.pair.wrapping_add(pair as u32), self.stream]);
            }
            self.skip(PAIRS as u32);
            for &word in &words[..(left - 1).min(2 * PAIRS)] {
                items.swap(left - 1, self.below(left, word));
                left -= 1;
            }
        }
    }

    /// Scales a word to below `count` by Lemire's method, and draws again where that would be uneven.
    #[inline(always)]
    fn below(&mut self, count: usize, word: u32) -> usize {
        let scaled = u64::from(word).wrapping_mul(count as u64);
        match u32::try_from(count) {
            Ok(count)
                if scaled as u32 >= count || scaled as u32 >= count.wrapping_neg() % count =>
            {
                (scaled >> 32) as usize
            }
            _ => self.redraw(count),
        }
    }

    #[cold]
    fn redraw(&mut self, count: usize) -> usize {
        self.range(0..count)
    }
}

impl Generator for Random {
    #[inline(always)]
    fn bits(&mut self) -> u64 {
        self.u64()
    }

    #[inline(always)]
    fn unit<T: Float>(&mut self) -> T {
        T::of(if size_of::<T>() == size_of::<f32>() { self.f32().into() } else { self.f64() })
    }
}

#[cfg(feature = "rand_core")]
impl rand_core::TryRng for Random {
    type Error = core::convert::Infallible;

    #[inline(always)]
    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        Ok(self.u32())
    }

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(self.u64())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}
