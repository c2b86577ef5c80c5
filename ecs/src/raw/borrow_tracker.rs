//! In debug builds, a check of the borrows of the systems that are about to run.
//!
//! It is a second opinion on the compile-time proofs and on the plan. It trusts neither, and
//! looks in the world itself for a value that two live borrows both reach.

use super::evaluate::{holds, state, varies_by_row};
use super::storage::Storage;
use super::system::SystemInfo;
use crate::meta::{Use, Uses};

/// Panics if two borrows of one system overlap.
pub(super) fn check_borrows(system: &SystemInfo, storage: &Storage) {
    let uses = Uses::of(system.access);
    for (later, second) in iter(&uses).enumerate() {
        for (earlier, first) in iter(&uses).enumerate().take(later) {
            if uses.simultaneous(earlier, later) {
                assert_apart((system, first), (system, second), storage);
            }
        }
    }
}

/// Panics if two systems that may run at once have overlapping borrows.
pub(super) fn check_overlap(system: &SystemInfo, other: &SystemInfo, storage: &Storage) {
    let (one, two) = (&system.nature, &other.nature);
    let clash = one.exclusive || two.exclusive || one.spawns && two.spawns;
    let names = [system, other].map(|system| system.declaration.name);
    assert!(!clash, "overlapping borrows: {names:?} must not run at once");
    if one.may_share_with(two) {
        let uses = Uses::of(system.access);
        for theirs in iter(&Uses::of(other.access)) {
            iter(&uses).for_each(|ours| assert_apart((system, ours), (other, theirs), storage));
        }
    }
}

fn iter<'a, 'b>(uses: &'b Uses<'a>) -> impl Iterator<Item = &'b Use<'a>> {
    (0..).map_while(|at| uses.get(at))
}

fn assert_apart(
    (one, a): (&SystemInfo, &Use<'_>),
    (other, b): (&SystemInfo, &Use<'_>),
    storage: &Storage,
) {
    if !(a.write || b.write) || !a.member.is(b.member) {
        return;
    }
    let both_reach = |at| {
        state(a.member.index(), storage, at) & a.states & b.states != 0
            && holds(a.scope, storage, at)
            && holds(b.scope, storage, at)
    };
    let overlap = a.member.resource || {
        // Unless a component is sparse or toggled, the first row speaks for its table.
        let stores = &storage.stores;
        let info = &stores[a.member.index()].info;
        let by_row = info.sparse
            || info.toggle
            || varies_by_row(a.scope, storage)
            || varies_by_row(b.scope, storage);
        let rows = if by_row { usize::MAX } else { 1 };
        let mut entities =
            storage.tables().iter().flat_map(|table| table.entities.iter().take(rows));
        entities.any(|&index| both_reach(storage.slots.place(index)))
    };
    let names = [one, other].map(|system| system.declaration.name);
    assert!(!overlap, "overlapping borrows of `{}` in {names:?}", a.member.name);
}
