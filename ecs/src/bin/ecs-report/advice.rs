//! What to try for a system, given what was found.

use crate::binary::INDIRECT;
use crate::facts::{Component, Layout};
use crate::names::{Owner, owner};
use crate::systems::System;

/// Above this many bytes, a value is mostly an array that a loop of its own works on.
const LARGEST_TO_SPLIT: u32 = 256;

pub fn advice(system: &System) -> Vec<String> {
    let findings = &system.findings;
    let mut advice = Vec::new();
    if findings.masked_stores {
        // The kernel stores every row of a split component, whatever the branch.
        let whole = system.components.iter().filter(|it| it.bytes != 0);
        let whole = whole.filter(|it| {
            !matches!(it.layout, Layout::Split | Layout::Sparse | Layout::Enum | Layout::Union)
        });
        advice.extend(
            whole.map(|it| {
                format!("`#[component(split)]` on `{}`, if a branch writes to it", it.name)
            }),
        );
    }
    if findings.scalar == 0 && !findings.by_lane {
        return advice;
    }
    advice.extend(findings.calls.iter().filter_map(|name| for_call(name)));
    // A panic with no location may be the library's, or a failed allocation.
    let panics = findings.panics.iter().filter(|it| it.location.is_some() && !it.is_in_library());
    advice.extend(panics.map(|panic| for_panic(&panic.function).into()));
    let calls_helper =
        findings.calls.iter().any(|name| owner(name) == Owner::User || name == INDIRECT);
    // No layout vectorises a loop that has a call in it.
    let is_blocked = !findings.calls.is_empty();
    for component in system.components.iter().filter(|component| component.bytes != 0) {
        advice.extend(match component.layout {
            Layout::Split if calls_helper => Some(format!(
                "`#[component(whole)]` on `{}`, if it is passed to a call that must stay",
                component.name
            )),
            _ if is_blocked && !calls_helper => None,
            _ => for_layout(component),
        });
    }
    let carried = system.limits.iter().find(|limit| matches!(&*limit.cause, "ResMut" | "Local"));
    if let Some(limit) = carried
        .filter(|_| findings.scalar != 0 && system.per_entity && advice.is_empty() && !is_blocked)
    {
        let name = &limit.parameter;
        advice.push(format!(
            "`Reduce`, or a system of its own, for what each row writes to `{name}`"
        ));
    }
    advice
}

fn for_call(name: &str) -> Option<String> {
    const ROUNDING: [&str; 6] = ["floor", "ceil", "trunc", "round", "rint", "fma"];
    const MATHS: [&str; 12] =
        ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "pow", "fmod", "cbrt", "hypot"];
    const OURS: [&str; 9] = ["sin", "cos", "sincos", "tan", "atan2", "exp", "log", "pow", "tanh"];
    let is_among = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem));
    match owner(name) {
        Owner::User => {
            Some(format!("`#[inline]` on `{name}`, or `#[inline(always)]` if it has that"))
        }
        Owner::C if name == INDIRECT => Some("a direct call in place of the indirect one".into()),
        Owner::C if is_among(&ROUNDING) => {
            Some(format!("a `target-cpu` that has an instruction for `{name}`"))
        }
        Owner::C if OURS.contains(&name.strip_suffix('f').unwrap_or(name)) => {
            Some(format!("`ecs::math` in place of `{name}`, which takes one value at a time"))
        }
        Owner::C if is_among(&MATHS) => {
            Some(format!("arithmetic in place of `{name}`, which takes one value at a time"))
        }
        Owner::Ecs if name.ends_with("::keep_first") => {
            Some("an event or a flag in place of returning `Err`".into())
        }
        _ => None,
    }
}

fn for_panic(name: &str) -> &'static str {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    if has(&["bounds_check", "slice"]) {
        "an index that can't be out of bounds, such as `i % N` into an array of `N`"
    } else if has(&["div_", "rem_"]) {
        "a constant divisor, or floats: integers have no vector division"
    } else if has(&["overflow"]) {
        "wrapping or saturating arithmetic, or `overflow-checks = false`"
    } else if has(&["unwrap_failed", "expect_failed"]) {
        "`unwrap_or` in place of `unwrap` or `expect`"
    } else {
        "`debug_assert!` in place of `assert!` or `panic!`"
    }
}

fn for_layout(Component { name, layout, bytes }: &Component) -> Option<String> {
    Some(match layout {
        Layout::Split | Layout::OneScalar | Layout::Enum | Layout::Union => return None,
        Layout::Sparse => format!("`toggle` in place of `sparse` on `{name}`"),
        _ if *bytes > LARGEST_TO_SPLIT => return None,
        Layout::Declared => format!("`split` in place of `whole` on `{name}`"),
        Layout::NotCopy => format!(
            "`Copy` and `#[component(split)]` on `{name}`, or on a component for the fields used here"
        ),
        Layout::Generic | Layout::ManyScalars(_) | Layout::Field { .. } => {
            format!("`#[component(split)]` on `{name}`")
        }
    })
}
