//! A file's templates as they are written, with each value still a slice of the text.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::source::Source;
use super::syntax::{Checked, Misread, Raw, RawRon, Syntax};
use super::{TemplateError, TemplateErrorKind};

/// The name of a template or a component, and where it is written.
pub struct Name<'a> {
    pub text: String,
    pub at: &'a str,
}

pub struct Definition<'a> {
    pub source: &'a Source,
    pub syntax: Syntax,
    pub name: Name<'a>,
    pub extends: Option<Name<'a>>,
    pub components: Vec<(Name<'a>, &'a str)>,
    pub shared: Vec<(Name<'a>, &'a str)>,
    pub remove: Vec<Name<'a>>,
    pub disable: Vec<Name<'a>>,
    pub enable: Vec<Name<'a>>,
}

impl Definition<'_> {
    pub fn blame(&self, at: &str, error: TemplateError) -> TemplateError {
        self.source.blame(at, error.in_template(&self.name.text))
    }
}

pub fn definitions(source: &Source) -> Result<Vec<Definition<'_>>, TemplateError> {
    let syntax = Syntax::of(source);
    let definitions = match syntax {
        _ if source.text.trim().is_empty() => {
            let why = "the file is empty; one with no templates holds `{}`".into();
            Err(Misread { at: &source.text, why })
        }
        Syntax::Json => definitions_in::<&serde_json::value::RawValue>(source, syntax),
        Syntax::Ron(_) => definitions_in::<RawRon<'_>>(source, syntax),
    };
    definitions.map_err(|Misread { at, why }| {
        source.blame(at, TemplateError::new(TemplateErrorKind::Syntax, why))
    })
}

fn definitions_in<'a, R: Raw<'a>>(
    source: &'a Source,
    syntax: Syntax,
) -> Result<Vec<Definition<'a>>, Misread<'a>> {
    let name = |raw: &R| {
        let at = raw.text();
        // RON can leave out the quotes, and a comment may follow.
        let word = at.split('/').next().unwrap_or(at).trim_end();
        let is_bare = matches!(syntax, Syntax::Ron(_))
            && word.chars().all(|character| character.is_alphanumeric() || character == '_');
        let text = if is_bare { word.into() } else { syntax.read(at, Checked::new())? };
        Ok(Name { text, at })
    };
    let names = |list: Vec<R>| list.iter().map(name).collect::<Result<_, _>>();
    let values = |entries: Entries<R, R>| {
        let named = entries.0.iter().map(|(key, value)| Ok((name(key)?, value.text())));
        named.collect::<Result<_, _>>()
    };
    let file: Entries<R, Written<R>> = syntax.read(&source.text, Checked::new())?;
    let define = |(key, written): (R, Written<R>)| {
        Ok(Definition {
            source,
            syntax,
            name: name(&key)?,
            extends: written.extends.as_ref().map(name).transpose()?,
            components: values(written.components)?,
            shared: values(written.shared)?,
            remove: names(written.remove)?,
            disable: names(written.disable)?,
            enable: names(written.enable)?,
        })
    };
    file.0.into_iter().map(define).collect()
}

#[derive(Deserialize)]
#[serde(rename = "Template", bound = "R: Deserialize<'de>")]
#[serde(expecting = "a template, with fields such as `extends` and `components`")]
struct Written<R> {
    #[serde(default, deserialize_with = "present")]
    extends: Option<R>,
    #[serde(default)]
    components: Entries<R, R>,
    #[serde(default)]
    shared: Entries<R, R>,
    #[serde(default)]
    remove: Vec<R>,
    #[serde(default)]
    disable: Vec<R>,
    #[serde(default)]
    enable: Vec<R>,
}

/// Spares RON a `Some(..)`.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

/// A map's entries in order, with any repeats.
pub struct Entries<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Entries<K, V> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self::default())
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Entries<K, V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map by name, in `{..}`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
