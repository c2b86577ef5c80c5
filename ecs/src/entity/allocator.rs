use alloc::vec::Vec;
use core::iter::FusedIterator;
use core::num::NonZeroU32;
use core::ops::Range;

use super::handle::Entity;

const OUT_OF_SLOTS: &str = "a world has room for 2^32 - 1 entities";

/// Gives out handles. The allocator never touches the slots, so that one system can spawn while
/// other systems look entities up.
#[derive(Default)]
pub struct Allocator {
    /// The next handle of each vacant slot. The slot that was freed last is reused first.
    pub(crate) free: Vec<Entity>,
    /// The lowest index that has never been used.
    pub(crate) fresh: u32,
}

clone_by_field!(Allocator { free, fresh });

impl Allocator {
    #[inline]
    pub fn reserve(&mut self) -> Entity {
        self.free.pop().unwrap_or_else(|| {
            let index = self.fresh;
            self.fresh = index.checked_add(1).expect(OUT_OF_SLOTS);
            Entity::new(index, NonZeroU32::MIN)
        })
    }

    /// The same handles as `count` calls of [`reserve`](Self::reserve).
    pub fn reserve_many(&mut self, count: usize) -> Spawned {
        let kept = self.free.len().saturating_sub(count);
        let recycled = self.free.split_off(kept);
        let start = self.fresh;
        let fresh = u32::try_from(count - recycled.len()).ok();
        self.fresh = fresh.and_then(|n| start.checked_add(n)).expect(OUT_OF_SLOTS);
        Spawned { recycled, fresh: start..self.fresh }
    }

    /// The handles that calls of [`reserve`](Self::reserve) would give next.
    #[inline]
    pub fn upcoming(&self) -> impl Iterator<Item = Entity> {
        let fresh = (self.fresh..u32::MAX).map(|index| Entity::new(index, NonZeroU32::MIN));
        self.free.iter().rev().copied().chain(fresh)
    }

    /// Makes an entity's slot available again, or retires the slot if its generations have run out.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        if let Some(next) = entity.successor() {
            self.free.push(next);
        }
    }
}

/// The handles of a batch, in the order of its bundles.
///
/// The entities exist whether or not this is iterated, and it doesn't borrow the world.
#[derive(Clone, Debug)]
pub struct Spawned {
    /// The handles of reused slots, in reverse order. They come before the `fresh` indices.
    pub(crate) recycled: Vec<Entity>,
    pub(crate) fresh: Range<u32>,
}

impl Spawned {
    pub(crate) fn from_handles(mut handles: Vec<Entity>) -> Self {
        handles.reverse();
        Self { recycled: handles, fresh: 0..0 }
    }
}

impl Iterator for Spawned {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let recycled = self.recycled.pop();
        recycled.or_else(|| Some(Entity::new(self.fresh.next()?, NonZeroU32::MIN)))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.recycled.len() + self.fresh.len();
        (len, Some(len))
    }
}

impl ExactSizeIterator for Spawned {}
impl FusedIterator for Spawned {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_whose_generations_run_out_is_retired() {
        let mut allocator = Allocator::default();
        let first = allocator.reserve();
        let second_last = NonZeroU32::new(u32::MAX - 1).unwrap();
        allocator.release(Entity::new(first.index(), second_last));
        let last = allocator.reserve();
        assert_eq!((last.index(), last.generation()), (first.index(), u32::MAX));
        allocator.release(last);
        assert_ne!(allocator.reserve().index(), first.index());
    }
}
