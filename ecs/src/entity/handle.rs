use core::fmt;
use core::num::{NonZeroU32, NonZeroU64};

/// A handle to an entity: a slot's index, and the generation of that slot.
///
/// A handle outlives its entity harmlessly. Once the entity is despawned, the handle
/// finds nothing for good, even when its slot is used again. It prints as `3v1`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Entity(NonZeroU64);

impl Entity {
    /// A handle that no entity ever has, for a field that is filled in later.
    pub const PLACEHOLDER: Self = Self::new(u32::MAX, NonZeroU32::MAX);

    #[inline]
    pub(crate) const fn new(index: u32, generation: NonZeroU32) -> Self {
        let bits = (index as u64) << 32 | generation.get() as u64;
        // The fallback is never taken. Unlike a panic, the fallback is optimised out if the handle is unused.
        Self(match NonZeroU64::new(bits) {
            Some(bits) => bits,
            None => NonZeroU64::MAX,
        })
    }

    /// The slot's index. No two live entities share one, but a later entity may reuse it.
    #[inline]
    pub const fn index(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    /// How many entities have had this slot, this one included.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.0.get() as u32
    }

    /// The handle as a number, for a physics engine's user data or a network message.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The reverse of [`to_bits`](Self::to_bits), or `None` if no handle has these bits.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new(bits as u32) {
            Some(generation) => Some(Self::new((bits >> 32) as u32, generation)),
            None => None,
        }
    }

    /// The next handle for the same slot, unless its generations have run out.
    #[inline]
    pub(crate) fn successor(self) -> Option<Self> {
        (self.generation() != u32::MAX).then(|| Self(self.0.saturating_add(1)))
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index(), self.generation())
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
