//! What a parameter reads, writes and asks for, as a constant tree.

use super::bundle::BundleInfo;
use super::diagnostic::{any, each, propagate};
use super::member::{ENABLED, MemberInfo};

/// What a term or a filter does with a component.
#[derive(Clone, Copy)]
pub enum Mode {
    /// Only asks whether the component is there.
    Test,
    /// Asks whether the component has changed, which borrows its journal.
    Watch,
    Read,
    Write,
}

/// When an observer runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Add,
    Replace,
    Remove,
    Link,
    Unlink,
    Trigger,
}

/// Copies a resource from a world's core to some memory.
pub type Copier = fn(CopyToken, *mut u8, *mut u8);

/// Vouches for the pointers that a [`Copier`] is given. The token has no constructor, so only `raw` can
/// make one.
pub struct CopyToken(());

/// A node of the tree that describes a parameter, or all of a system's parameters.
///
/// The terms and filters in a tree also form a condition on entities. A `Query` has its own
/// condition, which is no part of the condition around the `Query`.
#[doc(hidden)]
pub enum Access {
    /// Matches where the component is in one of `states`.
    Component {
        member: MemberInfo,
        states: u8,
        mode: Mode,
    },
    Resource {
        member: MemberInfo,
        write: bool,
        main_thread: bool,
        /// Given for a resource that is only read, if a copy would serve as well.
        copier: Option<Copier>,
    },
    All(&'static [&'static Access]),
    Any(&'static [&'static Access]),
    Optional(&'static Access),
    Query(&'static Access),
    /// Matches where the relation's target meets the inner condition, and borrows from the target.
    Related(MemberInfo, &'static Access),
    /// The parameters of a `ParamSet`, of which only one is in use at a time.
    Set(&'static [&'static Access]),
    /// What the inner query reads before the system runs, for the parameter to keep a copy of.
    Gather(&'static Access),
    /// A write of a resource, once the system has run.
    Reduce {
        member: MemberInfo,
        main_thread: bool,
    },
    Spawn(&'static BundleInfo),
    /// A spawn that takes its handle only when it is applied.
    SpawnDetached(&'static BundleInfo),
    Insert(&'static BundleInfo),
    Remove(&'static BundleInfo),
    Toggle(MemberInfo),
    Link(MemberInfo),
    Despawn,
    /// Commands of any kind, each of which is checked where it is given.
    Commands,
    /// The system is an observer, which runs at this moment in the life of the member.
    Observes(Moment, MemberInfo),
    /// A reader of the links that were made and cut. It goes inside a `Query`.
    LinkChanges(MemberInfo),
    Event {
        member: MemberInfo,
        send: bool,
    },
    Timers(MemberInfo),
    /// The reader beside this node passes over the member's events or changes while it is held back.
    Expires(MemberInfo),
    /// The system runs only for the targets of the events that the reader beside this node reads.
    Addressed,
    /// Whether a resource has been written, which is asked before and after the system runs.
    ResourceChanges {
        member: MemberInfo,
        tracked: bool,
    },
    /// What a `Changes` reads and watches.
    Changes(&'static [&'static Access]),
    Time,
    /// The parameter depends on how many times the system has run.
    RunCount,
    /// The parameter chooses the order of the system's rows.
    RowOrder,
    Local,
    Input,
    Restored,
    /// `&mut World`.
    World,
    /// `&World`.
    SharedWorld,
}

/// The part of a member that is borrowed. One system can hold different parts of a member at
/// once, but two systems can't.
#[derive(Clone, Copy)]
pub enum MemberPart {
    /// A component's values, or an event's queue.
    Value,
    /// A component's values, while no parameter of the system is fetched.
    Gathered,
    Journal,
    Outbox,
    Timers,
    /// A resource's count of writes, while no parameter of the system is fetched.
    WriteCount,
    /// All of a resource.
    Whole,
}

/// What one leaf of an [`Access`] borrows.
#[derive(Clone, Copy)]
pub struct MemberBorrow<'a> {
    pub member: &'a MemberInfo,
    pub write: bool,
    pub part: MemberPart,
    /// The states in which a component is borrowed.
    pub states: u8,
}

impl Access {
    pub const NOTHING: &'static Self = &Self::All(&[]);
    /// Stands for a type that is no parameter, where a system is defined. No real set is empty.
    pub const UNFIT: &'static Self = &Self::Set(&[]);

    pub(crate) const fn children(&self) -> &[&'static Self] {
        match self {
            Self::All(list) | Self::Any(list) | Self::Set(list) | Self::Changes(list) => list,
            Self::Optional(inner)
            | Self::Query(inner)
            | Self::Related(_, inner)
            | Self::Gather(inner) => core::slice::from_ref(inner),
            _ => &[],
        }
    }

    /// What this node itself borrows. The checks, the plan and the descriptions all ask here.
    pub(crate) const fn borrow(&self) -> Option<MemberBorrow<'_>> {
        let (member, write, part, states) = match self {
            Self::Component { member, states, mode } => match mode {
                Mode::Read => (member, false, MemberPart::Value, *states),
                Mode::Write => (member, true, MemberPart::Value, *states),
                Mode::Watch => (member, false, MemberPart::Journal, *states),
                Mode::Test => return None,
            },
            Self::Resource { member, write, .. } => (member, *write, MemberPart::Whole, 0),
            Self::Reduce { member, .. } => (member, true, MemberPart::Whole, 0),
            Self::Event { member, send: false } => (member, false, MemberPart::Value, 0),
            Self::Event { member, send: true } => (member, true, MemberPart::Outbox, 0),
            Self::Timers(member) => (member, true, MemberPart::Timers, 0),
            Self::ResourceChanges { member, .. } => (member, false, MemberPart::WriteCount, 0),
            Self::LinkChanges(member) => (member, false, MemberPart::Value, ENABLED),
            _ => return None,
        };
        Some(MemberBorrow { member, write, part, states })
    }

    /// The member that this node itself names, whether it borrows the member or not.
    const fn member(&self) -> Option<&MemberInfo> {
        match self {
            Self::Component { member, .. }
            | Self::Resource { member, .. }
            | Self::Reduce { member, .. }
            | Self::Event { member, .. }
            | Self::Timers(member)
            | Self::ResourceChanges { member, .. }
            | Self::Observes(_, member)
            | Self::LinkChanges(member)
            | Self::Toggle(member)
            | Self::Link(member) => Some(member),
            _ => None,
        }
    }

    /// The bundle that this node's commands name.
    const fn bundle(&self) -> Option<&BundleInfo> {
        match self {
            Self::Spawn(bundle)
            | Self::SpawnDetached(bundle)
            | Self::Insert(bundle)
            | Self::Remove(bundle) => Some(bundle),
            _ => None,
        }
    }

    /// Adds the members of the tree to `hash`, in order.
    pub(crate) const fn fingerprint(&self, mut hash: u64) -> u64 {
        if let Some(bundle) = self.bundle() {
            return bundle.fingerprint(hash);
        }
        each!(child in self.children() => hash = child.fingerprint(hash));
        if let Some(member) = self.member() { member.fingerprint(hash) } else { hash }
    }

    /// The member of the tree that comes after the first `skip` members. `skip` is counted down on the way.
    pub(crate) const fn nth_member(&self, skip: &mut usize) -> Option<MemberInfo> {
        if let Some(bundle) = self.bundle() {
            return bundle.nth_member(skip);
        }
        each!(child in self.children() => propagate!(child.nth_member(skip)));
        if let Some(member) = self.member() { member.unless_skipped(skip) } else { None }
    }

    /// Whether the tree's condition asks for changes. With `in_queries_too`, the conditions of
    /// the queries in the tree count as well.
    pub(crate) const fn watches(&self, in_queries_too: bool) -> bool {
        let is_condition = in_queries_too || matches!(self, Self::Related(..));
        let children = if is_condition { self.children() } else { self.clauses() };
        each!(child in children => if child.watches(in_queries_too) {
            return true;
        });
        matches!(self, Self::Component { mode: Mode::Watch, .. })
    }

    /// Whether the parameter never looks at the world, and so can be beside `&mut World`.
    pub(crate) const fn ignores_the_world(&self) -> bool {
        match self {
            Self::Input | Self::Local => true,
            Self::All(parts @ [_, ..]) => !any!(part in parts => !part.ignores_the_world()),
            _ => false,
        }
    }

    /// Whether two trees of terms and filters are the same. It is false for any other tree.
    pub(crate) const fn is_same_query(&self, other: &Self) -> bool {
        let is_same_node = match (self, other) {
            (
                Self::Component { member, states, mode },
                Self::Component { member: theirs, states: their_states, mode: their_mode },
            ) => member.is(theirs) && *states == *their_states && *mode as u8 == *their_mode as u8,
            (Self::Related(relation, _), Self::Related(theirs, _)) => relation.is(theirs),
            (Self::All(_), Self::All(_))
            | (Self::Any(_), Self::Any(_))
            | (Self::Optional(_), Self::Optional(_))
            | (Self::Query(_), Self::Query(_)) => true,
            _ => false,
        };
        let mut theirs = other.children();
        each!(child in self.children() => match theirs {
            [next, rest @ ..] if child.is_same_query(next) => theirs = rest,
            _ => return false,
        });
        is_same_node && theirs.is_empty()
    }

    /// The children that take part in this node's condition.
    pub(crate) const fn clauses(&self) -> &[&'static Self] {
        match self {
            Self::All(list) | Self::Any(list) => list,
            _ => &[],
        }
    }
}

/// Calls `visit` for each node of a tree, in the order of the parameters.
pub fn walk<'a>(access: &'a Access, visit: &mut impl FnMut(&'a Access)) {
    visit(access);
    access.children().iter().for_each(|child| walk(child, visit));
}
