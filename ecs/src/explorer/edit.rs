//! The changes that a client may make to the world.

use alloc::boxed::Box;
use alloc::string::{String, ToString};

use serde::{Deserialize, Deserializer};
use serde_json::json;
use serde_json::value::RawValue;

use super::call::{Answer, ApiError, json};
use super::members::{FieldAddress, MemberList};
use crate::save::MemberKind;
use crate::template::Templates;
use crate::{Entity, Schema, World};

/// serde can't keep a value as raw JSON inside a tagged enum, so the fields of all actions are here.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EditOrder {
    action: EditAction,
    entity: Option<Entity>,
    target: Option<Entity>,
    member: Option<String>,
    #[serde(default)]
    field: String,
    #[serde(default, deserialize_with = "even_null")]
    value: Option<Box<RawValue>>,
    template: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum EditAction {
    Set,
    Insert,
    Remove,
    Enable,
    Disable,
    Spawn,
    Despawn,
}

fn even_null<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Box<RawValue>>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

fn needed<T>(part: Option<T>, name: &str) -> Result<T, ApiError> {
    part.ok_or_else(|| ApiError::malformed(format_args!("this action needs `{name}`")))
}

pub fn apply<S: Schema>(
    order: &EditOrder,
    world: &mut World<S>,
    members: &MemberList<S>,
    templates: Option<&Templates<S>>,
) -> Answer {
    let entity = || needed(order.entity, "entity");
    let name = || needed(order.member.as_deref(), "member");
    let component = || members.find(MemberKind::Component, name()?);
    let value = || needed(order.value.as_deref(), "value").map(RawValue::get);
    let mut subject = order.entity;
    match order.action {
        EditAction::Set => set(
            world,
            &members.address(name()?, (order.entity, order.target), &order.field)?,
            value()?,
        )?,
        EditAction::Insert => component()?.insert(world, entity()?, value()?)?,
        EditAction::Remove => component()?.remove(world, entity()?)?,
        EditAction::Enable => component()?.set_enabled(world, entity()?, true)?,
        EditAction::Disable => component()?.set_enabled(world, entity()?, false)?,
        EditAction::Despawn => world.despawn(entity()?)?,
        EditAction::Spawn => subject = Some(spawn(world, order.template.as_deref(), templates)?),
    }
    // Left in the world, an observer's error would fail the program's next tick.
    let warning = world.take_observer_error().map(|error| error.to_string());
    json(json!({ "entity": subject, "warning": warning }))
}

fn set<S: Schema>(
    world: &mut World<S>,
    address: &FieldAddress<S>,
    value: &str,
) -> Result<(), ApiError> {
    let FieldAddress { member, entity, target, field } = address;
    let name = member.name();
    if let Some(entity) = entity.filter(|&entity| !world.contains(entity)) {
        return Err(ApiError::not_found(format_args!("entity {entity} does not exist")));
    }
    let json = match (address.whole(world), entity) {
        // The library says why such a member can't be written.
        _ if !member.is_editable() => value.into(),
        (None, Some(entity)) => {
            return Err(ApiError::not_found(format_args!("entity {entity} has no such `{name}`")));
        }
        _ if field.is_empty() => value.into(),
        (whole, _) => {
            let found =
                whole.filter(|it| it.is_json).and_then(|it| Some((it.field(field)?, it.text)));
            let (span, mut text) = found.ok_or_else(|| {
                ApiError::not_found(format_args!("this `{name}` has no field `{field}`"))
            })?;
            text.replace_range(span, value);
            text
        }
    };
    Ok(match (*entity, *target) {
        (Some(source), Some(target)) => member.set_link_value(world, source, target, &json),
        (Some(entity), None) => member.insert(world, entity, &json),
        (None, _) => member.set_resource(world, &json),
    }?)
}

fn spawn<S: Schema>(
    world: &mut World<S>,
    name: Option<&str>,
    templates: Option<&Templates<S>>,
) -> Result<Entity, ApiError> {
    let Some(name) = name else { return Ok(world.spawn(())) };
    let templates = templates.ok_or_else(|| {
        ApiError::not_found(
            "the program has given the explorer no templates; call `with_templates`",
        )
    })?;
    Ok(world.spawn_template(templates.get(name).map_err(ApiError::not_found)?, ())?)
}
