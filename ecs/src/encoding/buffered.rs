//! Noticing what a type has ignored or renamed among the input that serde buffers.
//!
//! serde reads `flatten` and untagged or internally tagged enums from a buffer of its own, where no
//! adapter sees which fields the type takes. So the input is compared with the value afterwards.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::tagged::{Token, ValuePart, for_each_part};
use crate::meta::hash_text;

/// The keys and the scalars that have gone into serde's buffer, in order.
#[derive(Default)]
pub struct BufferedInput(Vec<Seen>);

enum Seen {
    Key(String),
    Text(u64),
    Number(u64),
}

/// How a value differs from the input that it was read from.
#[derive(Default)]
pub struct Differences {
    /// The first key whose name and contents the value both lacks.
    pub ignored: Option<String>,
    /// The hashes of the other strings that the value lacks, which are aliases.
    pub aliases: Vec<u64>,
    /// Whether one of those strings was a value, as a tag is, and not a key.
    pub has_aliased_value: bool,
}

/// A number as a text format keeps it, whatever its type.
fn hash_number(number: f64) -> u64 {
    (number as f32).to_bits().into()
}

impl BufferedInput {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, token: Token<'_>, is_key: bool) {
        self.0.extend(match token {
            Token::Text(text) if is_key => Some(Seen::Key(text.into())),
            _ if is_key || token.is_empty() => None,
            Token::Text(text) => Some(Seen::Text(hash_text(text))),
            _ => token.number().map(|number| Seen::Number(hash_number(number))),
        });
    }

    pub fn compare(&self, value: &dyn erased_serde::Serialize) -> Differences {
        let (mut names, mut scalars) = (HashSet::new(), HashMap::<u64, usize>::new());
        let mut note = |ValuePart { name, token, .. }: ValuePart<'_>| {
            let text = match token {
                Token::Text(text) | Token::Variant(_, text) => Some(hash_text(text)),
                Token::Char(letter) => Some(hash_text(&letter.to_string())),
                Token::Entity(entity) => Some(hash_text(&entity.to_string())),
                _ => None,
            };
            names.extend(name.map(hash_text).into_iter().chain(text));
            if let Some(scalar) = text.or(token.number().map(hash_number)) {
                *scalars.entry(scalar).or_default() += 1;
            }
        };
        // A value that can't be serialized is reported when it is encoded.
        let _ = for_each_part(value, &mut note);

        let mut differences = Differences::default();
        // The scalars of the fields that the value has go first, so that an ignored field can't
        // pass for an alias by having one of their values.
        for wants_known in [true, false] {
            let mut unknown_key = None;
            for seen in &self.0 {
                let (Seen::Text(scalar) | Seen::Number(scalar)) = seen else {
                    let Seen::Key(key) = seen else { continue };
                    unknown_key = Some(key).filter(|key| !names.contains(&hash_text(key)));
                    if wants_known {
                        differences.aliases.extend(unknown_key.map(|key| hash_text(key)));
                    }
                    continue;
                };
                if unknown_key.is_none() != wants_known {
                    continue;
                }
                match (scalars.get_mut(scalar).filter(|left| **left > 0), unknown_key) {
                    (Some(left), _) => *left -= 1,
                    (None, Some(key)) => _ = differences.ignored.get_or_insert_with(|| key.clone()),
                    (None, None) if matches!(seen, Seen::Text(_)) => {
                        differences.aliases.push(*scalar);
                        differences.has_aliased_value = true;
                    }
                    (None, None) => {}
                }
            }
        }
        differences
    }
}
