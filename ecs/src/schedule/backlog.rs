//! The entities that a per-entity system with a budget has yet to visit.

use alloc::collections::VecDeque;

use crate::collections::{Paged, is_oversized};
use crate::entity::{Entity, Slots};

/// A queue of distinct handles. The queue holds handles rather than rows, so no spawn, despawn or
/// move can make the system skip an entity.
#[derive(Default)]
pub struct Backlog {
    queue: VecDeque<Entity>,
    /// The generation that is queued for each index, or zero.
    queued: Paged<u32>,
}

clone_by_field!(Backlog { queue, queued });

impl Backlog {
    pub fn offer(&mut self, entity: Entity) {
        let queued = self.queued.get_mut(entity.index());
        if core::mem::replace(queued, entity.generation()) != entity.generation() {
            self.queue.push_back(entity);
        }
    }

    /// Drops dead entities once they are most of the queue, so that churn can't make the queue
    /// grow.
    pub fn prune(&mut self, slots: &Slots) {
        if self.queue.len() > 2 * slots.live() + 64 {
            self.queue.retain(|&entity| slots.find(entity).is_some());
        }
        if is_oversized(self.queue.capacity(), slots.live() + self.queue.len()) {
            self.queue.shrink_to_fit();
            self.queued = Paged::default();
            self.queue.iter().for_each(|it| *self.queued.get_mut(it.index()) = it.generation());
        }
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.queue.iter().copied()
    }

    pub fn first(&self) -> Option<Entity> {
        self.queue.front().copied()
    }

    pub fn pop(&mut self) {
        let Some(entity) = self.queue.pop_front() else { return };
        let queued = self.queued.get_mut(entity.index());
        if *queued == entity.generation() {
            *queued = 0;
        }
    }
}
