//! Noticing what a type has ignored or renamed among the input that serde buffers.
//!
//! serde reads `flatten` and untagged or internally tagged enums from a buffer of its own, where no
//! adapter sees which fields the type takes. So the input is compared with the value afterwards, and
//! the type is asked about each name that the value lacks.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::tagged::{Token, ValuePart, for_each_part};
use crate::meta::hash_text;

/// How many names the type is asked about for one value. Each costs a read of the value.
const MOST_QUESTIONS: usize = 32;

/// The keys and the scalars that have gone into serde's buffer, in order.
#[derive(Default)]
pub struct BufferedInput {
    keys: Vec<BufferedKey>,
    scalars: Vec<BufferedScalar>,
    /// The keys around the next item, outermost first.
    open: Vec<usize>,
}

struct BufferedKey {
    name: String,
    depth: u32,
    outer: Option<usize>,
    /// A key with no sibling may be the name of a variant.
    has_siblings: bool,
    has_scalars: bool,
}

struct BufferedScalar {
    hash: u64,
    is_text: bool,
    key: Option<usize>,
}

/// How a value differs from the input that it was read from.
#[derive(Default)]
pub struct Differences {
    /// A key that the type has passed over.
    pub ignored: Option<String>,
    /// The hashes of the other strings that the value lacks, which are aliases.
    pub aliases: Vec<u64>,
    /// Whether one of those strings was a value, as a tag is, and not a key.
    pub has_aliased_value: bool,
}

/// Reads a value of the type from the tagged encoding, with leave to drop fields, and says whether
/// it equals the value at hand.
pub type Reread<'a> = &'a dyn Fn(&[u8]) -> Result<bool, String>;

/// What a type does with a field of some name.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Ignored,
    Alias,
    Unclear,
}

/// A number as a text format keeps it, whatever its type.
fn hash_number(number: f64) -> u64 {
    (number as f32).to_bits().into()
}

impl BufferedInput {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.scalars.is_empty()
    }

    /// A key has the depth of its value.
    pub fn add(&mut self, token: Token<'_>, depth: u32, is_key: bool) {
        let mut sibling = None;
        while let Some(closed) =
            self.open.pop_if(|key| self.keys[*key].depth + u32::from(is_key) > depth)
        {
            sibling = Some(closed).filter(|&key| self.keys[key].depth == depth);
        }
        let key = self.open.last().copied();
        let (hash, is_text) = match (token, token.number()) {
            (Token::Text(name), _) if is_key => {
                sibling.into_iter().for_each(|key| self.keys[key].has_siblings = true);
                self.open.push(self.keys.len());
                let (name, has_siblings) = (name.into(), sibling.is_some());
                let key = BufferedKey { name, depth, outer: key, has_siblings, has_scalars: false };
                return self.keys.push(key);
            }
            _ if is_key || token.is_empty() => return,
            (Token::Text(text), _) => (hash_text(text), true),
            (_, Some(number)) => (hash_number(number), false),
            _ => return,
        };
        self.open.iter().for_each(|&key| self.keys[key].has_scalars = true);
        self.scalars.push(BufferedScalar { hash, is_text, key });
    }

    pub fn compare(&self, value: &dyn erased_serde::Serialize, reread: Reread<'_>) -> Differences {
        let (names, mut scalars) = count_contents(value);
        let mut in_input = HashMap::<_, usize>::new();
        self.keys.iter().for_each(|key| *in_input.entry(&*key.name).or_default() += 1);
        let mut treatments = HashMap::new();
        let mut differences = Differences::default();

        // For each key, the innermost key at or around it that the type may have passed over.
        let mut suspects: Vec<Option<&str>> = Vec::with_capacity(self.keys.len());
        for key in &self.keys {
            let name = hash_text(&key.name);
            let is_suspect = match names.get(&name) {
                Some(&in_value) => in_value < in_input[&*key.name],
                None => {
                    differences.aliases.push(name);
                    let may_ask = treatments.len() < MOST_QUESTIONS;
                    let treatment = *treatments.entry(name).or_insert_with(|| match may_ask {
                        true => treatment_of(&key.name, value, reread),
                        false => Treatment::Unclear,
                    });
                    if treatment == Treatment::Ignored && key.has_siblings && !key.has_scalars {
                        differences.ignored.get_or_insert_with(|| key.name.clone());
                    }
                    treatment != Treatment::Alias
                }
            };
            let outer = key.outer.and_then(|outer| suspects[outer]);
            suspects.push(is_suspect.then_some(&*key.name).or(outer));
        }

        // The scalars of the other keys go first, so that a suspect can't pass by having their values.
        let suspect_of = |scalar: &BufferedScalar| scalar.key.and_then(|key| suspects[key]);
        let (doubtful, sure): (Vec<_>, Vec<_>) =
            self.scalars.iter().partition(|scalar| suspect_of(scalar).is_some());
        for scalar in sure.into_iter().chain(doubtful) {
            match (scalars.get_mut(&scalar.hash).filter(|left| **left > 0), suspect_of(scalar)) {
                (Some(left), _) => *left -= 1,
                (None, Some(key)) => _ = differences.ignored.get_or_insert_with(|| key.into()),
                (None, None) if scalar.is_text => {
                    differences.aliases.push(scalar.hash);
                    differences.has_aliased_value = true;
                }
                (None, None) => {}
            }
        }
        differences
    }
}

/// How often the value has each name or string, and each scalar, by their hashes.
fn count_contents(
    value: &dyn erased_serde::Serialize,
) -> (HashMap<u64, usize>, HashMap<u64, usize>) {
    let (mut names, mut scalars) = (HashMap::new(), HashMap::new());
    let mut count = |ValuePart { name, token, .. }: ValuePart<'_>| {
        let text = match token {
            Token::Text(text) | Token::Variant(_, text) => Some(hash_text(text)),
            Token::Char(letter) => Some(hash_text(&letter.to_string())),
            Token::Entity(entity) => Some(hash_text(&entity.to_string())),
            _ => None,
        };
        name.map(hash_text)
            .into_iter()
            .chain(text)
            .for_each(|it| *names.entry(it).or_default() += 1);
        if let Some(scalar) = text.or(token.number().map(hash_number)) {
            *scalars.entry(scalar).or_default() += 1;
        }
    };
    // A value that can't be serialized is reported when it is encoded.
    let _ = for_each_part(value, &mut count);
    (names, scalars)
}

/// Reads the value again, with a field of this name at the end of each of its structs.
fn treatment_of(name: &str, value: &dyn erased_serde::Serialize, reread: Reread<'_>) -> Treatment {
    /// Hardly any field takes this, so a field that reads it fails.
    const FOREIGN: Token<'_> = Token::Bytes(&[0xff]);
    let (mut bytes, mut open) = (Vec::new(), Vec::new());
    let mut append = |next: Option<ValuePart<'_>>| {
        while let Some(depth) = open.pop_if(|depth| next.is_none_or(|next| next.depth <= *depth)) {
            ValuePart { depth: depth + 1, name: Some(name), token: FOREIGN }.append_to(&mut bytes);
        }
        let Some(part) = next else { return };
        open.extend(matches!(part.token, Token::Struct).then_some(part.depth));
        part.append_to(&mut bytes);
    };
    let _ = for_each_part(value, &mut |part| append(Some(part)));
    append(None);
    match reread(&bytes) {
        Ok(true) => Treatment::Ignored,
        Err(why) if why.contains("duplicate field") || why.contains("byte array") => {
            Treatment::Alias
        }
        _ => Treatment::Unclear,
    }
}
