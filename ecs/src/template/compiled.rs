//! A template with everything resolved and checked.

use alloc::boxed::Box;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use serde::de::value::StrDeserializer;

use super::{InstanceOf, Prototype, TemplateError, TemplateErrorKind};
use crate::meta::Name;
use crate::raw::{Component, Relation, Schema};
use crate::save::{Member, MemberKind, Record};

/// One template of a [`Templates`](super::Templates), with all that it inherits. A template never
/// changes, and a clone only counts a reference, so a clone also serves as the template's id.
pub struct Template<S>(Arc<TemplateData<S>>);

struct TemplateData<S> {
    name: Box<str>,
    own: Record<S>,
    shared: Record<S>,
    link: Option<PrototypeLink<S>>,
}

/// What an instance of a shared template needs to find its prototype and link to it.
pub struct PrototypeLink<S> {
    /// A record that holds only the [`Prototype`] key.
    pub key: Record<S>,
    /// The index of the relation [`InstanceOf`] in the schema.
    pub relation: usize,
}

/// An error, and the components that the error is about.
type RuleViolation<S> = (TemplateError, Vec<Member<S>>);

impl<S: Schema> Template<S> {
    pub(super) fn new(
        name: &str,
        own: Record<S>,
        shared: Record<S>,
    ) -> Result<Self, RuleViolation<S>> {
        let sharing = member_named::<S>(MemberKind::Component, Prototype::NAME)
            .zip(member_named::<S>(MemberKind::Relation, InstanceOf::NAME));
        if let Some((key, _)) =
            sharing.filter(|&(key, _)| own.get(key).or(shared.get(key)).is_some())
        {
            return Err(violation(&[key], "the library gives it to prototypes; a template can't"));
        }
        if let Some(both) = members(&own).find(|&member| shared.get(member).is_some()) {
            return Err(violation(&[both], "it can't be both shared and each instance's own"));
        }
        let link = match (members(&shared).next(), sharing) {
            (None, _) => None,
            (Some(first), None) => {
                let why = "to share it, the schema must have `include(ecs::template::Sharing)`";
                return Err(violation(&[first], why));
            }
            (Some(_), Some((prototype, relation))) => {
                let value = prototype.parse(1, StrDeserializer::<ron::Error>::new(name));
                let mut key = Record::new();
                key.insert(value.map_err(|why| violation(&[prototype], &format!("{why}")))?);
                Some(PrototypeLink { key, relation: index_of(relation) })
            }
        };
        check_rules(&own, &shared, None)?;
        check_rules(&shared, &own, link.as_ref().map(|link| &link.key))?;
        Ok(Self(Arc::new(TemplateData { name: name.into(), own, shared, link })))
    }
}

impl<S> Template<S> {
    /// The template's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The components of which each instance gets a copy.
    pub fn own(&self) -> &Record<S> {
        &self.0.own
    }

    /// The components that are stored once, on the template's [`Prototype`]. A template with no
    /// shared components has no prototype.
    pub fn shared(&self) -> &Record<S> {
        &self.0.shared
    }

    pub(super) fn link(&self) -> Option<&PrototypeLink<S>> {
        self.0.link.as_ref()
    }

    /// The bytes in a copy of the template's records.
    pub(super) fn size(&self) -> usize {
        let parts = self.own().iter().chain(self.shared().iter());
        parts.map(|(value, _)| size_of_val(value) + value.as_bytes().len()).sum()
    }
}

fn members<S>(record: &Record<S>) -> impl Iterator<Item = Member<S>> {
    record.iter().map(|(value, _)| value.member())
}

fn member_named<S: Schema>(kind: MemberKind, name: Name) -> Option<Member<S>> {
    Member::all().find(|member| member.kind() == kind && Some(member.name()) == name.stable)
}

/// The schema's saved components and relations, each with its index.
fn indexed_members<S: Schema>() -> impl Iterator<Item = (Member<S>, usize)> {
    let infos = S::MODULES.iter().flat_map(|module| module.components).enumerate();
    Member::all().zip(infos.filter(|(_, info)| !info.transient).map(|(index, _)| index))
}

fn index_of<S: Schema>(member: Member<S>) -> usize {
    indexed_members()
        .find(|&(other, _)| other == member)
        .expect("it is a component or a relation")
        .1
}

fn violation<S>(about: &[Member<S>], why: &str) -> RuleViolation<S> {
    (TemplateError::new(TemplateErrorKind::Rule, why).in_field(about[0].name()), about.into())
}

/// Checks the schema's rules on the entity that is made of `part` and `key`. `apart` is the
/// template's other record, which only serves to explain an error.
fn check_rules<S: Schema>(
    part: &Record<S>,
    apart: &Record<S>,
    key: Option<&Record<S>>,
) -> Result<(), RuleViolation<S>> {
    let enabled = part.iter().chain(key.into_iter().flat_map(Record::iter)).filter(|it| it.1);
    let enabled: Vec<_> = enabled.map(|(value, _)| index_of(value.member())).collect();
    let Some(rule) = S::RULES.iter().find(|rule| {
        enabled.contains(&rule.subject.index())
            && enabled.contains(&rule.other.index()) != rule.requires
    }) else {
        return Ok(());
    };
    let [subject, other] = [rule.subject, rule.other].map(|member| {
        let found = indexed_members().find(|&(_, index)| index == member.index());
        found.expect("what a saved component requires is saved").0
    });
    let fault = match rule.requires {
        false => "excludes `{}`, which the template has too",
        true if part.get(other).is_some() => "requires `{}`, which is disabled",
        true if apart.get(other).is_some() => "requires `{}`, so both must be shared, or neither",
        true => "requires `{}`, which the template lacks",
    };
    Err(violation(&[subject, other], &format!("it {}", fault.replace("{}", other.name()))))
}

impl<S> Clone for Template<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Templates are equal if their names and their records are.
impl<S> PartialEq for Template<S> {
    fn eq(&self, other: &Self) -> bool {
        (self.name(), self.own(), self.shared()) == (other.name(), other.own(), other.shared())
    }
}

impl<S> fmt::Debug for Template<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Template")
            .field("name", &self.name())
            .field("own", self.own())
            .field("shared", self.shared())
            .finish()
    }
}
