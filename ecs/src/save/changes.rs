//! Telling whether a value has changed.

use super::Value;
use crate::encoding::Guard;

impl<S> Value<S> {
    /// Whether the two count as one in a [checksum](crate::World::checksum). Unlike `==`, it
    /// ignores NaNs' payloads and the order of a `HashMap` or a `HashSet`.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        let length = self.as_bytes().len();
        let digest = |value: &Self| Some(value.recoded(&Guard::new(length)).ok()?.1);
        self == other
            || (self.member() == other.member()
                && length == other.as_bytes().len()
                && digest(self).is_some_and(|own| Some(own) == digest(other)))
    }
}
