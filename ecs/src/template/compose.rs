//! Building one template from its definition and its parent.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::Cell;

use serde::de::value::UnitDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error};

use super::definition::{ParsedTemplate, SpannedName};
use super::error::shown;
use super::inherited::Inherited;
use super::overlay::Overlay;
use super::repeats::repeated_key;
use super::{Template, TemplateError, TemplateErrorKind as Kind};
use crate::encoding::ParseError;
use crate::raw::Schema;
use crate::save::{Member, MemberKind, Record, Value};

/// The fields of a definition that hold values, in the order of [`Composer::records`].
const RECORD_FIELDS: [&str; 2] = ["components", "shared"];

pub fn compose<S: Schema>(
    definition: &ParsedTemplate<'_>,
    parent: Option<&Template<S>>,
) -> Result<Template<S>, TemplateError> {
    let records = parent.map(|parent| [parent.own().clone(), parent.shared().clone()]);
    let mut composer =
        Composer { definition, records: records.unwrap_or_default(), given: Vec::new() };
    for name in &definition.remove {
        let (member, record) = composer.find_present(name, "remove")?;
        composer.records[record].remove(member);
    }
    for (record, values) in [&definition.components, &definition.shared].into_iter().enumerate() {
        values.iter().try_for_each(|(name, text)| composer.set(record, name, text))?;
    }
    composer.toggle()?;
    let [own, shared] = composer.records;
    Template::new(&definition.name.text, own, shared).map_err(|(error, involved)| {
        let ParsedTemplate { components, shared, remove, disable, enable, .. } = definition;
        let values = components.iter().chain(shared).map(|(name, _)| name);
        let mut mentions = disable.iter().chain(enable).chain(values).chain(remove);
        let is_involved = |name: &&SpannedName<'_>| {
            Member::find(MemberKind::Component, &name.text).is_ok_and(|it| involved.contains(&it))
        };
        definition.locate(mentions.find(is_involved).unwrap_or(&definition.name).at, error)
    })
}

struct Composer<'a, S> {
    definition: &'a ParsedTemplate<'a>,
    /// Each instance's own components, and the shared ones.
    records: [Record<S>; 2],
    /// The components that this definition has given a value.
    given: Vec<Member<S>>,
}

impl<S: Schema> Composer<'_, S> {
    fn refuse(&self, name: &SpannedName<'_>, kind: Kind, why: &str) -> TemplateError {
        self.definition.locate(name.at, TemplateError::new(kind, why).in_field(shown(&name.text)))
    }

    fn member(&self, name: &SpannedName<'_>) -> Result<Member<S>, TemplateError> {
        Member::find(MemberKind::Component, &name.text)
            .map_err(|why| self.refuse(name, Kind::UnknownComponent, &why.to_string()))
    }

    fn record_with(&self, member: Member<S>) -> Option<usize> {
        self.records.iter().position(|record| record.get(member).is_some())
    }

    /// Finds a component that the template has so far, and the index of the record that holds the
    /// component.
    fn find_present(
        &self,
        name: &SpannedName<'_>,
        verb: &str,
    ) -> Result<(Member<S>, usize), TemplateError> {
        let member = self.member(name)?;
        let record = self.record_with(member).ok_or_else(|| {
            let why = format!("there is no `{member:?}` here to {verb}");
            self.refuse(name, Kind::UnknownComponent, &why)
        })?;
        Ok((member, record))
    }

    fn set(
        &mut self,
        record: usize,
        name: &SpannedName<'_>,
        text: &str,
    ) -> Result<(), TemplateError> {
        let member = self.member(name)?;
        if self.given.contains(&member) {
            return Err(self.refuse(name, Kind::Duplicate, "the component is given twice"));
        }
        self.given.push(member);
        if let Some(other) = self.record_with(member).filter(|&other| other != record) {
            let why = format!(
                "it is inherited in `{}`; override it there, or list it in `remove` to move it",
                RECORD_FIELDS[other]
            );
            return Err(self.refuse(name, Kind::Rule, &why));
        }
        let old = self.records[record].iter().find(|(value, _)| value.member() == member);
        let is_enabled = old.is_none_or(|(_, enabled)| enabled);
        let inherited = old.map_or(Inherited::Opaque, |(value, _)| Inherited::of(value));
        let value = self.parse(member, text, &inherited)?;
        if let Some(key) = repeated_key(self.definition.source.syntax, text) {
            let why = format_args!("the key {} is given twice", shown(key));
            let error = TemplateError::new(Kind::Duplicate, why).in_field(member.name());
            return Err(self.definition.locate(key, error));
        }
        self.records[record].insert(value);
        // The inherited component was disabled, so it has `toggle` and `disable` can't fail.
        let _ = is_enabled || self.records[record].disable(member);
        Ok(())
    }

    fn parse(
        &self,
        member: Member<S>,
        text: &str,
        inherited: &Inherited,
    ) -> Result<Value<S>, TemplateError> {
        // People write a marker as `{}`, where JSON's own form is `null`.
        if text.chars().filter(|character| !character.is_whitespace()).eq(['{', '}'])
            && let Ok(unit) = member.parse(member.version(), UnitDeserializer::<ron::Error>::new())
            && unit.as_bytes().is_empty()
        {
            return Ok(unit);
        }
        let path = Cell::new(String::new());
        let read = self
            .definition
            .source
            .syntax
            .parse(text, ComponentSeed { member, inherited, path: &path });
        read.map_err(|ParseError { at, why, .. }| {
            let path = path.take();
            let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
            let error = TemplateError::new(Kind::BadValue, why);
            self.definition.locate(at, error.in_field(format_args!("{member:?}{dot}{path}")))
        })
    }

    fn toggle(&mut self) -> Result<(), TemplateError> {
        let mut enabled = hashbrown::HashSet::new();
        for name in &self.definition.enable {
            let (member, record) = self.find_present(name, "enable")?;
            let value = self.records[record].remove(member).expect("it is held");
            self.records[record].insert(value);
            enabled.insert(member);
        }
        for name in &self.definition.disable {
            let (member, record) = self.find_present(name, "disable")?;
            if enabled.contains(&member) {
                return Err(self.refuse(name, Kind::Duplicate, "it is both enabled and disabled"));
            }
            if !self.records[record].disable(member) {
                let why = "it can't be disabled without `#[component(toggle)]`";
                return Err(self.refuse(name, Kind::Rule, why));
            }
        }
        Ok(())
    }
}

struct ComponentSeed<'a, S> {
    member: Member<S>,
    inherited: &'a Inherited,
    /// Receives the path of the field at which reading failed.
    path: &'a Cell<String>,
}

impl<'a, S> DeserializeSeed<'a> for ComponentSeed<'a, S> {
    type Value = Value<S>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Value<S>, D::Error> {
        let names = |_: &str, handle: Option<crate::Entity>| {
            let placeholder = crate::Entity::PLACEHOLDER;
            handle.filter(|&handle| handle == placeholder).ok_or_else(|| {
                format!(
                    "write the placeholder, \"{placeholder}\", and set the field after spawning"
                )
            })
        };
        self.member
            .parse_portable(Overlay(from, self.inherited), alloc::rc::Rc::new(names))
            .map_err(|error| {
                self.path.set(error.field().unwrap_or_default().into());
                // The message starts with the component and the field, which a `TemplateError` shows
                // anyway.
                let message = error.to_string();
                Error::custom(message.split_once("`: ").map_or(&*message, |(_, why)| why))
            })
    }
}
