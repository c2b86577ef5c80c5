//! The reads and writes in an access tree, as a flat list.

use core::ops::Range;

use super::access::{Access, MemberInfo, Mode};
use super::diagnostic::each;
use super::logic::{Assumption, decidable, satisfiable};

/// What is borrowed of a member. One system can have different parts at once; two can't.
#[derive(Clone, Copy)]
pub enum MemberPart {
    Value,
    Journal,
    Outbox,
    Timers,
    /// All of them.
    Whole,
}

/// One borrow of a component or resource.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub member: &'a MemberInfo,
    pub write: bool,
    pub part: MemberPart,
    /// The states of the component in which it is borrowed.
    pub states: u8,
    /// The condition on the entities whose component is borrowed.
    pub scope: &'a Access,
    /// Which of the root's children it is in.
    pub parameter: usize,
    /// The nearest run of earlier uses that are never lent at the same time as this one.
    alternatives: (usize, usize),
}

impl Use<'_> {
    /// Whether the two could ever reach one value, with one of them writing.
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

pub struct Uses<'a> {
    list: [Option<Use<'a>>; Uses::CAPACITY],
    /// It may exceed the capacity, which `check_system` and `check_query` refuse.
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
        let (member, write, part, states) = match node {
            Access::Component { mode: Mode::Test, .. } => return,
            Access::Component { member, states, mode: Mode::Watch } => {
                (member, false, MemberPart::Journal, *states)
            }
            Access::Component { member, states, mode } => {
                (member, matches!(mode, Mode::Write), MemberPart::Value, *states)
            }
            Access::Resource { member, write, .. } => (member, *write, MemberPart::Whole, 0),
            Access::Event { member, send: false } => (member, false, MemberPart::Value, 0),
            Access::Event { member, send: true } => (member, true, MemberPart::Outbox, 0),
            Access::Timers(member) => (member, true, MemberPart::Timers, 0),
            Access::Query(inner) | Access::Related(_, inner) => {
                return self.gather(inner, inner, parameter, alternatives);
            }
            _ => {
                let start = self.len;
                each!(child in node.children() => {
                    let in_set = matches!(node, Access::Set(_)) && self.len > start;
                    let alternatives = if in_set { (start, self.len) } else { alternatives };
                    self.gather(child, scope, parameter, alternatives);
                });
                return;
            }
        };
        if self.len < Uses::CAPACITY {
            self.list[self.len] =
                Some(Use { member, write, part, states, scope, parameter, alternatives });
        }
        self.len += 1;
    }

    /// Whether two uses can have one part at once. The first use of a run of alternatives has
    /// those of the enclosing set as its own, so following them covers nested sets.
    pub const fn simultaneous(&self, earlier: usize, mut later: usize) -> bool {
        if let (Some(one), Some(other)) = (self.get(earlier), self.get(later))
            && one.part as u8 != other.part as u8
            && !matches!((one.part, other.part), (MemberPart::Whole, _) | (_, MemberPart::Whole))
        {
            return false;
        }
        while let Some(Use { alternatives: (start, end), .. }) = self.get(later) {
            let run: Range<usize> = *start..*end;
            if earlier >= run.start {
                return earlier >= run.end;
            }
            later = run.start;
        }
        true
    }
}
