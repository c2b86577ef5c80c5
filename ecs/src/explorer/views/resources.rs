//! The resources, and the events that wait.

use alloc::vec::Vec;

use serde::Serialize;

use super::value::ValueJson;
use crate::explorer::call::{Answer, json};
use crate::explorer::members::MemberList;
use crate::inspect::{AnyMember, PendingEvent};
use crate::save::MemberKind;
use crate::{Schema, World};

const MOST_EVENTS: usize = 50;

#[derive(Serialize)]
struct CellsJson {
    resources: Vec<ResourceJson>,
    events: Vec<QueueJson>,
}

#[derive(Serialize)]
struct ResourceJson {
    name: &'static str,
    #[serde(flatten)]
    value: ValueJson,
}

#[derive(Serialize)]
struct QueueJson {
    name: &'static str,
    count: Option<usize>,
    waiting: Vec<EventJson>,
}

#[derive(Serialize)]
struct EventJson {
    due_tick: Option<u64>,
    due_seconds: Option<f64>,
    #[serde(flatten)]
    value: ValueJson,
}

pub fn resources<S: Schema>(world: &World<S>, members: &MemberList<S>) -> Answer {
    let resource = |it: AnyMember<S>| ResourceJson {
        name: it.name(),
        value: ValueJson::full(it.resource(world)),
    };
    let event = |it: PendingEvent| EventJson {
        due_tick: it.due_tick,
        due_seconds: it
            .due_time
            .map(|age| age.saturating_sub(world.time().elapsed()).as_secs_f64()),
        value: ValueJson::brief(Some(it.value)),
    };
    let queue = |it: AnyMember<S>| {
        let (count, waiting) = it.events(world, MOST_EVENTS).unzip();
        QueueJson {
            name: it.name(),
            count,
            waiting: waiting.into_iter().flatten().map(event).collect(),
        }
    };
    json(CellsJson {
        resources: members.of_kind(MemberKind::Resource).map(resource).collect(),
        events: members.of_kind(MemberKind::Event).map(queue).collect(),
    })
}
