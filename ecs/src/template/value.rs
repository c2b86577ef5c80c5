//! Reading the text of one component, or of one link's data.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use hashbrown::{HashMap, HashSet};
use serde::de::value::UnitDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error};

use super::definition::ParsedTemplate;
use super::error::shown;
use super::matching::{Misread, read_over};
use super::overlay::{Overlay, OverlayPlan};
use super::reference::{EntityPath, stand_in};
use super::repeats::repeated_key;
use super::scope::NameScope;
use super::{TemplateError, TemplateErrorKind as Kind};
use crate::encoding::ParseError;
use crate::entity::Entity;
use crate::raw::Schema;
use crate::save::{Member, Value};

pub struct ValueReader<'a, S> {
    pub definition: &'a ParsedTemplate<'a>,
    pub member: Member<S>,
    /// The names that an `Entity` can have. A shared value has none.
    pub scope: Option<Rc<NameScope>>,
}

/// The entities that one value names.
struct NamedEntities {
    scope: Option<Rc<NameScope>>,
    /// The number of the value's first reference.
    first: usize,
    numbers: RefCell<HashMap<EntityPath, usize>>,
    /// Why the last name that was unknown was refused.
    unknown: Cell<Option<String>>,
    /// The handles in the base's value, which come as text too.
    inherited_handles: RefCell<HashSet<Entity>>,
}

impl NamedEntities {
    /// `spelt` is the handle that the text spells, if it spells one.
    fn handle(&self, text: &str, spelt: Option<Entity>) -> Result<Entity, String> {
        if let Some(inherited) = spelt.filter(|it| self.inherited_handles.borrow().contains(it)) {
            return Ok(inherited);
        }
        let placeholder = Entity::PLACEHOLDER;
        let path = match (self.scope.as_ref().map(|scope| scope.resolve(text)), spelt) {
            (_, Some(Entity::PLACEHOLDER)) => return Ok(placeholder),
            (Some(Ok(path)), _) => path,
            (_, Some(entity)) => {
                return Err(format!(
                    "the handle \"{entity}\" would point at whichever entity has it in a world; \
                     write the placeholder, \"{placeholder}\", and set the field after spawning"
                ));
            }
            (Some(Err(why)), None) => {
                self.unknown.set(Some(why.clone()));
                return Err(why);
            }
            (None, None) => {
                return Err(format!(
                    "all instances have the one shared value, so it can't name `{}`; \
                     move it to `components`, or write the placeholder, \"{placeholder}\"",
                    shown(text)
                ));
            }
        };
        let mut numbers = self.numbers.borrow_mut();
        let next = self.first + numbers.len();
        Ok(stand_in(*numbers.entry(path).or_insert(next)))
    }

    fn paths(&self) -> Vec<EntityPath> {
        let mut paths = Vec::from_iter(self.numbers.take());
        paths.sort_unstable_by_key(|&(_, number)| number);
        paths.into_iter().map(|(path, _)| path).collect()
    }
}

impl<S: Schema> ValueReader<'_, S> {
    /// Reads a value over the inherited one. It also gives the entities that the text names, which
    /// are numbered from `first`.
    pub fn read(
        self,
        text: &str,
        inherited: Option<&Value<S>>,
        first: usize,
    ) -> Result<(Value<S>, Vec<EntityPath>), TemplateError> {
        let Self { definition, member, scope } = self;
        // People write a marker as `{}`, where JSON's own form is `null`.
        if text.chars().filter(|character| !character.is_whitespace()).eq(['{', '}'])
            && let Ok(unit) = member.parse(member.version(), UnitDeserializer::<ron::Error>::new())
            && unit.as_bytes().is_empty()
        {
            return Ok((unit, Vec::new()));
        }
        let (numbers, unknown, inherited_handles) = Default::default();
        let named = Rc::new(NamedEntities { scope, first, numbers, unknown, inherited_handles });
        let syntax = definition.source.syntax;
        let read = read_over(inherited, |plan| {
            let path = Cell::default();
            named.inherited_handles.replace(plan.inherited.handles().collect());
            let read =
                syntax.parse(text, OverlaidSeed { member, plan, named: &named, path: &path });
            read.map_err(|error| Misread { error, path: path.take() })
        });
        let value = read.map_err(|Misread { error: ParseError { at, why, .. }, path }| {
            let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
            let is_unknown = named.unknown.take().is_some_and(|unknown| why.contains(&unknown));
            let error = TemplateError::new(
                if is_unknown { Kind::UnknownEntity } else { Kind::BadValue },
                why,
            );
            definition.locate(at, error.in_field(format_args!("{member:?}{dot}{path}")))
        })?;
        if let Some(key) = repeated_key(syntax, text) {
            let why = format_args!("the key {} is given twice", shown(key));
            let error = TemplateError::new(Kind::Duplicate, why).in_field(member.name());
            return Err(definition.locate(key, error));
        }
        Ok((value, named.paths()))
    }
}

struct OverlaidSeed<'a, S> {
    member: Member<S>,
    plan: &'a OverlayPlan<'a>,
    named: &'a Rc<NamedEntities>,
    /// Receives the path of the field at which reading failed.
    path: &'a Cell<String>,
}

impl<'a, S> DeserializeSeed<'a> for OverlaidSeed<'_, S> {
    type Value = Value<S>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Value<S>, D::Error> {
        let named = Rc::clone(self.named);
        let names = Rc::new(move |text: &str, spelt| named.handle(text, spelt));
        self.member.parse_portable(Overlay::new(from, self.plan), names).map_err(|error| {
            self.path.set(error.field().unwrap_or_default().into());
            // The message starts with the component and the field, which a `TemplateError` shows
            // anyway.
            let message = error.to_string();
            Error::custom(message.split_once("`: ").map_or(&*message, |(_, why)| why))
        })
    }
}
