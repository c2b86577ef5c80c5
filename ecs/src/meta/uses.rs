//! The reads and writes in an access tree, as a flat list.

use super::access::{Access, MemberBorrow, MemberPart};
use super::diagnostic::each;
use super::logic::{Assumption, decidable, satisfiable};
use super::member::MemberInfo;

/// A [`MemberBorrow`], with its context in the tree.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub member: &'a MemberInfo,
    pub write: bool,
    pub part: MemberPart,
    /// The states in which a component is borrowed.
    pub states: u8,
    /// The condition on the entities whose component is borrowed.
    pub scope: &'a Access,
    /// Which of the root's children has the borrow.
    pub parameter: usize,
    /// The range of uses that are never live at the same time as this use: the uses of the earlier
    /// parameters of a `ParamSet`. That set is the innermost one in which such uses exist.
    alternatives: (usize, usize),
}

impl Use<'_> {
    /// Whether the two uses could ever reach one value, with one of them writing.
    pub const fn conflicts(&self, other: &Use<'_>) -> bool {
        if !(self.write || other.write) || !self.member.is(other.member) {
            return false;
        }
        let scopes = &[self.scope, other.scope];
        let states = self.states & other.states;
        let borrowed = Assumption { member: self.member, states, outer: None };
        self.member.resource || decidable(scopes) && satisfiable(scopes, Some(&borrowed))
    }
}

/// Every borrow in a tree, in the order of the parameters.
pub struct Uses<'a> {
    list: [Option<Use<'a>>; Uses::CAPACITY],
    /// The count may exceed the capacity, which `check_system` and `check_query` report.
    pub len: usize,
}

impl<'a> Uses<'a> {
    pub const CAPACITY: usize = 128;

    pub const fn of(root: &'a Access) -> Self {
        let mut uses = Self { list: [None; Uses::CAPACITY], len: 0 };
        if let Access::All(parameters) = root {
            let mut parameter = 0;
            while parameter < parameters.len() {
                uses.gather(parameters[parameter], root, parameter, (0, 0));
                parameter += 1;
            }
        } else {
            uses.gather(root, root, 0, (0, 0));
        }
        uses
    }

    pub const fn get(&self, at: usize) -> Option<&Use<'a>> {
        if at < Uses::CAPACITY { self.list[at].as_ref() } else { None }
    }

    const fn gather(
        &mut self,
        node: &'a Access,
        scope: &'a Access,
        parameter: usize,
        alternatives: (usize, usize),
    ) {
        let Some(MemberBorrow { member, write, part, states }) = node.borrow() else {
            if let Access::Query(inner) | Access::Related(_, inner) = node {
                return self.gather(inner, inner, parameter, alternatives);
            }
            let start = self.len;
            each!(child in node.children() => {
                let in_set = matches!(node, Access::Set(_)) && self.len > start;
                let alternatives = if in_set { (start, self.len) } else { alternatives };
                self.gather(child, scope, parameter, alternatives);
            });
            if matches!(node, Access::Gather(_)) {
                self.mark_gathered(start);
            }
            return;
        };
        if self.len < Uses::CAPACITY {
            self.list[self.len] =
                Some(Use { member, write, part, states, scope, parameter, alternatives });
        }
        self.len += 1;
    }

    /// Notes that the values of the uses from `at` on are read before the system runs.
    const fn mark_gathered(&mut self, mut at: usize) {
        while at < Uses::CAPACITY
            && let Some(Use { part, .. }) = &mut self.list[at]
        {
            if matches!(part, MemberPart::Value) {
                *part = MemberPart::Gathered;
            }
            at += 1;
        }
    }

    /// Whether two uses can hold the same part of a member at the same time. The first use in a
    /// `ParamSet` has the alternatives of the enclosing set, so the loop covers nested sets.
    pub const fn simultaneous(&self, earlier: usize, mut later: usize) -> bool {
        if let (Some(one), Some(other)) = (self.get(earlier), self.get(later))
            && one.part as u8 != other.part as u8
            && !(one.part.covers(other.part) || other.part.covers(one.part))
        {
            return false;
        }
        while let Some(Use { alternatives: (start, end), .. }) = self.get(later) {
            if earlier >= *start {
                return earlier >= *end;
            }
            later = *start;
        }
        true
    }
}

impl MemberPart {
    /// Whether a parameter that holds this part also holds another part.
    const fn covers(self, other: Self) -> bool {
        matches!(self, Self::Whole) && !matches!(other, Self::WriteCount)
    }
}

/// Which members are borrowed once or more, as sets of [`MemberInfo::bit`].
#[derive(Clone, Copy)]
pub struct BorrowCounts {
    once: u128,
    twice: u128,
    written: u128,
}

impl BorrowCounts {
    pub const NONE: Self = Self { once: 0, twice: 0, written: 0 };

    pub const fn add(&mut self, borrowed: u128, written: u128) {
        self.twice |= self.once & borrowed;
        self.once |= borrowed;
        self.written |= written;
    }

    /// The members that may be written, and borrowed more than once.
    pub const fn aliased(&self) -> u128 {
        self.twice & self.written
    }
}

impl Access {
    /// Whether the tree may borrow a component twice, and write it. The checks allow that where
    /// the two borrows reach different entities, but those entities can still be neighbours in a block.
    pub(crate) const fn may_alias_in_a_block(&self) -> bool {
        let (uses, mut counts, mut at) = (Uses::of(self), BorrowCounts::NONE, 0);
        while let Some(Use { member, write, part, .. }) = uses.get(at) {
            if matches!(part, MemberPart::Value) && !member.resource {
                counts.add(member.bit(), if *write { member.bit() } else { 0 });
            }
            at += 1;
        }
        counts.aliased() != 0 || uses.len > Uses::CAPACITY
    }
}
