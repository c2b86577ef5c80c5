//! Which system changed a value in a tick, found by running a copy of that tick one system at a time.

use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::DerefMut;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::call::{Answer, json};
use super::history::History;
use super::members::{FieldAddress, MemberList};
use crate::{Entity, Plan, Schedule, Schema, World};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlameOrder {
    tick: u64,
    entity: Option<Entity>,
    target: Option<Entity>,
    member: String,
    #[serde(default)]
    field: String,
}

/// `live` is the world itself, unless that is within a tick.
pub fn find<P: Plan + DerefMut<Target = Schedule<P>>>(
    order: &BlameOrder,
    history: &History<P>,
    live: Option<&World<P::Schema>>,
    members: &MemberList<P::Schema>,
) -> Answer {
    let address = members.address(&order.member, (order.entity, order.target), &order.field)?;
    let outcome = match live.filter(|world| world.time().ticks() == order.tick) {
        Some(world) => world,
        None => &history.frame(order.tick)?.world,
    };
    let frame = history.frame_before(order.tick)?;
    let (mut schedule, mut world) = (history.clone)(&frame.schedule, &frame.world);

    // The copy's clock takes the step that the real one took, so that rates and timers repeat.
    let (has_started, step) = (Arc::new(AtomicBool::new(false)), frame.clock_step);
    let clock = has_started.clone();
    world.set_clock(move || if clock.load(Relaxed) { step } else { Duration::ZERO });
    has_started.store(true, Relaxed);

    let before = describe(&address, &world);
    let (mut latest, mut changes) = (before.clone(), Vec::new());
    let result = schedule.run_stepwise(&mut world, |stepped, world| {
        let now = describe(&address, world);
        if now != latest {
            changes.push(json!({
                "stage": stepped.stage,
                "system": stepped.system.name(),
                "position": stepped.position,
                "commands": stepped.is_commands,
                "from": latest,
                "to": now,
            }));
            latest = now;
        }
    });
    let after = describe(&address, outcome);
    json(json!({
        "tick": order.tick,
        "before": before,
        "after": after,
        "changes": changes,
        "changed_outside": latest != after,
        "failure": result.err().map(|error| error.to_string()),
    }))
}

/// A whole component also changes when it comes, goes or is toggled, even if it has no text.
fn describe<S: Schema>(address: &FieldAddress<S>, world: &World<S>) -> Option<String> {
    let text = address.read(world);
    let whole = address.entity.filter(|_| address.field.is_empty());
    match whole.and_then(|entity| address.member.is_enabled(world, entity)) {
        Some(true) => text.or_else(|| Some("present".into())),
        Some(false) => Some(text.map_or_else(|| "disabled".into(), |text| text + " (disabled)")),
        None => text,
    }
}
