//! A condition, tried on a real entity. `Added` and `Changed` count as `With`.

use super::storage::Storage;
use crate::entity::Location;
use crate::meta::{ABSENT, Access, DISABLED, ENABLED};

pub fn state(component: usize, storage: &Storage, at: Location) -> u8 {
    let store = &storage.stores[component];
    match store.links.as_ref().map_or(store.state(at), |links| links.target(at.index).map(|_| true))
    {
        None => ABSENT,
        Some(true) => ENABLED,
        Some(false) => DISABLED,
    }
}

pub fn holds(condition: &Access, storage: &Storage, at: Location) -> bool {
    let mut clauses = condition.clauses().iter();
    match condition {
        Access::Component { member, states, .. } => {
            state(member.index(), storage, at) & states != 0
        }
        Access::Related(relation, condition) => (storage.links(relation.index()).target(at.index))
            .is_some_and(|target| holds(condition, storage, storage.slots.location(target))),
        Access::Any(_) => clauses.any(|clause| holds(clause, storage, at)),
        _ => clauses.all(|clause| holds(clause, storage, at)),
    }
}

/// A component that the condition needs in any case, and the entity lacks.
pub fn first_missing(condition: &Access, storage: &Storage, at: Location) -> Option<&'static str> {
    match condition {
        Access::All(clauses) => {
            clauses.iter().find_map(|clause| first_missing(clause, storage, at))
        }
        Access::Component { member, states: ENABLED, .. } if !holds(condition, storage, at) => {
            Some(storage.stores[member.index()].info.display_name())
        }
        _ => None,
    }
}

/// Whether a condition can hold for some rows of a table and not for others.
pub fn varies_by_row(condition: &Access, storage: &Storage) -> bool {
    let Access::Component { member, .. } = condition else {
        return condition.clauses().iter().any(|clause| varies_by_row(clause, storage));
    };
    let info = &storage.stores[member.index()].info;
    info.sparse || info.toggle || info.role.linking().is_some()
}
