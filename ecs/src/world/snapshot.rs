//! Cloning a world.

#![allow(unsafe_code)]

use super::{Core, World};
use crate::check::{Fault, each, refuse};
use crate::schema::{Abilities, Cloners, Listing, Schema};

/// A snapshot. It doesn't compile unless every component, event and resource that isn't
/// external is `Clone`.
///
/// Restore a world together with a clone of its schedule from the same moment, and the future
/// repeats exactly. A schedule that isn't restored with it starts afresh in its changes, and
/// its systems can tell through [`Restored`](crate::Restored).
///
/// A clone has no external resources and no inboxes. `clone_from` leaves those as they are, with
/// the clock and the settings, and reuses the world's memory. If it panics, the world is usable,
/// but may have lost its entities.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component, Clone)] #[component(track)] struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// #[system]
/// fn welcome(health: &mut Health, _: Added<Health>) {
///     health.0 += 1;
/// }
/// schedule! { Tick for Game { update: [welcome] } }
///
/// let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
/// let bunny = world.spawn(Health(0));
/// tick.run(&mut world)?;
/// let snapshot = (world.clone(), tick.clone());
///
/// world.despawn(bunny)?;
/// tick.run(&mut world)?;
///
/// world.clone_from(&snapshot.0);
/// tick.clone_from(&snapshot.1);
/// tick.run(&mut world)?;
/// assert_eq!(world.get::<Health>(bunny).unwrap().0, 1);
/// # Ok::<(), ecs::Error>(())
/// ```
impl<S: Schema> Clone for World<S> {
    fn clone(&self) -> Self {
        const { refuse(&check_cloners(S::MODULES, S::CLONERS)) };
        let timeline = self.core.timeline.sharing_clock();
        let core = Core { settings: self.core.settings, timeline, ..Core::new::<S>() };
        let mut world = Self { core, resources: S::Resources::default() };
        // It is not seen until that has given each resource its value.
        world.copy_from(self);
        world
    }

    fn clone_from(&mut self, source: &Self) {
        const { refuse(&check_cloners(S::MODULES, S::CLONERS)) };
        self.copy_from(source);
    }
}

impl<S: Schema> World<S> {
    fn copy_from(&mut self, source: &Self) {
        const CHECKED: &str = "every member can be cloned";
        self.core.visits.restore();
        #[cfg(feature = "serde")]
        self.core.bookmarks.clear();
        let cloner = |component| Abilities::component(S::CLONERS, component).expect(CHECKED);
        // SAFETY: both are of this schema, and are borrowed.
        unsafe { self.core.storage.copy_from(&source.core.storage, &cloner) };

        let infos = S::MODULES.iter().flat_map(|module| module.resources);
        let mut resources = infos.zip(Abilities::resources(S::CLONERS));
        let (from, to) = (&raw const source.resources, &raw mut self.resources);
        S::all_cells(&source.resources, &mut |cell| {
            let (info, cloner) = resources.next().expect("each cell is listed");
            let own = to.cast::<u8>().wrapping_add(cell.addr() - from.addr());
            if !info.external {
                // SAFETY: both are that resource's cell, and this world is borrowed mutably.
                unsafe { cloner.expect(CHECKED)(cell, own) };
            }
        });
        self.core.timeline.rewind_to(&source.core.timeline);
        self.core.visits.copy_stamps(&source.core.visits);
        #[cfg(feature = "serde")]
        self.core.bookmarks.clone_from(&source.core.bookmarks);
    }
}

const fn check_cloners(mut modules: &[&Listing], cloners: &[Cloners]) -> Option<Fault> {
    const LACKS: &str = "` is not `Clone`, so a world with it can't be cloned; derive `Clone`";
    each!(able in cloners => {
        let (module, mut at) = (modules[0], 0);
        modules = modules.split_at(1).1;
        each!(component in module.components => {
            if able.components[at].is_none() && component.role.linking().is_none() {
                return Some(Fault::new(&["`", component.name.written, LACKS]));
            }
            at += 1;
        });
        at = 0;
        each!(resource in module.resources => {
            if able.resources[at].is_none() && !resource.external {
                let other = if resource.event { "" } else { ", or declare it `#[resource(external)]`" };
                return Some(Fault::new(&["`", resource.name.written, LACKS, other]));
            }
            at += 1;
        });
    });
    None
}
