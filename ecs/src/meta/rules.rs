//! The `requires` and `excludes` of a schema.

use alloc::vec::Vec;

use super::diagnostic::any;
use super::member::MemberInfo;

/// A `requires` or an `excludes`. A disabled component counts as absent.
#[derive(Clone, Copy)]
pub struct Rule {
    pub(crate) subject: MemberInfo,
    pub(crate) other: MemberInfo,
    /// True if `subject` needs `other`, and false if it excludes `other`.
    pub(crate) requires: bool,
}

impl Rule {
    pub(crate) const fn verb(&self) -> &'static str {
        if self.requires { "requires" } else { "excludes" }
    }

    pub(crate) const fn any_involves(rules: &[Self], member: &MemberInfo) -> bool {
        any!(rule in rules => rule.subject.is(member) || rule.other.is(member))
    }
}

/// The rules that mention each component, for the checks at run time.
pub struct Rules(Vec<Vec<Rule>>);

impl Rules {
    pub fn new(rules: &[Rule]) -> Self {
        let mut by_component = Vec::new();
        for rule in rules {
            for component in [rule.subject.index(), rule.other.index()] {
                by_component.resize(by_component.len().max(component + 1), Vec::new());
                by_component[component].push(*rule);
            }
        }
        Self(by_component)
    }

    /// Whether any rule mentions the component.
    pub fn involve(&self, component: usize) -> bool {
        self.0.get(component).is_some_and(|rules| !rules.is_empty())
    }

    /// The first rule about a component that an entity breaks, given which components the entity has.
    pub fn first_broken(&self, component: usize, has: impl Fn(usize) -> bool) -> Option<&Rule> {
        let is_broken =
            |rule: &&Rule| has(rule.subject.index()) && has(rule.other.index()) != rule.requires;
        self.0.get(component)?.iter().find(is_broken)
    }
}
