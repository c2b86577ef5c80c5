//! A fork and join on a rayon pool that never waits for the pool.
//!
//! rayon's own joins wait for every job that they spawned, and run any job of the pool meanwhile.
//! Here a caller lists its [`Fork`] with a [`Team`] and spawns helpers, which own only the team.
//! It waits for the helpers that have entered its fork, and one that starts later finds it gone.
//!
//! Invariants:
//! 1. A fork that is listed is alive. `share` unlists it before it returns, and never unwinds sooner.
//! 2. A fork stays listed while its count of helpers is above zero.
//! 3. A fork's parent outlives it, and has the same team.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::Cell;
use core::panic::AssertUnwindSafe;
use core::ptr;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::threads::Lock;

type SharedJob<'a> = &'a (dyn Fn(usize) + Sync);

/// How long a caller spins for the last jobs, since waking from sleep takes as long.
const SPIN: Duration = Duration::from_micros(100);

std::thread_local! {
    /// The team is kept from fork to fork, so that the helpers in a busy pool's queue don't pile up.
    static OWN_TEAM: Arc<Team> = Arc::default();
    /// The innermost fork whose work this thread is doing.
    static CURRENT: Cell<ForkPointer> = const { Cell::new(ForkPointer(ptr::null())) };
}

/// Runs each of `jobs` jobs once, on the pool and on this thread, which does `here` first.
/// If any of them panics, no more start, and one panic resumes here after all have stopped.
///
/// This thread runs nothing but these jobs and those that they share in turn.
pub(super) fn share(jobs: usize, here: &mut dyn FnMut(), job: SharedJob<'_>) {
    let most_helpers = rayon_core::current_num_threads() - 1;
    if most_helpers == 0 {
        here();
        return (0..jobs).for_each(job);
    }
    let parent = CURRENT.get();
    // SAFETY: a fork is current only within its `attempt`, which borrows it.
    let team = match unsafe { parent.0.as_ref() } {
        Some(parent) => Arc::clone(parent.team),
        None => OWN_TEAM.try_with(Arc::clone).unwrap_or_default(),
    };
    let (next, panics) = Default::default();
    let fork = Fork { team: &team, parent, job, jobs, next, panics };
    fork.attempt(|| {
        for _ in 0..team.list(&fork, most_helpers) {
            let team = Arc::clone(&team);
            rayon_core::spawn(move || team.help());
        }
        here();
        fork.take_jobs();
    });
    team.join(fork.pointer());
    if let Some(payload) = fork.panics.with(core::mem::take).into_iter().next() {
        resume_unwind(payload);
    }
}

/// One call of [`share`].
struct Fork<'a> {
    team: &'a Arc<Team>,
    /// The fork whose work made this call, or null.
    parent: ForkPointer,
    job: SharedJob<'a>,
    jobs: usize,
    /// The first job that no thread has claimed.
    next: AtomicUsize,
    /// All panics are kept until the join, as dropping a payload may panic.
    panics: Lock<Vec<Box<dyn Any + Send>>>,
}

#[derive(Clone, Copy, PartialEq)]
struct ForkPointer(*const Fork<'static>);

// SAFETY: the pointer stands for a shared borrow of a fork, whose other fields are all `Sync`.
unsafe impl Send for ForkPointer {}

impl Fork<'_> {
    fn pointer(&self) -> ForkPointer {
        ForkPointer(ptr::from_ref(self).cast())
    }

    fn unclaimed(&self) -> usize {
        self.jobs.saturating_sub(self.next.load(Relaxed))
    }

    fn take_jobs(&self) {
        let claims = core::iter::repeat_with(|| self.next.fetch_add(1, Relaxed));
        claims.take_while(|&claim| claim < self.jobs).for_each(self.job);
    }

    /// Does some of this fork's work, and keeps any panic.
    fn attempt(&self, work: impl FnOnce()) {
        let outer = CURRENT.replace(self.pointer());
        if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
            self.next.store(self.jobs, Relaxed);
            self.panics.with(|panics| panics.push(payload));
        }
        CURRENT.set(outer);
    }

    fn descends_from(&self, ancestor: ForkPointer) -> bool {
        // SAFETY: a parent outlives its child (3).
        let parent = || unsafe { self.parent.0.as_ref() };
        self.parent == ancestor || parent().is_some_and(|parent| parent.descends_from(ancestor))
    }
}

/// A thread's outermost fork, the forks within that, and their helpers.
#[derive(Default)]
struct Team {
    roster: Mutex<Roster>,
    /// Counts the changes that a caller may be waiting for. It is written under the lock.
    changes: AtomicUsize,
    changed: Condvar,
}

#[derive(Default)]
struct Roster {
    /// Each fork, outer ones first, and how many helpers are in it.
    forks: Vec<(ForkPointer, usize)>,
    /// The helpers that were spawned and have yet to start.
    queued: usize,
    /// The callers that wait on `changed`. Notifying none would still be a system call.
    sleepers: usize,
}

impl Roster {
    fn forks(&self) -> impl Iterator<Item = &Fork<'_>> {
        // SAFETY: a listed fork is alive (1), and this borrow keeps the list as it is.
        self.forks.iter().map(|(fork, _)| unsafe { &*fork.0 })
    }

    fn position(&self, fork: ForkPointer) -> usize {
        self.forks.iter().position(|listed| listed.0 == fork).expect("the fork is listed")
    }
}

type Locked<'a> = MutexGuard<'a, Roster>;

impl Team {
    fn lock(&self) -> Locked<'_> {
        self.roster.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens a fork to helpers, and returns how many more of them the caller must spawn.
    fn list(&self, fork: &Fork<'_>, most_helpers: usize) -> usize {
        let mut roster = self.lock();
        roster.forks.push((fork.pointer(), 0));
        let wanted = roster.forks().map(Fork::unclaimed).sum::<usize>().min(most_helpers);
        let missing = wanted.saturating_sub(roster.queued);
        roster.queued += missing;
        self.announce(&roster);
        missing
    }

    /// What a helper does: the team's jobs, until none is unclaimed.
    fn help(&self) {
        let mut roster = self.lock();
        roster.queued -= 1;
        loop {
            let Some(at) = roster.forks().position(|fork| fork.unclaimed() != 0) else { return };
            roster = self.enter(roster, at);
        }
    }

    /// Takes jobs of the fork at this position, with the lock released meanwhile.
    fn enter<'a>(&'a self, mut roster: Locked<'a>, at: usize) -> Locked<'a> {
        roster.forks[at].1 += 1;
        let pointer = roster.forks[at].0;
        drop(roster);
        {
            // SAFETY: this thread counts as a helper until after this block, so the fork stays
            // listed (2) and alive (1).
            let fork = unsafe { &*pointer.0 };
            fork.attempt(|| fork.take_jobs());
        }
        let mut roster = self.lock();
        let at = roster.position(pointer);
        roster.forks[at].1 -= 1;
        if roster.forks[at].1 == 0 {
            self.announce(&roster);
        }
        roster
    }

    /// Waits for the helpers in a fork whose jobs are all claimed, and unlists it. Meanwhile it
    /// helps with the forks that those have made, which it would have to wait for anyway.
    fn join(&self, fork: ForkPointer) {
        let mut roster = self.lock();
        loop {
            let own = roster.position(fork);
            if roster.forks[own].1 == 0 {
                roster.forks.remove(own);
                return;
            }
            let inner = roster.forks().position(|it| it.unclaimed() != 0 && it.descends_from(fork));
            roster = match inner {
                Some(at) => self.enter(roster, at),
                None => self.wait(roster),
            };
        }
    }

    fn announce(&self, roster: &Roster) {
        self.changes.fetch_add(1, Relaxed);
        if roster.sleepers != 0 {
            self.changed.notify_all();
        }
    }

    /// Releases the lock until the next announcement.
    fn wait<'a>(&'a self, roster: Locked<'a>) -> Locked<'a> {
        let seen = self.changes.load(Relaxed);
        let is_quiet = || self.changes.load(Relaxed) == seen;
        drop(roster);
        let since = Instant::now();
        while is_quiet() && since.elapsed() < SPIN {
            core::hint::spin_loop();
        }
        let mut roster = self.lock();
        roster.sleepers += 1;
        let woken = self.changed.wait_while(roster, |_| is_quiet());
        let mut roster = woken.unwrap_or_else(PoisonError::into_inner);
        roster.sleepers -= 1;
        roster
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn helpers_that_never_start_do_not_pile_up() {
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (both_busy, done) = (std::sync::Barrier::new(2), std::sync::Barrier::new(2));
        let queued = pool.broadcast(|_| {
            both_busy.wait();
            (0..100).for_each(|_| share(8, &mut || {}, &|_| {}));
            let queued = OWN_TEAM.with(|team| team.lock().queued);
            done.wait();
            queued
        });
        assert_eq!(queued, [1, 1]);
    }
}
