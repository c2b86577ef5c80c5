//! [`DesyncFinder`]: the first tick and system at which two runs part.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt::{self, Display};
use core::ops::DerefMut;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;

use super::diff::Diff;
use super::stepper::{Stepped, TickCursor};
use crate::error::Error;
use crate::raw::{Kernel, Plan, World};
use crate::schedule::Schedule;
use crate::threads::Threading;

/// How often a tick that differed on threads is stepped through, in search of the system.
const REPLAYS: usize = 8;

type Inputs<'a, S> = Box<dyn FnMut(u64, &mut World<S>) + 'a>;

/// Runs two worlds that should agree side by side, and finds where they first differ. It is for
/// tests. Feature `serde`.
///
/// It takes a [diff](World::diff) after every system, and after every system's commands. Each world
/// gets a clock that moves by the same length in every tick.
///
/// ```
/// # use ecs::prelude::*;
/// use ecs::inspect::DesyncFinder;
/// use std::sync::atomic::{AtomicU32, Ordering};
///
/// #[derive(Component, Debug)]
/// struct Loot { gold: u32 }
/// # #[derive(Schema)] #[schema(components(Loot))] struct Game;
///
/// #[system]
/// fn roll(loot: &mut Loot) {
///     static ROLLS: AtomicU32 = AtomicU32::new(0);
///     loot.gold = ROLLS.fetch_add(1, Ordering::Relaxed);
/// }
/// schedule! { Tick for Game { update: [roll] } }
///
/// let game = || {
///     let mut world = World::<Game>::new();
///     world.spawn(Loot { gold: 0 });
///     (Tick::new(), world)
/// };
/// let desync = DesyncFinder::new(game(), game()).run(100)?.unwrap();
/// assert_eq!(desync.to_string(), "the runs part in tick 1, at system `roll`:\n0v1 Loot.gold: 0 -> 1\n");
/// # Ok::<(), ecs::Error>(())
/// ```
pub struct DesyncFinder<'a, P: Plan> {
    runs: [Contender<P>; 2],
    inputs: Inputs<'a, P::Schema>,
    tick_length: Duration,
    /// Whether whole ticks run first, so that systems overlap and fuse as they do in the program.
    runs_whole_ticks: bool,
    rollback: u64,
    snapshots: Option<Snapshots<P>>,
}

/// Where two runs first differ. It displays as a sentence and the diff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Desync {
    /// The tick, counted from 1. It is 0 if the worlds differed from the start.
    pub tick: u64,
    /// The system or condition after which they differ. It is `None` if they differed before the
    /// tick's first system, or only when systems overlapped.
    pub system: Option<Stepped>,
    /// What differs at that moment. It is never empty, and its first difference names an entity or a
    /// resource, and the field.
    pub diff: Diff,
}

struct Contender<P: Plan> {
    schedule: P,
    world: World<P::Schema>,
    /// What the world's clock reads, in ticks.
    clock: Arc<AtomicU64>,
    /// Whether a system that is stepped is spread over threads.
    spreads: bool,
}

type Snapshot<P> = (P, World<<P as Plan>::Schema>);

/// The functions that need `Clone`, which only some settings ask for.
struct Snapshots<P: Plan> {
    take: fn(&Contender<P>) -> Snapshot<P>,
    restore: fn(&mut Contender<P>, &Snapshot<P>),
}

impl<'a, P: Plan + DerefMut<Target = Schedule<P>>> DesyncFinder<'a, P> {
    /// A finder for two runs, each a schedule and its world.
    pub fn new(first: (P, World<P::Schema>), second: (P, World<P::Schema>)) -> Self {
        Self {
            runs: [first, second].map(|(schedule, world)| Contender {
                schedule,
                world,
                clock: Arc::default(),
                spreads: false,
            }),
            inputs: Box::new(|_, _| {}),
            tick_length: Duration::from_secs(1) / 60,
            runs_whole_ticks: false,
            rollback: 0,
            snapshots: None,
        }
    }

    /// Runs each world with a threading of its own. Ticks then run whole, and one that differs is
    /// rolled back and stepped through, so the world and the schedule must be `Clone`.
    #[must_use]
    pub fn threading(mut self, first: Threading, second: Threading) -> Self
    where
        P: Clone,
    {
        for (run, threading) in self.runs.iter_mut().zip([first, second]) {
            run.world.set_threading(threading);
            run.spreads = threading != Threading::Single;
        }
        Self { runs_whole_ticks: true, ..self.with_snapshots() }
    }

    /// Runs each world with a kernel of its own.
    #[must_use]
    pub fn kernels(mut self, first: Kernel, second: Kernel) -> Self {
        self.runs[0].world.set_kernel(first);
        self.runs[1].world.set_kernel(second);
        self
    }

    /// Before each tick, has the second world run this many ticks ahead and then roll back. That
    /// finds state which a snapshot leaves out.
    #[must_use]
    pub fn rollback(self, ticks: u64) -> Self
    where
        P: Clone,
    {
        Self { rollback: ticks, ..self.with_snapshots() }
    }

    /// Calls `give` on each world before each run of a tick, with the tick's number.
    #[must_use]
    pub fn inputs(self, give: impl FnMut(u64, &mut World<P::Schema>) + 'a) -> Self {
        Self { inputs: Box::new(give), ..self }
    }

    /// Sets how far the clocks move in a tick, which is at first a sixtieth of a second.
    #[must_use]
    pub fn tick_length(self, length: Duration) -> Self {
        Self { tick_length: length, ..self }
    }

    fn with_snapshots(self) -> Self
    where
        P: Clone,
    {
        let snapshots = Snapshots {
            take: |run: &Contender<P>| (run.schedule.clone(), run.world.clone()),
            restore: |run, (schedule, world)| {
                run.world.clone_from(world);
                run.schedule.clone_from(schedule);
            },
        };
        Self { snapshots: Some(snapshots), ..self }
    }

    /// Runs this many ticks, and gives the first desync, or `None` if the worlds always agreed.
    ///
    /// # Errors
    ///
    /// The error of a tick that failed while the worlds still agreed.
    pub fn run(mut self, ticks: u64) -> Result<Option<Desync>, Error> {
        for Contender { world, clock, .. } in &mut self.runs {
            let (clock, length) = (clock.clone(), self.tick_length.as_nanos());
            world.set_clock(move || {
                Duration::from_nanos_u128(length * u128::from(clock.load(Relaxed)))
            });
        }
        let mut found = self.compare(0, None);
        for tick in 1..=ticks {
            if found.is_some() {
                break;
            }
            self.run_ahead(tick);
            found = if self.runs_whole_ticks {
                self.run_whole(tick)?
            } else {
                self.step_through(tick)?
            };
        }
        Ok(found)
    }

    fn compare(&self, tick: u64, system: Option<Stepped>) -> Option<Desync> {
        let diff = self.runs[0].world.diff(&self.runs[1].world);
        (!diff.is_empty()).then_some(Desync { tick, system, diff })
    }

    fn run_ahead(&mut self, tick: u64) {
        let Some(snapshots) = self.snapshots.as_ref().filter(|_| self.rollback != 0) else {
            return;
        };
        let run = &mut self.runs[1];
        let snapshot = (snapshots.take)(run);
        for ahead in (tick..).take(self.rollback as usize) {
            run.prepare(ahead, &mut self.inputs);
            // A tick that fails will fail again when its turn comes.
            let _ = run.schedule.run(&mut run.world);
        }
        (snapshots.restore)(run, &snapshot);
    }

    fn run_whole(&mut self, tick: u64) -> Result<Option<Desync>, Error> {
        let &Snapshots { take, restore } = self.snapshots.as_ref().expect("`threading` set them");
        let before = self.runs.each_ref().map(take);
        let [first, second] = self.runs.each_mut().map(|run| {
            run.prepare(tick, &mut self.inputs);
            run.schedule.run(&mut run.world)
        });
        let Some(at_the_end) = self.compare(tick, None) else {
            return first.and(second).map(|()| None);
        };
        for _ in 0..REPLAYS {
            self.runs.iter_mut().zip(&before).for_each(|(run, snapshot)| restore(run, snapshot));
            if let Ok(Some(desync)) = self.step_through(tick) {
                return Ok(Some(desync));
            }
        }
        Ok(Some(at_the_end))
    }

    fn step_through(&mut self, tick: u64) -> Result<Option<Desync>, Error> {
        self.runs.iter_mut().for_each(|run| run.prepare(tick, &mut self.inputs));
        if let Some(desync) = self.compare(tick, None) {
            return Ok(Some(desync));
        }
        let start = |run: &mut Contender<P>| {
            TickCursor::start(&mut run.schedule, &mut run.world).map(|it| it.spreading(run.spreads))
        };
        let mut cursors = [start(&mut self.runs[0])?, start(&mut self.runs[1])?];
        let mut previous: Option<Stepped> = None;
        loop {
            let steps = [0, 1].map(|side| self.runs[side].step(&mut cursors[side]));
            match steps {
                [Ok(Some(ours)), Ok(Some(theirs))] if ours.order() == theirs.order() => {
                    if let Some(desync) = self.compare(tick, Some(ours)) {
                        return Ok(Some(desync));
                    }
                    previous = Some(ours);
                }
                // The tick is over, or the runs have taken different turns and can only be compared at its end.
                steps => {
                    let taken =
                        steps.iter().flatten().flatten().min_by_key(|it| it.order()).copied();
                    let culprit =
                        previous.filter(|it| it.system.is_condition()).or(taken).or(previous);
                    let mut outcome = Ok(None);
                    for (side, mut step) in steps.into_iter().enumerate() {
                        while let Ok(Some(_)) = step {
                            step = self.runs[side].step(&mut cursors[side]);
                        }
                        outcome = outcome.and(step.map(|_| None));
                    }
                    return self.compare(tick, culprit).map_or(outcome, |desync| Ok(Some(desync)));
                }
            }
        }
    }
}

impl<P: Plan + DerefMut<Target = Schedule<P>>> Contender<P> {
    fn prepare(&mut self, tick: u64, inputs: &mut Inputs<'_, P::Schema>) {
        self.clock.store(tick, Relaxed);
        inputs(tick, &mut self.world);
    }

    fn step(&mut self, cursor: &mut TickCursor) -> Result<Option<Stepped>, Error> {
        cursor.step(&mut self.schedule, &mut self.world)
    }
}

impl Stepped {
    fn order(&self) -> (usize, bool) {
        (self.position, self.is_commands)
    }
}

impl Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, system, diff } = self;
        match system {
            None if *tick == 0 => write!(f, "the worlds differ from the start:\n{diff}"),
            None => write!(
                f,
                "the runs part in tick {tick}, in its inputs or where systems overlap:\n{diff}"
            ),
            Some(Stepped { system, is_commands, .. }) => {
                let what = match (is_commands, system.is_condition()) {
                    (true, _) => "the commands of system",
                    (false, true) => "condition",
                    (false, false) => "system",
                };
                write!(f, "the runs part in tick {tick}, at {what} `{}`:\n{diff}", system.name())
            }
        }
    }
}

impl<P: Plan> fmt::Debug for DesyncFinder<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DesyncFinder").field("schedule", &P::NAME).finish_non_exhaustive()
    }
}
