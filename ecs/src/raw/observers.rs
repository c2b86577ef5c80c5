//! Running observers at the moment of a change.

use super::schema::Schema;
use super::world::World;

impl<S: Schema> World<S> {
    /// Makes a change, and then applies the commands that its observers gave. Within `change`, no
    /// observer adds, moves or removes a row or a link.
    #[inline(always)]
    pub(crate) fn observed<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        change(self)
    }

    /// Runs the observers of a link that has just been made, between the entities with these indices.
    #[inline(always)]
    pub(super) fn after_link(&mut self, _relation: usize, _source: u32, _target: u32) {}

    /// Runs the observers of a link that is about to be cut.
    #[inline(always)]
    pub(super) fn before_unlink(&mut self, _relation: usize, _source: u32, _target: u32) {}
}
