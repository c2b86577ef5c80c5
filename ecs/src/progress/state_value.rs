//! Telling the values of a state apart, in a form that a save can hold.

use core::hash::{Hash, Hasher};

use crate::meta::mix;

/// `None` if a state doesn't match a stage's pattern. Otherwise it is a hash of the state if the
/// stage has `each_value`, or else [`ANY_VALUE`].
pub type StateValue = Option<u64>;

#[doc(hidden)]
pub const ANY_VALUE: u64 = 0;

/// A hash of a state, which is never [`ANY_VALUE`].
#[doc(hidden)]
pub fn state_value(state: &impl Hash) -> u64 {
    let mut hasher = StateHasher(0);
    state.hash(&mut hasher);
    hasher.finish().max(1)
}

/// It has no seed, and gives a `usize` or a discriminant the same hash at any pointer width.
struct StateHasher(u64);

impl Hasher for StateHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = mix(self.0, number);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_isize(&mut self, number: isize) {
        self.write_u64(number as u64);
    }
}
