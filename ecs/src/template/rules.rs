//! The schema's rules, as they apply to one entity of a template.

use alloc::format;
use alloc::vec::Vec;

use super::reference::EntityPath;
use super::{TemplateError, TemplateErrorKind};
use crate::meta::Name;
use crate::raw::Schema;
use crate::save::{Member, MemberKind, Record};

/// Why some parts make no template.
pub struct Refusal<S> {
    pub error: TemplateError,
    pub about: Culprit<S>,
}

/// What an error is about, by which its line is found.
pub enum Culprit<S> {
    /// Components, or a relation.
    Members(Vec<Member<S>>),
    Reference(EntityPath),
    Whole,
}

pub fn members<S>(record: &Record<S>) -> impl Iterator<Item = Member<S>> {
    record.iter().map(|(value, _)| value.member())
}

pub fn member_named<S: Schema>(kind: MemberKind, name: Name) -> Option<Member<S>> {
    Member::all().find(|member| member.kind() == kind && Some(member.name()) == name.stable)
}

pub fn violation<S>(about: &[Member<S>], why: &str) -> Refusal<S> {
    let error = TemplateError::new(TemplateErrorKind::Rule, why).in_field(about[0].name());
    Refusal { error, about: Culprit::Members(about.into()) }
}

/// Checks the schema's rules on the entity that is made of `part` and `key`. `apart` is the
/// template's other record, which only serves to explain an error.
pub fn check_rules<S: Schema>(
    part: &Record<S>,
    apart: &Record<S>,
    key: Option<Member<S>>,
) -> Result<(), Refusal<S>> {
    let enabled = part.iter().filter(|it| it.1).map(|(value, _)| value.member());
    let enabled: Vec<_> = enabled.chain(key).map(Member::index).collect();
    let Some(rule) = S::RULES.iter().find(|rule| {
        enabled.contains(&rule.subject.index())
            && enabled.contains(&rule.other.index()) != rule.requires
    }) else {
        return Ok(());
    };
    let [subject, other] = [rule.subject, rule.other].map(|member| {
        let mut components = Member::all().filter(|it| it.kind() == MemberKind::Component);
        let found = components.find(|it| it.index() == member.index());
        found.expect("what a saved component requires is saved")
    });
    let fault = match rule.requires {
        false => "excludes `{}`, which the template has too",
        true if part.get(other).is_some() => "requires `{}`, which is disabled",
        true if apart.get(other).is_some() => "requires `{}`, so both must be shared, or neither",
        true => "requires `{}`, which the template lacks",
    };
    Err(violation(&[subject, other], &format!("it {}", fault.replace("{}", other.name()))))
}
