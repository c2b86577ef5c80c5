//! The ways to run systems: a [`Schedule`], or [`World::run`].

#![allow(unsafe_code)]

use core::fmt;
use core::marker::PhantomData;

use super::checks::check_systems;
use super::executor::{Executor, Subject};
use super::plan::{close_segment, flatten, stage_steps};
use super::{Node, Step, SystemIn};
use crate::check::refuse;
use crate::error::Error;
use crate::schema::Schema;
use crate::system::Skipped;
use crate::world::World;

/// What `schedule!` works out at compile time.
///
/// # Safety
///
/// `ROOT` is a list of stages whose systems are made for `Schema`, with their states at
/// their offsets in `State`. `STEPS` is its plan, and every entry passes `check_entry`.
#[doc(hidden)]
pub unsafe trait Plan: Sized + 'static {
    type Schema: Schema;
    type State: Default + Send;
    const NAME: &'static str;
    const ROOT: &'static Node;
    const STEPS: &'static [Step];
}

/// The methods of every schedule. The type that [`schedule!`](crate::schedule) makes derefs
/// to this, with itself as `P`.
///
/// A schedule owns its systems' [`Local`](crate::Local)s. Nothing else in it is tied to a
/// world, so it can run any world of its schema.
pub struct Schedule<P: Plan> {
    state: P::State,
    executor: Executor<'static>,
}

/// A stage of the schedule `P`. Each is a constant on it: `update` is `Tick::UPDATE`.
pub struct Stage<P> {
    name: &'static str,
    steps: (usize, usize),
    schedule: PhantomData<fn() -> P>,
}

impl<P: Plan> Stage<P> {
    #[doc(hidden)]
    pub const fn nth(n: usize, name: &'static str) -> Self {
        let steps = stage_steps(P::ROOT, n);
        Self { name, steps: (steps.start, steps.end), schedule: PhantomData }
    }
}

impl<P: Plan> Schedule<P> {
    /// Runs one tick: each stage in order, with its commands applied at its end.
    ///
    /// # Errors
    ///
    /// If a system fails, the rest of its stage still runs and the commands apply. The tick
    /// then ends, with the first error in the order of the list and of the rows.
    ///
    /// # Panics
    ///
    /// If a system does, on whichever thread. The world and the schedule stay usable; the
    /// commands that were still queued are dropped.
    #[inline]
    pub fn run(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        self.executor.skipped.clear();
        let subject = subject(world, &mut self.state);
        let mut start = 0;
        for stage in P::ROOT.entries() {
            let end = start + stage.node.len;
            // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
            unsafe { self.executor.run_stage(start..end, subject) }?;
            start = end;
        }
        Ok(())
    }

    /// Runs one stage alone.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub fn run_stage(
        &mut self,
        stage: Stage<P>,
        world: &mut World<P::Schema>,
    ) -> Result<(), Error> {
        self.executor.skipped.clear();
        // SAFETY: `Plan` vouches for the steps, and both borrows are mutable.
        unsafe {
            self.executor.run_stage(stage.steps.0..stage.steps.1, subject(world, &mut self.state))
        }
    }

    /// The commands that the last [`run`](Self::run) or [`run_stage`](Self::run_stage)
    /// could not carry out, in order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.executor.skipped
    }
}

impl<S: Schema> World<S> {
    /// Runs one system or group now, with fresh state, and applies its commands. Its `after`
    /// and `before` play no part.
    ///
    /// # Errors
    ///
    /// The first that it returns. Commands that can't be carried out are skipped silently.
    pub fn run<T: SystemIn<S>>(&mut self) -> Result<(), Error> {
        const { refuse(&check_systems(T::NODE, S::RULES)) };
        let mut state = T::State::default();
        // SAFETY: `SystemIn` vouches for the node, which was just checked.
        unsafe { run_in_order(T::NODE, subject(self, &mut state)) }
    }
}

/// # Safety
///
/// As for [`Executor::run_stage`], but each system need only pass `check_system`.
unsafe fn run_in_order(node: &'static Node, subject: Subject) -> Result<(), Error> {
    let mut steps = alloc::vec![Step::BLANK; node.len];
    flatten(node, 0, None, (0, 0), &mut steps, &mut 0);
    let mut start = 0;
    while start < steps.len() {
        start = close_segment(&mut steps, start);
    }
    // SAFETY: the caller's promise; each step has a wave of its own, so none overlap.
    unsafe { Executor::new(&steps).run_stage(0..steps.len(), subject) }
}

fn subject<S: Schema, T>(world: &mut World<S>, state: &mut T) -> Subject {
    Subject { core: core::ptr::from_mut(world).cast(), state: core::ptr::from_mut(state).cast() }
}

impl<P: Plan> Default for Schedule<P> {
    fn default() -> Self {
        Self { state: P::State::default(), executor: Executor::new(P::STEPS) }
    }
}

impl<P: Plan> fmt::Debug for Schedule<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(P::NAME).field("systems", &P::STEPS.len()).finish_non_exhaustive()
    }
}

impl<P> Clone for Stage<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Stage<P> {}

impl<P> fmt::Debug for Stage<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
