//! In debug builds, a check of the borrows of running systems.
//!
//! The tracker trusts neither the compile-time checks nor the plan. Before systems run, it looks in
//! the world for a value that two of their declared borrows both reach. While they run, each term and
//! resource records what it really borrows. Afterwards, the tracker finds each of those records
//! among the declared borrows.

use alloc::vec::Vec;

use super::matcher::{holds, state, varies_by_row};
use super::plan::Step;
use super::storage::Storage;
use super::system_info::SystemInfo;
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
pub(super) fn before_wave<'a>(steps: impl Iterator<Item = &'a Step> + Clone, storage: &Storage) {
    for (nth, one) in steps.clone().enumerate().filter(|_| cfg!(debug_assertions)) {
        steps.clone().take(nth).for_each(|other| check_overlap(one, other, storage));
    }
    before(steps.map(|step| step.system), storage);
}

/// Panics if anything was borrowed since [`before`] that none of the systems declares.
#[inline(always)]
pub(super) fn after(systems: impl Systems, storage: &Storage) {
    if cfg!(debug_assertions) && systems.clone().any(|system| !system.flags.runs_alone()) {
        drain_borrows(storage, &mut |member, entity, write| {
            if !systems.clone().any(|system| declares(system, storage, (member, entity, write))) {
                let names = Vec::from_iter(systems.clone().map(|system| system.declaration.name));
                let mode = if write { "writes" } else { "reads" };
                let what = entity.map_or("a resource", |_| storage.name_of(member));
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
            && matches!(it.part, MemberPart::Value | MemberPart::Gathered | MemberPart::Whole)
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
            if (first.write || second.write) && uses.simultaneous(earlier, later) {
                let whole_blocks = || !system.access.may_alias_in_a_block();
                assert_apart([system; 2], [first, second], &whole_blocks, storage);
            }
        }
    }
}

/// Panics if two steps that may run at once have overlapping borrows.
fn check_overlap(step: &Step, other: &Step, storage: &Storage) {
    let systems = [step.system, other.system];
    let [one, two] = systems.map(|system| &system.flags);
    let clash = one.runs_alone() || two.runs_alone() || one.spawns && two.spawns;
    let names = systems.map(|system| system.declaration.name);
    assert!(!clash, "overlapping borrows: {names:?} must not run at once");
    if one.borrowed & two.borrowed == 0 {
        return;
    }
    let [uses, others] = systems.map(|system| Uses::of(system.access));
    let whole_blocks = || step.whole.bounds.whole_blocks || other.whole.bounds.whole_blocks;
    for (a, b) in iter(&uses).flat_map(|a| iter(&others).map(move |b| (a, b))) {
        // A watcher writes the journal, which any other borrower of the component may read.
        let watches = [a, b].iter().any(|it| matches!(it.part, MemberPart::Journal));
        assert!(
            !(watches && a.member.is(b.member)),
            "overlapping borrows of a journal in {names:?}"
        );
        if a.write || b.write {
            assert_apart(systems, [a, b], &whole_blocks, storage);
        }
    }
}

fn iter<'a, 'b>(uses: &'b Uses<'a>) -> impl Iterator<Item = &'b Use<'a>> {
    (0..).map_while(|at| uses.get(at))
}

/// Panics if two borrows reach one value. If a kernel of either loads and stores `whole_blocks`, they
/// must not reach one table's column.
fn assert_apart(
    systems: [&SystemInfo; 2],
    [a, b]: [&Use<'_>; 2],
    whole_blocks: &dyn Fn() -> bool,
    storage: &Storage,
) {
    if !a.member.is(b.member) {
        return;
    }
    let overlap = a.member.resource || {
        let info = &storage.stores[a.member.index()].info;
        // Unless a component is sparse or toggled, the first row speaks for its table.
        let by_row =
            info.sparse || info.toggle || [a, b].iter().any(|it| varies_by_row(it.scope, storage));
        let are_values = [a, b].iter().all(|it| matches!(it.part, MemberPart::Value));
        let by_table = are_values && !info.sparse && whole_blocks();
        storage.tables().iter().any(|table| {
            let indices = table.entities.iter().take(if by_row { usize::MAX } else { 1 });
            let rows = indices.map(|&index| storage.slots.location(index));
            let mut rows_of_a = rows.clone().filter(|&at| reaches(a, storage, at));
            match by_table {
                true => {
                    rows_of_a.next().is_some() && rows.clone().any(|at| reaches(b, storage, at))
                }
                false => rows_of_a.any(|at| reaches(b, storage, at)),
            }
        })
    };
    let names = systems.map(|system| system.declaration.name);
    assert!(!overlap, "overlapping borrows of `{}` in {names:?}", a.member.name);
}
