//! A condition, tried on a real entity. `Added` and `Changed` count as `With`.

use super::{ABSENT, Access, DISABLED, ENABLED};
use crate::entity::Place;
use crate::storage::Storage;

pub fn state(component: usize, storage: &Storage, at: Place) -> u8 {
    match storage.stores[component].state(at) {
        None => ABSENT,
        Some(true) => ENABLED,
        Some(false) => DISABLED,
    }
}

pub fn holds(condition: &Access, storage: &Storage, at: Place) -> bool {
    let mut clauses = condition.clauses().iter();
    match condition {
        Access::Component { member, states, .. } => {
            state(member.index(), storage, at) & states != 0
        }
        Access::Any(_) => clauses.any(|clause| holds(clause, storage, at)),
        _ => clauses.all(|clause| holds(clause, storage, at)),
    }
}
