//! In debug builds, a record of the borrows of each running system.
//!
//! It is a second opinion on the compile-time proofs and on the plan. It trusts neither, and
//! looks in the world itself for a value that two live borrows both reach.

use alloc::vec::Vec;

use super::observer::varies_by_row;
use crate::meta::{Use, Uses};
use crate::raw::{Storage, holds, state};
use crate::system::SystemInfo;
use crate::threads::Exclusive;

#[derive(Default)]
pub struct BorrowTracker(Exclusive<Vec<&'static SystemInfo>>);

/// Ends a system's borrows when it is dropped.
pub struct BorrowGuard<'a>(&'a BorrowTracker, &'static SystemInfo);

impl BorrowTracker {
    /// Records a system's borrows, and panics if any overlaps another.
    pub fn enter(&self, system: &'static SystemInfo, storage: &Storage) -> BorrowGuard<'_> {
        let uses = Uses::of(system.access);
        for (later, second) in iter(&uses).enumerate() {
            for (earlier, first) in iter(&uses).enumerate().take(later) {
                if uses.simultaneous(earlier, later) {
                    assert_apart((system, first), (system, second), storage);
                }
            }
        }
        self.0.with(|running| {
            for &other in &*running {
                let (one, two) = (&system.nature, &other.nature);
                let clash = one.exclusive || two.exclusive || one.spawns && two.spawns;
                let names = [system, other].map(|system| system.declaration.name);
                assert!(!clash, "overlapping borrows: {names:?} must not run at once");
                for theirs in iter(&Uses::of(other.access)) {
                    iter(&uses)
                        .for_each(|ours| assert_apart((system, ours), (other, theirs), storage));
                }
            }
            running.push(system);
        });
        BorrowGuard(self, system)
    }
}

impl Drop for BorrowGuard<'_> {
    fn drop(&mut self) {
        self.0.0.with(|running| {
            let at = running.iter().position(|&system| core::ptr::eq(system, self.1));
            running.swap_remove(at.expect("it was recorded"));
        });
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
