//! The members of the schema, and the templates.

use alloc::string::ToString;
use alloc::vec::Vec;

use serde_json::json;

use crate::explorer::call::{Answer, json};
use crate::explorer::members::MemberList;
use crate::inspect::AnyMember;
use crate::save::MemberKind;
use crate::template::Templates;
use crate::{Schema, World};

pub fn schema<S: Schema>(
    world: &World<S>,
    members: &MemberList<S>,
    templates: Option<&Templates<S>>,
) -> Answer {
    let list = |kind| Vec::from_iter(members.of_kind(kind).map(member));
    let templates = templates.into_iter().flat_map(Templates::iter);
    json(json!({
        "name": world.describe().name(),
        "components": list(MemberKind::Component),
        "relations": list(MemberKind::Relation),
        "resources": list(MemberKind::Resource),
        "events": list(MemberKind::Event),
        "templates": Vec::from_iter(templates.map(|template| template.name())),
    }))
}

fn member<S: Schema>(member: AnyMember<S>) -> serde_json::Value {
    let Some(component) = member.description() else {
        return json!({ "name": member.name(), "editable": member.is_editable(), "external": member.is_external() });
    };
    json!({
        "name": member.name(),
        "editable": member.is_editable(),
        "layout": component.layout().to_string(),
        "size": component.size(),
        "toggle": component.is_toggled(),
        "fields": Vec::from_iter(component.fields().map(|field| (field.name, field.type_name))),
    })
}
