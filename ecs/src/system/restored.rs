//! The parameter that tells of a rollback or a load.

#![allow(unsafe_code)]

use super::param::{FetchContext, ParamIn, SystemParam};
use super::turn::{Phase, Turn};
use crate::meta::Access;
use crate::raw::{Members, Schema};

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
    type Item<'a> = Self;
    type Data = ();
    type Input = ();
    /// The answer, and the restoration that it was for.
    type State = (Self, usize);
}

// SAFETY: it lends only its own state.
unsafe impl<S: Members> ParamIn<S> for Restored {
    const ACCESS: &'static Access = &Access::Restored;
    const MATCHER: () = ();

    #[inline(always)]
    unsafe fn lend<'a>(state: &'a mut Self::State, _: FetchContext<'a>, (): ()) -> Self::Item<'a> {
        state.0
    }

    fn apply(state: &mut Self::State, turn: &mut Turn<'_, S>)
    where
        S: Schema,
    {
        let latest = turn.core().state.epoch.restoration();
        match turn.phase {
            Phase::Begin(_) => *state = (Self(latest != state.1), latest),
            Phase::Poll => turn.report.has_work |= latest != state.1,
            _ => {}
        }
    }
}
