//! An access tree, as lists of what is read, written and commanded.

use alloc::vec::Vec;
use core::fmt;

use crate::meta::{Access, BundleInfo, MemberInfo, Mode, walk};

/// Something that a system reads or writes, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Data {
    /// A component's values.
    Component(&'static str),
    /// The record of a component's changes, or of a resource's.
    Changes(&'static str),
    /// The links of a relation.
    Relation(&'static str),
    /// A resource.
    Resource(&'static str),
    /// The queue of an event.
    Event(&'static str),
    /// The timers of an event.
    Timers(&'static str),
    /// Everything: `&World` or `&mut World`.
    World,
}

/// A structural change that a system may queue, with the names of its components.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// [`Spawn`](crate::Spawn) or [`SpawnDetached`](crate::SpawnDetached).
    Spawn(Vec<&'static str>),
    /// [`Insert`](crate::Insert).
    Insert(Vec<&'static str>),
    /// [`Remove`](crate::Remove), once for each component of its bundle.
    Remove(&'static str),
    /// [`Toggle`](crate::Toggle).
    Toggle(&'static str),
    /// [`Link`](crate::Link), with the name of its relation.
    Link(&'static str),
    /// [`Despawn`](crate::Despawn).
    Despawn,
    /// [`Commands`](crate::Commands), which can give a command of any kind.
    Any,
}

impl Data {
    #[inline]
    pub(super) fn of(member: &MemberInfo) -> Self {
        match (member.event, member.resource) {
            (true, _) => Self::Event(member.name),
            (false, true) => Self::Resource(member.name),
            (false, false) if member.role.linking().is_some() => Self::Relation(member.name),
            (false, false) => Self::Component(member.name),
        }
    }
}

/// What a tree writes, or what it only reads.
#[inline]
pub(super) fn borrows(access: &Access, written: bool) -> Vec<Data> {
    // Instances of a generic type share a name, so the index tells them apart.
    let mut found: Vec<((Data, usize), bool)> = Vec::new();
    walk(access, &mut |node| {
        let (data, index, write) = match node {
            Access::Component { member, mode: Mode::Watch, .. } => {
                (Data::Changes(member.name), member.index(), false)
            }
            Access::Timers(member) => (Data::Timers(member.name), member.index(), true),
            Access::Related(relation, _) => (Data::of(relation), relation.index(), false),
            Access::ResourceChanges { member, .. } => {
                (Data::Changes(member.name), member.index(), false)
            }
            Access::World => (Data::World, 0, true),
            Access::SharedWorld => (Data::World, 0, false),
            _ => match crate::raw::borrowed(node) {
                Some((member, write)) => (Data::of(member), member.index(), write),
                None => return,
            },
        };
        // Sending an event doesn't imply reading it, as writing a value does.
        let is_same = |other: bool| other == write || !matches!(data, Data::Event(_));
        match found.iter_mut().find(|(key, other)| *key == (data, index) && is_same(*other)) {
            Some((_, other)) => *other |= write,
            None => found.push(((data, index), write)),
        }
    });
    found.into_iter().filter(|&(_, write)| write == written).map(|((data, _), _)| data).collect()
}

#[inline]
pub(super) fn commands(access: &Access) -> Vec<Command> {
    let mut found = Vec::new();
    walk(access, &mut |node| {
        if let Access::Remove(contents) = node {
            return found.extend(names(contents).into_iter().map(Command::Remove));
        }
        found.push(match node {
            Access::Spawn(contents) | Access::SpawnDetached(contents) => {
                Command::Spawn(names(contents))
            }
            Access::Insert(contents) => Command::Insert(names(contents)),
            Access::Commands => Command::Any,
            Access::Toggle(member) => Command::Toggle(member.name),
            Access::Link(member) => Command::Link(member.name),
            Access::Despawn => Command::Despawn,
            _ => return,
        });
    });
    found
}

#[inline]
fn names(contents: &BundleInfo) -> Vec<&'static str> {
    match contents {
        BundleInfo::One { member, .. } => alloc::vec![member.name],
        BundleInfo::Group(parts) => parts.iter().flat_map(|part| names(part)).collect(),
        BundleInfo::Optional(inner) => names(inner),
    }
}

impl fmt::Display for Data {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Component(name)
            | Self::Relation(name)
            | Self::Resource(name)
            | Self::Event(name) => f.write_str(name),
            Self::Changes(name) => write!(f, "changes of {name}"),
            Self::Timers(name) => write!(f, "timers of {name}"),
            Self::World => f.write_str("the world"),
        }
    }
}

impl fmt::Display for Command {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spawn(names) => write!(f, "spawn({})", names.join(", ")),
            Self::Insert(names) => write!(f, "insert({})", names.join(", ")),
            Self::Remove(name) => write!(f, "remove({name})"),
            Self::Toggle(name) => write!(f, "toggle({name})"),
            Self::Link(name) => write!(f, "link({name})"),
            Self::Despawn => f.write_str("despawn"),
            Self::Any => f.write_str("any"),
        }
    }
}
