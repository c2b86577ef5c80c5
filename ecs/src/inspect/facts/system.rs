//! The record that says what a system borrows, and what keeps it on one thread.
//!
//! Its fields are the module, the name, `each` or `once`, and `spread`, `ordered` or `pinned`.
//! Any number of entries follow: `uses` and a component's id, or `held`, a word for the cause,
//! and the parameter that it lies in, if any.

use super::component::report_id;
use super::record::{FactRecord, embed};
use super::{Facts, reference_loop};
use crate::meta::{Access, Mode, SystemFlags, each};
use crate::raw::{Function, Listing, ParamIn, Schema, SystemFacts, SystemInfo};

impl SystemFacts for Facts {
    fn keep<S: Schema, F: Function<Params: ParamIn<S>>>() {
        embed!(record(&SystemInfo::of::<S, F>(), S::MODULES));
        core::hint::black_box(reference_loop::<S> as fn(&mut [u32]));
    }
}

const fn record(system: &SystemInfo, modules: &[&Listing]) -> FactRecord {
    let mut record = FactRecord::new("system");
    record.text(system.declaration().module);
    record.text(system.declaration().name);
    record.text(if system.per_entity() { "each" } else { "once" });
    record.text(match (system.spreads(), system.pinned()) {
        (true, _) => "spread",
        (false, false) => "ordered",
        (false, true) => "pinned",
    });
    list_causes(&mut record, system);
    list_components(&mut record, system.access(), modules);
    record
}

const fn list_causes(record: &mut FactRecord, system: &SystemInfo) {
    let (declaration, flags) = (system.declaration(), system.flags());
    let of_the_system = [
        (declaration.serial, "serial"),
        (declaration.main_thread, "main-thread"),
        (!flags.writes && !flags.exclusive, "no-writes"),
    ];
    each!((applies, cause) in &of_the_system => if *applies {
        record.text("held");
        record.text(cause);
        record.text("");
    });
    let mut names = declaration.parameters;
    each!(parameter in system.access().children() => if let [name, rest @ ..] = names {
        names = rest;
        if let Some(cause) = cause(parameter) {
            record.text("held");
            record.text(cause);
            record.text(name);
        }
    });
}

/// The first part of a parameter that keeps a system's rows on one thread.
const fn cause(access: &Access) -> Option<&'static str> {
    let flags = SystemFlags::of(access);
    if !flags.ordered && !flags.main_thread {
        return None;
    }
    Some(match access {
        Access::World | Access::SharedWorld => "world",
        Access::All([_, Access::Addressed]) => "Received",
        Access::ResourceChanges { .. } => "ResChanged",
        Access::Resource { main_thread: true, .. } | Access::Reduce { main_thread: true, .. } => {
            "main-thread-resource"
        }
        Access::Resource { .. } => "ResMut",
        Access::Query(_) | Access::Related(..) => "query",
        Access::Spawn(_) | Access::Commands => "Spawn",
        Access::Event { .. } => "EventReader",
        Access::Timers(_) => "Timers",
        Access::Changes(_) => "Changes",
        Access::Local => "Local",
        Access::RowOrder => "Shuffled",
        Access::All([Access::Gather(_), .., Access::Local]) => "space",
        Access::Input => "In",
        Access::Restored => "Restored",
        _ => {
            each!(part in access.children() => if let Some(cause) = cause(part) {
                return Some(cause);
            });
            "other"
        }
    })
}

const fn list_components(record: &mut FactRecord, access: &Access, modules: &[&Listing]) {
    each!(child in access.children() => list_components(record, child, modules));
    let Access::Component { member, mode: Mode::Read | Mode::Write, .. } = access else { return };
    let mut index = member.index();
    each!(module in modules => {
        if index < module.components.len() {
            record.text("uses");
            return record.number(report_id(&module.components[index].meta().name));
        }
        index -= module.components.len();
    });
}
