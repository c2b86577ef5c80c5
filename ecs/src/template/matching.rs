//! Finding out how the names in a text go with a base's value, where they aren't the same.
//!
//! serde doesn't say which names are aliases, or which field is a tag. So the base's value is read
//! back with the name put in, and the outcome tells. The text is then read again.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::error::shown;
use super::inherited::Inherited;
use super::overlay::{OverlayNote, OverlayPlan};
use crate::encoding::{
    ParseError, TaggedReader, Token, ValuePart, for_each_compact_part, for_each_part,
};
use crate::save::{Member, Unknown, Value};

/// How many times one text is read, and how many times its base's value is.
const MAX_PASSES: usize = 64;
const MAX_TRIALS: usize = 1024;

/// A failure to read a text, and the path of the field at fault.
pub struct Misread<'a> {
    pub error: ParseError<'a>,
    pub path: String,
}

/// Reads a text over a base's value, if there is one. `pass` reads the text once, by a plan.
pub fn read_over<'a, S>(
    base: Option<&Value<S>>,
    mut pass: impl FnMut(&OverlayPlan<'_>) -> Result<Value<S>, Misread<'a>>,
) -> Result<Value<S>, Misread<'a>> {
    let (bytes, is_readable) = base.map(take_apart).unwrap_or_default();
    let (aliases, left_out, notes) = Default::default();
    let plan =
        OverlayPlan { inherited: Inherited::new(&bytes, is_readable), aliases, left_out, notes };
    let Some(base) = base else { return pass(&plan) };
    let mut matcher = NameMatcher { base, plan, trials_left: MAX_TRIALS, stray: None };
    let (mut seen, mut passes) = (HashSet::new(), 0);
    loop {
        passes += 1;
        let (outcome, notes) = (pass(&matcher.plan), matcher.plan.notes.take());
        let new = notes.iter().filter(|&note| seen.insert(note.clone()));
        let has_learnt = new.fold(false, |any, note| matcher.examine(note) | any);
        let mut misread = match outcome {
            _ if has_learnt && passes < MAX_PASSES => continue,
            Ok(value) => return Ok(value),
            Err(misread) => misread,
        };
        if passes < MAX_PASSES && matcher.leave_out_unknown(&misread.error.why, &notes) {
            continue;
        }
        if let Some(name) =
            matcher.stray.filter(|name| !misread.error.why.contains(&format!("`{name}`")))
        {
            misread.error.why +=
                &format!("; nothing is inherited here, since the base has no field `{name}`");
        }
        return Err(misread);
    }
}

/// A value in the tagged encoding, and whether that is its human-readable form. It is, unless that
/// form loses something.
fn take_apart<S>(value: &Value<S>) -> (Vec<u8>, bool) {
    let parts = |is_readable| {
        let mut bytes = Vec::new();
        let mut append = |part: ValuePart<'_>| part.append_to(&mut bytes);
        let walk = if is_readable { for_each_part } else { for_each_compact_part };
        let is_whole = value.lend(|value| walk(value, &mut append).is_ok());
        if is_whole == Ok(true) { bytes } else { Vec::new() }
    };
    let readable = parts(true);
    let is_exact =
        read_parts(value.member(), &readable, true).is_ok_and(|it| it.is_equivalent(value));
    if is_exact { (readable, true) } else { (parts(false), false) }
}

fn read_parts<S>(
    member: Member<S>,
    mut bytes: &[u8],
    is_readable: bool,
) -> Result<Value<S>, String> {
    let from = TaggedReader::new(&mut bytes, is_readable).map_err(|error| error.to_string())?;
    member.parse_with(member.version(), from, Unknown::Drop).map_err(|error| error.to_string())
}

struct NameMatcher<'a, S> {
    base: &'a Value<S>,
    plan: OverlayPlan<'a>,
    trials_left: usize,
    /// A field in the text that made it replace an enum's variant.
    stray: Option<String>,
}

impl<S> NameMatcher<'_, S> {
    /// Whether the base's value is still the same with `new` in place of `count` parts.
    fn survives(
        &mut self,
        position: usize,
        count: usize,
        new: &[ValuePart<'_>],
    ) -> Result<bool, String> {
        self.trials_left = self.trials_left.checked_sub(1).ok_or_else(String::new)?;
        let inherited = &self.plan.inherited;
        let edited = inherited.edited(position, count, new);
        Ok(read_parts(self.base.member(), &edited, inherited.is_readable)?.is_equivalent(self.base))
    }

    /// Says whether the plan has changed.
    fn examine(&mut self, note: &OverlayNote) -> bool {
        match *note {
            OverlayNote::Field { of, ref name, may_be_variant } => {
                if let Some(field) = self.field_with_alias(of, name) {
                    return self.plan.aliases.insert((of, name.clone()), field).is_none();
                }
                let is_other_variant = may_be_variant && self.ignores(of, name);
                self.stray = self.stray.take().or(is_other_variant.then(|| shown(name)));
                is_other_variant && self.plan.left_out.insert(of)
            }
            OverlayNote::Variant { at, ref name, tag_of } => {
                let Some(part) = self.plan.inherited.part(at) else { return false };
                let renamed = |name| match part.token {
                    Token::Variant(index, _) => {
                        ValuePart { token: Token::Variant(index, name), ..part }
                    }
                    _ => ValuePart { token: Token::Text(name), ..part },
                };
                if self.survives(at, 1, &[renamed(name)]) == Ok(true) {
                    return self.plan.aliases.insert((at, name.clone()), at).is_none();
                }
                let Some(tagged) = tag_of else { return false };
                let is_tag = matches!(part.token, Token::Variant(..))
                    || self
                        .survives(at, 1, &[renamed("\0")])
                        .is_err_and(|why| why.contains(" variant"));
                is_tag && self.plan.left_out.insert(tagged)
            }
            OverlayNote::Filled(_) => false,
        }
    }

    /// The field of a struct that can go by this name.
    fn field_with_alias(&mut self, of: usize, name: &str) -> Option<usize> {
        let fields = (self.trials_left > 0).then(|| self.plan.inherited.fields(of))??;
        for (_, field) in fields {
            let mut renamed = self.plan.inherited.whole(field).to_vec();
            renamed[0].name = Some(name);
            let count = renamed.len();
            if self.survives(field, count, &renamed) == Ok(true) {
                // A field that has its default survives any name that the struct ignores.
                let is_needed = self.survives(field, count, &[]) != Ok(true);
                if is_needed || self.survives(field + count, 0, &renamed).is_err() {
                    return Some(field);
                }
            }
        }
        None
    }

    /// Whether a struct makes nothing of a field, and so is another variant than the text means.
    fn ignores(&mut self, of: usize, name: &str) -> bool {
        if self.trials_left == 0 {
            return false;
        }
        let whole = self.plan.inherited.whole(of);
        // Hardly any type takes bytes that are no text.
        let odd =
            ValuePart { depth: whole[0].depth + 1, name: Some(name), token: Token::Bytes(&[0xff]) };
        self.survives(of + whole.len(), 0, &[odd]) == Ok(true)
    }

    /// Leaves out an inherited field that the type has refused, as one of a flattened enum's old
    /// variant. It says whether there was one.
    fn leave_out_unknown(&mut self, why: &str, notes: &[OverlayNote]) -> bool {
        let unknown = why.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`'));
        let Some((name, _)) = unknown else { return false };
        if notes
            .iter()
            .any(|note| matches!(note, OverlayNote::Field { name: written, .. } if written == name))
        {
            return false;
        }
        let has_name = |part: &ValuePart<'_>| part.name == Some(name);
        let filled = notes.iter().find_map(|note| match *note {
            OverlayNote::Filled(field) => {
                self.plan.inherited.whole(field).iter().any(has_name).then_some(field)
            }
            _ => None,
        });
        filled.is_some_and(|field| self.plan.left_out.insert(field))
    }
}
