//! The schedule's stages and systems, and the order among them.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde_json::json;

use crate::explorer::call::{Answer, json};
use crate::inspect::{ScheduleDescription, StageDescription, SystemDescription};

pub fn schedule(schedule: ScheduleDescription) -> Answer {
    json(json!({ "name": schedule.name(), "stages": Vec::from_iter(schedule.stages().map(stage)) }))
}

fn stage(stage: StageDescription) -> serde_json::Value {
    let orderings = stage.orderings().into_iter();
    let orderings = orderings
        .map(|it| json!({ "before": it.before, "after": it.after, "causes": texts(it.causes) }));
    json!({
        "name": stage.name(),
        "systems": Vec::from_iter(stage.systems().map(system)),
        "waves": stage.waves(),
        "orderings": Vec::from_iter(orderings),
    })
}

fn system(system: SystemDescription) -> serde_json::Value {
    json!({
        "name": system.name(),
        "reads": texts(system.reads()),
        "writes": texts(system.writes()),
        "commands": texts(system.commands()),
        "condition": system.is_condition(),
        "exclusive": system.is_exclusive(),
        "for_each": system.is_for_each(),
        "may_spread": system.may_spread(),
    })
}

fn texts(items: Vec<impl ToString>) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
