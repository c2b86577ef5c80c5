//! Whether any entity could satisfy some conditions at once.
//!
//! The search is exact. It branches only on a component that the conditions test in two different
//! ways, and there are seldom more than two such components. `requires` and `excludes` play no part.

use super::access::Access;
use super::diagnostic::{any, each, propagate};
use super::member::MemberInfo;

/// The states that are still possible for some components, innermost assumption first.
#[derive(Clone, Copy)]
pub struct Assumption<'a> {
    pub member: &'a MemberInfo,
    pub states: u8,
    pub outer: Option<&'a Assumption<'a>>,
}

/// The states of `member` that the assumptions allow.
const fn possible(member: &MemberInfo, mut assumed: Option<&Assumption<'_>>) -> u8 {
    while let Some(assumption) = assumed {
        if assumption.member.is(member) {
            return assumption.states & member.states;
        }
        assumed = assumption.outer;
    }
    member.states
}

/// Whether some entity meets all the conditions and the assumptions.
pub const fn satisfiable(conditions: &[&Access], assumed: Option<&Assumption<'_>>) -> bool {
    each!(condition in conditions => if !may_hold(condition, assumed) {
        return false;
    });
    let Some((member, wanted)) = branching_test(conditions, conditions, assumed) else {
        return true;
    };
    let states = possible(member, assumed);
    satisfiable(conditions, Some(&Assumption { member, states: states & wanted, outer: assumed }))
        || satisfiable(
            conditions,
            Some(&Assumption { member, states: states & !wanted, outer: assumed }),
        )
}

/// Whether the condition holds if every test that the assumptions leave undecided passes.
const fn may_hold(condition: &Access, assumed: Option<&Assumption<'_>>) -> bool {
    if let Access::Component { member, states, .. } = condition {
        return possible(member, assumed) & *states != 0;
    }
    let any = matches!(condition, Access::Any(_));
    each!(clause in condition.clauses() => if may_hold(clause, assumed) == any {
        return any;
    });
    !any
}

/// Finds an undecided test within `clauses` whose component is tested in another way within `all`.
/// Returns the component, and the states that pass the test.
pub const fn branching_test<'a>(
    clauses: &[&'a Access],
    all: &[&Access],
    assumed: Option<&Assumption<'_>>,
) -> Option<(&'a MemberInfo, u8)> {
    each!(clause in clauses => match clause {
        Access::Component { member, states, .. } => {
            let possible = possible(member, assumed);
            let open = possible & *states != 0 && possible & !*states != 0;
            if open && tested_otherwise(all, member, *states) {
                return Some((member, *states));
            }
        }
        _ => propagate!(branching_test(clause.clauses(), all, assumed)),
    });
    None
}

/// Whether a clause tests `subject` for other states than `wanted`.
const fn tested_otherwise(clauses: &[&Access], subject: &MemberInfo, wanted: u8) -> bool {
    any!(clause in clauses => match clause {
        Access::Component { member, states, .. } => *states != wanted && member.is(subject),
        _ => tested_otherwise(clause.clauses(), subject, wanted),
    })
}

/// Whether every component in the conditions has an index or a key to tell it from the others.
pub const fn decidable(clauses: &[&Access]) -> bool {
    !any!(clause in clauses => match clause {
        Access::Component { member, .. } => !member.is_known(),
        _ => !decidable(clause.clauses()),
    })
}
