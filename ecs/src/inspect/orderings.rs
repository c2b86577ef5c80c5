//! Why the plan runs one system of a stage before another.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::description::StageDescription;
use super::signature::Data;
use crate::meta::{MemberInfo, walk};
use crate::raw::{Step, borrowed, is_independent_of};

/// One system of a stage must end before another starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ordering {
    /// The earlier one's place in [`StageDescription::systems`].
    pub before: usize,
    /// The later one's.
    pub after: usize,
    /// Why; never empty.
    pub causes: Vec<Cause>,
}

/// A reason for an [`Ordering`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Both use this, and one of them writes it or watches its changes.
    Shares(Data),
    /// The earlier is a condition, and the later runs only if it gives this answer, or another
    /// condition in the same `||` is met.
    Condition(bool),
    /// Both spawn, and handles are given out in the order of the list.
    Handles,
    /// Both run on the calling thread.
    CallingThread,
}

impl StageDescription {
    /// The orderings within the stage. One that follows from others with the same cause is
    /// left out.
    #[inline]
    pub fn orderings(&self) -> Vec<Ordering> {
        let mut found: Vec<Ordering> = Vec::new();
        let mut previous = self.start..self.start;
        while previous.end < self.steps.len() {
            let segment = previous.end..self.steps[previous.end].segment_end();
            // One of two neighbouring segments is an exclusive system.
            let is_last = |at: &usize| found.iter().all(|edge| edge.before != at - self.start);
            let last: Vec<_> = previous.filter(is_last).collect();
            let mut earlier = Earlier::new(self.steps, segment.clone());
            for at in segment.clone() {
                let mut causes = earlier.causes(at);
                if causes.iter().all(|&(before, _)| before < segment.start) {
                    causes.extend(last.iter().map(|&before| (before, Cause::Shares(Data::World))));
                }
                causes.sort_by_key(|&(before, _)| before);
                found.extend(causes.chunk_by(|a, b| a.0 == b.0).map(|same| Ordering {
                    before: same[0].0 - self.start,
                    after: at - self.start,
                    causes: same.iter().map(|&(_, cause)| cause).collect(),
                }));
            }
            previous = segment;
        }
        found
    }
}

/// The steps of a segment so far.
struct Earlier {
    steps: &'static [Step],
    start: usize,
    /// For each: what it borrows, and the end of the steps that it isn't declared independent of.
    seen: Vec<(Vec<(&'static MemberInfo, bool)>, usize)>,
}

impl Earlier {
    #[inline]
    fn new(steps: &'static [Step], segment: Range<usize>) -> Self {
        Self { steps, start: segment.start, seen: Vec::with_capacity(segment.len()) }
    }

    /// Takes in the next step, and lists the steps that it waits for.
    #[inline]
    fn causes(&mut self, at: usize) -> Vec<(usize, Cause)> {
        let (steps, step) = (self.steps, &self.steps[at]);
        let peers = self.seen.last().map_or(at, |&(_, end)| end);
        let end = if is_independent_of(steps, peers, at) { peers } else { at };
        let borrows = borrows_of(step);
        let mut causes = Vec::new();
        for &(member, write) in &borrows {
            let rivals = self.nearest_rivals(member, write, end);
            causes.extend(rivals.map(|before| (before, Cause::Shares(Data::of(member)))));
        }
        self.seen.push((borrows, end));
        let guards = core::iter::successors(step.guard(), |&guard| steps[guard].alternative());
        let opens = guards.filter_map(|guard| Some((guard, steps[guard].opens_on()?)));
        let falls_through = step.alternative().and_then(|it| Some((it, !steps[it].opens_on()?)));
        let conditions = opens.chain(falls_through);
        causes.extend(conditions.map(|(guard, answer)| (guard, Cause::Condition(answer))));
        // A step that takes `&World` comes after all earlier steps, and before all later ones.
        let reads_world = |&at: &usize| steps[at].system().flags().reads_world;
        let barrier = (self.start..at).rfind(reads_world);
        let rivals = match barrier {
            _ if reads_world(&at) => barrier.unwrap_or(self.start)..at,
            Some(barrier) => barrier..barrier + 1,
            None => at..at,
        };
        causes.extend(rivals.map(|before| (before, Cause::Shares(Data::World))));
        let last = |is: fn(&Step) -> bool| {
            (self.start..at).rfind(|&before| is(&steps[before])).filter(|_| is(step))
        };
        causes.extend(last(|step| step.system().flags().spawns).map(|it| (it, Cause::Handles)));
        let pinned = last(|step| step.system().pinned());
        let pinned = pinned.filter(|&pinned| causes.iter().all(|&(before, _)| before != pinned));
        causes.extend(pinned.map(|before| (before, Cause::CallingThread)));
        causes
    }

    /// The steps before `end` that conflict with a borrow, and not also with a later one that does.
    #[inline]
    fn nearest_rivals(
        &self,
        member: &MemberInfo,
        write: bool,
        end: usize,
    ) -> impl Iterator<Item = usize> {
        // Before these steps, every reader, or every writer, is implied.
        let (mut readers_from, mut writers_from) = (self.start, self.start);
        (self.start..end).rev().filter(move |&before| {
            let (borrows, its_end) = &self.seen[before - self.start];
            let Some(&(_, writes)) = borrows.iter().find(|(other, _)| other.is(member)) else {
                return false;
            };
            if !(write || writes) {
                return false;
            }
            let is_nearest = before >= if writes { writers_from } else { readers_from };
            writers_from = writers_from.max(*its_end);
            if writes {
                readers_from = readers_from.max(*its_end);
            }
            is_nearest
        })
    }
}

/// Each member that a step borrows, once, and whether the plan takes it for a writer.
#[inline]
fn borrows_of(step: &Step) -> Vec<(&'static MemberInfo, bool)> {
    let mut found: Vec<(&MemberInfo, bool)> = Vec::new();
    walk(step.system().access(), &mut |node| {
        let Some((member, write)) = borrowed(node) else { return };
        match found.iter_mut().find(|(other, _)| other.is(member)) {
            Some((_, writes)) => *writes |= write,
            None => found.push((member, write)),
        }
    });
    found
}

impl fmt::Display for Cause {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shares(data) => data.fmt(f),
            Self::Condition(answer) => write!(f, "if {answer}"),
            Self::Handles => f.write_str("new handles"),
            Self::CallingThread => f.write_str("calling thread"),
        }
    }
}
