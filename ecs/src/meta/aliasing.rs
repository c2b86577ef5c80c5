//! The checks on one system or query, and on two systems side by side.

use super::access::{Access, MemberBorrow, MemberPart, Mode};
use super::bundle::{BundleUse, check_bundle};
use super::diagnostic::{Diagnostic, any, each, propagate};
use super::logic::{branching_test, satisfiable};
use super::member::{DISABLED, MemberInfo};
use super::rules::Rule;
use super::uses::{Use, Uses};

const TOO_MANY: &str = "borrows more than 128 components and resources; divide it";
const BOTH_ENDS: &str = "one entity can be both source and target, so use `Query::propagate`, or make them disjoint with a filter in `Related`";

/// Checks a system where it is defined. `messages` has the error for each parameter, in case
/// a system can't take that parameter's type.
pub const fn check_signature(
    system: &str,
    names: &[&str],
    messages: &[&str],
    root: &Access,
) -> Option<Diagnostic> {
    let mut at = 0;
    each!(parameter in root.children() => match parameter {
        Access::Set([]) => return Some(Diagnostic::new(messages[at]).at(at)),
        _ => at += 1,
    });
    check_system(system, names, root, &[])
}

/// Checks a system. `root` has one child for each of the parameters in `names`, and the
/// diagnostic's position is that of a parameter.
pub const fn check_system(
    system: &str,
    names: &[&str],
    root: &Access,
    rules: &[Rule],
) -> Option<Diagnostic> {
    let parameters = root.children();
    let mut at = 0;
    while at < parameters.len() {
        let error = match check_writes(parameters[at]) {
            None if at == 0 && matches!(parameters[at], Access::Input | Access::Observes(..)) => {
                None
            }
            None => check_parameter(parameters[at], root, rules),
            error => error,
        };
        if let Some(error) = error {
            let values = [names[at], system, error.text()];
            return Some(Diagnostic::format("in `{}` of system `{}`, {}", &values).at(at));
        }
        at += 1;
    }
    if !satisfiable(parameters, None) {
        // The error goes on the first parameter that contradicts the earlier parameters.
        let mut count = 1;
        while satisfiable(parameters.split_at(count).0, None) {
            count += 1;
        }
        let conditions = parameters.split_at(count).0;
        let subject = Diagnostic::format("system `{}`", &[system]);
        return Some(never_matches(subject.text(), conditions).at(count - 1));
    }
    let uses = Uses::of(root);
    if uses.len > Uses::CAPACITY {
        return Some(Diagnostic::format("system `{}` {}", &[system, TOO_MANY]));
    }
    let Some((first, second)) = first_conflict(&uses) else { return None };
    let name = first.member.name;
    let (one, other) = (parameters[first.parameter], parameters[second.parameter]);
    let remedy = if first.member.event {
        "take it once"
    } else if first.member.resource {
        "take it once, as `ResMut`"
    } else if first.member.role.linking().is_some() {
        "`LinksMut` borrows every link, so read through its `as_readonly`, or take both in a `ParamSet<(.., ..)>`"
    } else if has_changes(one) || has_changes(other) {
        "`Changes` reads it on every entity, so filter with `Changed<..>`, or write it in another system"
    } else if has_related(one) || has_related(other) {
        BOTH_ENDS
    } else if !has_query(one) && !has_query(other) {
        "take it once, as `&mut`"
    } else if first.parameter == second.parameter {
        "name it once"
    } else if !has_query(one) || !has_query(other) {
        "make them disjoint with `With<..>` and `Without<..>`, or drop the term and loop over one `Query`"
    } else {
        "make them disjoint with `With<..>` and `Without<..>`, or take two queries in a `ParamSet<(.., ..)>`"
    };
    let error = if first.parameter == second.parameter {
        Diagnostic::format(
            "in system `{}`, `{}` borrows `{}` twice, and writes it; {}",
            &[system, names[first.parameter], name, remedy],
        )
    } else {
        Diagnostic::format(
            "in system `{}`, `{}` {} `{}` while `{}` {} `{}`; {}",
            &[
                system,
                names[first.parameter],
                verb(first),
                name,
                names[second.parameter],
                verb(second),
                name,
                remedy,
            ],
        )
    };
    Some(error.at(second.parameter))
}

const fn has_query(node: &Access) -> bool {
    matches!(node, Access::Query(_)) || any!(child in node.children() => has_query(child))
}

const fn has_related(node: &Access) -> bool {
    matches!(node, Access::Related(..)) || any!(child in node.children() => has_related(child))
}

const fn has_changes(node: &Access) -> bool {
    matches!(node, Access::Changes(_)) || any!(child in node.children() => has_changes(child))
}

/// Checks that no indexed component is borrowed mutably.
/// An index would go stale if its component were written in place.
pub const fn check_writes(node: &Access) -> Option<Diagnostic> {
    match node {
        Access::Component { member, mode: Mode::Write, .. } if member.role.is_indexed() => {
            Some(Diagnostic::format(
                "`{}` is indexed, so it can't be written in place; replace it with `insert`",
                &[member.name],
            ))
        }
        Access::Component { .. } | Access::Resource { .. } => None,
        _ => {
            each!(child in node.children() => propagate!(check_writes(child)));
            None
        }
    }
}

const fn verb(borrow: &Use<'_>) -> &'static str {
    if borrow.write { "writes" } else { "reads" }
}

const fn check_parameter(node: &Access, root: &Access, rules: &[Rule]) -> Option<Diagnostic> {
    match node {
        Access::Query(query) | Access::Related(_, query) if !satisfiable(&[query], None) => {
            Some(never_matches("this query", &[query]))
        }
        Access::Spawn(bundle) | Access::SpawnDetached(bundle) => {
            check_bundle(bundle, rules, BundleUse::TrySpawn)
        }
        Access::Insert(bundle) | Access::Remove(bundle) => {
            check_bundle(bundle, rules, BundleUse::Insert)
        }
        Access::Observes(..) => Some(Diagnostic::new(
            "what an observer observes must be its first parameter, and it can observe only one thing",
        )),
        Access::Input => Some(Diagnostic::new(
            "`In<..>` must be the first parameter, and the only input; pass several values as a tuple",
        )),
        Access::World if !has_the_world_to_itself(root) => Some(Diagnostic::new(
            "`&mut World` must be the only parameter, but for `Local`s; reach the rest through the world",
        )),
        Access::SharedWorld => match first_written(root) {
            Some(member) => Some(Diagnostic::format(
                "`&World` reads everything, so no other parameter can write `{}`; queue a command, or take `&mut World` alone",
                &[member.name],
            )),
            None => None,
        },
        Access::ResourceChanges { member, tracked: false } => Some(Diagnostic::format(
            "changes to `{}` aren't tracked; add `#[resource(track)]` to it",
            &[member.name],
        )),
        Access::Component { .. } | Access::Resource { .. } => None,
        _ => {
            each!(child in node.children() => propagate!(check_parameter(child, root, rules)));
            None
        }
    }
}

/// Whether one parameter is `&mut World`, and no other looks at the world.
const fn has_the_world_to_itself(root: &Access) -> bool {
    let mut worlds = 0;
    each!(parameter in root.children() => match parameter {
        Access::World => worlds += 1,
        _ if parameter.ignores_the_world() => {}
        _ => return false,
    });
    worlds == 1
}

/// A member that the tree writes during a call. Events and reductions are written after the calls.
const fn first_written(node: &Access) -> Option<&MemberInfo> {
    if let Some(MemberBorrow { member, write: true, part, .. }) = node.borrow()
        && !matches!(part, MemberPart::Outbox)
        && !matches!(node, Access::Reduce { .. })
    {
        return Some(member);
    }
    each!(child in node.children() => propagate!(first_written(child)));
    None
}

/// The error for a system or a query, called `subject`, whose conditions no entity can meet.
const fn never_matches(subject: &str, conditions: &[&Access]) -> Diagnostic {
    let Some((MemberInfo { name, states, role, .. }, _)) =
        branching_test(conditions, conditions, None)
    else {
        return Diagnostic::format(
            "{} can never match: an `Or` needs at least one filter",
            &[subject],
        );
    };
    if role.linking().is_some() {
        return Diagnostic::format(
            "{} can never match: it needs an entity both linked and unlinked by `{}`; remove one condition",
            &[subject, name],
        );
    }
    let [before, after, term] = if *states & DISABLED == 0 {
        ["an entity both with and without `", "`", "Option<&"]
    } else {
        ["`", "` to be two of enabled, disabled and absent", "AnyState<"]
    };
    Diagnostic::format(
        "{} can never match: it needs {}{}{}; remove one condition, or read it as `{}{}>`",
        &[subject, before, name, after, term, name],
    )
}

/// Checks a query that is made directly from a world.
pub const fn check_query(query: &Access) -> Option<Diagnostic> {
    propagate!(check_writes(query));
    if query.watches(true) {
        return Some(Diagnostic::new(
            "`Added` and `Changed` count from a system's last run, so this query can't have them; take it in a `#[system]`",
        ));
    }
    if !satisfiable(&[query], None) {
        return Some(never_matches("this query", &[query]));
    }
    propagate!(check_parameter(query, query, &[]));
    let uses = Uses::of(query);
    if uses.len > Uses::CAPACITY {
        return Some(Diagnostic::format("this query {}", &[TOO_MANY]));
    }
    let Some((first, _)) = first_conflict(&uses) else { return None };
    let remedy = if has_related(query) { BOTH_ENDS } else { "name it once" };
    Some(Diagnostic::format(
        "this query borrows `{}` twice, and writes it; {}",
        &[first.member.name, remedy],
    ))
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

/// A member on which two systems conflict, and whether each of the systems writes it.
pub const fn shared_member(one: &Access, other: &Access) -> Option<(MemberInfo, bool, bool)> {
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
