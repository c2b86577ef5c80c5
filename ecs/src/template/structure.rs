//! Reading the maps and lists of a template file. The names and values in them are left as text.

use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::unparsed::Unparsed;

const FIELDS: &[&str] = &[
    "extends",
    "components",
    "shared",
    "remove",
    "disable",
    "enable",
    "children",
    "links",
    "name",
    "data",
];

#[derive(Clone, Copy, Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum TemplateField {
    Extends,
    Components,
    Shared,
    Remove,
    Disable,
    Enable,
    Children,
    Links,
    Name,
    Data,
}

/// A template, as slices of its file.
#[derive(Default)]
pub struct UnparsedTemplate<'a> {
    pub extends: Option<&'a str>,
    pub components: Vec<(&'a str, &'a str)>,
    pub shared: Vec<(&'a str, &'a str)>,
    pub remove: Vec<&'a str>,
    pub disable: Vec<&'a str>,
    pub enable: Vec<&'a str>,
    pub children: Vec<(&'a str, &'a str)>,
    pub links: Vec<(&'a str, &'a str)>,
    pub name: Option<&'a str>,
    pub data: Option<&'a str>,
}

/// The template, field and component that are being read, which after an error are the ones at
/// fault. Each name is its slice of the file, with any quotes.
#[derive(Default)]
pub struct ErrorContext<'a> {
    pub template: Cell<Option<&'a str>>,
    pub field: Cell<Option<&'static str>>,
    pub component: Cell<Option<&'a str>>,
}

/// A seed that reads a whole file, and gives each template with its name.
pub fn file<'a, R: Unparsed<'a>>(
    context: &ErrorContext<'a>,
) -> impl DeserializeSeed<'a, Value = Vec<(&'a str, UnparsedTemplate<'a>)>> {
    let (value, skipped) = (move || template::<R>(context), Some(r#""$schema""#));
    ByName { current: &context.template, value, skipped, raw: PhantomData::<R> }
}

/// A seed that reads one template.
pub fn template<'a, R: Unparsed<'a>>(
    context: &ErrorContext<'a>,
) -> impl DeserializeSeed<'a, Value = UnparsedTemplate<'a>> {
    TemplateSeed::<R>(context, PhantomData)
}

/// A link that is written with its data.
#[derive(Deserialize)]
#[serde(rename = "Link", bound = "R: Deserialize<'de>")]
pub struct UnparsedLink<R> {
    pub target: R,
    #[serde(default = "Option::default", deserialize_with = "present")]
    pub data: Option<R>,
}

/// Reads a field that may be left out, and has no `Some(..)` around it in RON.
fn present<'a, R: Deserialize<'a>, D: Deserializer<'a>>(from: D) -> Result<Option<R>, D::Error> {
    R::deserialize(from).map(Some)
}

/// Reads a map's entries in order, and keeps any repeated keys.
struct ByName<'p, 'a, R, F> {
    /// Holds the name whose value is being read.
    current: &'p Cell<Option<&'a str>>,
    /// Makes a seed for each value.
    value: F,
    /// A key, as it is written, whose value is a string for an editor to read.
    skipped: Option<&'static str>,
    raw: PhantomData<R>,
}

impl<'a, R: Unparsed<'a>, S: DeserializeSeed<'a>, F: Fn() -> S> DeserializeSeed<'a>
    for ByName<'_, 'a, R, F>
{
    type Value = Vec<(&'a str, S::Value)>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_map(self)
    }
}

impl<'a, R: Unparsed<'a>, S: DeserializeSeed<'a>, F: Fn() -> S> Visitor<'a>
    for ByName<'_, 'a, R, F>
{
    type Value = Vec<(&'a str, S::Value)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map by name, in `{..}`")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(name) = map.next_key::<R>()?.map(|name| name.text()) {
            self.current.set(Some(name));
            if self.skipped == Some(name) {
                map.next_value::<alloc::string::String>()?;
            } else {
                entries.push((name, map.next_value_seed((self.value)())?));
            }
            self.current.set(None);
        }
        Ok(entries)
    }
}

/// A seed that reads a map whose keys and values are left as text. After an error, `current` holds
/// the key of the bad value.
pub fn entries<'a, R: Unparsed<'a>>(
    current: &Cell<Option<&'a str>>,
) -> impl DeserializeSeed<'a, Value = Vec<(&'a str, R)>> {
    ByName { current, value: || PhantomData::<R>, skipped: None, raw: PhantomData::<R> }
}

/// Reads one template. A derived `Deserialize` would also take a JSON list, and read the fields
/// from the list by position.
struct TemplateSeed<'p, 'a, R>(&'p ErrorContext<'a>, PhantomData<R>);

impl<'a, R: Unparsed<'a>> DeserializeSeed<'a> for TemplateSeed<'_, 'a, R> {
    type Value = UnparsedTemplate<'a>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<UnparsedTemplate<'a>, D::Error> {
        from.deserialize_struct("Template", FIELDS, self)
    }
}

impl<'a, R: Unparsed<'a>> Visitor<'a> for TemplateSeed<'_, 'a, R> {
    type Value = UnparsedTemplate<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a template, with fields such as `extends` and `components`")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<UnparsedTemplate<'a>, A::Error> {
        let (context, mut written, mut given) =
            (self.0, UnparsedTemplate::default(), [false; FIELDS.len()]);
        let names = |map: &mut A| Ok(map.next_value::<Vec<R>>()?.iter().map(R::text).collect());
        let values = |map: &mut A| {
            let values = map.next_value_seed(entries::<R>(&context.component))?;
            Ok(values.into_iter().map(|(name, value)| (name, value.text())).collect())
        };
        while let Some(field) = map.next_key::<TemplateField>()? {
            let name = FIELDS[field as usize];
            if core::mem::replace(&mut given[field as usize], true) {
                return Err(Error::duplicate_field(name));
            }
            context.field.set(Some(name));
            match field {
                TemplateField::Extends => written.extends = Some(map.next_value::<R>()?.text()),
                TemplateField::Components => written.components = values(&mut map)?,
                TemplateField::Shared => written.shared = values(&mut map)?,
                TemplateField::Remove => written.remove = names(&mut map)?,
                TemplateField::Disable => written.disable = names(&mut map)?,
                TemplateField::Enable => written.enable = names(&mut map)?,
                TemplateField::Children => written.children = values(&mut map)?,
                TemplateField::Links => written.links = values(&mut map)?,
                TemplateField::Name => written.name = Some(map.next_value::<R>()?.text()),
                TemplateField::Data => written.data = Some(map.next_value::<R>()?.text()),
            }
            context.field.set(None);
        }
        Ok(written)
    }
}
