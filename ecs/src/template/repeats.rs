//! Finding a key that a map within a value has twice. serde's maps keep the last, with no word.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use hashbrown::HashSet;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::layout::entries;
use super::syntax::{Checked, Raw, RawRon, Reader, Syntax};

/// The second mention of a key, in the text of a value that has been read as its type.
pub fn repeated_key(syntax: Syntax, value: &str) -> Option<&str> {
    match syntax {
        Syntax::Json => search::<&serde_json::value::RawValue>(syntax, value),
        Syntax::Ron(_) => search::<RawRon<'_>>(syntax, value),
    }
}

fn search<'a, R: Raw<'a>>(syntax: Syntax, value: &'a str) -> Option<&'a str> {
    if !value.contains('{') {
        return None;
    }
    let parts: Vec<R> = if value.starts_with('{') {
        let entries = syntax.read(value, Checked(entries::<R>(&Cell::new(None)))).ok()?;
        let mut seen = HashSet::new();
        let is_repeat = |&key: &&'a str| {
            !seen.insert(
                syntax.read(key, Checked(PhantomData::<String>)).map_err(|_| key.trim_end()),
            )
        };
        if let Some(key) = entries.iter().map(|&(key, _)| key).find(is_repeat) {
            return Some(key.trim_end());
        }
        entries.into_iter().map(|(_, value)| value).collect()
    } else {
        // It fails for what has no parts, such as a string.
        syntax.read(value, Parts(PhantomData)).ok()?
    };
    parts.iter().find_map(|part| search::<R>(syntax, part.text()))
}

/// Reads the items of a list or a tuple, the fields of a RON struct, or what a `Some` holds.
struct Parts<R>(PhantomData<R>);

impl<'a, R: Raw<'a>> Reader<'a> for Parts<R> {
    type Output = Vec<R>;

    fn read<D: Deserializer<'a>>(self, from: D) -> Result<Vec<R>, D::Error> {
        from.deserialize_any(self)
    }
}

impl<'a, R: Raw<'a>> Visitor<'a> for Parts<R> {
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
