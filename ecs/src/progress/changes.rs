//! The records that a journal of changes keeps.

use crate::entity::Entity;

/// When an entity got a tracked component, and when that was last written.
#[derive(Clone, Copy, Default)]
pub struct Stamps {
    /// Zero while the entity lacks the component.
    pub added: u64,
    pub changed: u64,
}

/// The last value of a component, kept until every `Changes` has read it.
#[derive(Clone)]
pub struct Removal<C> {
    pub entity: Entity,
    pub added: u64,
    pub value: C,
}
