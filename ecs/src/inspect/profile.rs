//! What each system has cost.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;

use super::profiler::ClockProfiler;
use crate::raw::{Plan, Step};
use crate::schedule::{Schedule, StepTotals};

/// What each system has cost since [profiling](Schedule::set_profiling) was switched on.
/// It displays as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// Every system and condition, in the order of the list. Empty while profiling is off.
    pub systems: Vec<SystemProfile>,
}

/// One row of a [`Profile`]. Times are by the [world's clock](crate::World::set_clock).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemProfile {
    /// The name of its stage.
    pub stage: &'static str,
    /// The system's name.
    pub name: &'static str,
    /// How often it ran.
    pub runs: u64,
    /// From the start to the end of each run, summed.
    pub time: Duration,
    /// Its slowest run.
    pub longest: Duration,
    /// The time that applying its commands took, summed. It is no part of `time`.
    pub commands: Duration,
    /// The entities of its last run: those that a per-entity system was called for, or those
    /// that match the largest `Query` of another, leaving out queries that ask for changes.
    pub entities: Option<usize>,
    /// The loop of its last run, for a per-entity system.
    pub kernel: Option<KernelUsed>,
    /// The most threads that shared one run.
    pub threads: usize,
}

/// The build of the loop that a per-entity system ran in. Whether the compiler could vectorise
/// the system within it is another matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KernelUsed {
    /// What the program was compiled for.
    Portable,
    /// The one for AVX2, chosen at run time.
    Avx2,
    /// WebAssembly, compiled with `simd128`.
    Simd128,
    /// None: a budget has it visit entities one by one.
    OneByOne,
}

impl SystemProfile {
    /// The time of an average run.
    #[inline]
    pub fn mean(&self) -> Duration {
        Duration::from_nanos_u128(self.time.as_nanos() / u128::from(self.runs.max(1)))
    }
}

impl fmt::Display for KernelUsed {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Simd128 => "simd128",
            Self::OneByOne => "one by one",
        })
    }
}

impl<P: Plan> Schedule<P> {
    /// Starts a new [`Profile`] with the next tick, or stops profiling. It is off at first.
    ///
    /// ```
    /// # use ecs::prelude::*;
    /// # #[derive(Component)] struct Health(i32);
    /// # #[derive(Schema)] #[schema(components(Health))] struct Game;
    /// # #[system] fn heal(hp: &mut Health) { hp.0 += 1 }
    /// # schedule! { Tick for Game { update: [heal] } }
    /// let (mut tick, mut world) = (Tick::new(), World::<Game>::new());
    /// world.spawn(Health(1));
    /// tick.set_profiling(true);
    /// tick.run(&mut world)?;
    /// assert_eq!(tick.profile().systems[0].entities, Some(1));
    /// println!("{}", tick.profile());
    /// # Ok::<(), ecs::Error>(())
    /// ```
    pub fn set_profiling(&mut self, on: bool) {
        self.executor.instruments.profiler =
            on.then(|| Box::new(ClockProfiler::new(P::STEPS.len())) as _);
    }

    /// What each system has cost since [`set_profiling(true)`](Self::set_profiling).
    pub fn profile(&self) -> Profile {
        let Some(profiler) = &self.executor.instruments.profiler else { return Profile::default() };
        let stages = P::STAGES.iter().zip(P::STAGE_NAMES);
        let steps =
            stages.flat_map(|(stage, &name)| stage.steps().clone().map(move |at| (name, at)));
        let rows = steps.map(|(stage, at)| {
            let step = &P::STEPS[at];
            let StepTotals { runs, time, longest, commands, threads, entities, was_tuned } =
                profiler.totals(at);
            let kernel =
                (runs != 0 && step.system().per_entity()).then(|| kernel_used(step, was_tuned));
            let name = step.system().declaration().name;
            SystemProfile { stage, name, runs, time, longest, commands, entities, kernel, threads }
        });
        Profile { systems: rows.collect() }
    }
}

#[inline]
fn kernel_used(step: &Step, was_tuned: bool) -> KernelUsed {
    if step.has_backlog() {
        KernelUsed::OneByOne
    } else if was_tuned && step.system().has_tuned_build() {
        KernelUsed::Avx2
    } else if cfg!(all(target_family = "wasm", target_feature = "simd128")) {
        KernelUsed::Simd128
    } else {
        KernelUsed::Portable
    }
}
