//! Snapshots of the latest ticks, within a budget of memory.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::time::Duration;

use serde_json::json;

use super::call::ApiError;
use crate::{Plan, World};

/// A plot reads every snapshot, so a tiny world must not have very many.
const MOST_FRAMES: usize = 1200;
/// A guess at what a snapshot takes besides its entities.
const FRAME_OVERHEAD: usize = 4 << 10;

/// The world and the schedule just before a tick, with all that the program did since the last one.
pub struct HistoryFrame<P: Plan> {
    pub schedule: P,
    pub world: World<P::Schema>,
    /// How far the world's clock moved in the tick that followed.
    pub clock_step: Duration,
    /// Whether ticks ran unrecorded between the tick that followed and the next snapshot.
    pub precedes_gap: bool,
    bytes: usize,
}

type CopyParts<P> =
    fn((&mut P, &mut World<<P as Plan>::Schema>), (&P, &World<<P as Plan>::Schema>));
type CloneParts<P> = fn(&P, &World<<P as Plan>::Schema>) -> (P, World<<P as Plan>::Schema>);

/// The functions for cloning are pointers, so that only [`History::new`] needs `Clone`.
pub struct History<P: Plan> {
    frames: VecDeque<HistoryFrame<P>>,
    budget: usize,
    bytes: usize,
    /// What the latest snapshot needed, whether or not there was room for it.
    needed: usize,
    pub clone: CloneParts<P>,
    copy: CopyParts<P>,
}

impl<P: Plan> HistoryFrame<P> {
    /// The last tick that the world had run.
    pub fn tick(&self) -> u64 {
        self.world.time().ticks()
    }
}

impl<P: Plan> History<P> {
    pub fn new(budget: usize) -> Self
    where
        P: Clone,
    {
        Self {
            frames: VecDeque::new(),
            budget,
            bytes: 0,
            needed: 0,
            clone: |schedule, world| (schedule.clone(), world.clone()),
            copy: |(schedule, world), source| {
                world.clone_from(source.1);
                schedule.clone_from(source.0);
            },
        }
    }

    pub fn required(history: &Option<Self>) -> Result<&Self, ApiError> {
        history.as_ref().ok_or_else(|| {
            ApiError::not_found("time travel is off; the program must call `with_history`")
        })
    }

    pub fn record(&mut self, schedule: &P, world: &World<P::Schema>) {
        self.forget_from(world.time().ticks());
        self.needed = weigh(world);
        let mut spare = None;
        while (self.bytes + self.needed > self.budget || self.frames.len() >= MOST_FRAMES)
            && let Some(oldest) = self.frames.pop_front()
        {
            self.bytes -= oldest.bytes;
            spare = Some(oldest).filter(|it| self.bytes + it.bytes <= self.budget);
        }
        if self.needed > self.budget {
            return;
        }
        let (schedule, world) = match spare {
            Some(mut spare) => {
                (self.copy)((&mut spare.schedule, &mut spare.world), (schedule, world));
                (spare.schedule, spare.world)
            }
            None => (self.clone)(schedule, world),
        };
        let bytes = weigh(&world);
        self.bytes += bytes;
        self.frames.push_back(HistoryFrame {
            schedule,
            world,
            clock_step: Duration::ZERO,
            precedes_gap: false,
            bytes,
        });
    }

    /// Call this after the tick that follows [`record`](Self::record).
    pub fn note_end(&mut self, world: &World<P::Schema>) {
        if let Some(frame) = self.frames.back_mut() {
            frame.clock_step = world.time().elapsed().saturating_sub(frame.world.time().elapsed());
        }
    }

    pub fn note_gap(&mut self) {
        if let Some(frame) = self.frames.back_mut() {
            frame.precedes_gap = true;
        }
    }

    /// Drops a future that has been undone, by a client or by the program's own rollback.
    fn forget_from(&mut self, tick: u64) {
        while let Some(frame) = self.frames.pop_back_if(|frame| frame.tick() >= tick) {
            self.bytes -= frame.bytes;
        }
    }

    pub fn rewind(
        &mut self,
        tick: u64,
        schedule: &mut P,
        world: &mut World<P::Schema>,
    ) -> Result<(), ApiError> {
        let frame = self.frame(tick)?;
        (self.copy)((schedule, world), (&frame.schedule, &frame.world));
        self.forget_from(tick);
        Ok(())
    }

    pub fn frame(&self, tick: u64) -> Result<&HistoryFrame<P>, ApiError> {
        let at = self.frames.binary_search_by_key(&tick, HistoryFrame::tick);
        let at =
            at.map_err(|_| ApiError::not_found(format_args!("tick {tick} isn't in the history")))?;
        Ok(&self.frames[at])
    }

    /// The snapshot from which one run of the schedule led to this tick.
    pub fn frame_before(&self, tick: u64) -> Result<&HistoryFrame<P>, ApiError> {
        let frame = self.frames.iter().rfind(|frame| frame.tick() < tick);
        frame.filter(|frame| !frame.precedes_gap || frame.tick() + 1 == tick).ok_or_else(|| {
            ApiError::not_found(format_args!(
                "the history has no snapshot from just before tick {tick}"
            ))
        })
    }

    pub fn worlds(&self) -> impl Iterator<Item = &World<P::Schema>> {
        self.frames.iter().map(|frame| &frame.world)
    }

    pub fn view(&self) -> serde_json::Value {
        let ticks = Vec::from_iter(self.frames.iter().map(HistoryFrame::tick));
        json!({ "ticks": ticks, "bytes": self.bytes, "budget": self.budget, "snapshot_bytes": self.needed })
    }
}

fn weigh<S: crate::Schema>(world: &World<S>) -> usize {
    world.memory().total() + FRAME_OVERHEAD
}
