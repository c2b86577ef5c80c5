//! The JSON Schema of a member's values, from what its `Deserialize` asks for.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde_json::{Map, Value as Json, json};

use super::probe::{Asked, ProbeStep, ask};
use crate::save::Member;

/// How many places in one member's type are described. The others take any value.
const MAX_PROBES: usize = 20_000;
/// How deep those places may lie, which ends a recursive type that has no name.
const MAX_STEPS: usize = 40;

/// A reference to a definition.
pub fn defined(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// An object with no other properties.
pub fn closed(properties: Json) -> Json {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// The schemas that others refer to.
#[derive(Default)]
pub struct ValueSchemas {
    definitions: Map<String, Json>,
    /// How many names have been given out.
    count: usize,
}

impl ValueSchemas {
    /// Describes a member's values, and returns a reference to the description.
    pub fn define<S>(&mut self, member: Member<S>) -> Json {
        let (name, path, enclosing) = (self.name_for(member.name()), Vec::new(), Vec::new());
        let mut walk = TypeWalk { schemas: self, member, path, enclosing, probes_left: MAX_PROBES };
        let mut schema = walk.describe();
        if schema == json!({ "type": "null" }) {
            schema = json!({ "type": ["object", "null"], "maxProperties": 0 });
        }
        self.definitions.insert(name.clone(), schema);
        defined(&name)
    }

    pub fn into_definitions(self) -> Map<String, Json> {
        self.definitions
    }

    /// A name that is unlike any other, and needs no escape in a `$ref`.
    fn name_for(&mut self, name: &str) -> String {
        self.count += 1;
        format!("{}-{}", name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"), self.count)
    }
}

struct TypeWalk<'a, S> {
    schemas: &'a mut ValueSchemas,
    member: Member<S>,
    path: Vec<ProbeStep<'static>>,
    /// The named types that lie around the place, each with its definition's name if it needs one.
    enclosing: Vec<(Asked, Option<String>)>,
    probes_left: usize,
}

impl<S> TypeWalk<'_, S> {
    fn at<T>(&mut self, step: ProbeStep<'static>, look: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let found = look(self);
        self.path.pop();
        found
    }

    fn part(&mut self, step: ProbeStep<'static>) -> Json {
        self.at(step, Self::describe)
    }

    fn ask(&mut self) -> Option<Asked> {
        self.probes_left =
            self.probes_left.checked_sub(1).filter(|_| self.path.len() < MAX_STEPS)?;
        ask(self.member, &self.path).ok()
    }

    fn describe(&mut self) -> Json {
        let Some(asked) = self.ask() else { return json!({}) };
        let (Asked::Newtype(name) | Asked::Struct(name, _) | Asked::Enum(name, _)) = asked else {
            return self.expand(&asked);
        };
        // A generic type, as in `Range<Range<f32>>`, looks recursive at its second appearance. A
        // variant's fields have no name, and recur only if their enum does.
        let mut same = self.enclosing.iter_mut().filter(|(other, _)| *other == asked);
        if let Some((_, definition)) = same.nth(1).filter(|_| !name.is_empty()) {
            return defined(definition.get_or_insert_with(|| self.schemas.name_for(name)));
        }
        self.enclosing.push((asked.clone(), None));
        let schema = self.expand(&asked);
        let Some((_, Some(definition))) = self.enclosing.pop() else { return schema };
        self.schemas.definitions.insert(definition.clone(), schema);
        defined(&definition)
    }

    fn expand(&mut self, asked: &Asked) -> Json {
        match *asked {
            Asked::Expecting(ref what) if what.starts_with("internally tagged enum") => {
                self.tagged().unwrap_or(json!({}))
            }
            Asked::Expecting(ref what) => number(what).unwrap_or(json!({})),
            Asked::Bool => json!({ "type": "boolean" }),
            Asked::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
            Asked::Text | Asked::FieldName => json!({ "type": "string" }),
            Asked::Bytes => json!({ "type": ["array", "string"], "items": number("u8") }),
            Asked::Unit | Asked::UnitVariant => json!({ "type": "null" }),
            Asked::Entity => defined("reference"),
            Asked::Optional => {
                json!({ "anyOf": [self.part(ProbeStep::Inner), { "type": "null" }] })
            }
            Asked::Newtype(_) => self.part(ProbeStep::Inner),
            Asked::List => json!({ "type": "array", "items": self.part(ProbeStep::Item(0)) }),
            Asked::Tuple(length) => {
                let items = Vec::from_iter((0..length).map(|at| self.part(ProbeStep::Item(at))));
                let is_uniform = items.iter().all(|item| *item == items[0]);
                let items = if is_uniform { items.into_iter().next() } else { Some(items.into()) };
                let items = items.unwrap_or(json!(false));
                json!({ "type": "array", "items": items, "minItems": length, "maxItems": length })
            }
            Asked::Map => self.map(),
            Asked::Struct(_, fields) => {
                let fields = fields.iter().map(|&it| (it.into(), self.part(ProbeStep::Named(it))));
                closed(Json::Object(fields.collect()))
            }
            Asked::Enum(_, variants) => self.variants(variants),
        }
    }

    fn map(&mut self) -> Json {
        let mut schema = json!({ "type": "object" });
        let key = self.at(ProbeStep::Key, Self::ask);
        if key != Some(Asked::FieldName) {
            schema["additionalProperties"] = self.part(ProbeStep::Entry);
        }
        if let Some(Asked::Enum(..)) = key
            && let names = self.part(ProbeStep::Key)
            && names.get("enum").is_some()
        {
            schema["propertyNames"] = names;
        }
        schema
    }

    fn variants(&mut self, variants: &[&'static str]) -> Json {
        let (mut plain, mut with_data) = (Vec::new(), Map::new());
        for &variant in variants {
            if self.at(ProbeStep::Named(variant), Self::ask) == Some(Asked::UnitVariant) {
                plain.push(variant);
            } else {
                with_data.insert(variant.into(), self.part(ProbeStep::Named(variant)));
            }
        }
        let mut forms = Vec::from_iter((!plain.is_empty()).then(|| json!({ "enum": plain })));
        if !with_data.is_empty() {
            let mut object = closed(with_data.into());
            (object["minProperties"], object["maxProperties"]) = (1.into(), 1.into());
            forms.push(object);
        }
        if forms.len() > 1 {
            json!({ "anyOf": forms })
        } else {
            forms.pop().unwrap_or(json!(false))
        }
    }

    /// An internally tagged enum names its tag and its variants only in its errors, and reads its
    /// fields from a buffer that no probe reaches.
    fn tagged(&self) -> Option<Json> {
        let complaint = |key, start| {
            let path = [&self.path[..], &[ProbeStep::Object(key)]].concat();
            Some(String::from(ask(self.member, &path).err()?.split_once(start)?.1))
        };
        let missing = complaint(None, "missing field `")?;
        let tag = missing.strip_suffix('`')?;
        let expected = complaint(Some(tag), ", expected ")?;
        let variants = Vec::from_iter(expected.split('`').skip(1).step_by(2));
        Some(json!({ "type": "object", "properties": { tag: { "enum": variants } } }))
    }
}

/// The schema for what serde's own visitors of numbers expect, such as `u8` or `a nonzero i32`.
fn number(expecting: &str) -> Option<Json> {
    let name = expecting.strip_prefix("a nonzero ").unwrap_or(expecting);
    let (kind, bits) = name.split_at_checked(1)?;
    let bits: u32 = if bits == "size" { 64 } else { bits.parse().ok()? };
    let mut schema = match (kind, bits) {
        ("f", _) => json!({ "anyOf": [{ "type": "number" }, { "enum": ["NaN", "inf", "-inf"] }] }),
        ("u", 1..=32) => json!({ "type": "integer", "minimum": 0, "maximum": (1_u64 << bits) - 1 }),
        ("i", 1..=32) => {
            let half = 1_i64 << (bits - 1);
            json!({ "type": "integer", "minimum": -half, "maximum": half - 1 })
        }
        ("u", _) => json!({ "type": "integer", "minimum": 0 }),
        ("i", _) => json!({ "type": "integer" }),
        _ => return None,
    };
    if name != expecting {
        schema["not"] = json!({ "const": 0 });
    }
    Some(schema)
}
