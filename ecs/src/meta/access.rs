//! What a parameter reads, writes and asks for, as a constant tree.

use super::bundle::BundleInfo;
use super::diagnostic::{each, equal, propagate};
use super::name::Name;
use super::role::Role;
use crate::facts::{Anchor, in_release};

/// The states that a component can be in on one entity, as bits of a set.
pub const ABSENT: u8 = 1;
pub const ENABLED: u8 = 2;
pub const DISABLED: u8 = 4;

/// A component or a resource, as the checks see it.
#[derive(Clone, Copy)]
pub struct MemberInfo {
    pub(crate) name: &'static str,
    /// One more than its index in the world or, with no world, its key.
    id: u64,
    /// Events are kept in resources too.
    pub(crate) resource: bool,
    pub(crate) event: bool,
    pub(crate) role: Role,
    /// The states that it can ever be in.
    pub(crate) states: u8,
    _facts: Option<Anchor>,
}

impl MemberInfo {
    /// The index of every member where there is no world.
    pub const UNPLACED: usize = usize::MAX;

    pub(crate) const fn new(name: Name, index: usize, resource: bool, toggle: bool) -> Self {
        Self {
            name: name.written,
            id: if index == Self::UNPLACED { name.key } else { index as u64 + 1 },
            resource,
            event: false,
            role: Role::Plain,
            states: if toggle { ABSENT | ENABLED | DISABLED } else { ABSENT | ENABLED },
            _facts: None,
        }
    }

    /// Its index among the world's components, or among its resources.
    pub(crate) const fn index(&self) -> usize {
        self.id.wrapping_sub(1) as usize
    }

    pub(crate) const fn is_known(&self) -> bool {
        self.id != Name::UNKNOWN
    }

    /// Whether it has an index, rather than a key.
    pub(crate) const fn is_placed(&self) -> bool {
        self.id.cast_signed() > 0
    }

    /// For one that isn't placed: whether it is this type, or an instance of this generic one.
    pub(crate) const fn is_named(&self, name: &Name) -> bool {
        self.id == name.key && (self.is_known() || equal(self.name, name.written))
    }

    pub(super) const fn fingerprint(&self, hash: u64) -> u64 {
        (hash.rotate_left(23) ^ self.id).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    pub(super) const fn unless_skipped(self, skip: &mut usize) -> Option<Self> {
        let Some(rest) = skip.checked_sub(1) else { return Some(self) };
        *skip = rest;
        None
    }

    pub(crate) const fn of_event(self, event: bool) -> Self {
        Self { event, ..self }
    }

    pub(crate) const fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) const fn with_facts(self, anchor: Anchor) -> Self {
        Self { _facts: in_release(anchor), ..self }
    }

    pub(crate) const fn kind(&self) -> &'static str {
        match (self.event, self.resource) {
            (true, _) => "event",
            (false, true) => "resource",
            (false, false) if self.role.linking().is_some() => "relation",
            (false, false) => "component",
        }
    }

    /// Whether the two are certainly the same.
    pub(crate) const fn is(&self, other: &Self) -> bool {
        self.id == other.id
            && self.resource == other.resource
            && self.event == other.event
            && self.id != Name::UNKNOWN
    }
}

#[derive(Clone, Copy)]
pub enum Mode {
    /// Only asks whether it is there.
    Test,
    /// Asks whether it has changed, which takes its journal.
    Watch,
    Read,
    Write,
}

/// Copies a resource from a world's core to some memory.
pub type Copier = unsafe fn(*mut u8, *mut u8);

/// The terms and filters in a tree also form a condition on entities. A `Query` has its
/// own condition, which is no part of the one around it.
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
        /// For one that is read, and of which a copy would do.
        copier: Option<Copier>,
    },
    All(&'static [&'static Access]),
    Any(&'static [&'static Access]),
    Optional(&'static Access),
    Query(&'static Access),
    /// Matches where the relation's target meets a condition of its own, and borrows from that.
    Related(MemberInfo, &'static Access),
    /// Parameters that are lent one at a time.
    Set(&'static [&'static Access]),
    Spawn(&'static BundleInfo),
    Insert(&'static BundleInfo),
    Remove(MemberInfo),
    Toggle(MemberInfo),
    Link(MemberInfo),
    Despawn,
    Event {
        member: MemberInfo,
        send: bool,
    },
    Timers(MemberInfo),
    /// What a `Changes` reads and watches.
    Changes(&'static [&'static Access]),
    Time,
    Local,
    Input,
    Restored,
    /// `&mut World`.
    World,
}

/// Counts borrows, with a bit for each member. Members can share a bit, so this errs towards conflict.
#[derive(Clone, Copy)]
pub struct Tally {
    once: u128,
    twice: u128,
    written: u128,
}

impl Tally {
    pub const NONE: Self = Self { once: 0, twice: 0, written: 0 };

    pub const fn add(&mut self, borrowed: u128, written: u128) {
        self.twice |= self.once & borrowed;
        self.once |= borrowed;
        self.written |= written;
    }

    /// The members that are borrowed more than once, and written.
    pub const fn contested(&self) -> u128 {
        self.twice & self.written
    }
}

impl Access {
    pub const NOTHING: &'static Self = &Self::All(&[]);
    /// Stands for a type that is no parameter, where a system is defined. No real set is empty.
    pub const UNFIT: &'static Self = &Self::Set(&[]);

    pub(crate) const fn children(&self) -> &[&'static Self] {
        match self {
            Self::All(list) | Self::Any(list) | Self::Set(list) | Self::Changes(list) => list,
            Self::Optional(inner) | Self::Query(inner) | Self::Related(_, inner) => {
                core::slice::from_ref(inner)
            }
            _ => &[],
        }
    }

    /// A bit for each resource in it that may change behind a shared borrow, as an atomic does.
    pub(crate) const fn opaque_resources(&self) -> u64 {
        let mut bits = match self {
            Self::Resource { member, copier: None, .. } => 1 << (member.index() % 64),
            _ => 0,
        };
        each!(child in self.children() => bits |= child.opaque_resources());
        bits
    }

    /// A hash of the members in it, in order.
    pub(crate) const fn fingerprint(&self, mut hash: u64) -> u64 {
        each!(child in self.children() => hash = child.fingerprint(hash));
        match self {
            Self::Component { member, .. }
            | Self::Resource { member, .. }
            | Self::Event { member, .. }
            | Self::Timers(member)
            | Self::Remove(member)
            | Self::Toggle(member)
            | Self::Link(member) => member.fingerprint(hash),
            Self::Spawn(contents) | Self::Insert(contents) => contents.fingerprint(hash),
            _ => hash,
        }
    }

    /// Its member after the first `skip`, which it counts down.
    pub(crate) const fn nth_member(&self, skip: &mut usize) -> Option<MemberInfo> {
        each!(child in self.children() => propagate!(child.nth_member(skip)));
        match self {
            Self::Component { member, .. }
            | Self::Resource { member, .. }
            | Self::Event { member, .. }
            | Self::Timers(member)
            | Self::Remove(member)
            | Self::Toggle(member)
            | Self::Link(member) => member.unless_skipped(skip),
            Self::Spawn(contents) | Self::Insert(contents) => contents.nth_member(skip),
            _ => None,
        }
    }

    /// Whether it may borrow a component twice, and write it. The checks allow that where the two
    /// borrows have different entities, which can still be neighbours in a block.
    pub(crate) const fn has_contested_component(&self) -> bool {
        let mut tally = Tally::NONE;
        self.tally(&mut tally);
        tally.contested() != 0
    }

    const fn tally(&self, tally: &mut Tally) {
        each!(child in self.children() => child.tally(tally));
        if let Self::Component { member, mode: mode @ (Mode::Read | Mode::Write), .. } = self {
            let bit = 1 << (member.index() % 128);
            tally.add(bit, if matches!(mode, Mode::Write) { bit } else { 0 });
        }
    }

    /// Whether its own condition asks for changes, or any that is within it.
    pub(crate) const fn watches(&self, in_queries_too: bool) -> bool {
        let is_condition = in_queries_too || matches!(self, Self::Related(..));
        let children = if is_condition { self.children() } else { self.clauses() };
        each!(child in children => if child.watches(in_queries_too) {
            return true;
        });
        matches!(self, Self::Component { mode: Mode::Watch, .. })
    }

    /// The children that take part in this node's condition.
    pub(crate) const fn clauses(&self) -> &[&'static Self] {
        match self {
            Self::All(list) | Self::Any(list) => list,
            _ => &[],
        }
    }
}
