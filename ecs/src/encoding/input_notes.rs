//! What is noted of an input that another version of its type may have written, in order to find
//! what the type has lost of that input.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::buffered::{BufferedInput, Reread};
use super::field_sums::ReadingNotes;
use super::names::shown_name;
use super::tagged::{Token, ValuePart, for_each_part};
use crate::meta::hash_text;

#[derive(Default)]
pub struct InputNotes {
    pub reading: ReadingNotes,
    pub(super) buffered: BufferedInput,
    /// How many variants and fields have been read, and how many keys of maps have held any.
    pub(super) named_parts: usize,
    pub(super) compound_keys: usize,
    /// The error for a field that serde has buffered and the type has ignored.
    pub ignored_field: Option<String>,
}

impl InputNotes {
    pub(super) fn add_variant(&mut self, name: &str) {
        let aliases = &mut self.reading.aliases;
        aliases.extend(Some(hash_text(name)).filter(|name| !aliases.contains(name)));
        self.named_parts += 1;
    }

    /// Compares the input with the value that it gave. It fails if a map has lost an entry.
    pub(super) fn compare(
        &mut self,
        value: &dyn erased_serde::Serialize,
        reread: Reread<'_>,
        drops_fields: bool,
    ) -> Result<(), String> {
        if self.compound_keys > 1 {
            self.check_keys(value)?;
        }
        if !self.buffered.is_empty() {
            let differences = self.buffered.compare(value, reread);
            self.reading.aliases.extend(differences.aliases);
            self.reading.has_buffered_alias = differences.has_aliased_value;
            self.reading.may_lose_fields |= drops_fields;
            let ignored = differences.ignored.filter(|_| !drops_fields);
            self.ignored_field =
                ignored.map(|name| format!("unknown field `{}`", shown_name(&name)));
        }
        Ok(())
    }

    /// An alias or a dropped field can make two keys equal, and a map then keeps only one.
    fn check_keys(&self, value: &dyn erased_serde::Serialize) -> Result<(), String> {
        // For each map around a part: its depth, its field, and whether a key comes next.
        let mut maps: Vec<(u8, String, bool)> = Vec::new();
        let (mut keys, mut field, mut aliases) = (0, String::new(), self.reading.aliases.clone());
        let mut count = |ValuePart { depth, name, token }: ValuePart<'_>| {
            while maps.pop_if(|map| map.0 >= depth).is_some() {}
            if let Some((_, name, is_key)) = maps.last_mut().filter(|map| map.0 + 1 == depth) {
                if *is_key && !matches!(token, Token::Text(_)) && token.number().is_none() {
                    keys += 1;
                    field.clone_from(name);
                }
                *is_key = !*is_key;
            }
            match token {
                Token::Map => maps.push((depth, name.unwrap_or_default().into(), true)),
                Token::Variant(_, name) => aliases.retain(|&read| read != hash_text(name)),
                _ => {}
            }
        };
        let _ = for_each_part(value, &mut count);
        if keys >= self.compound_keys || aliases.is_empty() && !self.reading.may_lose_fields {
            return Ok(());
        }
        let map = if field.is_empty() { "a map".into() } else { format!("the map `{field}`") };
        Err(format!("two keys of {map} are now the same key, so one's value would be lost"))
    }
}
