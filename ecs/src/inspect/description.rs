//! Views of a schedule's constant plan. None of them needs a world.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use super::signature::{self, Command, Data};
use crate::progress::{Rate, StateTrigger};
use crate::raw::{NodeKind, Plan, Step, SystemIn, SystemInfo};
use crate::schedule::Schedule;

/// A schedule, as the compiler planned it. It displays as a table of its systems.
///
/// ```
/// # use ecs::prelude::*;
/// # #[derive(Component)] struct Health(i32);
/// # #[derive(Schema)] #[schema(components(Health))] struct Game;
/// # #[system] fn heal(hp: &mut Health) { hp.0 += 1 }
/// use ecs::inspect::{Data, ScheduleDescription};
///
/// schedule! { Tick for Game { update: [heal] } }
/// const TICK: ScheduleDescription = ecs::Schedule::<Tick>::DESCRIPTION;
///
/// assert_eq!(TICK.systems().next().unwrap().writes(), [Data::Component("Health")]);
/// println!("{}", TICK.to_mermaid());
/// ```
#[derive(Clone, Copy)]
pub struct ScheduleDescription {
    name: &'static str,
    stages: usize,
    stage: fn(usize) -> StageDescription,
}

/// One stage of a [`ScheduleDescription`].
#[derive(Clone, Copy)]
pub struct StageDescription {
    name: &'static str,
    /// The plan up to the end of this stage, and where in it the stage starts.
    pub(super) steps: &'static [Step],
    pub(super) start: usize,
    rate: Rate,
    edge: Option<StateTrigger>,
}

/// What the signature of a system or a condition says.
#[derive(Clone, Copy)]
pub struct SystemDescription(pub(super) &'static SystemInfo);

impl<P: Plan> Schedule<P> {
    /// The schedule's stages and systems, and the order among them.
    pub const DESCRIPTION: ScheduleDescription = ScheduleDescription {
        name: P::NAME,
        stages: P::STAGES.len(),
        stage: |position| {
            let stage = &P::STAGES[position];
            StageDescription {
                name: P::STAGE_NAMES[position],
                steps: &P::STEPS[..stage.steps().end],
                start: stage.steps().start,
                rate: stage.rate(),
                edge: stage.state().map(|(edge, _)| edge),
            }
        },
    };

    /// [`DESCRIPTION`](Self::DESCRIPTION), from a value.
    pub fn describe(&self) -> ScheduleDescription {
        Self::DESCRIPTION
    }
}

impl ScheduleDescription {
    /// The schedule's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its stages, in order.
    #[inline]
    pub fn stages(&self) -> impl ExactSizeIterator<Item = StageDescription> + use<> {
        (0..self.stages).map(self.stage)
    }

    /// The systems and conditions of all stages, in the order of the list.
    #[inline]
    pub fn systems(&self) -> impl Iterator<Item = SystemDescription> + use<> {
        self.stages().flat_map(|stage| stage.systems())
    }
}

impl StageDescription {
    /// The stage's name.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its systems and conditions, in the order of the list.
    #[inline]
    pub fn systems(&self) -> impl ExactSizeIterator<Item = SystemDescription> + use<> {
        self.steps[self.start..].iter().map(|step| SystemDescription(step.system()))
    }

    /// Its systems, as places in [`systems`](Self::systems), in groups that run one after
    /// another. The members of a group may overlap, but for those on the calling thread.
    #[inline]
    pub fn waves(&self) -> Vec<Vec<usize>> {
        let wave = |place: &Step| self.steps[place.by_wave()].wave();
        let waves = self.steps[self.start..].chunk_by(|a, b| wave(a) == wave(b));
        waves.map(|wave| wave.iter().map(|place| place.by_wave() - self.start).collect()).collect()
    }

    /// Its name and, unless that is in every tick, when it runs.
    #[inline]
    pub(crate) fn title(&self) -> String {
        let mut parts = vec![String::from(self.name)];
        parts.extend(match self.rate {
            Rate::EachTick => None,
            Rate::Once => Some("once".into()),
            Rate::Every(ticks) => Some(format!("every {ticks} ticks")),
            Rate::Fixed { step, .. } => Some(format!("every {step:.1?}")),
        });
        parts.extend(self.edge.map(|edge| match edge {
            StateTrigger::While => "in a state".into(),
            StateTrigger::Enter => "on entering a state".into(),
            StateTrigger::Exit => "on leaving a state".into(),
        }));
        parts.join(", ")
    }
}

impl SystemDescription {
    /// Describes the function `F` in the schema `S`. A group of systems doesn't compile.
    pub const fn of<F: SystemIn<S>, S>() -> Self {
        const {
            match &F::NODE.kind() {
                NodeKind::System(system, ..) => Self(system),
                NodeKind::List(..) => panic!("this is a group; describe a schedule that lists it"),
            }
        }
    }

    /// The function's name.
    pub const fn name(&self) -> &'static str {
        self.0.declaration().name
    }

    /// What it reads and doesn't write, in the order of its parameters.
    #[inline]
    pub fn reads(&self) -> Vec<Data> {
        signature::borrows(self.0.access(), false)
    }

    /// What it may write, or send, while it runs.
    #[inline]
    pub fn writes(&self) -> Vec<Data> {
        signature::borrows(self.0.access(), true)
    }

    /// The commands that it may queue.
    #[inline]
    pub fn commands(&self) -> Vec<Command> {
        signature::commands(self.0.access())
    }

    /// Whether it is called for each entity, rather than once.
    pub const fn is_for_each(&self) -> bool {
        self.0.per_entity()
    }

    /// Whether it is a [condition](macro@crate::condition).
    pub const fn is_condition(&self) -> bool {
        self.0.declaration().condition
    }

    /// Whether it takes `&mut World`.
    pub const fn is_exclusive(&self) -> bool {
        self.0.flags().exclusive
    }

    /// Whether its entities may be spread over threads.
    pub const fn may_spread(&self) -> bool {
        self.0.spreads()
    }

    /// Whether it always runs on the thread that calls the schedule.
    pub const fn is_on_calling_thread(&self) -> bool {
        self.0.pinned()
    }
}

impl fmt::Debug for ScheduleDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.name)?;
        f.debug_list().entries(self.stages()).finish()
    }
}

impl fmt::Debug for StageDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.name)?;
        f.debug_list().entries(self.systems()).finish()
    }
}

impl fmt::Debug for SystemDescription {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.name())
            .field("reads", &self.reads())
            .field("writes", &self.writes())
            .field("commands", &self.commands())
            .finish()
    }
}
