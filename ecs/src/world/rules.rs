//! `requires` and `excludes`, for the changes that can't be judged at compile time.

use alloc::vec::Vec;

use crate::entity::{Entity, Location};
use crate::error::Error;
use crate::meta::{BundleInfo, Rule};
use crate::raw::Core;

impl Core {
    /// Whether one component of an entity may appear or go, by any means.
    pub(crate) fn check_change(
        &self,
        at: Location,
        component: usize,
        present: bool,
    ) -> Result<(), Error> {
        let change = |other| (other == component).then_some(present);
        self.check_rules(Some(at), Some(self.storage.slots.handle(at.index)), component, &change)
    }

    /// Whether every entity that has a component keeps to its rules.
    #[cfg(feature = "serde")]
    pub(crate) fn check_holders(&self, component: usize) -> Result<(), Error> {
        if self.rules.0.get(component).is_none_or(Vec::is_empty) {
            return Ok(());
        }
        let slots = &self.storage.slots;
        let mut holders = self.storage.columns_of(component).flat_map(|(_, holders)| holders);
        holders.try_for_each(|&index| {
            self.check_rules(
                Some(slots.place(index)),
                Some(slots.handle(index)),
                component,
                &|_| None,
            )
        })
    }

    /// Whether a bundle may be inserted or, with no place, spawned.
    pub(crate) fn check_contents(
        &self,
        at: Option<Location>,
        contents: &BundleInfo,
        choices: u64,
    ) -> Result<(), Error> {
        let change = |wanted| {
            let mut found = None;
            contents.for_each(&mut { choices }, &mut |component, enabled| {
                found = found.or((component == wanted).then_some(enabled));
            });
            found
        };
        let (mut verdict, entity) = (Ok(()), at.map(|at| self.storage.slots.handle(at.index)));
        contents.for_each(&mut { choices }, &mut |component, _| {
            if verdict.is_ok() {
                verdict = self.check_rules(at, entity, component, &change);
            }
        });
        verdict
    }

    /// `change` says whether a component will be present, for those that are about to change.
    /// An error names `entity`.
    pub(crate) fn check_rules(
        &self,
        at: Option<Location>,
        entity: Option<Entity>,
        component: usize,
        change: &dyn Fn(usize) -> Option<bool>,
    ) -> Result<(), Error> {
        let stores = &self.storage.stores;
        let present = |index| change(index).or_else(|| stores[index].state(at?)).unwrap_or(false);
        let mut rules = self.rules.0.get(component).into_iter().flatten();
        let is_broken = |rule: &&Rule| {
            present(rule.subject.index()) && present(rule.other.index()) != rule.requires
        };
        let Some(rule) = rules.find(is_broken) else { return Ok(()) };
        let [component, other] =
            [rule.subject, rule.other].map(|member| stores[member.index()].info.display_name());
        Err(if rule.requires {
            Error::Requires { entity, component, required: other }
        } else {
            Error::Excludes { entity, component, excluded: other }
        })
    }
}
