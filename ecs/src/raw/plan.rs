//! A list of systems as a constant tree, and the table that is made of the tree in linear time.
//!
//! A stage is cut into *segments* at its exclusive systems; commands are applied after each.
//! Within a segment each system is given a *wave*: one more than that of the last system
//! that it conflicts with, and `&World` conflicts with all. The systems of one wave can run at the same time. Neighbours
//! that reach only the entity in hand are also marked as *fused*: they can share one pass.

use alloc::vec::Vec;
use core::ops::Range;

use super::call::Job;
use super::schema::{Listing, Schema};
use super::system_info::{PerEntityCalls, SystemInfo};
use super::world::Core;
use crate::meta::{
    Access, BorrowCounts, Declaration, MemberBorrow, MemberInfo, MemberPart, Order, each,
};
use crate::progress::Budget;

/// A system, or a list of nodes.
#[doc(hidden)]
pub struct Node {
    pub(super) key: u64,
    /// The number of systems in the node.
    pub(super) len: usize,
    pub(super) kind: NodeKind,
    /// For a system of [`AnyWorld`](crate::raw::AnyWorld), which stands in for one that the
    /// schema can't run. The node is an empty list to all but `check_members`.
    pub(super) unplaced: Option<&'static (Declaration, &'static Access)>,
}

#[derive(Clone, Copy)]
pub(crate) enum NodeKind {
    /// The calls for one entity are kept outside the `SystemInfo`, so that they are compiled only for
    /// a step that uses them.
    System(&'static SystemInfo, &'static [Order], PerEntityCalls),
    List(&'static [ListEntry], GroupKind),
}

/// How a list runs its entries.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum GroupKind {
    InOrder,
    Parallel,
    /// The first entry is a condition, and the rest run only if the condition gives this answer.
    If(bool),
    /// As `If(true)`, but the condition tests a state, and is asked at the start of the tick.
    InState,
    /// The first entry is a condition, and the second is an `If` or another `Or`. If the condition
    /// gives this answer, the second's own condition counts as met.
    Or(bool),
    Within(Budget),
}

impl GroupKind {
    /// Whether the list's first entry is a condition.
    pub(crate) const fn is_guarded(self) -> bool {
        matches!(self, Self::If(_) | Self::InState | Self::Or(_))
    }
}

#[doc(hidden)]
pub struct ListEntry {
    /// Where the node's state is within the list's state.
    pub(super) offset: usize,
    /// Counts the systems and groups that a macro call names, to place errors on them.
    pub(super) number: Option<usize>,
    pub(super) node: &'static Node,
}

impl ListEntry {
    pub const fn new(offset: usize, number: Option<usize>, node: &'static Node) -> Self {
        Self { offset, number, node }
    }

    getters!(number: Option<usize>, node: &'static Node);
}

impl Node {
    getters!(key: u64, len: usize, kind: NodeKind, unplaced: Option<&'static (Declaration, &'static Access)>);

    pub const fn list(key: u64, kind: GroupKind, entries: &'static [ListEntry]) -> Self {
        let mut len = 0;
        each!(entry in entries => len += entry.node.len);
        Self { key, len, kind: NodeKind::List(entries, kind), unplaced: None }
    }

    /// How many conditions guard the whole node.
    pub(crate) const fn conditions(&self) -> usize {
        match self.kind {
            NodeKind::List([condition, guarded], kind) if kind.is_guarded() => {
                condition.node.len + guarded.node.conditions()
            }
            _ => 0,
        }
    }

    pub(crate) const fn entries(&self) -> &'static [ListEntry] {
        match self.kind {
            NodeKind::System(..) => &[],
            NodeKind::List(entries, _) => entries,
        }
    }
}

type ForEachMatch = fn(&Core, &mut dyn FnMut(u32));

/// One system in its place in a schedule.
#[derive(Clone, Copy)]
pub struct Step {
    pub(super) system: &'static SystemInfo,
    pub(super) order: &'static [Order],
    /// Where the system's state is within the schedule's state.
    pub(super) offset: usize,
    /// The entry of the macro call that the step came from.
    pub(super) entry: usize,
    /// The nearest run of earlier steps that a `parallel[..]` declares this step independent of.
    /// The first step of that run has the run of the enclosing `parallel[..]` as its own `peers`.
    pub(super) peers: (usize, usize),
    /// The step of the innermost condition that must hold for this one to run.
    pub(super) guard: Option<usize>,
    /// For a condition: the answer on which the steps that it guards run.
    pub(super) opens_on: Option<bool>,
    /// For a condition after a `||`: the step of the condition before it.
    pub(super) alternative: Option<usize>,
    /// Whether the step is the condition of an `in_state` on an entry.
    pub(super) tests_state: bool,
    pub(super) budget: Option<Budget>,
    /// For a per-entity system that has a budget or is addressed.
    pub(super) per_entity_calls: Option<PerEntityCalls>,
    /// For a per-entity system: lists its entities, for the profile to count.
    pub(super) for_each_match: Option<ForEachMatch>,
    pub(super) wave: usize,
    /// The step that is at this position when the segment is sorted by wave.
    pub(super) by_wave: usize,
    /// For the first step of a segment: where the segment ends, and whether the segment has commands or is exclusive.
    pub(super) segment_end: usize,
    pub(super) segment_defers: bool,
    /// For the same step: whether any of the segment's steps are fused, and whether any has to be
    /// [prepared](super::BoundPlan::prepare).
    pub(super) segment_fuses: bool,
    pub(super) segment_prepares: bool,
    /// For the last step of a segment that has commands or is exclusive: where the segment starts.
    pub(super) applies_from: Option<usize>,
    /// For the first of several steps that can share a pass over the entities: where those steps end.
    pub(super) fused_end: Option<usize>,
    /// The job that calls the system for all of its rows.
    pub(super) whole: Job,
}

#[doc(hidden)]
pub const fn count_steps(root: &Node) -> usize {
    root.len
}

#[doc(hidden)]
pub const fn count_members<S: Schema>() -> usize {
    let (components, resources) = Listing::base(S::MODULES, S::MODULES.len());
    components + resources
}

/// The steps of the `n`th stage.
pub(crate) const fn stage_steps(root: &Node, n: usize) -> Range<usize> {
    let mut start = 0;
    each!(stage in root.entries().split_at(n).0 => start += stage.node.len);
    start..start + root.entries()[n].node.len
}

/// Plans a list of stages, with `STEPS` systems in all, for a schema of `MEMBERS` members.
pub const fn plan<const STEPS: usize, const MEMBERS: usize>(root: &'static Node) -> [Step; STEPS] {
    let mut steps = [Step::BLANK; STEPS];
    let mut waves = Waves {
        written: [0; MEMBERS],
        borrowed: [0; MEMBERS],
        floor: 0,
        top: 0,
        pinned: 0,
        spawned: 0,
    };
    let mut counts = [0; STEPS];
    let mut len = 0;
    each!(stage in root.entries() => {
        let mut start = len;
        flatten(stage.node, stage.offset, Scope::OUTERMOST, &mut steps, &mut len);
        while start < len {
            let end = close_segment(steps.split_at_mut(len).0, start);
            waves.assign(&mut steps, start, end);
            sort_by_wave(&mut steps, start, end, &mut counts);
            start = end;
        }
    });
    steps
}

/// Plans a list whose systems run one at a time, in order.
pub(super) fn plan_in_order(root: &'static Node) -> Vec<Step> {
    let mut steps = alloc::vec![Step::BLANK; root.len];
    flatten(root, 0, Scope::OUTERMOST, &mut steps, &mut 0);
    let mut start = 0;
    while start < steps.len() {
        start = close_segment(&mut steps, start);
    }
    steps
}

impl Step {
    getters! {
        system: &'static SystemInfo, order: &'static [Order], entry: usize, peers: (usize, usize),
        guard: Option<usize>, opens_on: Option<bool>, budget: Option<Budget>, wave: usize, by_wave: usize,
        segment_end: usize, segment_defers: bool, segment_fuses: bool, segment_prepares: bool,
        fused_end: Option<usize>, alternative: Option<usize>, tests_state: bool,
    }

    pub(super) const BLANK: Self = Self {
        system: &SystemInfo::IDLE,
        order: &[],
        offset: 0,
        entry: 0,
        peers: (0, 0),
        guard: None,
        opens_on: None,
        alternative: None,
        tests_state: false,
        budget: None,
        per_entity_calls: None,
        for_each_match: None,
        wave: 0,
        by_wave: 0,
        segment_end: 0,
        segment_defers: false,
        segment_fuses: false,
        segment_prepares: false,
        applies_from: None,
        fused_end: None,
        whole: Job::whole(true),
    };

    /// Whether running the step is just a call.
    #[inline(always)]
    pub(crate) const fn is_simple(&self) -> bool {
        let has_condition = self.guard.is_some() || self.opens_on.is_some();
        !(has_condition || self.system.flags.brackets_runs() || self.is_tied_to_world())
    }

    /// Whether the step has readers or a backlog, which tie its schedule to one world.
    #[inline(always)]
    pub(crate) const fn is_tied_to_world(&self) -> bool {
        self.system.flags.follows || self.per_entity_calls.is_some()
    }

    /// Whether the step is a per-entity system with a budget, which visits its entities one by one.
    #[inline(always)]
    pub(crate) const fn has_backlog(&self) -> bool {
        self.per_entity_calls.is_some() && !self.system.flags.addressed
    }

    const fn needs_preparing(&self) -> bool {
        self.system.needs_generations || self.system.flags.counted
    }

    const fn fuses(&self) -> bool {
        self.system.fuses && self.budget.is_none() && self.opens_on.is_none()
    }

    const fn fuses_with(&self, other: &Self) -> bool {
        let same_guard = match (self.guard, other.guard) {
            (Some(one), Some(other)) => one == other,
            (one, other) => one.is_none() && other.is_none(),
        };
        same_guard && self.fuses() && other.fuses()
    }

    pub(crate) const fn is_timed(&self) -> bool {
        self.system.flags.timed || matches!(&self.budget, Some(budget) if budget.is_timed())
    }
}

/// What a step inherits from the lists around it.
#[derive(Clone, Copy)]
struct Scope {
    entry: Option<usize>,
    peers: (usize, usize),
    guard: Option<usize>,
    budget: Option<Budget>,
}

impl Scope {
    const OUTERMOST: Self = Self { entry: None, peers: (0, 0), guard: None, budget: None };
}

/// Appends a step for each system in `node`. Until waves are assigned, each step has its own wave.
const fn flatten(
    node: &'static Node,
    offset: usize,
    outer: Scope,
    steps: &mut [Step],
    len: &mut usize,
) {
    match &node.kind {
        NodeKind::System(system, order, per_entity_calls) => {
            let Scope { entry, peers, guard, budget } = outer;
            let entry = if let Some(entry) = entry { entry } else { 0 };
            let budget = if system.declaration.condition { None } else { budget };
            let for_each_match =
                if system.per_entity { Some(per_entity_calls.for_each_match) } else { None };
            let one_by_one = system.per_entity && (budget.is_some() || system.flags.addressed);
            let per_entity_calls = if one_by_one { Some(*per_entity_calls) } else { None };
            let (wave, by_wave) = (*len, *len);
            steps[*len] = Step {
                system,
                order,
                offset,
                entry,
                peers,
                guard,
                budget,
                per_entity_calls,
                for_each_match,
                wave,
                by_wave,
                ..Step::BLANK
            };
            *len += 1;
        }
        NodeKind::List(entries, kind) => {
            let start = *len;
            each!(child in entries => {
                let mut scope = outer;
                if outer.entry.is_none() {
                    scope.entry = child.number;
                }
                match *kind {
                    GroupKind::Parallel if *len > start => scope.peers = (start, *len),
                    GroupKind::If(answer) if *len > start => {
                        (scope.guard, steps[start].opens_on) = (Some(start), Some(answer));
                    }
                    GroupKind::InState if *len > start => {
                        (scope.guard, steps[start].opens_on) = (Some(start), Some(true));
                        steps[start].tests_state = true;
                    }
                    GroupKind::Within(budget) => scope.budget = Some(budget),
                    _ => {}
                }
                let first = *len;
                flatten(child.node, offset + child.offset, scope, steps, len);
                if let GroupKind::Or(answer) = *kind && start < first && first < *len {
                    (steps[start].opens_on, steps[first].alternative) = (Some(answer), Some(start));
                }
            });
        }
    }
}

/// Finds the end of the segment from `start`, in a stage that ends where `steps` does.
const fn close_segment(steps: &mut [Step], start: usize) -> usize {
    let mut defers = steps[start].system.flags.defers || steps[start].system.flags.exclusive;
    let mut prepares = steps[start].needs_preparing();
    let (mut end, mut first_fused) = (start + 1, start);
    // Two systems that could reach each other through a resource must not take turns.
    let mut fused_resources = steps[start].system.flags.opaque_resources;
    // A reduction's result is there only once its pass has ended.
    let mut reduced = steps[start].system.flags.reduced;
    while end < steps.len()
        && !steps[start].system.flags.exclusive
        && !steps[end].system.flags.exclusive
    {
        defers |= steps[end].system.flags.defers;
        prepares |= steps[end].needs_preparing();
        let flags = &steps[end].system.flags;
        let is_apart =
            fused_resources & flags.opaque_resources == 0 && reduced & flags.borrowed == 0;
        if steps[first_fused].fuses_with(&steps[end]) && is_apart {
            fused_resources |= flags.opaque_resources;
            reduced |= flags.reduced;
            (steps[first_fused].fused_end, steps[start].segment_fuses) = (Some(end + 1), true);
        } else {
            (first_fused, fused_resources, reduced) = (end, flags.opaque_resources, flags.reduced);
        }
        end += 1;
    }
    steps[start].segment_prepares = prepares;
    steps[end - 1].applies_from = if defers { Some(start) } else { None };
    (steps[start].segment_end, steps[start].segment_defers) = (end, defers);
    end
}

/// Whether the step `at` is declared independent of all those from `first` up to itself.
pub(crate) const fn is_independent_of(steps: &[Step], first: usize, at: usize) -> bool {
    let (first_peer, after_peers) = steps[at].peers;
    // A watcher needs the journal to itself, even beside a system that it is disjoint from.
    let watches = steps[at].system.flags.watches || steps[first].system.flags.watches;
    first_peer <= first && after_peers == at && !watches
}

/// The member that a leaf borrows, and whether the plan takes it for a writer.
pub(crate) const fn borrowed(access: &Access) -> Option<(&MemberInfo, bool)> {
    let Some(MemberBorrow { member, write, part, .. }) = access.borrow() else { return None };
    // A watcher opens the journal, which writes it.
    Some((member, write || matches!(part, MemberPart::Journal)))
}

/// For each member, the first wave that may read it, and the first that may write it.
struct Waves<const MEMBERS: usize> {
    written: [usize; MEMBERS],
    borrowed: [usize; MEMBERS],
    /// The first wave that the next step may have, and the first wave that no step has.
    floor: usize,
    top: usize,
    /// The first wave for a system on the calling thread, and for one that spawns.
    pinned: usize,
    spawned: usize,
}

impl<const MEMBERS: usize> Waves<MEMBERS> {
    const fn assign(&mut self, steps: &mut [Step], start: usize, end: usize) {
        self.floor = self.top;
        // Members of one `parallel[..]` are proved independent, perhaps by their filters. So
        // their borrows are recorded only once all of them have their waves.
        let mut unrecorded = start;
        let mut at = start;
        while at < end {
            if !is_independent_of(steps, unrecorded, at) {
                share_blocks(steps, unrecorded, at);
                while unrecorded < at {
                    self.record(steps[unrecorded].system.access, steps[unrecorded].wave);
                    unrecorded += 1;
                }
            }
            let system = steps[at].system;
            let mut wave = max(self.floor, self.earliest(system.access));
            wave = max(wave, if system.pinned { self.pinned } else { 0 });
            wave = max(wave, if system.flags.spawns { self.spawned } else { 0 });
            if let Some(guard) = steps[at].guard {
                wave = max(wave, steps[guard].wave + 1);
            }
            if let Some(alternative) = steps[at].alternative {
                wave = max(wave, steps[alternative].wave + 1);
            }
            if system.flags.reads_world {
                (wave, self.floor) = (self.top, self.top + 1);
            }
            if system.pinned {
                self.pinned = wave;
            }
            if system.flags.spawns {
                self.spawned = wave + 1;
            }
            steps[at].wave = wave;
            self.top = max(self.top, wave + 1);
            at += 1;
        }
        share_blocks(steps, unrecorded, end);
    }

    /// The member that a leaf borrows, counting resources from the end, and whether it writes.
    const fn borrow(access: &Access) -> Option<(usize, bool)> {
        let Some((member, write)) = borrowed(access) else { return None };
        Some((if member.resource { MEMBERS - 1 - member.index() } else { member.index() }, write))
    }

    const fn earliest(&self, access: &Access) -> usize {
        if let Some((member, write)) = Self::borrow(access) {
            return if write { self.borrowed[member] } else { self.written[member] };
        }
        let mut wave = 0;
        each!(child in access.children() => wave = max(wave, self.earliest(child)));
        wave
    }

    const fn record(&mut self, access: &Access, wave: usize) {
        let Some((member, write)) = Self::borrow(access) else {
            each!(child in access.children() => self.record(child, wave));
            return;
        };
        self.borrowed[member] = max(self.borrowed[member], wave + 1);
        if write {
            self.written[member] = max(self.written[member], wave + 1);
        }
    }
}

/// Steps that are independent by their filters may have different rows of one block at once, so
/// neither may touch the rows that it doesn't match.
const fn share_blocks(steps: &mut [Step], start: usize, end: usize) {
    let (mut counts, mut at) = (BorrowCounts::NONE, start);
    while at < end {
        counts.add(steps[at].system.flags.borrowed, steps[at].system.flags.written);
        at += 1;
    }
    while at > start {
        at -= 1;
        steps[at].whole = Job::whole(steps[at].system.flags.borrowed & counts.aliased() == 0);
    }
}

/// A stable counting sort. No wave is skipped or shared between segments, so `counts` has an
/// unused counter for each wave.
const fn sort_by_wave(steps: &mut [Step], start: usize, end: usize, counts: &mut [usize]) {
    let mut at = start;
    while at < end {
        counts[steps[at].wave] += 1;
        at += 1;
    }
    let (mut wave, mut position) = (steps[start].wave, start);
    while position < end {
        (counts[wave], position) = (position, position + counts[wave]);
        wave += 1;
    }
    at = start;
    while at < end {
        let wave = steps[at].wave;
        steps[counts[wave]].by_wave = at;
        counts[wave] += 1;
        at += 1;
    }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}
