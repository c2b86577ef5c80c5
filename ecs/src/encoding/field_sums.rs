//! Checksums of a member's values, one for each field and variant.
//!
//! A digest changes with the order and the names of a type's fields. These sums let a reader with a
//! changed type tell a field that was added, moved or renamed from one that was lost, retyped or
//! damaged. `docs/reference/format.md` specifies them.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::digest::digest_of;
use super::tagged::{Kind, Token, ValuePart};
use crate::meta::{hash_text, mix};

/// A deeper part's path leaves out the steps between this depth and its own, so that a recursive
/// type has few paths.
const FULL_PATH_DEPTH: usize = 8;
/// How many bytes of a name go into a path.
const LONGEST_NAME: usize = 64;

#[derive(Default)]
pub struct FieldSums {
    /// Changes with the order of the fields and the variants, and not with the values.
    order: u64,
    /// By the name of a kind, a space and a path.
    fields: HashMap<String, FieldSum>,
    /// The paths of the fields that `skip_serializing_if` has left out.
    skipped: HashSet<String>,
    has_shortened_paths: bool,
    /// The parts around the next part.
    open: Vec<OpenPart>,
    path: String,
    key: String,
}

/// How many values a field had, and the sum of their hashes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct FieldSum {
    count: i64,
    sum: u64,
}

struct OpenPart {
    kind: Kind,
    path_length: usize,
    parts: u64,
}

/// [`FieldSums`] as the readable form stores them.
#[derive(Serialize, Deserialize)]
#[serde(rename = "FieldChecksums", deny_unknown_fields)]
pub struct StoredFieldSums {
    order: String,
    fields: BTreeMap<String, String>,
}

/// What is known of how the values were read.
#[derive(Default)]
pub struct ReadingNotes {
    /// The hashes of the names in the input that the type may have taken as aliases of variants.
    pub aliases: Vec<u64>,
    /// Whether a string that serde buffered, such as a tag, was such a name.
    pub has_buffered_alias: bool,
    /// Whether some value needs the tagged encoding. The variants of an untagged or internally
    /// tagged enum then share the paths of their fields.
    pub is_tagged: bool,
    /// Whether the caller lets a field go, and one may have gone.
    pub may_lose_fields: bool,
}

/// How the values that were read differ from those that were saved, at one field.
pub struct Mismatch {
    pub path: String,
    pub cause: MismatchCause,
}

pub enum MismatchCause {
    /// The names of the kinds, as saved and now.
    Retyped(String, String),
    Lost,
    OtherValues,
}

impl ReadingNotes {
    pub fn extend(&mut self, other: &Self) {
        self.aliases.extend(&other.aliases);
        self.has_buffered_alias |= other.has_buffered_alias;
        self.is_tagged |= other.is_tagged;
        self.may_lose_fields |= other.may_lose_fields;
    }
}

impl FieldSums {
    /// Adds the next part of a value. `whose` tells the values of one member apart.
    pub fn add(&mut self, whose: u64, ValuePart { depth, name, token }: ValuePart<'_>) {
        self.open.truncate(depth.into());
        self.has_shortened_paths |= self.open.len() > FULL_PATH_DEPTH + 1;
        let kept = self.open.get(FULL_PATH_DEPTH).or(self.open.last());
        self.path.truncate(kept.map_or(0, |part| part.path_length));
        let position = self.open.last().map_or(0, |parent| parent.parts);
        let is_entry = name.is_none();
        match (self.open.last().map(|parent| parent.kind), name) {
            (_, Some(name)) => self.push_name(name),
            (Some(Kind::Option), _) => self.path.push('?'),
            (Some(Kind::Sequence), _) => self.path.push_str("[]"),
            (Some(Kind::Tuple), _) => _ = write!(self.path, "[{position}]"),
            (Some(Kind::Map | Kind::Struct), _) => {
                self.path.push_str(if position.is_multiple_of(2) { "{key}" } else { "{}" });
            }
            _ => {}
        }
        if let Some(parent) = self.open.last_mut() {
            // A field takes the place of a key and a value.
            parent.parts += if is_entry { 1 } else { 2 };
        }
        let mut number = if is_entry { 0 } else { position / 2 };
        if let Token::Variant(index, name) = token {
            self.push_name(name);
            number = mix(number, index.into());
        }
        let kind = token.kind();
        self.open.push(OpenPart { kind, path_length: self.path.len(), parts: 0 });

        self.key.clear();
        self.key.extend([kind.name(), " ", &self.path]);
        self.order = self.order.wrapping_add(mix(hash_text(&self.key), number));
        if matches!(token, Token::Skipped) {
            self.skipped.get_or_insert_with(&*self.path, |path: &str| path.into());
            return;
        }
        let field = self.fields.entry_ref(&*self.key).or_default();
        // A field that gains `skip_serializing_if` keeps its sum.
        if is_entry || !token.is_empty() {
            field.count += 1;
            field.sum = field.sum.wrapping_add(mix(whose, hash_token(token)));
        }
    }

    fn push_name(&mut self, name: &str) {
        self.path.extend([".", &name[..name.floor_char_boundary(LONGEST_NAME)]]);
    }

    pub fn store(&self) -> StoredFieldSums {
        let field = |(key, FieldSum { count, sum }): (&String, &FieldSum)| {
            (key.clone(), format!("{count} {sum:016x}"))
        };
        let fields = self.fields.iter().map(field).collect();
        StoredFieldSums { order: format!("{:016x}", self.order), fields }
    }

    /// `None` if a number in the text is damaged.
    pub fn restore(stored: &StoredFieldSums) -> Option<Self> {
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let field = |key: &String, count: &str, sum| {
            Some((key.clone(), FieldSum { count: count.parse().ok()?, sum: hex(sum)? }))
        };
        let fields = stored.fields.iter().map(|(key, text)| {
            text.split_once(' ').and_then(|(count, sum)| field(key, count, sum))
        });
        let fields = fields.collect::<Option<_>>()?;
        Some(Self { order: hex(&stored.order)?, fields, ..Self::default() })
    }

    /// Whether the values in both have the same fields and variants, in the same order.
    pub fn has_order_of(&self, other: &Self) -> bool {
        self.order == other.order
    }

    /// Whether a field at or around this path was left out of some value.
    fn has_skipped(&self, path: &str) -> bool {
        let ends = path.match_indices(['.', '?', '[', '{']).map(|(at, _)| at).chain([path.len()]);
        // No path of ours has this many steps, and a forged one could take long.
        let ends = ends.take(4 * FULL_PATH_DEPTH);
        !self.skipped.is_empty() && ends.map(|end| &path[..end]).any(|it| self.skipped.contains(it))
    }

    /// Checks that the values that were `read` hold all that these saved ones did.
    pub fn check(&self, read: &Self, reading: &ReadingNotes) -> Result<(), Mismatch> {
        let mismatch = |key: &str, cause| {
            let path = split(key).1.replace('?', "");
            Err(Mismatch { path: path.trim_start_matches('.').into(), cause })
        };
        let keys = self.fields.keys().chain(read.fields.keys());
        // Ordered by path, so that the outermost field at fault is the one that is named.
        let mut changes = BTreeMap::new();
        for key in keys {
            let [saved, now] = [self, read].map(|it| it.fields.get(key).copied());
            let change = now.unwrap_or_default().minus(saved.unwrap_or_default());
            changes.insert((split(key).1, key), (change, saved.is_some(), now.is_some()));
        }
        let aliases: HashSet<u64> = reading.aliases.iter().copied().collect();
        let mut gains = HashMap::<_, Vec<&str>>::new();
        let (mut new_kinds, mut losses) = (HashMap::new(), BTreeMap::new());
        for (&(path, key), &(change, was_saved, _)) in &changes {
            if change.count > 0 {
                gains.entry((split(key).0, change)).or_default().push(key);
            }
            if !was_saved {
                new_kinds.insert(path, split(key).0);
            }
        }
        for (&(path, key), &(change, _, is_read)) in &changes {
            let kind = split(key).0;
            if let (false, Some(&now)) = (is_read, new_kinds.get(path)) {
                if path.is_empty() && (kind, now) == (Kind::Unit.name(), Kind::Struct.name()) {
                    // A marker has gained fields.
                    continue;
                }
                return mismatch(key, MismatchCause::Retyped(kind.into(), now.into()));
            }
            if change.count == 0 && change.sum != 0 {
                if kind != Kind::Text.name() || !reading.has_buffered_alias {
                    return mismatch(key, MismatchCause::OtherValues);
                }
            } else if change.count < 0 && !read.has_skipped(path) {
                // A renamed field has the same values under another path. So has a variant that was
                // changed by hand, but then the input lacks the old name.
                let name = path.rsplit('.').next().unwrap_or_default();
                let may_be_renamed =
                    kind != Kind::Variant.name() || aliases.contains(&hash_text(name));
                let lost = FieldSum::default().minus(change);
                let renamed = gains.get_mut(&(kind, lost)).filter(|_| may_be_renamed);
                if renamed.and_then(Vec::pop).is_none() {
                    let (_, total, all_may_be_renamed) =
                        losses.entry(kind).or_insert((key, FieldSum::default(), true));
                    *total = total.minus(change);
                    *all_may_be_renamed &= may_be_renamed;
                }
            }
        }
        let shares_paths = reading.is_tagged || read.has_shortened_paths;
        // Several variants may have become aliases of one.
        let unexplained = losses.into_iter().filter(|&(kind, (_, total, may_be_renamed))| {
            let is_merged = gains.get_mut(&(kind, total)).and_then(Vec::pop).is_some();
            // The sums of fields that share a path can't be told apart, so only their count is checked.
            let gained = gains.iter().filter(|((of, _), _)| shares_paths && *of == kind);
            let gained =
                gained.map(|((_, gain), keys)| gain.count.saturating_mul(keys.len() as i64));
            !(may_be_renamed && (is_merged || gained.fold(0, i64::saturating_add) >= total.count))
        });
        let outermost = unexplained.map(|(_, (key, ..))| key).min_by_key(|key| split(key).1);
        if let Some(key) = outermost.filter(|_| !reading.may_lose_fields) {
            return mismatch(key, MismatchCause::Lost);
        }
        let grown = gains.values().flatten().filter(|key| self.fields.contains_key(**key));
        match grown.min().filter(|_| !shares_paths) {
            Some(key) => mismatch(key, MismatchCause::OtherValues),
            None => Ok(()),
        }
    }
}

impl FieldSum {
    fn minus(self, other: Self) -> Self {
        Self { count: self.count.wrapping_sub(other.count), sum: self.sum.wrapping_sub(other.sum) }
    }
}

/// The name of the kind and the path in a key.
fn split(key: &str) -> (&str, &str) {
    key.split_once(' ').unwrap_or((key, ""))
}

/// A variant's name is in its path, so all variants have one hash.
fn hash_token(token: Token<'_>) -> u64 {
    let token = if let Token::Variant(..) = token { Token::Some } else { token };
    digest_of(&token).expect("a token is plain data")
}
