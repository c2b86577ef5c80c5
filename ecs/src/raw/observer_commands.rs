//! Holding the commands of observers back until their change is made, and then applying them.

use alloc::vec::Vec;
use core::{mem, ptr};

use super::observer::{Observer, PendingRun, any_defers};
use super::observers::listed;
use super::schema::Schema;
use super::world::World;
use crate::error::{Error, Skipped};
use crate::meta::any;
use crate::progress::{Report, WorldPhase};

/// How many runs of observers may follow one another, each caused by a command of the last.
const LONGEST_CHAIN: usize = 1 << 16;

fn nth<S: Schema>(position: usize) -> &'static Observer {
    S::OBSERVERS.iter().copied().flatten().nth(position).expect("the observer is listed")
}

/// A change that is under way. If it ends early, the commands of its observers are discarded.
struct Hold<'w, S: Schema> {
    world: &'w mut World<S>,
    /// The run whose commands are being applied.
    current: Option<PendingRun>,
}

impl<S: Schema> Drop for Hold<'_, S> {
    #[inline]
    fn drop(&mut self) {
        let queue = &mut self.world.core.observers;
        queue.is_holding = false;
        queue.chain.clear();
        if self.current.is_some() || !queue.pending.is_empty() {
            self.discard();
        }
    }
}

impl<S: Schema> Hold<'_, S> {
    /// Applies the pending commands depth first: those of one run, and then those of the runs that it caused.
    fn apply(&mut self, skipped: &mut Vec<Skipped>) {
        let (mut report, mut turned) = (Report::default(), 0);
        loop {
            let queue = &mut self.world.core.observers;
            queue.pending[turned..].reverse();
            let Some(run) = queue.pending.pop() else { break };
            turned = queue.pending.len();
            queue.chain.truncate(run.depth);
            queue.chain.push(run.observer);
            let (observer, run) = (nth::<S>(run.observer), self.current.insert(run));
            if run.depth >= LONGEST_CHAIN {
                // The start of a chain may lead into its cycle, and be no part of it.
                let cycle = &queue.chain[LONGEST_CHAIN / 2..];
                let names =
                    listed::<S>().filter(|(at, _)| cycle.contains(at)).map(|(_, it)| it.name);
                let error = Error::EndlessChain { observers: names.collect() };
                self.world.core.state.observer_error.get_or_insert(error);
                break;
            }
            report.system = observer.name;
            // SAFETY: the observer is of this schema, and made the state.
            unsafe {
                (observer.run_phase)(
                    ptr::from_mut(self.world).cast(),
                    &mut run.state,
                    WorldPhase::Apply,
                    &mut report,
                )
            };
            if let Some(run) = self.current.take() {
                self.world.core.observers.recycle(run.observer, run.state);
            }
        }
        skipped.append(&mut report.skipped);
    }

    #[cold]
    fn discard(&mut self) {
        let pending = mem::take(&mut self.world.core.observers.pending);
        for mut run in self.current.take().into_iter().chain(pending) {
            let (world, report) = (ptr::from_mut(self.world).cast(), &mut Report::default());
            // SAFETY: the observer is of this schema, and made the state.
            unsafe {
                (nth::<S>(run.observer).run_phase)(
                    world,
                    &mut run.state,
                    WorldPhase::Discard,
                    report,
                )
            };
        }
    }
}

impl<S: Schema> World<S> {
    /// Makes a change, and then applies the commands that its observers gave. Within `change`, no
    /// observer adds, moves or removes a row or a link.
    #[inline(always)]
    pub(crate) fn observed<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        self.observed_for(None, change)
    }

    /// As [`observed`](Self::observed). Commands that are skipped are added to `skipped`, or else take
    /// the place of the world's own list.
    #[inline(always)]
    pub(crate) fn observed_for<R>(
        &mut self,
        skipped: Option<&mut Vec<Skipped>>,
        change: impl FnOnce(&mut Self) -> R,
    ) -> R {
        if const { !any_defers(S::OBSERVERS) } || self.core.observers.is_holding {
            return change(self);
        }
        self.core.observers.is_holding = true;
        let mut hold = Hold { world: self, current: None };
        let result = change(hold.world);
        if !hold.world.core.observers.pending.is_empty() {
            let mut own = Vec::new();
            let is_direct = skipped.is_none();
            hold.apply(skipped.unwrap_or(&mut own));
            if is_direct {
                hold.world.core.state.skipped = own;
            }
        }
        result
    }

    /// Takes the first error that an observer has returned, or the error of a chain of observers that
    /// didn't end. Unless it is taken here, the next stage of a schedule ends with that error.
    #[inline]
    pub fn take_observer_error(&mut self) -> Option<Error> {
        if const { any!(module in S::OBSERVERS => !module.is_empty()) } {
            self.core.state.observer_error.take()
        } else {
            None
        }
    }
}
