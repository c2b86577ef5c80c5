//! What a system's parameters report to their schedule, outside the system's calls.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::bookmark::{ReaderProgress, ReaderSource};
use crate::entity::Entity;
use crate::error::{Error, Skipped};

/// A moment between runs at which a system's parameters are given the whole world.
#[derive(Clone, Copy)]
pub enum WorldPhase {
    /// The schedule first runs on its world, or starts afresh there: subscribe each reader.
    Attach,
    /// The stage is over: carry out the queued commands.
    Apply,
    /// The stage panicked: drop the queued commands and events.
    Discard,
    /// A `#[once]` stage has run: stop keeping items for its readers.
    Retire,
    /// The tick is over, and the states of the system with this id held: report a [`Lead`] for each
    /// reader that expires.
    Lead(u64),
    /// Between ticks: report whether a reader has anything to read.
    Poll,
    /// Between ticks: report how far each reader has read, for a save.
    Record,
    /// Just after `Attach`: move each reader to its saved cursor.
    Resume,
}

/// When the readers of a system that is held back pass over what expires.
#[derive(Clone, Copy)]
pub enum PassOver {
    /// At the system's place in the list.
    Turn,
    /// At the end of a tick that the system with this id spent out of its state. The report has the leads.
    Follow(u64),
}

/// How far a reader got in a tick that it spent in its state.
pub struct Lead {
    pub source: ReaderSource,
    /// The id of the reader's system.
    pub system: u64,
    pub unread: usize,
}

/// What the parameters of one system report in one phase.
#[derive(Default)]
pub struct Report {
    /// The name of the system, for the list of skipped commands.
    pub system: &'static str,
    pub order: CommandOrder,
    pub skipped: Vec<Skipped>,
    /// How many of each event didn't fit, summed over the system's chunks.
    pub refused: BTreeMap<&'static str, usize>,
    /// Set before a run, if a reader has fallen too far behind.
    pub missed: Option<Error>,
    /// The answer to `Poll`.
    pub has_work: bool,
    /// Filled by `Record`, and taken from by `Resume`.
    pub readers: Vec<ReaderProgress>,
    pub leads: Vec<Lead>,
    /// Set before a run: the live entities that the system's events are addressed to.
    pub targets: Vec<Entity>,
}

impl Report {
    /// Takes the first saved position of a reader of `source`.
    pub fn take_reader(&mut self, source: ReaderSource) -> Option<ReaderProgress> {
        let at = self.readers.iter().position(|reader| reader.source == source)?;
        Some(self.readers.remove(at))
    }

    /// Lists the events that didn't fit after the system's commands, and each type once, so
    /// that the list is the same however the system's rows were spread over threads.
    pub fn list_refused_events(&mut self) {
        while let Some((event, refused)) = self.refused.pop_first() {
            let reason = Error::EventsFull { event, refused, timer: false };
            self.skipped.push(Skipped { system: self.system, entity: Entity::PLACEHOLDER, reason });
        }
    }
}

/// Merges a system's command queues back into the order of its calls. In each pass over the
/// queues, the queue with the lowest number carries out its commands up to the lowest number of any
/// other queue.
pub struct CommandOrder {
    /// The two lowest numbers that the last pass left at the fronts of the queues.
    last: [u64; 2],
    /// The two lowest numbers that the current pass has left so far.
    next: [u64; 2],
}

impl CommandOrder {
    const NONE: [u64; 2] = [u64::MAX; 2];

    /// The number below which a queue with this first number may carry out its commands.
    #[inline]
    pub fn limit_for(&self, first: u64) -> u64 {
        if first == self.last[0] { self.last[1] } else { 0 }
    }

    /// Notes the first number that a queue has left.
    #[inline]
    pub fn offer(&mut self, first: u64) {
        let [lowest, second] = self.next;
        self.next = [lowest.min(first), second.min(lowest.max(first))];
    }

    /// Ends a pass, and says whether any command is left for another pass.
    #[inline]
    pub fn advance(&mut self) -> bool {
        self.last = core::mem::replace(&mut self.next, Self::NONE);
        self.last != Self::NONE
    }
}

impl Default for CommandOrder {
    fn default() -> Self {
        Self { last: Self::NONE, next: Self::NONE }
    }
}
