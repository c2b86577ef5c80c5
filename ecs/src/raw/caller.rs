//! Running a stage on one thread, as direct calls on typed state.
//!
//! A stage's tree of states calls the [`Caller`] for each of its systems in order. Once that is
//! inlined, the tests of the constant plan fold away, and leave one call for each system. Whatever
//! needs more than a call goes to the [`StageExecutor`].

use alloc::boxed::Box;
use core::ops::Range;

use super::borrow_tracker;
use super::call::Failure;
use super::dispatch::BoundPlan;
use super::list::Node;
use super::plan::{Step, stage_steps};
use super::schema::Schema;
use super::world::World;
use crate::progress::{Rate, StateTrigger};

/// A type that [`schedule!`](crate::schedule) made. Code that is generic over a schedule asks
/// for this bound.
///
/// ```
/// # use ecs::prelude::*;
/// use ecs::{Error, Plan, Schedule};
/// # #[derive(Resource, Default)] struct Age(u32);
/// # #[derive(Schema)] #[schema(resources(Age))] struct Game;
/// # #[system] fn age(mut age: ResMut<Age>) { age.0 += 1 }
///
/// fn warm_up<P: Plan>(tick: &mut Schedule<P>, world: &mut World<P::Schema>) -> Result<(), Error> {
///     (0..10).try_for_each(|_| tick.run(world))
/// }
///
/// schedule! { Tick for Game { update: [age] } }
/// let mut world = World::<Game>::new();
/// warm_up(&mut Tick::new(), &mut world)?;
/// assert_eq!(world.resource::<Age>().0, 10);
/// # Ok::<(), Error>(())
/// ```
///
/// # Safety
///
/// Only the macro may implement this trait.
pub unsafe trait Plan: Sized + 'static {
    /// The schema of the worlds that it runs.
    type Schema: Schema;
    #[doc(hidden)]
    type State: Default + Send;

    /// Its name, as it is written.
    const NAME: &'static str;
    /// The plan of a list whose systems are made for `Schema`, with their states at their
    /// offsets in `State`, and whose every entry passes `check_entry`.
    #[doc(hidden)]
    const STEPS: &'static [Step];
    /// The stages of that list.
    #[doc(hidden)]
    const STAGES: &'static [StageInfo<Self::Schema>];
    /// In the order of `STAGES`.
    #[doc(hidden)]
    const STAGE_NAMES: &'static [&'static str];

    /// Names each system of a stage to a [`Caller`].
    ///
    /// # Safety
    ///
    /// The run is of this plan's steps, and this is their state.
    #[doc(hidden)]
    unsafe fn call_stage(position: usize, state: *mut Self::State, run: StageRun<'_>);
}

/// Whether a world is in some state.
type StateTest<S> = fn(&World<S>) -> bool;

#[doc(hidden)]
pub struct StageInfo<S: Schema> {
    steps: Range<usize>,
    /// How many of those steps, at the start, are the stage's own conditions.
    conditions: usize,
    rate: Rate,
    state: Option<(StateTrigger, StateTest<S>)>,
}

impl<S: Schema> StageInfo<S> {
    getters!(conditions: usize, rate: Rate, state: Option<(StateTrigger, StateTest<S>)>);

    #[inline(always)]
    pub(crate) const fn steps(&self) -> Range<usize> {
        self.steps.start..self.steps.end
    }

    pub const fn nth(
        root: &Node,
        n: usize,
        rate: Rate,
        state: Option<(StateTrigger, StateTest<S>)>,
    ) -> Self {
        Self {
            steps: stage_steps(root, n),
            conditions: root.entries()[n].node.conditions(),
            rate,
            state,
        }
    }
}

impl<'w> BoundPlan<'w> {
    #[inline(always)]
    pub fn new<P: Plan>(world: &'w mut World<P::Schema>, state: &'w mut P::State) -> Self {
        // SAFETY: `Plan` vouches that its steps are planned and checked for its schema and state.
        unsafe { Self::from_parts(world, state, P::STEPS) }
    }
}

/// The policy that a [`Caller`] asks how to run a stage. Each `at` is the position of a step.
pub trait StageExecutor {
    /// Returns true if the segment's steps should be called in order. Otherwise it has run them.
    fn start_segment(&mut self, plan: BoundPlan<'_>, at: usize) -> bool;
    /// Runs a step that is more than a call.
    fn run_alone(&mut self, plan: BoundPlan<'_>, at: usize);
    /// Applies the commands of a segment that has ended.
    fn apply(&mut self, plan: BoundPlan<'_>, segment: Range<usize>);
    fn fail(&mut self, at: usize, failure: Box<Failure>);
}

/// Runs the stage at `position` of the plan `P`.
#[inline(always)]
pub fn call_stage<P: Plan>(
    position: usize,
    world: &mut World<P::Schema>,
    state: &mut P::State,
    executor: &mut dyn StageExecutor,
) {
    let plan = BoundPlan::new::<P>(world, state);
    // SAFETY: the run is of the steps of `P`, and the pointer is the one that it holds to their state.
    unsafe { P::call_stage(position, plan.state.cast(), StageRun { plan, executor }) }
}

/// One run of a stage.
#[doc(hidden)]
pub struct StageRun<'a> {
    plan: BoundPlan<'a>,
    executor: &'a mut dyn StageExecutor,
}

/// Goes through the steps of a stage, as its systems are named.
#[doc(hidden)]
pub struct Caller<'a> {
    run: StageRun<'a>,
    /// The plan's steps once more, as a constant that the optimiser can read.
    steps: &'static [Step],
    next: usize,
    /// Whether the current segment is called from here, and whether on the tuned kernel.
    is_direct: bool,
    is_tuned: bool,
}

impl<'a> Caller<'a> {
    #[inline(always)]
    pub fn new<P: Plan, const STAGE: usize>(run: StageRun<'a>) -> Self {
        let next = const { P::STAGES[STAGE].steps.start };
        Self { run, steps: P::STEPS, next, is_direct: false, is_tuned: false }
    }

    /// Runs the next step, and applies the commands that are due after it.
    ///
    /// # Safety
    ///
    /// The run is of the plan that `new` was given. `state` is the state of the next step's system.
    // An unoptimised build would fold nothing, and only grow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn call(&mut self, state: *mut u8) {
        let (at, step) = (self.next, &self.steps[self.next]);
        let StageRun { plan, executor } = &mut self.run;
        let system = step.system;
        self.next += 1;
        if step.segment_end != 0 {
            self.is_direct = executor.start_segment(plan.reborrow(), at);
            self.is_tuned = plan.world().settings.tuned();
        }
        if self.is_direct && step.is_simple() {
            borrow_tracker::before(core::iter::once(system), &plan.world().storage);
            // SAFETY: the plan is borrowed mutably, so the system has the world and its state to
            // itself, on the world's thread. A simple step watches no journal, and `is_tuned` is
            // true only on a processor with the tuned kernel's instructions.
            let failure = unsafe {
                match self.is_tuned {
                    true => (system.run[1])(state, plan.world, &step.whole),
                    false => (system.run[0])(state, plan.world, &step.whole),
                }
            };
            borrow_tracker::after(core::iter::once(system), &plan.world().storage);
            if let Some(failure) = failure {
                executor.fail(at, failure);
            }
        } else if self.is_direct {
            executor.run_alone(plan.reborrow(), at);
        }
        if let Some(start) = step.applies_from {
            executor.apply(plan.reborrow(), start..at + 1);
        }
    }
}
