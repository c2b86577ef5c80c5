//! The JSON Schema, as the validator `boon` judges it beside the loader.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::ops::Range;

use ecs::prelude::*;
use ecs::template::Templates;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::camp::{CAMP_JSON, Camp, camp};
use super::game::{ARMS_JSON, Game};

/// Compiling the schema also checks it against that of draft 7.
fn validator<S: Schema>() -> impl Fn(&Value) -> Result<(), String> {
    let schema = serde_json::from_str(&Templates::<S>::new().json_schema()).unwrap();
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("templates.schema.json", schema).unwrap();
    let index = compiler.compile("templates.schema.json", &mut schemas).unwrap();
    move |file| schemas.validate(file, index).map_err(|error| format!("{error:#}"))
}

/// Checks that the validator and the loader both take, or both refuse, each template.
#[track_caller]
fn assert_verdicts<S: Schema>(good: &[Value], bad: &[Value]) {
    let validate = validator::<S>();
    for (templates, is_good) in [(good, true), (bad, false)] {
        for template in templates {
            let file = json!({ "t": template, "axe": {} });
            let (valid, loaded) =
                (validate(&file), Templates::<S>::new().load_bytes("a.json", file.to_string()));
            assert_eq!(
                (valid.is_ok(), loaded.is_ok()),
                (is_good, is_good),
                "{template} {valid:?} {loaded:?}"
            );
        }
    }
}

fn with(component: &str, value: Value) -> Value {
    json!({ "components": { component: value } })
}

#[test]
fn the_sample_files_are_valid() {
    validator::<Game>()(&serde_json::from_str(ARMS_JSON).unwrap()).unwrap();
    validator::<Camp>()(&serde_json::from_str(CAMP_JSON).unwrap()).unwrap();
}

#[test]
fn names_of_fields_components_and_relations_are_checked() {
    assert_verdicts::<Camp>(
        &[
            json!({ "extends": ["axe"], "children": { "CarriedBy": "axe" } }),
            json!({ "components": { "Life": 1, "Blunt": {} }, "shared": { "Stats": { "might": 255, "wits": 0 } } }),
        ],
        &[
            json!({ "component": {} }),
            json!({ "name": "a" }),
            json!({ "remove": ["Hq"] }),
            json!({ "components": { "Hp": 1 }, "disable": ["Hp"] }),
            json!({ "children": { "Heldby": ["axe"] } }),
            json!({ "children": { "HeldBy": [{ "name": "root" }] } }),
            json!({ "children": { "HeldBy": [{ "data": 1 }] } }),
            json!({ "children": { "HeldBy": [{ "children": { "Owes": [{ "data": { "coin": 1 } }] } }] } }),
            json!({ "links": { "Owes": [{ "data": { "coins": 1 } }] } }),
            with("Hq", json!(1)),
            with("Hp", json!(-1)),
            with("Stats", json!({ "might": 256, "wits": 0 })),
            with("Stats", json!({ "might": 1, "wit": 0 })),
            with("Guard", json!({ "posts": [3] })),
            with("ecs.Prototype", json!("a")),
        ],
    );
}

#[test]
fn the_names_of_a_set_are_suggested() {
    let schema: Value = serde_json::from_str(&camp().json_schema()).unwrap();
    assert_eq!(schema["definitions"]["template-name"]["examples"], json!(["orc", "axe", "chief"]));
}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Head,
    Hand,
}

#[derive(Component, Serialize, Deserialize)]
enum Plan {
    Wait,
    #[serde(alias = "Run")]
    Walk {
        speed: f32,
    },
    Turn(i8, bool),
    Each(Vec<Plan>),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Picky(String);

impl From<Picky> for String {
    fn from(picky: Picky) -> Self {
        picky.0
    }
}

impl TryFrom<String> for Picky {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == "yes" { Ok(Self(text)) } else { Err("it must be `yes`") }
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
#[serde(default)]
struct Kit {
    picky: Option<Picky>,
    #[serde(rename = "n", alias = "count")]
    number: Option<NonZeroU8>,
    worn: BTreeMap<Slot, char>,
    spans: Option<Range<Range<u8>>>,
    corners: [f32; 2],
}

#[derive(Schema)]
#[schema(components(Plan, Kit))]
struct Shapes;

#[test]
fn enums_recursion_maps_and_generics_are_described() {
    let deep = |leaf| (0..12).fold(leaf, |inner, _| json!({ "Each": ["Wait", inner] }));
    let span = json!({ "start": 1, "end": 2 });
    assert_verdicts::<Shapes>(
        &[
            with("Plan", deep(json!({ "Run": { "speed": "inf" } }))),
            with("Plan", json!({ "Turn": [-128, true] })),
            with("Kit", json!({ "count": 1, "worn": { "Head": "é" }, "corners": [1, 2.5] })),
            with(
                "Kit",
                json!({ "picky": "yes", "n": null, "spans": { "start": span, "end": span } }),
            ),
        ],
        &[
            with("Plan", deep(json!({ "Walk": { "sped": 1 } }))),
            with("Plan", json!("Walk")),
            with("Plan", json!({ "Turn": [true, 1] })),
            with("Kit", json!({ "n": 0 })),
            with("Kit", json!({ "picky": 0 })),
            with("Kit", json!({ "worn": { "Foot": "a" } })),
            with("Kit", json!({ "worn": { "Head": "ab" } })),
            with("Kit", json!({ "corners": [1] })),
            with("Kit", json!({ "spans": { "start": 1, "end": 2 } })),
        ],
    );
}

#[test]
fn a_tag_is_checked_and_what_serde_buffers_is_left_open() {
    assert_verdicts::<super::serde_forms::Forms>(
        &[
            with(
                "Attack",
                json!({ "type": "Hit", "damage": 1, "spell": "Fizzle", "size": { "w": 1, "h": 1 } }),
            ),
            with("Order", json!({ "t": "Dig", "c": { "width": 1, "h": 1 } })),
            with("Loot", json!(3)),
            with("Tower", json!({ "floors": 1, "w": 2, "h": 3, "Fizzle": null })),
            with("Prices", json!({ "by_size": { r#"{"w":1,"h":2}"#: 3 }, "tax": 0 })),
        ],
        &[
            with("Attack", json!({ "type": "Rangd", "range": 1 })),
            with("Order", json!({ "t": "Dug" })),
            with("Tower", json!(3)),
            with("Sign", json!({ "txt": "a" })),
            with("Prices", json!({ "by_size": { r#"{"w":1,"h":2}"#: "a" }, "tax": 0 })),
        ],
    );
}
