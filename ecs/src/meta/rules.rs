//! The `requires` and `excludes` of a schema, arranged for checks at run time.

use alloc::vec::Vec;

use super::bundle::Rule;

/// For each component, the rules that mention it.
pub struct Rules(pub(crate) Vec<Vec<Rule>>);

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
}
