//! Finding a key that is given twice in a map within a value. serde's maps silently keep the last
//! entry.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use hashbrown::HashSet;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::structure::entries;
use super::unparsed::{GuardedSeed, Unparsed, UnparsedRon};
use crate::encoding::Syntax;

/// The second mention of a key in the text of a value. The text must have parsed as the value's
/// type.
pub fn repeated_key(syntax: Syntax, value: &str) -> Option<&str> {
    match syntax {
        Syntax::Json => search::<&serde_json::value::RawValue>(syntax, value),
        Syntax::Ron { .. } => search::<UnparsedRon<'_>>(syntax, value),
    }
}

fn search<'a, R: Unparsed<'a>>(syntax: Syntax, value: &'a str) -> Option<&'a str> {
    if !value.contains('{') {
        return None;
    }
    let nested: Vec<R> = if value.starts_with('{') {
        let entries = syntax.parse(value, GuardedSeed(entries::<R>(&Cell::new(None)))).ok()?;
        let mut seen = HashSet::new();
        let is_repeat = |&key: &&'a str| {
            !seen.insert(
                syntax.parse(key, GuardedSeed(PhantomData::<String>)).map_err(|_| key.trim_end()),
            )
        };
        if let Some(key) = entries.iter().map(|&(key, _)| key).find(is_repeat) {
            return Some(key.trim_end());
        }
        entries.into_iter().map(|(_, value)| value).collect()
    } else {
        // Parsing fails for a value with nothing nested in it, such as a string.
        syntax.parse(value, NestedValues(PhantomData)).ok()?
    };
    nested.iter().find_map(|inner| search::<R>(syntax, inner.text()))
}

/// Reads the items of a list or a tuple, the fields of a RON struct, or what a `Some` holds.
struct NestedValues<R>(PhantomData<R>);

impl<'a, R: Unparsed<'a>> DeserializeSeed<'a> for NestedValues<R> {
    type Value = Vec<R>;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<Vec<R>, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'a, R: Unparsed<'a>> Visitor<'a> for NestedValues<R> {
    type Value = Vec<R>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value with parts")
    }

    fn visit_some<D: Deserializer<'a>>(self, from: D) -> Result<Vec<R>, D::Error> {
        Ok(alloc::vec![R::deserialize(from)?])
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Vec<R>, A::Error> {
        core::iter::from_fn(|| items.next_element().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<Vec<R>, A::Error> {
        let fields = core::iter::from_fn(|| fields.next_entry::<IgnoredAny, R>().transpose());
        fields.map(|field| field.map(|(_, value)| value)).collect()
    }
}
