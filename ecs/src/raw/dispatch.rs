//! Running the steps of a plan on a world. Which steps run, and when, is for `schedule` to say;
//! these types make any such choice safe.
//!
//! Invariants:
//! 1. The steps of a [`BoundPlan`] are made for its world's schema, each has its state at its
//!    offset, and each has passed its checks. Steps with one wave number have no conflict.
//! 2. A `BoundPlan` borrows the world and the state mutably, and stays on the world's thread.
//! 3. A [`BoundStep`] may borrow what its systems declare, and their states. It comes from a
//!    mutable borrow of its plan, and the only other steps alive are others of its wave. If it is
//!    pinned, it is on the world's thread.
//! 4. A system that watches components is called only while its step has their journals open, as
//!    its filters trust the lists of entities in them.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::ptr;

use super::borrow_tracker;
use super::call::{Failed, Failure, Job};
use super::context::{Phase, WorldCell};
use super::erased::IdleStorage;
use super::matcher::holds;
use super::plan::{Node, Step, stage_steps};
use super::schema::Schema;
use super::storage::Storage;
use super::sweep::{Candidates, Extent, Span, SweepBounds, fork_join, spread};
use super::world::{Core, World};
use crate::collections::Dirty;
use crate::entity::{Entity, Location};
use crate::meta::{Access, Mode, walk};
use crate::progress::{
    Journal, PassOver, Rate, Report, StateTrigger, StateValue, WorldPhase, WorldState,
};
use crate::threads::{Nanos, Shareable, Threading};
use crate::time::Allowance;

/// The steps of a plan, with the world and the state that they run on.
pub struct BoundPlan<'w> {
    pub(super) world: WorldCell<'w>,
    pub(super) state: *mut u8,
    steps: &'w [Step],
}

impl<'w> BoundPlan<'w> {
    /// # Safety
    ///
    /// Invariant 1 holds for these steps, the schema `S` and this state.
    #[inline(always)]
    pub(super) unsafe fn from_parts<S: Schema, T>(
        world: &'w mut World<S>,
        state: &'w mut T,
        steps: &'w [Step],
    ) -> Self {
        Self { world: WorldCell::new(world), state: ptr::from_mut(state).cast(), steps }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> BoundPlan<'_> {
        BoundPlan { ..*self }
    }

    #[inline(always)]
    pub fn steps(&self) -> &'w [Step] {
        self.steps
    }

    #[inline(always)]
    pub fn world(&self) -> &Core {
        // SAFETY: only the plan reaches the world (2), and the plan is borrowed for as long.
        unsafe { self.world.core() }
    }

    #[inline(always)]
    fn core_mut(&mut self) -> &mut Core {
        // SAFETY: only the plan reaches the world (2), and the plan is borrowed mutably for as long.
        unsafe { self.world.core_mut() }
    }

    pub fn world_state_mut(&mut self) -> &mut WorldState {
        &mut self.core_mut().state
    }

    pub fn idle(&self) -> IdleStorage<'_> {
        // SAFETY: a system runs only while its plan is borrowed mutably (3).
        unsafe { IdleStorage::new(&self.world().storage) }
    }

    /// Takes the parameters of each of these steps through a phase that has the whole world.
    #[inline]
    pub fn run_phase(&mut self, steps: Range<usize>, phase: WorldPhase, report: &mut Report) {
        for step in &self.steps[steps] {
            // SAFETY: the plan has the world and the state to itself (2), and they fit the step (1).
            unsafe { run_step_phase(step, self.state, self.world, Phase::World(phase), report) };
        }
    }

    /// Counts a run of each of these steps whose runs are counted. That is done in the order of the
    /// list, before any of them runs, so that threads play no part.
    pub fn count_runs(&mut self, steps: Range<usize>) {
        for step in &self.steps[steps] {
            if let Some(count_run) = step.system.count_run {
                let state = self.state.wrapping_add(step.offset);
                // SAFETY: the plan has the state to itself (2), and the step's is at its offset (1).
                unsafe { count_run(state, &mut self.core_mut().state.counters) };
            }
        }
    }

    /// Counts the steps' runs, and caches the generations of the tables whose handles they read in a
    /// vector loop. Such a step panics if it meets a table whose cache is short.
    pub fn prepare(&mut self, steps: Range<usize>) {
        self.count_runs(steps.clone());
        for step in self.steps[steps].iter().filter(|step| step.system.needs_generations) {
            // A watcher's tables depend on its journals, which aren't open yet.
            let tables = |storage: &Storage, word| match step.system.flags.watches {
                true => u64::MAX,
                false => (step.system.candidates)(storage, word).tables(),
            };
            self.core_mut().storage.cache_generations(&tables);
        }
    }

    /// Panics if a step of the segment that starts at `at` is just a call, and borrows a lent resource.
    /// Such a step is never bound.
    #[inline(always)]
    fn assert_none_lent(&self, at: usize) {
        // It doesn't take the plan, whose address would keep the whole `Caller` in memory.
        #[cold]
        #[inline(never)]
        fn search(world: &Core, steps: &[Step], at: usize) {
            let segment = steps[at..steps[at].segment_end].iter();
            world.assert_none_lent(segment.filter(|it| it.is_simple()).map(|it| it.system));
        }

        if !self.world().lent.is_empty() {
            search(self.world(), self.steps, at);
        }
    }

    /// One step, to run on this thread.
    #[inline]
    pub fn step(&mut self, at: usize) -> BoundStep<'_> {
        // SAFETY: the step keeps the plan borrowed mutably, on the world's thread (2).
        unsafe { self.bind(at..at + 1) }
    }

    /// The steps that the plan has fused from `at` on, or else that step alone.
    pub fn fused_steps(&mut self, at: usize) -> BoundStep<'_> {
        // SAFETY: the steps keep the plan borrowed mutably, on the world's thread (2).
        unsafe { self.bind(at..self.steps[at].fused_end.unwrap_or(at + 1)) }
    }

    /// # Safety
    ///
    /// Invariant 3 holds for these steps while the result is alive.
    #[inline(always)]
    unsafe fn bind(&self, steps: Range<usize>) -> BoundStep<'_> {
        let (position, steps) = (steps.start, &self.steps[steps]);
        self.world().assert_none_lent(steps.iter().map(|step| step.system));
        let Self { world, state, .. } = *self;
        BoundStep { world, state, steps, position, has_open_journals: false, is_alone: true }
    }

    /// Passes each step of a wave to `run`, on the pool's threads, or on this one if the step is
    /// pinned. `places` is the wave's range in the order of [`Step::by_wave`].
    pub fn run_wave(&mut self, places: Range<usize>, run: &(impl Fn(BoundStep<'_>) + Shareable)) {
        let (steps, plan) = (self.steps, AcrossThreads(self.reborrow()));
        let members = steps[places].iter().map(|place| place.by_wave);
        assert!(members.clone().is_sorted_by(|&one, &next| steps[one].wave == steps[next].wave));
        borrow_tracker::before_wave(
            members.clone().map(|at| &steps[at]),
            &plan.get().world().storage,
        );
        let run_if = |pinned: bool, at: usize| {
            if steps[at].system.pinned == pinned {
                // SAFETY: the steps are of one wave. `by_wave` names each once and `fork_join` runs
                // each job once, so none is bound twice. A pinned step is bound only on this thread.
                run(BoundStep { is_alone: false, ..unsafe { plan.get().bind(at..at + 1) } });
            }
        };
        let mut here = || members.clone().for_each(|at| run_if(true, at));
        let job = |nth| members.clone().skip(nth).take(1).for_each(|at| run_if(false, at));
        fork_join(members.len(), &mut here, &job);
        borrow_tracker::after(members.map(|at| steps[at].system), &plan.get().world().storage);
    }
}

/// A plan or a step that this file shows to other threads, each of which binds its own part.
struct AcrossThreads<T>(T);

impl<T> AcrossThreads<T> {
    /// A closure that named the field would capture only the field.
    fn get(&self) -> &T {
        &self.0
    }
}

// SAFETY: states and components are `Send`, as are the resources of a step that isn't pinned, and
// only such steps are bound on other threads. Steps of one wave have no conflict (1).
unsafe impl Sync for AcrossThreads<BoundPlan<'_>> {}
// SAFETY: a system that can be spread isn't pinned, and writes only its own rows and the state of
// its own chunk. Each tile has rows that no other has, and one chunk is on one thread at a time.
unsafe impl Sync for AcrossThreads<&BoundStep<'_>> {}

/// # Safety
///
/// The step fits the world and the plan's `state` (1). The caller has the step's state to itself,
/// and as much of the world as the phase says.
#[inline(always)]
unsafe fn run_step_phase(
    step: &Step,
    state: *mut u8,
    world: WorldCell<'_>,
    phase: Phase,
    report: &mut Report,
) {
    if let Some(run_phase) = step.system.run_phase {
        report.system = step.system.declaration.name;
        // SAFETY: the step's state is at its offset, and the caller has the rights that this asks for.
        unsafe { run_phase(state.add(step.offset), world, phase, report) };
    }
}

/// A step that may run now, with any others that are fused to it.
pub struct BoundStep<'a> {
    world: WorldCell<'a>,
    /// The state of the whole plan.
    state: *mut u8,
    steps: &'a [Step],
    position: usize,
    has_open_journals: bool,
    /// Whether no other step can be running, so that the borrow tracker can check each call.
    is_alone: bool,
}

impl<'a> BoundStep<'a> {
    /// The first step, which is the only one unless they are fused.
    #[inline(always)]
    pub fn step(&self) -> &'a Step {
        &self.steps[0]
    }

    pub fn steps(&self) -> &'a [Step] {
        self.steps
    }

    /// The position of the first step in its plan.
    pub fn position(&self) -> usize {
        self.position
    }

    #[inline(always)]
    pub fn world(&self) -> &Core {
        // SAFETY: only an exclusive system borrows the core mutably. It has a wave to itself (1),
        // and is called only while its step is borrowed mutably.
        unsafe { self.world.core() }
    }

    /// Passes `call` the first step's state and its world, between the borrow tracker's checks.
    #[inline]
    pub(super) fn enter<R>(&self, call: impl FnOnce(*mut u8, WorldCell<'a>) -> R) -> R {
        self.assert_ready();
        let systems = self.steps.iter().map(|step| step.system).filter(|_| self.is_alone);
        borrow_tracker::before(systems.clone(), &self.world().storage);
        let output = call(self.state.wrapping_add(self.step().offset), self.world);
        borrow_tracker::after(systems, &self.world().storage);
        output
    }

    /// Upholds invariant 4. A system that watches is never fused.
    #[inline(always)]
    fn assert_ready(&self) {
        assert!(self.has_open_journals || !self.step().system.flags.watches);
    }

    /// Calls the system once, or for all of its entities.
    #[inline]
    pub fn call(&mut self) -> Failed {
        let step = self.step();
        let run = step.system.run[usize::from(self.world().tuned())];
        // SAFETY: the step may borrow its state and what it declares (3, 4), and the settings
        // choose the tuned kernel only on a processor that has its instructions.
        self.enter(|state, world| unsafe { run(state, world, &step.whole) })
    }

    /// The answer of a condition, or `None` for any other system.
    pub fn test(&mut self) -> Option<bool> {
        let test = self.step().system.test?;
        // SAFETY: the step may borrow its state and what it declares (3, 4).
        Some(self.enter(|state, world| unsafe { test(state, world) }))
    }

    /// Gives `found` the index of each entity that the `nth` step matches. It returns `None` unless
    /// that step is a per-entity system.
    pub fn for_each_match(&self, nth: usize, found: &mut dyn FnMut(u32)) -> Option<()> {
        self.assert_ready();
        self.steps[nth].for_each_match.map(|for_each_match| for_each_match(self.world(), found))
    }

    /// For a step with a backlog: the entity, if it is alive and meets the system's condition.
    /// `Added` and `Changed` count as `With`.
    pub fn find(&mut self, entity: Entity) -> Option<MatchedEntity<'_, 'a>> {
        let (storage, access) = (&self.world().storage, self.step().system.access);
        let at = storage.slots.find(entity).filter(|&at| holds(access, storage, at))?;
        Some(MatchedEntity { step: self, at })
    }

    /// For a step that is addressed: the entity, if it is alive and matches all of the system's terms and filters.
    pub fn find_match(&mut self, entity: Entity) -> Option<MatchedEntity<'_, 'a>> {
        self.assert_ready();
        let (storage, matches) = (&self.world().storage, self.step().per_entity_calls?.matches);
        let at = storage.slots.find(entity).filter(|&at| matches(storage, at))?;
        Some(MatchedEntity { step: self, at })
    }

    /// Has the system's readers pass over what expires. `listed` has each watched component that
    /// expires, with the stamp up to which its changes have been listed for the system.
    pub fn pass_over(&mut self, listed: &mut [(usize, u64)], when: PassOver, report: &mut Report) {
        // The lists that are opened here are not those of a run (4).
        self.has_open_journals = false;
        for &(component, stamp) in &*listed {
            let (journal, dirty) = self.journal(component);
            journal.open(dirty, stamp);
        }
        self.run_phase(Phase::HeldBack(when), report);
        for (component, stamp) in listed {
            let journal = self.journal(*component).0;
            *stamp = journal.now();
            journal.trim_removals();
        }
    }

    /// Lists the changes that the system has yet to see, and readies its parameters for a run.
    /// `seen` has each component that the system watches, with the last stamp that it saw.
    /// `scratch` is memory to reuse.
    pub fn begin(
        &mut self,
        seen: &[(usize, u64)],
        scratch: &mut Vec<u32>,
        allowance: Allowance,
        report: &mut Report,
    ) {
        let system = self.step().system;
        if system.flags.watches {
            for_each_watched(system.access, &mut |component| {
                assert!(seen.iter().any(|&(other, _)| other == component));
            });
            scratch.clear();
            for &(component, stamp) in seen {
                let (journal, dirty) = self.journal(component);
                journal.open(dirty, stamp);
                scratch.extend(&journal.changed);
            }
            if seen.len() > 1 {
                scratch.sort_unstable();
                scratch.dedup();
            }
            for &(component, _) in seen {
                self.journal(component).0.all_watched.clone_from(scratch);
            }
            self.has_open_journals = true;
        }
        self.run_phase(Phase::BeforeRun(allowance), report);
    }

    /// Sends the events of a run, and moves `seen` on past the system's own writes.
    pub fn end(&mut self, seen: &mut [(usize, u64)]) {
        self.run_phase(Phase::AfterRun, &mut Report::default());
        self.has_open_journals = false;
        for (component, stamp) in seen {
            let (journal, dirty) = self.journal(*component);
            journal.trim_removals();
            *stamp = journal.catch_up(dirty);
        }
    }

    fn run_phase(&mut self, phase: Phase, report: &mut Report) {
        for step in self.steps {
            // SAFETY: these phases need only what the step declares, which it may borrow (3).
            unsafe { run_step_phase(step, self.state, self.world, phase, report) };
        }
    }

    /// The journal of a component that the system watches, and its marks of writes.
    fn journal(&mut self, component: usize) -> (&mut Journal, &Dirty) {
        let mut is_watched = false;
        for_each_watched(self.step().system.access, &mut |other| is_watched |= other == component);
        assert!(is_watched);
        let tracker = self.world().storage.stores[component].tracker();
        // SAFETY: the plan counts a watcher as a writer of the component, so no other step of the
        // wave reaches the journal (1). This step is borrowed mutably, so its system isn't running.
        (unsafe { &mut *tracker.journal.get() }, &tracker.dirty)
    }

    /// Cuts the steps' rows into tiles of at most `tile_blocks` blocks, and passes each tile to
    /// `visit`. It uses other threads if `threading` and the `expected` cost call for them, and
    /// returns the time spent on all threads. It panics unless every step can be spread.
    pub fn for_each_tile(
        &mut self,
        tile_blocks: usize,
        threading: Threading,
        expected: Option<Nanos>,
        visit: &(impl Fn(Tile<'_>) + Shareable),
    ) -> Nanos {
        let (steps, storage) = (self.steps, &self.world().storage);
        assert!(steps.iter().all(|step| step.system.spreads()));
        let candidates =
            |word| match steps {
                [step] => (step.system.candidates)(storage, word),
                _ => Candidates::Tables(steps.iter().fold(0, |tables, step| {
                    tables | (step.system.candidates)(storage, word).tables()
                })),
            };
        let extent = Extent { storage, candidates: &candidates };
        let mut prepare = |chunks| {
            for (step, prepare) in steps.iter().filter_map(|it| Some((it, it.system.spreading?))) {
                // SAFETY: the step has its state to itself (3), and `spread` calls this while no
                // chunk is running.
                unsafe { prepare(self.state.add(step.offset), chunks) };
            }
        };
        let bound = AcrossThreads(&*self);
        let run_chunk = |chunk: usize, blocks: Range<usize>| {
            extent.cut(blocks, tile_blocks, &mut |span| {
                visit(Tile { bound: bound.get(), chunk, span })
            });
        };
        self.enter(|_, _| spread(threading, extent.blocks(), expected, &mut prepare, &run_chunk))
    }
}

/// Visits the index of each component whose changes `access` asks for.
pub fn for_each_watched(access: &Access, visit: &mut impl FnMut(usize)) {
    walk(access, &mut |node| {
        if let Access::Component { member, mode: Mode::Watch, .. } = node {
            visit(member.index());
        }
    });
}

/// A live entity that meets the condition of a step.
pub struct MatchedEntity<'s, 'a> {
    step: &'s mut BoundStep<'a>,
    at: Location,
}

impl MatchedEntity<'_, '_> {
    pub fn world(&self) -> &Core {
        self.step.world()
    }

    /// Calls the system for this entity. It panics unless the step has a backlog or is addressed.
    pub fn call(self) -> Failed {
        let run =
            self.step.step().per_entity_calls.expect("the step takes entities one by one").run;
        // SAFETY: the step may borrow its state and what it declares (3, 4). The step has been
        // borrowed since `find`, so the entity is still at this location and meets the condition.
        self.step.enter(|state, world| unsafe { run(state, world, self.at) })
    }
}

/// Rows that no other tile has, of one step or of several fused ones.
pub struct Tile<'a> {
    bound: &'a BoundStep<'a>,
    chunk: usize,
    span: Span,
}

impl<'a> Tile<'a> {
    /// The systems of a tile aren't exclusive, so the world can be read while they run.
    pub fn world(&self) -> &'a Core {
        self.bound.world()
    }

    /// The number of the tile's chunk. The rows of a lower chunk come earlier.
    pub fn chunk(&self) -> usize {
        self.chunk
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// Calls the system of the `nth` step for the tile's rows.
    pub fn call(&mut self, nth: usize) -> Failed {
        let BoundStep { world, state, steps, .. } = *self.bound;
        let step = &steps[nth];
        let run = step.system.run[usize::from(self.world().tuned())];
        let job =
            Job { chunk: self.chunk, bounds: SweepBounds { span: self.span, ..step.whole.bounds } };
        // SAFETY: the step may borrow what it declares (3, 4). Other tiles have other rows, and
        // those that run meanwhile have other chunks, whose states `for_each_tile` has prepared.
        // Fused systems reach only the entity in hand, and take this tile one at a time.
        unsafe { run(state.add(step.offset), world, &job) }
    }
}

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

/// Whether a world is in some state, and with which value.
type StateTest<S> = fn(&World<S>) -> StateValue;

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

/// Runs a stage on one thread, as direct calls on typed state.
///
/// A stage's tree of states calls [`call`](Self::call) for each of its systems in order. Once that is
/// inlined, the tests of the constant plan fold away, and leave one call for each system. Whatever
/// needs more than a call goes to the [`StageExecutor`].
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
            self.is_tuned = plan.world().tuned();
            plan.assert_none_lent(at);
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
