//! The checks on a system in its place in a list.

use crate::meta::{
    Access, Diagnostic, Order, OrderTarget, Rule, any, check_system, each, equal, propagate,
    shared_member,
};
use crate::raw::{Listing, Node, NodeKind, Step, SystemInfo};
use crate::world::check_listings;

/// Refuses a schedule with any system that its schema can't run, and blames that entry. Trait
/// bounds have already found such systems; this check finds the reason, and puts it briefly.
pub const fn check_members(root: &Node, modules: &[&Listing]) -> Option<Diagnostic> {
    let Some(fault) = first_missing_member(root, modules, Evidence::None) else { return None };
    if check_listings(modules).is_some() {
        // The schema doesn't compile, and its own error is the one to mend.
        return None;
    }
    propagate!(first_missing_member(root, modules, Evidence::Unlisted));
    propagate!(first_missing_member(root, modules, Evidence::Suspect));
    Some(fault)
}

/// The evidence that is needed to blame a system that isn't placed in the schema. A group is placed
/// whole or not at all, so an unplaced system may have no mistake of its own.
#[derive(Clone, Copy)]
enum Evidence {
    /// A member that no module lists.
    Unlisted,
    /// A generic member or a world, whose type arguments a `const fn` can't see.
    Suspect,
    None,
}

const fn first_missing_member(
    node: &Node,
    modules: &[&Listing],
    evidence: Evidence,
) -> Option<Diagnostic> {
    each!(entry in node.entries() => if let Some(fault) = first_missing_member(entry.node(), modules, evidence) {
        // The outermost number belongs to the schedule's own entry, and is set last.
        return Some(if let Some(number) = entry.number() { fault.at(number) } else { fault });
    });
    let Some((declared, access)) = node.unplaced() else { return None };
    let (system, schema) = (declared.name, modules[0].name);
    match (evidence, access.children()) {
        (Evidence::None, _) => Some(Diagnostic::format(
            "this entry, or a system that it names, uses something that the schema `{}` lacks",
            &[schema],
        )),
        (Evidence::Suspect, parameters) if any!(it in parameters => matches!(it, Access::World)) => {
            Some(Diagnostic::format(
                "system `{}` takes the world of another schema; take `&mut World<{}>`",
                &[system, schema],
            ))
        }
        (Evidence::Suspect, parameters) if any!(it in parameters => matches!(it, Access::SharedWorld)) => {
            Some(Diagnostic::format(
                "system `{}` takes the world of another schema; take `&World<{}>`",
                &[system, schema],
            ))
        }
        (Evidence::Suspect, parameters) if any!(it in parameters => matches!(it, Access::Commands)) => {
            Some(Diagnostic::format(
                "system `{}` takes the commands of another schema; take `Commands<{}>`",
                &[system, schema],
            ))
        }
        (_, parameters) => {
            let mut at = 0;
            each!(parameter in parameters => {
                propagate!(missing_member_in(parameter, [declared.parameters[at], system], modules, evidence));
                at += 1;
            });
            None
        }
    }
}

const fn missing_member_in(
    access: &Access,
    [parameter, system]: [&str; 2],
    modules: &[&Listing],
    evidence: Evidence,
) -> Option<Diagnostic> {
    let mut skip = 0;
    while let Some(member) = access.nth_member(&mut { skip }) {
        let (lacking, instance) = match evidence {
            Evidence::Unlisted => (!Listing::any_lists(modules, &member), ""),
            _ => (!member.is_known(), "suitable instance of the "),
        };
        if lacking {
            let kind = member.kind();
            return Some(Diagnostic::format(
                "the schema `{}` has no {}{} `{}` for `{}` of system `{}`; add it to `{}s(..)`, or its module to `include(..)`",
                &[modules[0].name, instance, kind, member.name, parameter, system, kind],
            ));
        }
        skip += 1;
    }
    None
}

/// Checks the systems that came from one entry of a schedule.
pub const fn check_entry(
    root: &Node,
    steps: &[Step],
    rules: &[Rule],
    entry: usize,
) -> Option<Diagnostic> {
    let (mut at, mut end) = (0, steps.len());
    while at < end {
        let middle = at + (end - at) / 2;
        if steps[middle].entry() < entry { at = middle + 1 } else { end = middle }
    }
    while at < steps.len() && steps[at].entry() == entry {
        let system = steps[at].system();
        let declared = &system.declaration();
        propagate!(check_system(declared.name, declared.parameters, system.access(), rules));
        propagate!(check_role(system, steps[at].opens_on().is_some()));
        if steps[at].has_backlog() && system.flags().reordered {
            return Some(Diagnostic::format(
                "system `{}` takes `Shuffled`, so it can't have a budget, which visits entities in turn; remove one",
                &[declared.name],
            ));
        }
        if steps[at].budget().is_some() && system.flags().addressed {
            return Some(Diagnostic::format(
                "system `{}` takes `Received`, which reads all its events at once, so it can't have a budget; remove that, or take an `EventReader`",
                &[declared.name],
            ));
        }
        propagate!(check_peers(steps, at));
        each!(order in steps[at].order() => propagate!(check_order(root, steps, at, order)));
        at += 1;
    }
    None
}

/// Checks each system in a tree, apart from the other systems.
pub(super) const fn check_systems(node: &Node, rules: &[Rule]) -> Option<Diagnostic> {
    if let NodeKind::System(system, ..) = &node.kind() {
        propagate!(check_listable(system));
        return system.check(rules);
    }
    let mut guards = matches!(node.kind(), NodeKind::List(_, kind) if kind.is_guarded());
    each!(entry in node.entries() => {
        if let NodeKind::System(system, ..) = &entry.node().kind() {
            propagate!(check_role(system, guards));
        }
        propagate!(check_systems(entry.node(), rules));
        guards = false;
    });
    None
}

/// Refuses a system with an input or an output, as a list can't give the one or take the other.
const fn check_listable(system: &SystemInfo) -> Option<Diagnostic> {
    let takes_input = matches!(system.access().children(), [Access::Input, ..]);
    let call = match (system.per_entity(), takes_input) {
        (true, true) => "run_on_with",
        (true, false) => "run_on",
        (false, _) => "run_with",
    };
    let name = system.declaration().name;
    if matches!(system.access().children(), [Access::Observes(..), ..]) {
        return Some(Diagnostic::format(
            "`{}` is an observer, so the world runs it; list it in `observers(..)` of the schema",
            &[name],
        ));
    }
    if system.flags().reordered && !system.per_entity() {
        return Some(Diagnostic::format(
            "system `{}` has no terms, so `Shuffled` has no entities to order; take components, or call `Random::shuffle`",
            &[name],
        ));
    }
    propagate!(check_addressed(system));
    if takes_input {
        return Some(Diagnostic::format(
            "system `{}` takes an input, so it runs only on demand; call `World::{}`",
            &[name, call],
        ));
    }
    let Some(returns) = system.declaration().returns else { return None };
    Some(Diagnostic::format(
        "system `{}` returns `{}`, so it runs only on demand; call `World::{}`, or return `()` or a `Result<(), E>` where `E: Debug`",
        &[name, returns, call],
    ))
}

/// A system that takes `Received` runs for the targets of its events, in their order.
pub(super) const fn check_addressed(system: &SystemInfo) -> Option<Diagnostic> {
    let problem = match (system.flags().addressed, system.per_entity(), system.flags().reordered) {
        (true, false, _) => {
            "has no terms, so `Received` has no entity to read for; take `Entity` or components, or an `EventReader`"
        }
        (true, true, true) => {
            "takes `Received` and `Shuffled`, which both choose its order; remove one"
        }
        _ => return None,
    };
    Some(Diagnostic::format("system `{}` {}", &[system.declaration().name, problem]))
}

/// Conditions go in `run_if` and nowhere else, and only read.
const fn check_role(system: &SystemInfo, guards: bool) -> Option<Diagnostic> {
    propagate!(check_listable(system));
    let problem = match (system.declaration().condition, guards) {
        (false, false) => return None,
        (false, true) => {
            "is a system, so it can't be in `run_if`; write a `#[condition]` that returns `bool`"
        }
        (true, false) => {
            "is a condition, so it can't be listed by itself; put it in `#[run_if(..)]`"
        }
        (true, true) if system.per_entity() => {
            "is a condition, so it runs once and can't have terms or filters; take a `Query`"
        }
        (true, true) if system.flags().writes || system.flags().exclusive => {
            "is a condition, so it can only read; keep what it must remember in a `Local`"
        }
        (true, true) => return None,
    };
    Some(Diagnostic::format("`{}` {}", &[system.declaration().name, problem]))
}

const fn check_peers(steps: &[Step], at: usize) -> Option<Diagnostic> {
    let second = steps[at].system();
    let (mut start, mut end) = steps[at].peers();
    while start < end {
        each!(peer in steps.split_at(end).0.split_at(start).1 => {
            let first = peer.system();
            let (one, other) = (first.declaration().name, second.declaration().name);
            if first.flags().runs_alone() || second.flags().runs_alone() {
                let alone = if first.flags().runs_alone() { one } else { other };
                return Some(Diagnostic::format(
                    "`{}` and `{}` can't be in one `parallel[..]`: `{}` takes the whole world; list it by itself",
                    &[one, other, alone],
                ));
            }
            if first.flags().may_share_with(second.flags())
                && let Some((member, first_writes, second_writes)) = shared_member(first.access(), second.access())
            {
                let (writer, reader) = if first_writes { (one, other) } else { (other, one) };
                let name = member.name;
                let conflict = if first_writes && second_writes {
                    Diagnostic::format("both write `{}`", &[name])
                } else {
                    Diagnostic::format("`{}` writes `{}`, which is read by `{}`", &[writer, name, reader])
                };
                let remedy = if member.resource || member.role.linking().is_some() { "" } else { ", or make them disjoint with `With<..>` and `Without<..>`" };
                return Some(Diagnostic::format(
                    "`{}` and `{}` can't be in one `parallel[..]`: {}; list one after the other{}",
                    &[one, other, conflict.text(), remedy],
                ));
            }
        });
        (start, end) = steps[start].peers();
    }
    None
}

const fn are_peers(steps: &[Step], earlier: usize, later: usize) -> bool {
    let (mut start, mut end) = steps[later].peers();
    while earlier < start {
        (start, end) = steps[start].peers();
    }
    earlier < end
}

/// How well an `after` or a `before` is met, from worst to best.
#[derive(Clone, Copy)]
enum OrderStatus {
    Unlisted,
    Reversed,
    Parallel,
    Met,
}

const fn check_order(root: &Node, steps: &[Step], at: usize, order: &Order) -> Option<Diagnostic> {
    let (problem, remedy) = match (best_status(root, 0, steps, at, order), order.after) {
        (OrderStatus::Met, _) => return None,
        (OrderStatus::Unlisted, _) if order.if_listed => return None,
        (OrderStatus::Unlisted, true) => {
            ("which this schedule doesn't list", "add it earlier in the list")
        }
        (OrderStatus::Unlisted, false) => {
            ("which this schedule doesn't list", "add it later in the list")
        }
        (OrderStatus::Reversed, true) => ("but is listed before it", "move it later in the list"),
        (OrderStatus::Reversed, false) => ("but is listed after it", "move it earlier in the list"),
        (OrderStatus::Parallel, _) => {
            ("but both are in one `parallel[..]`", "list one after the other")
        }
    };
    if !order.after && is_reported_by_target(root, steps, at, order) {
        return None;
    }
    let relation = if order.after { "after" } else { "before" };
    let name = steps[at].system().declaration().name;
    Some(Diagnostic::format(
        "`{}` must run {} `{}`, {}; {}",
        &[name, relation, order.target.name, problem, remedy],
    ))
}

/// Whether the target of a broken `before` has the matching `after`, which gets the error instead.
const fn is_reported_by_target(root: &Node, steps: &[Step], at: usize, before: &Order) -> bool {
    let mut other = 0;
    each!(step in steps => {
        each!(order in step.order() => if order.after
            && equal(step.system().declaration().name, before.target.name)
            && equal(order.target.name, steps[at].system().declaration().name)
            && !matches!(best_status(root, 0, steps, other, order), OrderStatus::Met)
        {
            return true;
        });
        other += 1;
    });
    false
}

/// The best status over the entries within `node` that list the order's target. `start` is the
/// position of the node's first step.
const fn best_status(
    node: &Node,
    mut start: usize,
    steps: &[Step],
    at: usize,
    order: &Order,
) -> OrderStatus {
    if node.key() == order.target.key && is_instance(node, &order.target) {
        let end = start + node.len();
        let (in_order, earlier, later) =
            if order.after { (end <= at, start, at) } else { (at < start, at, start) };
        return match in_order {
            false => OrderStatus::Reversed,
            true if node.len() != 0 && are_peers(steps, earlier, later) => OrderStatus::Parallel,
            true => OrderStatus::Met,
        };
    }
    let mut best = OrderStatus::Unlisted;
    each!(entry in node.entries() => {
        let node = entry.node();
        // Most entries are other systems, and a call for each entry would slow a long list down.
        if node.key() == order.target.key || matches!(node.kind(), NodeKind::List(..)) {
            let status = best_status(node, start, steps, at, order);
            if matches!(status, OrderStatus::Met) {
                return status;
            } else if status as u8 > best as u8 {
                best = status;
            }
        }
        start += node.len();
    });
    best
}

const fn is_instance(node: &Node, target: &OrderTarget) -> bool {
    match (&node.kind(), target.access) {
        (NodeKind::System(system, ..), Some(access)) => {
            system.access().fingerprint(0) == access.fingerprint(0)
        }
        _ => true,
    }
}
