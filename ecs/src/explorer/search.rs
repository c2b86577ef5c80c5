//! The test that a table's rows pass: components that they have or lack, and a search by value.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;

use super::call::{ApiError, QueryString, parse_handle};
use super::members::MemberList;
use crate::inspect::AnyMember;
use crate::save::MemberKind;
use crate::{Entity, Schema, World};

type Operator = fn(Ordering) -> bool;

/// Longer operators come first, since each of the others starts one of them.
const OPERATORS: [(&str, Operator); 7] = [
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("!=", Ordering::is_ne),
    ("==", Ordering::is_eq),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
    ("=", Ordering::is_eq),
];

pub struct RowTest<S> {
    with: Vec<AnyMember<S>>,
    without: Vec<AnyMember<S>>,
    search: Option<ValueSearch<S>>,
}

enum ValueSearch<S> {
    /// Text in lower case, which may be in any value of these components. It may also be a handle.
    Text(String, Option<Entity>, Vec<AnyMember<S>>),
    /// As in `Hull.armour < 3`.
    Comparison { component: AnyMember<S>, field: String, holds: Operator, operand: String },
}

impl<S: Schema> RowTest<S> {
    pub fn parse(members: &MemberList<S>, query: &QueryString) -> Result<Self, ApiError> {
        let components = |parameter| {
            query
                .all(parameter)
                .map(|name| members.find(MemberKind::Component, name))
                .collect::<Result<_, _>>()
        };
        let text = query.text("search").map(str::trim).filter(|text| !text.is_empty());
        let search = text.map(|text| {
            ValueSearch::comparison(members, text).unwrap_or_else(|| {
                let all = members.of_kind(MemberKind::Component).collect();
                ValueSearch::Text(text.to_lowercase(), parse_handle(text).ok(), all)
            })
        });
        Ok(Self { with: components("with")?, without: components("without")?, search })
    }

    pub fn passes(&self, world: &World<S>, entity: Entity) -> bool {
        let has = |component: &AnyMember<S>| component.is_enabled(world, entity).is_some();
        self.with.iter().all(has)
            && !self.without.iter().any(has)
            && self.search.as_ref().is_none_or(|search| search.matches(world, entity))
    }
}

impl<S: Schema> ValueSearch<S> {
    fn comparison(members: &MemberList<S>, text: &str) -> Option<Self> {
        members.of_kind(MemberKind::Component).find_map(|component| {
            let rest = text.strip_prefix(component.name())?;
            let (path, rest) = rest.split_at(rest.find(['<', '>', '=', '!'])?);
            let field = if path.trim().is_empty() { "" } else { path.strip_prefix('.')?.trim() };
            let (operand, holds) = OPERATORS
                .iter()
                .find_map(|(sign, holds)| Some((rest.strip_prefix(sign)?, *holds)))?;
            Some(Self::Comparison {
                component,
                field: field.into(),
                holds,
                operand: bare(operand).into(),
            })
        })
    }

    fn matches(&self, world: &World<S>, entity: Entity) -> bool {
        match self {
            Self::Text(text, handle, components) => {
                let mut values =
                    components.iter().filter_map(|component| component.value(world, entity));
                *handle == Some(entity)
                    || values.any(|value| value.text.to_lowercase().contains(text))
            }
            Self::Comparison { component, field, holds, operand } => {
                let Some(value) = component.value(world, entity) else { return false };
                // With no path, any field will do, which finds the number in `Health(9)`.
                let holds = |span| compare(bare(&value.text[span]), operand).is_some_and(holds);
                match &**field {
                    "" => value.fields().into_iter().map(|(_, span)| span).any(holds),
                    field => value.field(field).is_some_and(holds),
                }
            }
        }
    }
}

fn bare(text: &str) -> &str {
    text.trim().trim_matches('"')
}

/// Compares as whole numbers, or else as floats, or else as text. A NaN equals only a NaN.
fn compare(value: &str, operand: &str) -> Option<Ordering> {
    if let (Ok(value), Ok(operand)) = (value.parse::<i128>(), operand.parse()) {
        return Some(value.cmp(&operand));
    }
    match (value.parse::<f64>(), operand.parse::<f64>()) {
        (Ok(value), Ok(operand)) if value.is_nan() && operand.is_nan() => Some(Ordering::Equal),
        (Ok(value), Ok(operand)) => value.partial_cmp(&operand),
        _ => Some(value.to_lowercase().cmp(&operand.to_lowercase())),
    }
}
