//! Prefetching a later tile of a fused pass while the systems work on the current tile.
//!
//! A system touches a few short arrays in each block of a split component, which the processor
//! doesn't recognise as a stream. Only the optimiser knows which fields the systems touch, so every
//! field is prefetched. Prefetching loses time where most fields are unused, so each pass times its
//! first tiles with and without prefetching.

use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::meta::{Access, Mode, walk};
use crate::raw::{Span, Step, Storage};
use crate::threads::timed;

/// A world with no more entities than this is taken to be in the last-level cache.
pub const CACHED: usize = 100_000;
/// The processor follows a split column with rows of this many bytes unaided, as it does a whole one.
const STREAMED_ROW_BYTES: usize = 8;
/// How many tiles ahead of the current one the prefetched tile is.
const DISTANCE: usize = 2;
/// The tiles in one timed trial.
const TRIAL: usize = 16;
/// The number of trials, which alternate between prefetching and not.
const TRIALS: usize = 6;
/// Components past this many aren't prefetched.
const MOST_COMPONENTS: usize = 16;

pub struct Prefetcher {
    components: [usize; MOST_COMPONENTS],
    len: usize,
    /// How many tiles have been timed, on all threads.
    timed: AtomicUsize,
    /// The nanoseconds of the trials without prefetching, and of the trials with prefetching.
    spent: [AtomicUsize; 2],
}

impl Prefetcher {
    /// A prefetcher for a pass of these steps, if prefetching could save time.
    pub fn new(storage: &Storage, steps: &[Step]) -> Option<Self> {
        if !cfg!(target_arch = "x86_64") || steps.len() < 2 || storage.slots().live() <= CACHED {
            return None;
        }
        let (mut components, mut len) = ([0; MOST_COMPONENTS], 0);
        for step in steps {
            walk(step.system().access(), &mut |node| {
                if let Access::Component { member, mode: Mode::Read | Mode::Write, .. } = node
                    && !components[..len].contains(&member.index())
                    && len < MOST_COMPONENTS
                {
                    (components[len], len) = (member.index(), len + 1);
                }
            });
        }
        let is_scattered = |&component: &usize| {
            let info = storage.stores()[component].info();
            info.split && info.row_bytes > STREAMED_ROW_BYTES
        };
        let prefetcher =
            Self { components, len, timed: AtomicUsize::new(0), spent: Default::default() };
        components[..len].iter().any(is_scattered).then_some(prefetcher)
    }

    /// Calls `run` for each of `steps` steps on a tile. A share of a later tile is prefetched
    /// before each call, so that the loads overlap the systems' work.
    pub fn run_tile(
        &self,
        storage: &Storage,
        span: Span,
        steps: usize,
        run: &mut dyn FnMut(usize),
    ) {
        let trial = self.timed.load(Relaxed) / TRIAL;
        let [without, with] = self.spent.each_ref().map(|spent| spent.load(Relaxed));
        // The first tiles may be in the cache where the later ones aren't, so a near tie prefetches.
        let is_on = if trial < TRIALS { trial % 2 == 1 } else { with - with / 4 < without };
        let later = span.ahead(DISTANCE).filter(|_| is_on);
        let mut work = || {
            for nth in 0..steps {
                if let Some((table, rows)) = &later {
                    self.prefetch(storage, *table, rows.clone(), (nth, steps));
                }
                run(nth);
            }
        };
        if trial < TRIALS {
            self.timed.fetch_add(1, Relaxed);
            self.spent[trial % 2].fetch_add(timed(work) as usize, Relaxed);
        } else {
            work();
        }
    }

    fn prefetch(&self, storage: &Storage, table: usize, rows: Range<usize>, share: (usize, usize)) {
        for &component in &self.components[..self.len] {
            storage.stores()[component].prefetch(table, rows.clone(), share);
        }
    }
}
