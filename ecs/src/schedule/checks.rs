//! The checks on a system in its place in a list.

use super::Step;
use super::list::{Entry, Kind, Node, Order, Target};
use crate::check::{Fault, Rule, check_system, each, propagate, shared_member};

/// Judges the systems that came from one entry of a schedule.
pub const fn check_entry(
    root: &Node,
    steps: &[Step],
    rules: &[Rule],
    entry: usize,
) -> Option<Fault> {
    let (mut at, mut end) = (0, steps.len());
    while at < end {
        let middle = at + (end - at) / 2;
        if steps[middle].entry < entry { at = middle + 1 } else { end = middle }
    }
    while at < steps.len() && steps[at].entry == entry {
        let system = steps[at].system;
        let declared = &system.declaration;
        propagate!(check_system(declared.name, declared.parameters, system.access, rules));
        propagate!(check_peers(steps, at));
        each!(order in steps[at].order => propagate!(check_order(root, steps, at, order)));
        at += 1;
    }
    None
}

/// Judges each system in a tree by itself.
pub(super) const fn check_systems(node: &Node, rules: &[Rule]) -> Option<Fault> {
    if let Kind::System(system, _) = &node.kind {
        let declared = &system.declaration;
        return check_system(declared.name, declared.parameters, system.access, rules);
    }
    each!(entry in node.entries() => propagate!(check_systems(entry.node, rules)));
    None
}

const fn check_peers(steps: &[Step], at: usize) -> Option<Fault> {
    let second = steps[at].system;
    let (mut start, mut end) = steps[at].peers;
    while start < end {
        each!(peer in steps.split_at(end).0.split_at(start).1 => {
            let first = peer.system;
            let (one, other) = (first.declaration.name, second.declaration.name);
            if first.nature.exclusive || second.nature.exclusive {
                let alone = if first.nature.exclusive { one } else { other };
                return Some(Fault::new(&[
                    "`", one, "` and `", other, "` can't be in one `parallel[..]`: `", alone,
                    "` takes the whole world; list it by itself",
                ]));
            }
            if first.nature.may_share_with(&second.nature)
                && let Some((member, first_writes, second_writes)) = shared_member(first.access, second.access)
            {
                let (writer, reader) = if first_writes { (one, other) } else { (other, one) };
                let name = member.name;
                let share: &[&str] = if first_writes && second_writes {
                    &["both write `", name, "", "", "", ""]
                } else {
                    &["`", writer, "` writes `", name, "`, which is read by `", reader]
                };
                let remedy = if member.resource { "" } else { ", or make them disjoint with `With<..>` and `Without<..>`" };
                return Some(Fault::new(&[
                    "`", one, "` and `", other, "` can't be in one `parallel[..]`: ",
                    share[0], share[1], share[2], share[3], share[4], share[5],
                    "`; list one after the other", remedy,
                ]));
            }
        });
        (start, end) = steps[start].peers;
    }
    None
}

const fn are_peers(steps: &[Step], earlier: usize, later: usize) -> bool {
    let (mut start, mut end) = steps[later].peers;
    while earlier < start {
        (start, end) = steps[start].peers;
    }
    earlier < end
}

/// How well an `after` or a `before` is met, from worst to best.
#[derive(Clone, Copy)]
enum Standing {
    Unlisted,
    Reversed,
    Parallel,
    Met,
}

const fn check_order(root: &Node, steps: &[Step], at: usize, order: &Order) -> Option<Fault> {
    let (problem, remedy) = match (best_standing(root, 0, steps, at, order), order.after) {
        (Standing::Met, _) => return None,
        (Standing::Unlisted, true) => {
            ("`, which this schedule doesn't list", "add it earlier in the list")
        }
        (Standing::Unlisted, false) => {
            ("`, which this schedule doesn't list", "add it later in the list")
        }
        (Standing::Reversed, true) => ("`, but is listed before it", "move it later in the list"),
        (Standing::Reversed, false) => ("`, but is listed after it", "move it earlier in the list"),
        (Standing::Parallel, _) => {
            ("`, but both are in one `parallel[..]`", "list one after the other")
        }
    };
    let relation = if order.after { "` must run after `" } else { "` must run before `" };
    let name = steps[at].system.declaration.name;
    Some(Fault::new(&["`", name, relation, order.target.name, problem, "; ", remedy]))
}

/// The best standing over the places where the target is listed within `node`, whose first
/// step is `start`.
const fn best_standing(
    node: &Node,
    mut start: usize,
    steps: &[Step],
    at: usize,
    order: &Order,
) -> Standing {
    if node.key == order.target.key && is_instance(node, &order.target) {
        let end = start + node.len;
        let (in_order, earlier, later) =
            if order.after { (end <= at, start, at) } else { (at < start, at, start) };
        return match in_order {
            false => Standing::Reversed,
            true if node.len != 0 && are_peers(steps, earlier, later) => Standing::Parallel,
            true => Standing::Met,
        };
    }
    let mut best = Standing::Unlisted;
    each!(Entry { node, .. } in node.entries() => {
        // Most entries are other systems, and a call for each would slow a long list down.
        if node.key == order.target.key || matches!(node.kind, Kind::List { .. }) {
            let standing = best_standing(node, start, steps, at, order);
            if matches!(standing, Standing::Met) {
                return standing;
            } else if standing as u8 > best as u8 {
                best = standing;
            }
        }
        start += node.len;
    });
    best
}

const fn is_instance(node: &Node, target: &Target) -> bool {
    match (&node.kind, target.access) {
        (Kind::System(system, _), Some(access)) => {
            system.access.fingerprint(0) == access.fingerprint(0)
        }
        _ => true,
    }
}
