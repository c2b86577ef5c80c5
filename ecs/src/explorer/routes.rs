//! The routes of the JSON API, and what the explorer keeps between calls.

use alloc::string::String;
use core::ops::DerefMut;

use hyper::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::call::{Answer, ApiCall, ApiError, json};
use super::control::{RunControl, RunMode};
use super::history::History;
use super::members::MemberList;
use super::scan::Scans;
use super::timings::Timings;
use super::{blame, edit, views};
use crate::template::Templates;
use crate::{Plan, Schedule, World};

const READS: [&str; 10] = [
    "state",
    "schema",
    "schedule",
    "timings",
    "entities",
    "entity",
    "tree",
    "resources",
    "memory",
    "plot",
];
const WRITES: [&str; 3] = ["control", "edit", "blame"];

/// What a call can reach at the moment when it is answered.
pub enum CallReach<'a, P: Plan> {
    BetweenTicks(&'a mut P, &'a mut World<P::Schema>),
    WithinTick(&'a World<P::Schema>),
}

impl<P: Plan> CallReach<'_, P> {
    fn world(&self) -> &World<P::Schema> {
        match self {
            Self::BetweenTicks(_, world) => world,
            Self::WithinTick(world) => world,
        }
    }

    fn parts(&mut self) -> Result<(&mut P, &mut World<P::Schema>), ApiError> {
        match self {
            Self::BetweenTicks(schedule, world) => Ok((schedule, world)),
            Self::WithinTick(_) => Err(ApiError::untimely(
                "a tick is under way, and the world changes only between ticks; step to its end",
            )),
        }
    }
}

pub struct Session<P: Plan> {
    pub control: RunControl,
    pub history: Option<History<P>>,
    pub templates: Option<Templates<P::Schema>>,
    pub timings: Timings,
    pub scans: Scans,
    members: MemberList<P::Schema>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ControlOrder {
    action: ControlAction,
    tick: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ControlAction {
    Pause,
    Resume,
    StepTick,
    StepSystem,
    Rewind,
}

impl<P: Plan + DerefMut<Target = Schedule<P>>> Session<P> {
    pub fn new() -> Self {
        let (control, timings, scans) = Default::default();
        Self { control, history: None, templates: None, timings, scans, members: MemberList::new() }
    }

    /// Profiles the schedule while someone is watching, and leaves it alone otherwise.
    pub fn follow_watchers(&mut self, schedule: &mut P) {
        if self.control.is_watched() {
            return self.timings.start(schedule);
        }
        self.timings.stop(schedule);
        self.scans = Scans::default();
        if let Some(history) = &mut self.history {
            history.note_gap();
        }
    }

    /// The answer to a call, or `None` if the answer must wait for a step.
    pub fn answer(
        &mut self,
        call: &ApiCall,
        reach: &mut CallReach<'_, P>,
    ) -> Result<Option<String>, ApiError> {
        match (&*call.route, call.is_post) {
            ("control", true) => return self.control(call.body()?, reach),
            ("edit", true) => {
                let (order, (_, world)) = (call.body()?, reach.parts()?);
                self.scans.note_change();
                edit::apply(&order, world, &self.members, self.templates.as_ref())
            }
            ("blame", true) => {
                let live = Some(reach.world()).filter(|_| self.control.stepped.is_none());
                blame::find(&call.body()?, self.history()?, live, &self.members)
            }
            (route, false) if READS.contains(&route) => self.read(call, reach.world()),
            (route, is_post) if READS.contains(&route) || WRITES.contains(&route) => {
                let method = if is_post { "GET" } else { "POST" };
                Err(ApiError::new(
                    StatusCode::METHOD_NOT_ALLOWED,
                    format_args!("`/api/{route}` takes {method}"),
                ))
            }
            (route, _) => {
                Err(ApiError::not_found(format_args!("there is no route `/api/{route}`")))
            }
        }
        .map(Some)
    }

    fn read(&mut self, call: &ApiCall, live: &World<P::Schema>) -> Answer {
        let (query, members) = (&call.parameters, &self.members);
        let world = match query.number::<u64>("tick")? {
            Some(tick) if tick != live.time().ticks() => {
                &History::required(&self.history)?.frame(tick)?.world
            }
            _ => live,
        };
        match &*call.route {
            "state" => self.state(live),
            "schema" => views::schema(world, members, self.templates.as_ref()),
            "schedule" => views::schedule(Schedule::<P>::DESCRIPTION),
            "timings" => self.timings.view(),
            "entities" => views::entities(world, members, query, &mut self.scans),
            "entity" => views::entity(world, members, query),
            "tree" => views::tree(world, members, query, &mut self.scans),
            "resources" => views::resources(world, members),
            "memory" => views::memory(world),
            _ => views::plot(
                self.history()?
                    .worlds()
                    .filter(|it| it.time().ticks() < live.time().ticks())
                    .chain([live]),
                members,
                query,
            ),
        }
    }

    fn history(&self) -> Result<&History<P>, ApiError> {
        History::required(&self.history)
    }

    fn control(
        &mut self,
        order: ControlOrder,
        reach: &mut CallReach<'_, P>,
    ) -> Result<Option<String>, ApiError> {
        let mode = match order.action {
            ControlAction::Pause => RunMode::Paused,
            ControlAction::Resume => RunMode::Running,
            ControlAction::StepTick => RunMode::StepTick,
            ControlAction::StepSystem => RunMode::StepSystem,
            ControlAction::Rewind => {
                let tick =
                    order.tick.ok_or_else(|| ApiError::malformed("`rewind` needs a `tick`"))?;
                let (schedule, world) = reach.parts()?;
                self.history()?;
                if let Some(history) =
                    self.history.as_mut().filter(|_| tick != world.time().ticks())
                {
                    history.rewind(tick, schedule, world)?;
                }
                self.timings.forget_after(tick);
                self.scans = Scans::default();
                RunMode::Paused
            }
        };
        self.control.is_breakpoint &= mode != RunMode::Running;
        self.control.mode = mode;
        let is_step = matches!(mode, RunMode::StepTick | RunMode::StepSystem);
        (!is_step).then(|| self.state(reach.world())).transpose()
    }

    pub fn state(&self, world: &World<P::Schema>) -> Answer {
        let stepped = self.control.stepped.map(|it| {
            json!({ "stage": it.stage, "system": it.system.name(), "position": it.position, "commands": it.is_commands })
        });
        json(json!({
            "tick": world.time().ticks(),
            "entities": world.len(),
            "paused": self.control.mode != RunMode::Running,
            "stepped": stepped,
            "tick_nanos": self.timings.latest_tick(),
            "failure": self.timings.failure,
            "history": self.history.as_ref().map(History::view),
        }))
    }
}
