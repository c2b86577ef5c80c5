//! Cloning a world.

use crate::meta::{Diagnostic, VTables, emit_error, equal};
use crate::raw::{Cloners, Listing, Schema, World};

/// A snapshot. It doesn't compile unless every component, event, relation with data and resource
/// that isn't external is `Clone`.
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
        const { emit_error(&check_cloners(S::MODULES, S::CLONERS)) };
        let mut world = self.with_cloned_members();
        world.state_mut().epoch.restore();
        world.copy_progress(self);
        world
    }

    fn clone_from(&mut self, source: &Self) {
        const { emit_error(&check_cloners(S::MODULES, S::CLONERS)) };
        self.state_mut().epoch.restore();
        self.state_mut().bookmarks.clear();
        self.state_mut().reserved.clear();
        self.clone_members_from(source);
        self.copy_progress(source);
    }
}

impl<S: Schema> World<S> {
    fn copy_progress(&mut self, source: &Self) {
        let (state, source) = (self.state_mut(), source.state());
        state.timeline.rewind_to(&source.timeline);
        state.epoch.copy_last_runs(&source.epoch);
        state.reserved.clone_from(&source.reserved);
        state.counters.clone_from(&source.counters);
        state.bookmarks.clone_from(&source.bookmarks);
        state.observer_error.clone_from(&source.observer_error);
    }
}

const fn check_cloners(modules: &[&Listing], cloners: &[Cloners]) -> Option<Diagnostic> {
    let Some((name, kind)) = VTables::first_lacking(cloners, modules, false) else { return None };
    let or_external =
        if equal(kind, "resource") { ", or declare it `#[resource(external)]`" } else { "" };
    Some(Diagnostic::format(
        "`{}` is not `Clone`, so a world with it can't be cloned; derive `Clone`{}",
        &[name, or_external],
    ))
}
