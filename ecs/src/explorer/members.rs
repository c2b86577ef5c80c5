//! Finding a member, or one of its values, by the names in a call.

use alloc::string::String;
use alloc::vec::Vec;

use super::call::ApiError;
use crate::inspect::{AnyMember, ValueText};
use crate::save::MemberKind;
use crate::{Entity, Schema, World};

pub struct MemberList<S>(Vec<AnyMember<S>>);

/// One field of a component, of a resource or of a link's data, which may be looked for in any tick.
pub struct FieldAddress<S> {
    pub member: AnyMember<S>,
    pub entity: Option<Entity>,
    pub target: Option<Entity>,
    pub field: String,
}

impl<S: Schema> MemberList<S> {
    pub fn new() -> Self {
        Self(AnyMember::all().collect())
    }

    pub fn of_kind(&self, kind: MemberKind) -> impl Iterator<Item = AnyMember<S>> {
        self.0.iter().copied().filter(move |member| member.kind() == kind)
    }

    pub fn find(&self, kind: MemberKind, name: &str) -> Result<AnyMember<S>, ApiError> {
        let found = self.of_kind(kind).find(|member| member.name() == name);
        found.ok_or_else(|| ApiError::not_found(format_args!("the schema has no {kind} `{name}`")))
    }

    /// The name is a resource's with no entity, a component's with one, and a relation's with a target too.
    pub fn address(
        &self,
        name: &str,
        (entity, target): (Option<Entity>, Option<Entity>),
        field: &str,
    ) -> Result<FieldAddress<S>, ApiError> {
        let kind = match (entity, target) {
            (None, None) => MemberKind::Resource,
            (Some(_), None) => MemberKind::Component,
            (Some(_), Some(_)) => MemberKind::Relation,
            (None, Some(_)) => return Err(ApiError::malformed("a `target` needs an `entity`")),
        };
        Ok(FieldAddress { member: self.find(kind, name)?, entity, target, field: field.into() })
    }
}

impl<S: Schema> FieldAddress<S> {
    /// The value that holds the field.
    pub fn whole(&self, world: &World<S>) -> Option<ValueText> {
        match (self.entity, self.target) {
            (Some(source), Some(target)) => self.member.link_value(world, source, target),
            (Some(entity), None) => self.member.value(world, entity),
            (None, _) => self.member.resource(world),
        }
    }

    pub fn read(&self, world: &World<S>) -> Option<String> {
        let value = self.whole(world)?;
        Some(value.text[value.field(&self.field)?].into())
    }
}
