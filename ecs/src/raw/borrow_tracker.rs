//! In debug builds, a check of the borrows of running systems.
//!
//! The tracker trusts neither the compile-time checks nor the plan. Before systems run, it looks in
//! the world for a value that two of their declared borrows both reach. While they run, each term and
//! resource records what it really borrows. Afterwards, the tracker finds each of those records
//! among the declared borrows.

use alloc::vec::Vec;

use super::evaluate::{holds, state, varies_by_row};
use super::storage::Storage;
use super::system::SystemInfo;
use crate::entity::Location;
use crate::meta::{MemberPart, Use, Uses};

/// Systems that run together: at once, or in turn on each tile.
pub trait Systems: Iterator<Item = &'static SystemInfo> + Clone {}

impl<I: Iterator<Item = &'static SystemInfo> + Clone> Systems for I {}

/// Panics if two borrows of one system overlap, and forgets what was borrowed earlier.
#[inline(always)]
pub(super) fn before(systems: impl Systems, storage: &Storage) {
    if cfg!(debug_assertions) && systems.clone().next().is_some() {
        systems.for_each(|system| check_borrows(system, storage));
        drain_borrows(storage, &mut |_, _, _| {});
    }
}

/// As [`before`], and panics if the borrows of two of the systems overlap.
#[inline(always)]
pub(super) fn before_wave(systems: impl Systems, storage: &Storage) {
    for (nth, one) in systems.clone().enumerate().filter(|_| cfg!(debug_assertions)) {
        systems.clone().take(nth).for_each(|other| check_overlap(one, other, storage));
    }
    before(systems, storage);
}

/// Panics if anything was borrowed since [`before`] that none of the systems declares.
#[inline(always)]
pub(super) fn after(systems: impl Systems, storage: &Storage) {
    if cfg!(debug_assertions) && systems.clone().any(|system| !system.flags.exclusive) {
        drain_borrows(storage, &mut |member, entity, write| {
            if !systems.clone().any(|system| declares(system, storage, (member, entity, write))) {
                let names = Vec::from_iter(systems.clone().map(|system| system.declaration.name));
                let mode = if write { "writes" } else { "reads" };
                let what =
                    entity.map_or("a resource", |_| storage.stores[member].info.display_name());
                panic!("undeclared borrow: one of {names:?} {mode} {what}");
            }
        });
    }
}

/// Visits each recorded borrow: the member's index, the entity's index unless the member is a
/// resource, and whether the borrow was mutable.
fn drain_borrows(storage: &Storage, visit: &mut dyn FnMut(usize, Option<u32>, bool)) {
    storage.resource_borrows.drain(|resource, write| visit(resource as usize, None, write));
    for (component, store) in storage.stores.iter().enumerate() {
        store.borrows.drain(|entity, write| visit(component, Some(entity), write));
    }
}

fn declares(system: &SystemInfo, storage: &Storage, borrow: (usize, Option<u32>, bool)) -> bool {
    let (member, entity, write) = borrow;
    iter(&Uses::of(system.access)).any(|it| {
        (it.member.index(), it.member.resource) == (member, entity.is_none())
            && matches!(it.part, MemberPart::Value | MemberPart::Whole)
            && it.write >= write
            && entity.is_none_or(|index| reaches(it, storage, storage.slots.location(index)))
    })
}

/// Whether a declared borrow of a component covers this entity.
fn reaches(declared: &Use<'_>, storage: &Storage, at: Location) -> bool {
    state(declared.member.index(), storage, at) & declared.states != 0
        && holds(declared.scope, storage, at)
}

/// Panics if two borrows of one system overlap.
fn check_borrows(system: &SystemInfo, storage: &Storage) {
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
fn check_overlap(system: &SystemInfo, other: &SystemInfo, storage: &Storage) {
    let (one, two) = (&system.flags, &other.flags);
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
    let both_reach = |at| reaches(a, storage, at) && reaches(b, storage, at);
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
        entities.any(|&index| both_reach(storage.slots.location(index)))
    };
    let names = [one, other].map(|system| system.declaration.name);
    assert!(!overlap, "overlapping borrows of `{}` in {names:?}", a.member.name);
}
