//! The world: its entities and their components, and its resources.

#![forbid(unsafe_code)]

mod bulk;
mod events;
mod links;
mod links_mut;
mod listing;
mod lookup;
mod resources;
mod snapshot;
mod structure;
mod transfer;
mod tree;

use alloc::sync::Arc;
pub use bulk::{Columns, check_insert_matching, check_remove_matching};
use core::fmt;
use core::time::Duration;
pub use events::{EventCursor, Unread};
pub use links::Links;
pub use links_mut::LinksMut;
pub use listing::{
    check_codecs, check_listings, check_module, check_schema, count_rules, join_rules,
};
pub use lookup::Lookup;
pub use resources::ResourceValues;
pub use structure::{NOTHING, check_exchange};
pub use tree::{Children, TreeCheck, WithChildren};

use crate::entity::Entity;
use crate::raw::{Schema, World};
use crate::time::Time;

impl<S: Schema> World<S> {
    /// The number of entities.
    pub fn len(&self) -> usize {
        self.storage().slots().live()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage().slots().find(entity).is_some()
    }

    /// The time as the latest tick left it.
    pub fn time(&self) -> Time {
        self.state().timeline.time
    }

    /// Supplies the clock behind [`Time`], timers, rates and budgets: a function
    /// that tells the time since any fixed moment.
    ///
    /// The default is the system's monotonic clock. Without the feature `std`, and in a
    /// browser, it stands still. A clock that goes back counts as having stood still.
    pub fn set_clock(&mut self, clock: impl Fn() -> Duration + Send + Sync + 'static) {
        self.state_mut().timeline.set_clock(Arc::new(clock));
    }
}

impl<S: Schema> Default for World<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Schema> fmt::Debug for World<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("schema", &S::LISTING.name)
            .field("entities", &self.len())
            .finish_non_exhaustive()
    }
}
