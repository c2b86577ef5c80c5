//! Recording a schedule's progress, and the stored form of that record.
//!
//! In a world a member is known by its index, and a reader by its subscription. In a save they
//! are a name and a count. The names of these types and of their fields are part of the format.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use serde::{Deserialize, Serialize};

use super::MemberKind;
use super::catalogue::Catalogue;
use crate::collections::Readers;
use crate::entity::Entity;
use crate::error::Error;
use crate::progress::{
    ANY_VALUE, PendingChanges, QueuedChange, ReaderProgress, ReaderSource, Report,
    ScheduleProgress, StageTimer, StepProgress, WorldPhase, WorldState,
};
use crate::raw::{Plan, Schema, World};
use crate::schedule::Schedule;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bookmark {
    schedule: String,
    stages: Vec<(String, StoredStageTimer)>,
    steps: Vec<StepMark>,
}

/// The stage of the nameless schedule that holds `Time::fixed_elapsed`, in nanoseconds.
const FIXED_ELAPSED: &str = "fixed_elapsed";
/// The name of each stage of the nameless schedule that holds the bits of a reserved handle.
const RESERVED: &str = "reserved";
/// Ends the name of the stage that holds the hash of another's state. No real stage has a space.
const STATE_VALUE: &str = " value";
/// Starts the name of a tracked resource, for which a [`MemberRef`] has no kind.
const RESOURCE: &str = "resource ";

/// A stage that only holds a number.
fn number(name: String, ticks: u64) -> (String, StoredStageTimer) {
    (name, StoredStageTimer { ticks, ..Default::default() })
}

fn number_in(stages: &[(String, StoredStageTimer)], name: &str) -> Option<u64> {
    stages.iter().find(|(other, _)| other == name).map(|(_, timer)| timer.ticks)
}

fn stored_stages(stages: Vec<(String, StageTimer)>) -> Vec<(String, StoredStageTimer)> {
    let mut stored = Vec::new();
    for (name, StageTimer { switched_off, in_state, value, open, ticks, last, owed }) in stages {
        stored.extend((value != ANY_VALUE).then(|| number(format!("{name}{STATE_VALUE}"), value)));
        stored.push((name, StoredStageTimer { switched_off, in_state, open, ticks, last, owed }));
    }
    stored
}

fn loaded_stages(stored: Vec<(String, StoredStageTimer)>) -> Vec<(String, StageTimer)> {
    let (mut stages, mut values) = (Vec::new(), BTreeMap::new());
    for (name, StoredStageTimer { switched_off, in_state, open, ticks, last, owed }) in stored {
        if let Some(stage) = name.strip_suffix(STATE_VALUE) {
            values.insert(String::from(stage), ticks);
        } else {
            let value = values.remove(&name).unwrap_or(ANY_VALUE);
            stages.push((
                name,
                StageTimer { switched_off, in_state, value, open, ticks, last, owed },
            ));
        }
    }
    stages
}

impl Bookmark {
    /// A world's counters, its simulated time and its reserved handles are stored as the stages of a
    /// schedule with no name.
    fn of_world(state: &WorldState) -> Option<Self> {
        let (counts, fixed_elapsed) = (&state.counters, state.timeline.time.fixed_elapsed);
        let mut stages =
            Vec::from_iter(counts.iter().map(|(id, count)| number(format!("{id:016x}"), count)));
        stages.extend((fixed_elapsed != 0).then(|| number(FIXED_ELAPSED.into(), fixed_elapsed)));
        stages
            .extend(state.reserved.iter().map(|handle| number(RESERVED.into(), handle.to_bits())));
        (!stages.is_empty()).then(|| Self { schedule: String::new(), stages, steps: Vec::new() })
    }

    fn into_counters(self) -> impl Iterator<Item = (u64, u64)> {
        let stages = self.stages.into_iter();
        stages.filter_map(|(id, timer)| Some((u64::from_str_radix(&id, 16).ok()?, timer.ticks)))
    }
}

/// The fields of a [`StageTimer`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename = "Clockwork", deny_unknown_fields)]
struct StoredStageTimer {
    switched_off: bool,
    in_state: bool,
    open: bool,
    ticks: u64,
    last: Option<Duration>,
    owed: Duration,
}

/// A [`StepProgress`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StepMark {
    system: String,
    watched: Vec<(MemberRef, u64)>,
    backlog: Vec<Entity>,
    readers: Vec<ReaderMark>,
}

/// A [`ReaderProgress`], with the fields of its [`PendingChanges`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ReaderMark {
    of: MemberRef,
    /// How many of the saved events or removals the reader has read.
    read: u64,
    queued_until: u64,
    /// Each undelivered write, as an entity's index and its stamp of addition. `None` is a removal.
    queue: Vec<Option<(u32, u64)>>,
    told: Vec<(u32, u64)>,
}

/// A tracked component or an event, by its stable name.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MemberRef {
    is_event: bool,
    name: String,
}

impl MemberRef {
    /// `None` for a member that isn't saved.
    fn new(is_event: bool, index: usize, catalogue: &Catalogue) -> Option<Self> {
        let entry = catalogue.entry(is_event, index);
        entry.is_saved.then(|| Self { is_event, name: entry.name.clone() })
    }

    fn index(&self, catalogue: &Catalogue) -> Option<usize> {
        let kind = if self.is_event { MemberKind::Event } else { MemberKind::Component };
        Some(catalogue.get(kind, &self.name)?.index)
    }
}

fn stored_change(change: QueuedChange) -> Option<(u32, u64)> {
    match change {
        QueuedChange::Removal => None,
        QueuedChange::Write { index, added } => Some((index, added)),
    }
}

fn loaded_change(stored: Option<(u32, u64)>) -> QueuedChange {
    stored.map_or(QueuedChange::Removal, |(index, added)| QueuedChange::Write { index, added })
}

impl<P: Plan> Schedule<P> {
    /// Notes in the world how far this schedule has got, so that a save of it in any form carries
    /// that. Call it before each save: the note lasts until the schedule next runs.
    ///
    /// A schedule of this name then goes on from there in its first run on the loaded world. Its
    /// once-only stages and `Added` don't fire again, and its readers and budgets keep their
    /// places. Stages and systems are matched by name, and new ones start afresh. `Local`s are
    /// not saved; keep what must last in a resource.
    ///
    /// # Errors
    ///
    /// [`Error::OtherWorld`], if the schedule belongs to another world.
    pub fn record_progress(&mut self, world: &mut World<P::Schema>) -> Result<(), Error> {
        // The new record replaces any earlier one.
        self.take_bookmark(world);
        self.attach(world)?;
        let (executor, mut plan) = self.bind(world);
        let record_step = |(at, system): (usize, &str)| {
            let mut report = Report::default();
            plan.run_phase(at..at + 1, WorldPhase::Record, &mut report);
            executor.step_state(at).with(|state| StepProgress {
                system: system.into(),
                watched: state.watched.clone(),
                backlog: state.backlog.entities().collect(),
                readers: report.readers,
            })
        };
        let steps = Self::tied_steps().map(record_step).collect();
        let names = P::STAGE_NAMES.iter().map(|&name| name.into());
        let stages = names.zip(self.stages.clone()).collect();
        let schedule = P::NAME.into();
        world.state_mut().bookmarks.push(ScheduleProgress {
            schedule,
            stages,
            steps,
            is_loaded: false,
        });
        Ok(())
    }
}

impl<S: Schema> World<S> {
    /// Drops the [recorded progress](crate::Schedule::record_progress) that no schedule has taken
    /// up. Until then the world keeps events for it, and puts it in each save. So after loading a
    /// save from a schedule that has since been renamed or removed, call this once the rest have run.
    pub fn forget_progress(&mut self) {
        self.state_mut().bookmarks.clear();
    }

    /// The world's recorded progress, leaving out what concerns a member that isn't saved.
    pub(super) fn saved_bookmarks(&self, catalogue: &Catalogue) -> Vec<Bookmark> {
        let reader = |ReaderProgress { source, subscription, changes }| {
            let (of, readers) = match source {
                ReaderSource::Resource(index) => {
                    // Only a reader that has seen the latest write is stored. Any other starts afresh.
                    let name =
                        format!("{RESOURCE}{}", MemberRef::new(true, index, catalogue)?.name);
                    let of = MemberRef { is_event: false, name };
                    let (queue, told) = (Vec::new(), Vec::new());
                    return (changes.queued_until == self.cell_at(index).write_count())
                        .then_some(ReaderMark { of, read: 0, queued_until: 0, queue, told });
                }
                ReaderSource::Event(index) => {
                    let of = MemberRef::new(true, index, catalogue)?;
                    let codec = catalogue.entry(true, index).resource?.events.as_ref()?;
                    (of, (codec.readers)(self.cell_at(index)))
                }
                ReaderSource::Component(index) => (
                    MemberRef::new(false, index, catalogue)?,
                    self.idle().journal(index).removals() as &dyn Readers,
                ),
            };
            let PendingChanges { queued_until, queue, delivered } = changes;
            let read = readers.read_of_wanted(&subscription?)? as u64;
            let queue = queue.into_iter().map(stored_change).collect();
            Some(ReaderMark { of, read, queued_until, queue, told: delivered })
        };
        let watch = |(index, seen)| Some((MemberRef::new(false, index, catalogue)?, seen));
        let step = |StepProgress { system, watched, backlog, readers }| StepMark {
            system,
            watched: watched.into_iter().filter_map(watch).collect(),
            backlog,
            readers: readers.into_iter().filter_map(reader).collect(),
        };
        let bookmark = |ScheduleProgress { schedule, stages, steps, .. }| Bookmark {
            schedule,
            stages: stored_stages(stages),
            steps: steps.into_iter().map(step).collect(),
        };
        let nameless = Bookmark::of_world(self.state());
        self.state().bookmarks.iter().cloned().map(bookmark).chain(nameless).collect()
    }

    /// Reserves the handles of a save, leaving out any whose slot is in use, or free to be given out.
    fn keep_reserved(&mut self, handles: impl Iterator<Item = Entity>) {
        let mut by_index = BTreeMap::from_iter(handles.map(|handle| (handle.index(), handle)));
        let (storage, allocator) = (self.storage(), self.idle().allocator());
        by_index.retain(|&index, _| {
            index < allocator.fresh && storage.slots().find_index(index).is_none()
        });
        if !by_index.is_empty() {
            allocator.free.iter().for_each(|free| _ = by_index.remove(&free.index()));
        }
        self.state_mut().reserved = by_index.into_values().collect();
    }

    /// Keeps the bookmarks of the save that has just been loaded, and subscribes their readers.
    pub(super) fn keep_bookmarks(&mut self, mut bookmarks: Vec<Bookmark>, catalogue: &Catalogue) {
        let nameless = Vec::from_iter(bookmarks.extract_if(.., |it| it.schedule.is_empty()));
        let fixed_elapsed = nameless.iter().find_map(|it| number_in(&it.stages, FIXED_ELAPSED));
        self.state_mut().timeline.time.fixed_elapsed = fixed_elapsed.unwrap_or(0);
        let reserved =
            nameless.iter().flat_map(|it| &it.stages).filter(|(name, _)| name == RESERVED);
        self.keep_reserved(reserved.filter_map(|(_, timer)| Entity::from_bits(timer.ticks)));
        self.state_mut().counters =
            nameless.into_iter().flat_map(Bookmark::into_counters).collect();
        let mut reader = |ReaderMark { of, read, queued_until, queue, told }| {
            let Some(index) = of.index(catalogue) else {
                let index =
                    catalogue.get(MemberKind::Resource, of.name.strip_prefix(RESOURCE)?)?.index;
                let queued_until = self.cell_at(index).write_count();
                let changes = PendingChanges { queued_until, ..PendingChanges::default() };
                let source = ReaderSource::Resource(index);
                return Some(ReaderProgress { source, subscription: None, changes });
            };
            let (source, readers) = if of.is_event {
                let codec = catalogue.entry(true, index).resource?.events.as_ref()?;
                (ReaderSource::Event(index), (codec.readers_mut)(self.cell_at_mut(index)))
            } else {
                (ReaderSource::Component(index), self.removal_readers_mut(index)?)
            };
            let queue = queue.into_iter().map(loaded_change).collect();
            let changes = PendingChanges { queued_until, queue, delivered: told };
            Some(ReaderProgress {
                source,
                subscription: Some(readers.subscribe_after(read)),
                changes,
            })
        };
        let watch = |(of, seen): (MemberRef, u64)| Some((of.index(catalogue)?, seen));
        let mut step = |StepMark { system, watched, backlog, readers }| StepProgress {
            system,
            watched: watched.into_iter().filter_map(watch).collect(),
            backlog,
            readers: readers.into_iter().filter_map(&mut reader).collect(),
        };
        let bookmark = |Bookmark { schedule, stages, steps }| ScheduleProgress {
            schedule,
            stages: loaded_stages(stages),
            steps: steps.into_iter().map(&mut step).collect(),
            is_loaded: true,
        };
        let bookmarks = bookmarks.into_iter().map(bookmark).collect();
        self.state_mut().bookmarks = bookmarks;
    }
}
