//! The checks on one system or query, and on two systems side by side.

use super::logic::{contested, satisfiable};
use super::{Access, Fault, Member, Rule, Spawning, Use, Uses, check_bundle, each, propagate};

const TOO_MANY: &str = " borrows more than 128 components and resources; divide it";

/// Judges a system. `root` has one child for each of the parameters in `names`, and the
/// fault blames one of them.
pub const fn check_system(
    system: &str,
    names: &[&str],
    root: &Access,
    rules: &[Rule],
) -> Option<Fault> {
    let parameters = root.children();
    let mut at = 0;
    while at < parameters.len() {
        if let Some(fault) = check_parameter(system, parameters[at], root, rules) {
            return Some(fault.blaming(at));
        }
        at += 1;
    }
    if !satisfiable(parameters, None) {
        // Blame the parameter with which it becomes impossible.
        let mut count = 1;
        while satisfiable(parameters.split_at(count).0, None) {
            count += 1;
        }
        let conditions = parameters.split_at(count).0;
        return Some(never_matches("system `", system, conditions).blaming(count - 1));
    }
    let uses = Uses::of(root);
    if uses.len > Uses::CAPACITY {
        return Some(Fault::new(&["system `", system, "`", TOO_MANY]));
    }
    let Some((first, second)) = first_conflict(&uses) else { return None };
    let name = first.member.name;
    let remedy = if first.member.resource {
        "take it once, as `ResMut`"
    } else if core::matches!(parameters[first.parameter], Access::Component { .. })
        && core::matches!(parameters[second.parameter], Access::Component { .. })
    {
        "take it once, as `&mut`"
    } else if first.parameter == second.parameter {
        "name it once"
    } else {
        "make them disjoint with `With<..>` and `Without<..>`, or take two queries in a `ParamSet<(.., ..)>`"
    };
    let fault = if first.parameter == second.parameter {
        let parameter = names[first.parameter];
        Fault::new(&[
            "in system `",
            system,
            "`, `",
            parameter,
            "` borrows `",
            name,
            "` twice, and writes it; ",
            remedy,
        ])
    } else {
        let (one, other) = (names[first.parameter], names[second.parameter]);
        Fault::new(&[
            "in system `",
            system,
            "`, `",
            one,
            verb(first),
            name,
            "` while `",
            other,
            verb(second),
            name,
            "`; ",
            remedy,
        ])
    };
    Some(fault.blaming(second.parameter))
}

const fn verb(borrow: &Use<'_>) -> &'static str {
    if borrow.write { "` writes `" } else { "` reads `" }
}

const fn check_parameter(
    system: &str,
    node: &Access,
    root: &Access,
    rules: &[Rule],
) -> Option<Fault> {
    match node {
        Access::Query(query) if !satisfiable(&[query], None) => {
            Some(never_matches("a query of system `", system, &[query]))
        }
        Access::Spawn(contents) => check_bundle(contents, rules, Spawning::MayFail),
        Access::Insert(contents) => check_bundle(contents, rules, Spawning::No),
        Access::World if !matches!(root.children(), [Access::World]) => Some(Fault::new(&[
            "system `",
            system,
            "` takes `&mut World`, so it can take nothing else; reach the rest through the world",
        ])),
        Access::Component { .. } | Access::Query(_) => None,
        _ => {
            each!(child in node.children() => propagate!(check_parameter(system, child, root, rules)));
            None
        }
    }
}

const fn never_matches(kind: &str, name: &str, conditions: &[&Access]) -> Fault {
    let component = match contested(conditions, conditions, None) {
        Some((member, _)) => member.name,
        None => "a component",
    };
    let close = if name.is_empty() { "" } else { "`" };
    Fault::new(&[
        kind,
        name,
        close,
        " can never match: it needs `",
        component,
        "` in two states at once; remove one of the conditions, or use `Option<&",
        component,
        ">`",
    ])
}

/// Judges a query that is made directly from a world.
pub const fn check_query(query: &Access) -> Option<Fault> {
    if !satisfiable(&[query], None) {
        return Some(never_matches("this query", "", &[query]));
    }
    let uses = Uses::of(query);
    if uses.len > Uses::CAPACITY {
        return Some(Fault::new(&["this query", TOO_MANY]));
    }
    let Some((first, _)) = first_conflict(&uses) else { return None };
    Some(Fault::new(&[
        "this query borrows `",
        first.member.name,
        "` twice, and writes it; name it once",
    ]))
}

const fn first_conflict<'a, 'b>(uses: &'b Uses<'a>) -> Option<(&'b Use<'a>, &'b Use<'a>)> {
    let mut later = 1;
    while let Some(second) = uses.get(later) {
        let mut earlier = 0;
        while earlier < later
            && let Some(first) = uses.get(earlier)
        {
            if first.conflicts(second) && uses.simultaneous(earlier, later) {
                return Some((first, second));
            }
            earlier += 1;
        }
        later += 1;
    }
    None
}

/// Something that two systems share, and whether each of them writes it.
pub const fn shared_member(one: &Access, other: &Access) -> Option<(Member, bool, bool)> {
    let (ones, others) = (Uses::of(one), Uses::of(other));
    let mut i = 0;
    while let Some(first) = ones.get(i) {
        let mut j = 0;
        while let Some(second) = others.get(j) {
            if first.conflicts(second) {
                return Some((*first.member, first.write, second.write));
            }
            j += 1;
        }
        i += 1;
    }
    None
}
