//! What the loops of a function amount to.
//!
//! Around a vectorised loop there are other loops: over tables and blocks, over the rows that don't
//! fill a vector, and perhaps over masks. So a nest of loops is SIMD if a vectorised loop in the
//! nest does all the kinds of work that the nest's scalar loops do.

use std::collections::BTreeSet;

use crate::facts::Component;
use crate::flow::FlowGraph;
use crate::loops;
use crate::names::{Owner, owner};
use crate::panics::Panic;
use crate::profile::LoopProfile;

/// LLVM turns a loop that only copies or fills into a call of one of these functions.
const BULK: [&str; 3] = ["memcpy", "memmove", "memset"];

#[derive(Default)]
pub struct Findings {
    /// How many nests are vectorised across rows, and how many aren't.
    pub simd: usize,
    pub scalar: usize,
    /// The width of the widest vectorised loop, unless the work is all in `memcpy` and its like.
    pub bits: Option<u32>,
    pub masked_stores: bool,
    pub by_lane: bool,
    /// This field and the following ones are about the scalar nests.
    pub packed_within_row: bool,
    pub calls: BTreeSet<String>,
    pub panics: BTreeSet<Panic>,
}

impl Findings {
    pub fn has_loops(&self) -> bool {
        self.simd + self.scalar != 0
    }

    pub fn is_simd(&self) -> bool {
        self.simd > 0 && self.scalar == 0
    }

    /// The findings for a function whose loops all serve one query.
    pub fn of_sweep(graph: &FlowGraph<'_>, components: &[Component]) -> Self {
        let loops = profiles(graph, components);
        let nest = Nest::of(&loops);
        let mut findings = nest.judge();
        if !findings.has_loops() {
            let calls: Vec<_> = nest.scalar.iter().flat_map(|it| &it.calls).collect();
            if calls.iter().any(|name| BULK.contains(&name.as_str())) {
                findings.simd = 1;
            } else if !calls.is_empty() {
                findings = nest.scalar_findings();
            }
        }
        findings
    }

    /// The findings for a system that runs once, in which each outermost loop is a separate loop of
    /// the user's.
    pub fn of_body(graph: &FlowGraph<'_>, components: &[Component]) -> Self {
        // Outside any nest, a vectorised loop and the loop for its remainder stand side by side.
        let (flat, nested): (Vec<_>, Vec<_>) =
            profiles(graph, components).into_iter().partition(|it| it.inner.is_empty());
        let mut findings = Nest::of(&flat).judge();
        for outermost in nested {
            findings.add(Nest::of(&[outermost]).judge());
        }
        findings
    }

    /// Takes whatever loops the function has as one scalar nest.
    pub fn of_any_loop(graph: &FlowGraph<'_>, components: &[Component]) -> Self {
        let loops = profiles(graph, components);
        if loops.is_empty() { Self::default() } else { Nest::of(&loops).scalar_findings() }
    }

    pub fn add(&mut self, other: Self) {
        self.simd += other.simd;
        self.scalar += other.scalar;
        self.bits = self.bits.max(other.bits);
        self.masked_stores |= other.masked_stores;
        self.by_lane |= other.by_lane;
        self.packed_within_row |= other.packed_within_row;
        self.calls.extend(other.calls);
        self.panics.extend(other.panics);
    }
}

fn profiles(graph: &FlowGraph<'_>, components: &[Component]) -> Vec<LoopProfile> {
    loops::find(graph).iter().map(|it| LoopProfile::of(graph, it, components)).collect()
}

#[derive(Default)]
struct Nest<'a> {
    vectorised: Vec<&'a LoopProfile>,
    scalar: Vec<&'a LoopProfile>,
    /// The loops that run for each row of a scalar loop.
    within_row: Vec<&'a LoopProfile>,
}

impl<'a> Nest<'a> {
    fn of(loops: &'a [LoopProfile]) -> Self {
        let mut nest = Self::default();
        let mut pending: Vec<_> = loops.iter().map(|it| (it, false)).collect();
        while let Some((profile, within_row)) = pending.pop() {
            // LLVM may widen a loop and still make a call for each lane.
            let is_scalar = profile.vector_bits.is_none() || calls_out(profile);
            match (within_row, is_scalar) {
                (true, _) => nest.within_row.push(profile),
                (false, true) => nest.scalar.push(profile),
                (false, false) => nest.vectorised.push(profile),
            }
            let within_row = within_row || (is_scalar && profile.steps_by_row);
            pending.extend(profile.inner.iter().map(|inner| (inner, within_row)));
        }
        nest
    }

    fn judge(&self) -> Findings {
        let working: Vec<_> = self.scalar.iter().filter(|it| does_work(it)).collect();
        let does_all = |vectorised: &&&LoopProfile| working.iter().all(|it| covers(vectorised, it));
        let main: Vec<_> = self.vectorised.iter().filter(does_all).collect();
        if !main.is_empty() {
            let bits = main.iter().filter_map(|it| it.vector_bits).max();
            let masked_stores = main.iter().any(|it| it.masked_stores);
            let by_lane = main.iter().any(|it| it.by_lane);
            Findings { simd: 1, bits, masked_stores, by_lane, ..Findings::default() }
        } else if working.is_empty() && !self.scalar.iter().any(|it| is_over_rows(it)) {
            Findings::default()
        } else {
            self.scalar_findings()
        }
    }

    fn scalar_findings(&self) -> Findings {
        let mut findings = Findings { scalar: 1, ..Findings::default() };
        let is_hot =
            |it: &&&LoopProfile| is_over_rows(it) || (it.inner.is_empty() && does_work(it));
        for profile in self.scalar.iter().filter(is_hot).chain(&self.within_row) {
            findings.calls.extend(profile.calls.iter().cloned());
            findings.panics.extend(profile.panics.iter().cloned());
            findings.packed_within_row |= has_vectors(profile) && !calls_out(profile);
        }
        // An outer loop's calls to the library are made once for a table or a block.
        let calls = self.scalar.iter().flat_map(|it| &it.calls);
        findings.calls.extend(calls.filter(|name| is_users(name)).cloned());
        findings
    }
}

fn is_over_rows(profile: &LoopProfile) -> bool {
    profile.steps_by_row || (profile.inner.is_empty() && (profile.loads || profile.stores))
}

fn has_vectors(profile: &LoopProfile) -> bool {
    profile.packed_floats || profile.vector_bits.is_some()
}

fn calls_out(profile: &LoopProfile) -> bool {
    profile.calls.iter().any(|name| is_users(name))
}

/// Whether a call is the system's own doing, and not the library's bookkeeping.
fn is_users(name: &str) -> bool {
    const MEMORY: [&str; 5] = ["raw_vec", "::grow", "__rust_", "drop_in_place", "rayon_core"];
    match owner(name) {
        Owner::User => true,
        Owner::C => !BULK.contains(&name),
        Owner::Runtime => !MEMORY.iter().any(|part| name.contains(part)),
        Owner::Ecs => false,
    }
}

/// Whether a scalar loop runs the system's code, and not only the library's.
fn does_work(profile: &LoopProfile) -> bool {
    profile.floats
        || profile.stores
        || calls_out(profile)
        || (profile.steps_by_row && profile.inner.iter().any(|it| does_work(it) || has_vectors(it)))
}

/// Whether the scalar loop could be what is left over from the vectorised one.
fn covers(vectorised: &LoopProfile, scalar: &LoopProfile) -> bool {
    let leaves = !scalar.panics.is_empty() || calls_out(scalar);
    (vectorised.floats || !scalar.floats || !scalar.inner.is_empty())
        && (vectorised.writes || !scalar.stores)
        && (vectorised.loads || !scalar.loads)
        && !(leaves && is_over_rows(scalar))
}
