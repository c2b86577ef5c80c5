//! A member of a schema, as a constant: a component, a relation, a resource or an event.

use super::diagnostic::equal;
use super::facts::{KeepAlive, in_release};
use super::name::Name;

/// The states that a component can be in on one entity, as bits of a set.
pub const ABSENT: u8 = 1;
pub const ENABLED: u8 = 2;
pub const DISABLED: u8 = 4;

/// What the world keeps for a component besides its values.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum Role {
    Plain,
    Index,
    Key,
    Relation(Linking),
}

impl Role {
    pub(crate) const fn is_indexed(self) -> bool {
        matches!(self, Self::Index | Self::Key)
    }

    pub(crate) const fn linking(self) -> Option<Linking> {
        if let Self::Relation(linking) = self { Some(linking) } else { None }
    }
}

/// The options of a relation.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Linking {
    pub many_sources: bool,
    pub many_targets: bool,
    pub acyclic: bool,
    pub cascade: bool,
    pub data: bool,
    pub tracked: bool,
}

impl Linking {
    /// Whether the store keeps anything for each link besides its ends.
    #[inline(always)]
    pub(crate) const fn has_values(self) -> bool {
        self.data || self.tracked
    }
}

/// A member, as the compile-time checks see it.
#[derive(Clone, Copy)]
pub struct MemberInfo {
    pub(crate) name: &'static str,
    /// One more than the member's index in its schema or, where there is no schema, its key.
    id: u64,
    /// Also true for an event, since each event is kept in a resource.
    pub(crate) resource: bool,
    pub(crate) event: bool,
    pub(crate) role: Role,
    /// The states that a component can ever be in.
    pub(crate) states: u8,
    _facts: Option<KeepAlive>,
}

impl MemberInfo {
    /// Stands for the index of every member where there is no schema.
    pub const NO_INDEX: usize = usize::MAX;

    pub(crate) const fn new(name: Name, index: usize, resource: bool, toggle: bool) -> Self {
        Self {
            name: name.written,
            id: if index == Self::NO_INDEX { name.key } else { index as u64 + 1 },
            resource,
            event: false,
            role: Role::Plain,
            states: if toggle { ABSENT | ENABLED | DISABLED } else { ABSENT | ENABLED },
            _facts: None,
        }
    }

    pub(crate) const fn of_event(self, event: bool) -> Self {
        Self { event, ..self }
    }

    pub(crate) const fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(crate) const fn with_facts(self, facts: KeepAlive) -> Self {
        Self { _facts: in_release(facts), ..self }
    }

    /// The member's index among the schema's components, or among its resources.
    pub(crate) const fn index(&self) -> usize {
        self.id.wrapping_sub(1) as usize
    }

    /// The member's bit in a set of members. Members can share a bit, so two such sets can prove
    /// only that they have no member in common.
    pub(crate) const fn bit(&self) -> u128 {
        1 << (self.id.wrapping_sub(if self.resource { 65 } else { 1 }) % 128)
    }

    /// Whether the member has an index or a key. A generic type has neither without a schema.
    pub(crate) const fn is_known(&self) -> bool {
        self.id != Name::UNKNOWN
    }

    /// Whether the member has an index, rather than a key.
    pub(crate) const fn has_index(&self) -> bool {
        self.id.cast_signed() > 0
    }

    /// Whether a member with no index is the type called `name`, or an instance of that type.
    pub(crate) const fn is_named(&self, name: &Name) -> bool {
        self.id == name.key && (self.is_known() || equal(self.name, name.written))
    }

    /// Whether the two are certainly the same member.
    pub(crate) const fn is(&self, other: &Self) -> bool {
        self.id == other.id
            && self.resource == other.resource
            && self.event == other.event
            && self.id != Name::UNKNOWN
    }

    pub(crate) const fn kind(&self) -> &'static str {
        match (self.event, self.resource) {
            (true, _) => "event",
            (false, true) => "resource",
            (false, false) if self.role.linking().is_some() => "relation",
            (false, false) => "component",
        }
    }

    pub(super) const fn fingerprint(&self, hash: u64) -> u64 {
        (hash.rotate_left(23) ^ self.id).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Returns the member if `skip` is zero, and otherwise counts `skip` down.
    pub(super) const fn unless_skipped(self, skip: &mut usize) -> Option<Self> {
        let Some(rest) = skip.checked_sub(1) else { return Some(self) };
        *skip = rest;
        None
    }
}

/// A component or a relation, as its schema lists it.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct ComponentMeta {
    pub(crate) name: Name,
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) fields: &'static [(&'static str, &'static str)],
    pub(crate) role: Role,
    pub(crate) transient: bool,
    pub(crate) home: u64,
    pub(crate) sparse: bool,
    pub(crate) toggle: bool,
    pub(crate) tracked: bool,
    pub(crate) split: bool,
    pub(crate) row_bytes: usize,
}

impl ComponentMeta {
    /// The name for error messages, as declared or, for a generic type, with its path and arguments.
    pub(crate) fn display_name(&self) -> &'static str {
        if self.name.is_generic() { (self.type_name)() } else { self.name.written }
    }
}

/// A resource or an event, as its schema lists it.
#[doc(hidden)]
pub struct ResourceInfo {
    pub(crate) name: Name,
    pub(crate) home: u64,
    pub(crate) event: bool,
    pub(crate) external: bool,
    pub(crate) transient: bool,
    pub(crate) type_name: fn() -> &'static str,
    /// Whether a world can be made without a value for the resource.
    pub(crate) optional: bool,
}
