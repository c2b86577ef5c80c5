//! A JSON Schema for template files, with which an editor completes and checks them.

mod probe;
mod values;

use alloc::string::String;
use alloc::vec::Vec;

use serde_json::{Map, Value as Json, json};

use self::values::{ValueSchemas, closed, defined};
use super::scope::KEYWORDS;
use super::{InstanceOf, Prototype, Template, Templates};
use crate::raw::{Component, Relation, Schema};
use crate::save::{Member, MemberKind};

impl<S: Schema> Templates<S> {
    /// A JSON Schema (draft 7) for the `.json` template files of the schema `S`. It lists the
    /// components and the relations with their fields, and suggests the names in this set.
    ///
    /// Write it to a file whose name ends in `.schema.json`, and give each template file a first
    /// entry such as `"$schema": "templates.schema.json"`. No field is required, since any may be
    /// inherited.
    pub fn json_schema(&self) -> String {
        let mut values = ValueSchemas::default();
        let (mut components, mut children, mut links) = (Map::new(), Map::new(), Map::new());
        let is_ours = |member: &Member<S>| {
            ![Prototype::NAME.stable, InstanceOf::NAME.stable].contains(&Some(member.name()))
        };
        for member in Member::<S>::all().filter(is_ours) {
            if member.kind() == MemberKind::Component {
                components.extend(by_each_name(member, values.define(member)));
            } else if member.kind() == MemberKind::Relation {
                let data = member.link_default().map_or(json!(false), |_| values.define(member));
                let in_place =
                    json!({ "allOf": [defined("entity"), { "properties": { "data": data } }] });
                let link = json!({
                    "type": "object",
                    "properties": { "target": defined("reference"), "data": data },
                    "required": ["target"],
                    "additionalProperties": false,
                });
                children.extend(by_each_name(
                    member,
                    one_or_many(&[defined("template-name"), in_place]),
                ));
                links.extend(by_each_name(member, one_or_many(&[defined("reference"), link])));
            }
        }
        let component_names = Vec::from_iter(components.keys().cloned());
        let removable = Vec::from_iter(
            components
                .keys()
                .chain(links.keys().filter(|it| !components.contains_key(*it)))
                .cloned(),
        );
        let toggled =
            Member::<S>::all().filter(|it| it.kind() == MemberKind::Component && it.info().toggle);
        let toggled = toggled.flat_map(names).map(String::from).collect();
        let entity = closed(json!({
            "extends": described("The templates to start from. A later one wins.", one_or_many(&[defined("template-name")])),
            "remove": described("Inherited components, or relations, to leave out.", list_of(removable)),
            "components": described("The components that each instance gets a copy of.", defined("components")),
            "shared": described("The components that are stored once, for all instances.", defined("components")),
            "enable": described("The components to enable.", list_of(component_names)),
            "disable": described("The components to disable.", list_of(toggled)),
            "children": described("The entities that come with an instance, by relation.", closed(children.into())),
            "links": described("Links to other entities of the template, by relation.", closed(links.into())),
            "name": described("A child's name, by which others refer to it.", json!({ "type": "string", "pattern": "^[^/]*$", "not": { "enum": KEYWORDS } })),
            "data": { "description": "The data of a child's link to its parent." },
        }));
        let mut definitions = values.into_definitions();
        definitions.extend([
            ("entity".into(), entity),
            ("components".into(), closed(components.into())),
            ("template-name".into(), suggesting(self.iter().map(Template::name).collect())),
            ("reference".into(), suggesting(KEYWORDS.into())),
        ]);
        let mut schema = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "Templates",
            "type": "object",
            "properties": { "$schema": { "type": "string" } },
            "additionalProperties": {
                "allOf": [defined("entity"), { "properties": { "name": false, "data": false } }],
            },
            "definitions": definitions,
        });
        // Any crate in a build can make serde_json keep the order of insertion.
        schema.sort_all_objects();
        alloc::format!("{schema:#}\n")
    }
}

/// A member's stable name, and its earlier ones.
fn names<S: Schema>(member: Member<S>) -> impl Iterator<Item = &'static str> {
    let means_it =
        move |name: &&str| Member::find(member.kind(), name).is_ok_and(|it| it == member);
    let earlier = member.earlier_names().iter().copied().filter(means_it);
    [member.name()].into_iter().chain(earlier.filter(move |&name| name != member.name()))
}

fn by_each_name<S: Schema>(
    member: Member<S>,
    schema: Json,
) -> impl Iterator<Item = (String, Json)> {
    names(member).map(move |name| {
        let earlier =
            || described(&alloc::format!("An earlier name of `{member:?}`."), schema.clone());
        (name.into(), if name == member.name() { schema.clone() } else { earlier() })
    })
}

/// Draft 7 ignores whatever stands beside a `$ref`, hence the `allOf`.
fn described(description: &str, schema: Json) -> Json {
    json!({ "description": description, "allOf": [schema] })
}

fn one_or_many(forms: &[Json]) -> Json {
    let list = json!({ "type": "array", "items": { "anyOf": forms } });
    json!({ "anyOf": Vec::from_iter(forms.iter().chain([&list])) })
}

fn list_of(names: Vec<String>) -> Json {
    let items = if names.is_empty() { json!(false) } else { json!({ "enum": names }) };
    json!({ "type": "array", "items": items })
}

/// Any string, of which an editor offers these.
fn suggesting(names: Vec<&str>) -> Json {
    json!({ "type": "string", "examples": names })
}
