//! The fields of a world.

use super::schema::Schema;
use super::settings::Settings;
use super::storage::Storage;
use crate::entity::Allocator;
use crate::meta::Rules;
use crate::progress::WorldState;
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
    pub(crate) resources: S::Resources,
}

/// The part of a world whose type doesn't depend on the schema.
pub struct Core {
    pub(crate) storage: Storage,
    pub(crate) settings: Settings,
    pub(crate) state: WorldState,
    pub(crate) rules: Rules,
}

impl Core {
    pub(crate) fn new<S: Schema>() -> Self {
        Self {
            storage: Storage::new(&mut S::MODULES.iter().flat_map(|module| module.components)),
            settings: Settings::new(),
            state: WorldState::new(Timeline::new()),
            rules: Rules::new(S::RULES),
        }
    }
}

impl<S: Schema> World<S> {
    #[inline(always)]
    pub(crate) fn storage(&self) -> &Storage {
        &self.core.storage
    }

    /// No invariant depends on the allocator, as occupying a slot checks that it is vacant.
    #[inline(always)]
    pub(crate) fn allocator_mut(&mut self) -> &mut Allocator {
        self.core.storage.allocator.get_mut()
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &WorldState {
        &self.core.state
    }

    #[inline(always)]
    pub(crate) fn state_mut(&mut self) -> &mut WorldState {
        &mut self.core.state
    }
}

impl Core {
    #[inline(always)]
    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    #[inline(always)]
    pub(crate) fn state(&self) -> &WorldState {
        &self.state
    }

    #[inline(always)]
    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }
}
