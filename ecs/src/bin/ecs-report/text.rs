//! The report: a line for each system, with indented lines for the system's details.

use std::collections::BTreeSet;

use crate::advice::advice;
use crate::facts::{Component, Layout, ThreadLimit, Threads};
use crate::panics::Panic;
use crate::systems::System;

pub fn report(systems: &[System]) -> String {
    let mut text = String::new();
    for system in systems {
        text += &format!("{}: {}\n", system.path, verdict(system));
        // Lines repeat for the instances of a generic component, and for panics of one kind.
        let mut seen = BTreeSet::new();
        for (label, line) in details(system).into_iter().filter(|it| seen.insert(it.clone())) {
            text += &format!("    {label:<8}{line}\n");
        }
    }
    let simd = systems.iter().filter(|system| system.findings.is_simd()).count();
    text + &format!("\nSIMD: {simd} of {}\n", systems.len())
}

pub fn verdict(system: &System) -> String {
    let findings = &system.findings;
    match (findings.simd, findings.scalar, findings.bits) {
        _ if !system.has_code => "no code under its name".into(),
        (0, 0, _) => "no loop".into(),
        (0, _, _) if findings.packed_within_row => "scalar, with vectors only within a row".into(),
        (0, _, _) => "scalar".into(),
        (_, 0, Some(bits)) => format!("SIMD, {bits} bits"),
        (_, 0, None) => "SIMD, as a bulk copy or fill".into(),
        (simd, scalar, _) => format!("partly SIMD, {simd} of {} loops", simd + scalar),
    }
}

fn details(system: &System) -> Vec<(&'static str, String)> {
    let findings = &system.findings;
    let mut lines = Vec::new();
    lines.extend(findings.calls.iter().map(|name| ("calls", name.clone())));
    lines.extend(findings.panics.iter().map(|panic| ("panics", where_panics(panic))));
    if findings.masked_stores {
        lines.push(("note", "it has masked stores, which are slow on AMD processors".into()));
    }
    if findings.by_lane {
        lines.push(("note", "it moves the fields of a whole component one lane at a time".into()));
    }
    lines.extend(system.components.iter().filter_map(why_whole).map(|line| ("whole", line)));
    lines.extend(threads(system).into_iter().map(|line| ("thread", line)));
    lines.extend(advice(system).into_iter().map(|line| ("try", line)));
    lines
}

fn where_panics(panic: &Panic) -> String {
    match &panic.location {
        _ if panic.is_in_library() => format!("{}, in the library", panic.function),
        Some((file, line)) => format!("{}, at {file}:{line}", panic.function),
        None => panic.function.clone(),
    }
}

fn why_whole(component: &Component) -> Option<String> {
    let reason = match &component.layout {
        _ if component.bytes == 0 => return None,
        Layout::Split => return None,
        Layout::Sparse => "it is declared `sparse`".into(),
        Layout::Declared => "it is declared `whole`".into(),
        Layout::Enum => "it is an enum".into(),
        Layout::Union => "it is a union".into(),
        Layout::Generic => "it is generic".into(),
        Layout::NotCopy => "it is not `Copy`".into(),
        Layout::OneScalar => "it is one scalar, so there is nothing to split".into(),
        Layout::ManyScalars(count) => format!("it has {count} scalars, which is more than 16"),
        Layout::Field { name, ty } => format!("its field `{name}: {ty}` is not a scalar"),
    };
    Some(format!("{}: {reason}", component.name))
}

/// The lines that say why a system stays on one thread. There are none for a system that is spread
/// over threads.
fn threads(system: &System) -> Vec<String> {
    let once =
        (!system.per_entity).then(|| "it runs once, so only a `par_for_each` is spread".into());
    // For a system that runs once, only the reasons for staying on the calling thread matter.
    let matters = |limit: &&ThreadLimit| {
        system.per_entity
            || limit.cause.starts_with("main-thread")
            || matches!(&*limit.cause, "world" | "no-writes")
    };
    match system.threads {
        Threads::Spread => Vec::new(),
        _ => {
            once.into_iter().chain(system.limits.iter().filter(matters).map(why_limited)).collect()
        }
    }
}

fn why_limited(ThreadLimit { cause, parameter }: &ThreadLimit) -> String {
    const CALLER: &str = "so it stays on the calling thread";
    const ORDER: &str = "so its rows run in order on one thread";
    match &**cause {
        "serial" => format!("it is declared `serial`, {ORDER}"),
        "main-thread" => format!("it is declared `main_thread`, {CALLER}"),
        "no-writes" => format!("it changes nothing in the world, {CALLER}"),
        "world" => format!("`{parameter}` is the whole world, {CALLER}"),
        "main-thread-resource" => format!("`{parameter}` takes a `main_thread` resource, {CALLER}"),
        "query" => format!("`{parameter}` writes to other entities, {ORDER}"),
        "space" => format!("`{parameter}` can move neighbours, {ORDER}"),
        "other" => format!("`{parameter}` depends on earlier rows, {ORDER}"),
        kind => format!("`{parameter}` takes `{kind}`, {ORDER}"),
    }
}
