//! Joins each listed system's records to its machine code.

use std::collections::{BTreeMap, BTreeSet};

use crate::binary::{Binary, Callee, Function};
use crate::error::Unreadable;
use crate::facts::{Component, Facts, SystemRecord, ThreadLimit, Threads};
use crate::flow::FlowGraph;
use crate::instruction::Value;
use crate::names::{self, Kernel, Owner};
use crate::verdict::Findings;

const REFERENCE_LOOP: &str = "ecs::inspect::facts::reference_loop";

/// A system with all its instances, for any type arguments and schemas.
pub struct System {
    pub path: String,
    pub per_entity: bool,
    pub threads: Threads,
    pub limits: Vec<ThreadLimit>,
    pub components: Vec<Component>,
    /// False if no function in the binary has the system's name.
    pub has_code: bool,
    pub findings: Findings,
}

pub fn judge_all(
    binary: &Binary<'_>,
    facts: &Facts,
    kernel: Kernel,
) -> Result<Vec<System>, Unreadable> {
    check_vectors_are_known(binary)?;
    check_optimised(binary)?;
    let mut listed: BTreeMap<_, Vec<&SystemRecord>> = BTreeMap::new();
    for record in &facts.systems {
        listed.entry((&*record.module, &*record.name)).or_default().push(record);
    }
    let mut code: BTreeMap<_, Vec<&Function>> = BTreeMap::new();
    for function in &binary.functions {
        let Some((scope, name)) = names::system(&function.name) else { continue };
        // The scope is longer than the module for a system that is defined in a function.
        let fits = |key: &&(&str, &str)| key.1 == name && names::is_within(scope, key.0);
        if let Some(key) = listed.keys().filter(fits).max_by_key(|key| key.0.len()) {
            code.entry(*key).or_default().push(function);
        }
    }
    let judge = |(key, records): (_, &Vec<_>)| {
        let mut system = describe(records, facts);
        let functions = code.get(key).map_or(&[][..], Vec::as_slice);
        system.has_code = !functions.is_empty();
        system.findings =
            choose(functions, kernel, |function| examine(binary, function, &system, kernel));
        system
    };
    Ok(listed.iter().map(judge).collect())
}

/// A loop with vectors that the decoder doesn't know would pass for a scalar one.
fn check_vectors_are_known(binary: &Binary<'_>) -> Result<(), Unreadable> {
    let is_judged = |it: &&Function| it.name == REFERENCE_LOOP || names::kernel(&it.name).is_some();
    let mut code = binary.functions.iter().filter(is_judged).flat_map(|it| binary.instructions(it));
    if code.any(|it| it.has_unknown_vectors) { Err(Unreadable::ScalableVectors) } else { Ok(()) }
}

fn check_optimised(binary: &Binary<'_>) -> Result<(), Unreadable> {
    let mut references = binary.functions.iter().filter(|it| it.name == REFERENCE_LOOP).peekable();
    references.peek().ok_or(Unreadable::Stripped)?;
    let is_simd = |function| Findings::of_sweep(&FlowGraph::new(binary, function), &[]).is_simd();
    if references.any(is_simd) { Ok(()) } else { Err(Unreadable::NoVectoriser) }
}

fn describe(records: &[&SystemRecord], facts: &Facts) -> System {
    let ids = records.iter().flat_map(|record| &record.components);
    let mut components = distinct(ids.filter_map(|id| facts.components.get(id)).flatten());
    components.sort_by(|one, other| one.name.cmp(&other.name));
    System {
        path: format!("{}::{}", records[0].module, records[0].name),
        per_entity: records.iter().all(|record| record.per_entity),
        threads: records.iter().map(|record| record.threads).fold(Threads::Spread, Ord::max),
        limits: distinct(records.iter().flat_map(|record| &record.limits)),
        components,
        has_code: false,
        findings: Findings::default(),
    }
}

fn distinct<'a, T: PartialEq + Clone + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(item) {
            kept.push(item.clone());
        }
    }
    kept
}

/// Adds up the findings for the functions that run when `kernel` is chosen.
fn choose(
    functions: &[&Function],
    kernel: Kernel,
    examine: impl Fn(&Function) -> Findings,
) -> Findings {
    let is_tuned = |function: &&&Function| names::kernel(&function.name) == Some(Kernel::Tuned);
    let (tuned, portable): (Vec<&Function>, Vec<_>) = functions.iter().partition(is_tuned);
    let tuned = if kernel == Kernel::Tuned { &tuned[..] } else { &[] };
    let mut chosen: Vec<_> = tuned.iter().map(|function| examine(function)).collect();
    // Some loops have no tuned build. Names don't say which loops those are, so the worst portable
    // builds are counted.
    if let unpaired @ 1.. = portable.len().saturating_sub(tuned.len()) {
        let mut portable: Vec<_> = portable.iter().map(|function| examine(function)).collect();
        portable.sort_by_key(Findings::is_simd);
        chosen.extend(portable.into_iter().take(unpaired));
    }
    let mut total = Findings::default();
    chosen.into_iter().for_each(|findings| total.add(findings));
    total
}

fn examine(binary: &Binary<'_>, function: &Function, system: &System, kernel: Kernel) -> Findings {
    let (graph, components) = (FlowGraph::new(binary, function), &system.components);
    if system.per_entity {
        return Findings::of_sweep(&graph, components);
    }
    let mut findings = Findings::of_body(&graph, components);
    let sweep =
        |function: &Function| Findings::of_sweep(&FlowGraph::new(binary, function), components);
    let Reached { sweeps, helpers } = reached_from(&graph);
    findings.add(choose(&sweeps, kernel, sweep));
    if !findings.has_loops() {
        for helper in helpers {
            findings.add(Findings::of_body(&FlowGraph::new(binary, helper), components));
        }
    }
    if findings.has_loops() {
        return findings;
    }
    // The system's loops are over no column, but perhaps over events.
    Findings::of_any_loop(&graph, components)
}

/// The functions that a system reaches through any calls and closures, stopping at any other
/// system.
#[derive(Default)]
struct Reached<'a> {
    /// The library's loops, such as that of a `for_each`.
    sweeps: Vec<&'a Function>,
    /// The user's functions.
    helpers: Vec<&'a Function>,
}

fn reached_from<'a>(system: &FlowGraph<'a>) -> Reached<'a> {
    let (mut reached, mut seen) = (Reached::default(), BTreeSet::new());
    let mut pending = references(system);
    while let Some(function) = pending.pop() {
        if !seen.insert(function.address) || names::system(&function.name).is_some() {
            continue;
        }
        // A closure may have been inlined into the shim of its vtable.
        let is_shim = function.name.contains("ops::function::");
        match names::owner(&function.name) {
            Owner::Ecs if names::kernel(&function.name).is_some() => reached.sweeps.push(function),
            Owner::Runtime | Owner::C if !is_shim => {}
            owner => {
                reached.helpers.extend((owner == Owner::User).then_some(function));
                pending.extend(references(&FlowGraph::new(system.binary, function)));
            }
        }
    }
    reached
}

/// The functions that a function calls, takes the address of, or passes as a `dyn` closure.
fn references<'a>(graph: &FlowGraph<'a>) -> Vec<&'a Function> {
    let binary = graph.binary;
    let mut callees: Vec<_> = graph.calls.values().map(|call| call.callee).collect();
    for instruction in &graph.instructions {
        if let Some(Value::Word(slot)) = instruction.value {
            callees.push(binary.callee_in(slot));
        }
        let Some(address) = instruction.address_taken() else { continue };
        callees.extend(binary.function_at(address).map(Callee::Defined));
        // A closure's vtable holds its drop, size and alignment, then `call_once` and `call_mut`.
        let word = |number: u64| address.wrapping_add(8 * number);
        if binary.word_at(word(2)).is_some_and(|align| align.is_power_of_two() && align <= 64) {
            callees.extend([3, 4].map(|number| binary.callee_in(word(number))));
        }
    }
    let defined =
        |callee| if let Callee::Defined(function) = callee { Some(function) } else { None };
    callees.into_iter().filter_map(defined).collect()
}
