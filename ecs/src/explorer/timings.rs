//! What the latest ticks cost, system by system, and which of their commands were skipped.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::time::Duration;

use serde::Serialize;
use serde_json::json;

use super::call::{Answer, json};
use crate::inspect::{Profile, SystemProfile};
use crate::{Error, Plan, Schedule};

const KEPT_TICKS: usize = 120;
const KEPT_SKIPS: usize = 50;

#[derive(Default)]
pub struct Timings {
    /// While the explorer reads the profile: the totals so far, and whether it was the one to switch
    /// profiling on. A program's own profile is never reset.
    reading: Option<(Profile, bool)>,
    ticks: VecDeque<TickTiming>,
    skip_counts: BTreeMap<&'static str, u64>,
    skips: VecDeque<SkipNote>,
    /// The error of the latest tick.
    pub failure: Option<String>,
}

#[derive(Serialize)]
struct TickTiming {
    tick: u64,
    nanos: u64,
    /// Each system's time, with that of its commands.
    systems: Vec<u64>,
}

#[derive(Serialize)]
struct SkipNote {
    tick: u64,
    system: &'static str,
    reason: String,
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Timings {
    pub fn start<P: Plan>(&mut self, schedule: &mut Schedule<P>) {
        if self.reading.is_none() {
            let was_off = schedule.profile().systems.is_empty();
            if was_off {
                schedule.set_profiling(true);
            }
            self.reading = Some((schedule.profile(), was_off));
        }
    }

    pub fn stop<P: Plan>(&mut self, schedule: &mut Schedule<P>) {
        if let Some((_, true)) = self.reading.take() {
            schedule.set_profiling(false);
        }
    }

    pub fn record<P: Plan>(
        &mut self,
        schedule: &Schedule<P>,
        tick: u64,
        time: Duration,
        result: &Result<(), Error>,
    ) {
        self.forget_after(tick.saturating_sub(1));
        self.failure = result.as_ref().err().map(ToString::to_string);
        let Some((totals, _)) = &mut self.reading else { return };
        let before = core::mem::replace(totals, schedule.profile());
        let cost = |system: &SystemProfile| system.time.saturating_add(system.commands);
        let systems = totals.systems.iter().zip(&before.systems);
        let systems =
            systems.map(|(now, before)| nanos(cost(now).saturating_sub(cost(before)))).collect();
        push_within(&mut self.ticks, KEPT_TICKS, TickTiming { tick, nanos: nanos(time), systems });
        if totals.systems.is_empty() {
            // The program has switched profiling off, or has made a new schedule.
            self.reading = None;
        }
        let skipped = schedule.skipped();
        skipped.iter().for_each(|skip| *self.skip_counts.entry(skip.system).or_default() += 1);
        for skip in &skipped[skipped.len().saturating_sub(KEPT_SKIPS)..] {
            let note = SkipNote { tick, system: skip.system, reason: skip.reason.to_string() };
            push_within(&mut self.skips, KEPT_SKIPS, note);
        }
    }

    pub fn forget_after(&mut self, tick: u64) {
        self.ticks.retain(|it| it.tick <= tick);
        self.skips.retain(|it| it.tick <= tick);
    }

    pub fn latest_tick(&self) -> Option<u64> {
        self.ticks.back().map(|it| it.nanos)
    }

    pub fn view(&self) -> Answer {
        let system = |(at, system): (usize, &SystemProfile)| {
            let total: u64 = self.ticks.iter().filter_map(|tick| tick.systems.get(at)).sum();
            json!({
                "name": system.name,
                "runs": system.runs,
                "mean_nanos": total / self.ticks.len().max(1) as u64,
                "longest_nanos": nanos(system.longest),
                "entities": system.entities,
                "kernel": system.kernel.map(|it| it.to_string()),
                "threads": system.threads,
                "skipped": self.skip_counts.get(system.name).unwrap_or(&0),
            })
        };
        let systems = self.reading.iter().flat_map(|(totals, _)| totals.systems.iter().enumerate());
        json(
            json!({ "systems": Vec::from_iter(systems.map(system)), "ticks": self.ticks, "skipped": self.skips }),
        )
    }
}

fn push_within<T>(list: &mut VecDeque<T>, most: usize, item: T) {
    if list.len() == most {
        list.pop_front();
    }
    list.push_back(item);
}
