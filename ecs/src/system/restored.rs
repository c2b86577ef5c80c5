//! The parameter that tells of a rollback or a load.

use crate::meta::Access;
use crate::progress::{Report, WorldPhase};
use crate::raw::{Custom, CustomParam, Members, Permit, Schema, SystemParam, World, termless};
use crate::time::Allowance;

/// A parameter that tells whether the world was replaced by a snapshot or a save since the
/// system last ran, so that what it keeps outside the world can be rebuilt.
///
/// It is true after a rollback and was false the first time round, so a system that lets it
/// change the world won't repeat the future.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Restored(bool);

impl Restored {
    /// A value to pass when a test calls a system as a plain function.
    pub const fn new(happened: bool) -> Self {
        Self(happened)
    }

    /// Whether it was. In a system's first run, that is whether the world is a clone or was loaded.
    pub const fn happened(self) -> bool {
        self.0
    }
}

impl SystemParam for Restored {
    // The state is the answer, and the world's restoration number at the system's last run.
    termless!(Custom, Self, (Self, usize));
}

impl<S: Members> CustomParam<S> for Restored {
    const ACCESS: &'static Access = &Access::Restored;

    #[inline(always)]
    fn fetch<'a>(state: &'a mut Self::State, _: Permit<'a, S, Self>) -> Self::Item<'a> {
        state.0
    }

    fn before_run(
        state: &mut Self::State,
        permit: Permit<'_, S, Self>,
        _: Allowance,
        _: &mut Report,
    ) {
        let latest = permit.world().state().epoch.restoration();
        *state = (Self(latest != state.1), latest);
    }

    fn between_runs(
        state: &mut Self::State,
        phase: WorldPhase,
        world: &mut World<S>,
        report: &mut Report,
    ) where
        S: Schema,
    {
        if let WorldPhase::Poll = phase {
            report.has_work |= world.state().epoch.restoration() != state.1;
        }
    }
}
