//! The world: its entities and their components, and its resources.

mod admission;
mod batch;
mod bundle;
mod erased;
mod guard;
mod links;
mod lookup;
mod resources;
mod rules;
mod settings;
mod snapshot;
mod structure;
mod tree;
mod visits;

pub use admission::Choices;
pub use bundle::{Bundle, BundleOf, Group, Off, Sink, Values, field_contents, unpack_field};
pub use guard::{Mark, Mut, Ref};
pub use links::Links;
pub use lookup::Lookup;
pub use resources::ResourceValues;
pub use settings::Kernel;
pub use tree::{Children, WithChildren};
pub use visits::Visitor;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use self::rules::Rules;
use self::settings::Settings;
use self::visits::Visits;
use crate::entity::Entity;
use crate::error::Skipped;
use crate::schema::{Has, Schema};
use crate::storage::{Component, Storage};
use crate::threads::Threading;
use crate::time::Timeline;

/// Entities, their components, and the resources that the schema `S` lists.
///
/// A call that names a component or resource which `S` lacks doesn't compile. A call with a
/// stale handle gives `None` or an [`Error`](crate::Error), and changes nothing.
///
/// ```
/// use ecs::prelude::*;
///
/// #[derive(Component)]
/// struct Health(i32);
///
/// #[derive(Schema)]
/// #[schema(components(Health))]
/// struct Game;
///
/// let mut world = World::<Game>::new();
/// let bunny = world.spawn(Health(9));
/// world.get_mut::<Health>(bunny).unwrap().0 -= 1;
/// assert_eq!(world.remove::<Health>(bunny)?.0, 8);
/// world.despawn(bunny)?;
/// assert!(!world.contains(bunny));
/// # Ok::<(), ecs::Error>(())
/// ```
#[repr(C)]
pub struct World<S: Schema> {
    /// First, so that a pointer to the world is one to its core.
    pub(crate) core: Core,
    resources: S::Resources,
}

/// The part of a world whose type doesn't depend on the schema.
pub struct Core {
    pub(crate) storage: Storage,
    pub(crate) settings: Settings,
    pub(crate) timeline: Timeline,
    pub(crate) visits: Visits,
    /// The progress of schedules, for a save to carry or from one.
    #[cfg(feature = "serde")]
    pub(crate) bookmarks: Vec<crate::save::Bookmark>,
    #[cfg(feature = "std")]
    pub(crate) bell: Option<Arc<crate::events::Bell>>,
    /// Those of the last system that was run with no schedule.
    pub(crate) skipped: Vec<Skipped>,
    rules: Rules,
}

impl Core {
    pub(crate) fn new<S: Schema>() -> Self {
        Self {
            storage: Storage::new(&mut S::MODULES.iter().flat_map(|module| module.components)),
            settings: Settings::new(),
            timeline: Timeline::new(),
            visits: Visits::default(),
            #[cfg(feature = "serde")]
            bookmarks: Vec::new(),
            #[cfg(feature = "std")]
            bell: None,
            skipped: Vec::new(),
            rules: Rules::new(S::RULES),
        }
    }
}

impl<S: Schema> World<S> {
    /// The number of entities.
    pub fn len(&self) -> usize {
        self.core.storage.slots.live()
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.core.storage.slots.find(entity).is_some()
    }

    /// Whether the entity has the component, and it is enabled.
    #[inline]
    pub fn has<C: Component>(&self, entity: Entity) -> bool
    where
        S: Has<C>,
    {
        self.address::<C>(entity).is_some()
    }

    /// Despawns every entity. Their handles stay dead, and the resources stay as they are.
    pub fn clear(&mut self) {
        self.core.storage.clear();
    }

    /// Chooses when systems and [`par_for_each`](crate::Query::par_for_each) use other threads.
    pub fn set_threading(&mut self, threading: Threading) {
        self.core.settings.threading = threading;
    }

    /// Supplies the clock behind [`Time`](crate::Time), timers, rates and budgets: a function
    /// that tells the time since any fixed moment.
    ///
    /// The default is the system's monotonic clock. Without the feature `std`, and in a
    /// browser, it stands still. A clock that goes back counts as having stood still.
    pub fn set_clock(&mut self, clock: impl Fn() -> Duration + Send + Sync + 'static) {
        self.core.timeline.set_clock(Arc::new(clock));
    }

    /// Chooses the instructions that systems and [`for_each`](crate::Query::for_each) run on.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.core.settings.set_kernel(kernel);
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
