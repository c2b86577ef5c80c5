//! [`ValueText`]: a value as JSON or as its `Debug` prints it, and the fields within that text.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::ops::Range;

/// A part that is nested deeper than this counts as one field.
const DEEPEST: usize = 16;

/// A value of a member, as JSON if the member has serde, and else as its `Debug` prints it.
///
/// A field's path joins names and positions with dots, as in `position.0`. The path of the whole
/// value is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueText {
    /// The whole value.
    pub text: String,
    /// Whether `text` is JSON.
    pub is_json: bool,
}

/// One field that two values disagree on: its path, and its text in each value that has it.
pub(super) type FieldChange<'a> = (String, Option<&'a str>, Option<&'a str>);

impl ValueText {
    pub(super) fn json(value: &impl serde::Serialize) -> Option<Self> {
        Some(Self { text: serde_json::to_string(value).ok()?, is_json: true })
    }

    pub(super) fn printed(value: impl fmt::Debug) -> Self {
        let mut text = String::new();
        if write!(text, "{value:?}").is_err() {
            text.push_str("(its `Debug` failed)");
        }
        Self { text, is_json: false }
    }

    /// The path of each field that has no parts of its own, and where that field is in the text.
    pub fn fields(&self) -> Vec<(String, Range<usize>)> {
        let (mut found, mut pending) =
            (Vec::new(), alloc::vec![(String::new(), 0..self.text.len(), 0)]);
        while let Some((path, span, depth)) = pending.pop() {
            match Compound::at(&self.text, span.clone())
                .filter(|it| depth < DEEPEST && !it.parts.is_empty())
            {
                Some(compound) => pending.extend(
                    compound
                        .parts
                        .into_iter()
                        .rev()
                        .map(|(key, span)| (join(&path, &key), span, depth + 1)),
                ),
                None => found.push((path, span)),
            }
        }
        found
    }

    /// Where the field with this path is in the text. The field may have parts of its own.
    pub fn field(&self, path: &str) -> Option<Range<usize>> {
        let whole = 0..self.text.len();
        if path.is_empty() { Some(whole) } else { self.find(whole, path, 0) }
    }

    fn find(&self, span: Range<usize>, path: &str, depth: usize) -> Option<Range<usize>> {
        // The key of a map may itself hold a dot, so more than one key can start the path.
        let parts = Compound::at(&self.text, span).filter(|_| depth < DEEPEST)?.parts;
        parts.into_iter().find_map(|(key, span)| match path.strip_prefix(&key)? {
            "" => Some(span),
            rest => self.find(span, rest.strip_prefix('.')?, depth + 1),
        })
    }

    /// The smallest fields that differ. The order of a map's keys doesn't count.
    pub(super) fn changes<'a>(&'a self, other: &'a Self) -> Vec<FieldChange<'a>> {
        let mut found = Vec::new();
        compare(String::new(), [&self.text, &other.text], 0, &mut found);
        found
    }
}

fn compare<'a>(path: String, texts: [&'a str; 2], depth: usize, found: &mut Vec<FieldChange<'a>>) {
    let [left, right] = texts;
    if left == right {
        return;
    }
    match texts.map(|text| Compound::at(text, 0..text.len())) {
        [Some(ours), Some(theirs)] if ours.head == theirs.head && depth < DEEPEST => {
            let mut unmatched = hashbrown::HashMap::<_, _>::from_iter(theirs.parts.iter().cloned());
            for (key, span) in ours.parts {
                let (path, own) = (join(&path, &key), &left[span]);
                match unmatched.remove(&key) {
                    Some(span) => compare(path, [own, &right[span]], depth + 1, found),
                    None => found.push((path, Some(own), None)),
                }
            }
            let added = theirs.parts.into_iter().filter(|(key, _)| unmatched.contains_key(key));
            found.extend(added.map(|(key, span)| (join(&path, &key), None, Some(&right[span]))));
        }
        _ => found.push((path, Some(left), Some(right))),
    }
}

pub(super) fn join(path: &str, key: &str) -> String {
    if path.is_empty() || key.is_empty() { format!("{path}{key}") } else { format!("{path}.{key}") }
}

/// Text such as `{"x":1}`, `[1, 2]`, `Some(3)` or `Hull { armour: 5 }`.
struct Compound<'a> {
    /// The name, if any, and the opening bracket.
    head: &'a str,
    /// The key of each part, and where its value is.
    parts: Vec<(String, Range<usize>)>,
}

impl<'a> Compound<'a> {
    fn at(text: &'a str, span: Range<usize>) -> Option<Self> {
        let own = &text[span.clone()];
        let open = own.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == ' '))?;
        let brackets = [own.as_bytes()[open], *own.as_bytes().last()?];
        if !matches!(&brackets, b"{}" | b"[]" | b"()") {
            return None;
        }
        let (mut parts, end) = (Vec::new(), span.end - 1);
        let mut start = span.start + open + 1;
        while !text[start..end].trim().is_empty() {
            let length = outermost(&text[start..end], b',')?;
            let item = &text[start..start + length];
            let colon = outermost(item, b':')?;
            let (key, skip) = match brackets[0] {
                b'{' if colon < length => (unquoted(&item[..colon]), colon + 1),
                // A member of a set is its own key.
                b'{' => (unquoted(item), 0),
                _ => (format!("{}", parts.len()), 0),
            };
            let value = item[skip..].trim_start();
            let from = start + length - value.len();
            parts.push((key, from..from + value.trim_end().len()));
            start = end.min(start + length + 1);
        }
        Some(Self { head: &own[..=open], parts })
    }
}

fn unquoted(key: &str) -> String {
    serde_json::from_str(key).unwrap_or_else(|_| key.trim().into())
}

/// The position of the first `wanted` outside all brackets and quotes, or else the text's length.
/// It is `None` if a bracket or a quote has no partner.
fn outermost(text: &str, wanted: u8) -> Option<usize> {
    let (mut bytes, mut depth) = (text.bytes().enumerate(), 0_usize);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' | b'\'' => loop {
                match bytes.next()?.1 {
                    b'\\' => _ = bytes.next(),
                    other if other == byte => break,
                    _ => {}
                }
            },
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.checked_sub(1)?,
            _ if byte == wanted && depth == 0 => return Some(at),
            _ => {}
        }
    }
    (depth == 0).then_some(text.len())
}

impl fmt::Display for ValueText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> ValueText {
        ValueText { text: text.into(), is_json: false }
    }

    fn fields(text: &str) -> Vec<String> {
        value(text)
            .fields()
            .into_iter()
            .map(|(path, span)| format!("{path}={}", &text[span]))
            .collect()
    }

    #[test]
    fn json_and_debug_have_the_same_paths() {
        assert_eq!(fields(r#"{"at":[1.0,2.0],"tags":[]}"#), ["at.0=1.0", "at.1=2.0", "tags=[]"]);
        assert_eq!(
            fields("Body { at: Vec2(1.0, 2.0), tags: [] }"),
            ["at.0=1.0", "at.1=2.0", "tags=[]"]
        );
    }

    #[test]
    fn punctuation_in_quotes_is_text() {
        assert_eq!(fields(r#"{"a,\"":"}, é:"}"#), [r#"a,"="}, é:""#]);
        assert_eq!(fields(r"Keys(',', '\'', ')')"), ["0=','", r"1='\''", "2=')'"]);
    }

    #[test]
    fn text_that_is_no_compound_is_one_field() {
        for text in ["", "(", "é", "3v1", "(1) + (2)", "[it's]", "{a: (}", "\"[1]\"", "1.5s"] {
            assert_eq!(fields(text), [format!("={text}")]);
        }
    }

    #[test]
    fn a_key_may_hold_a_dot() {
        let map = value(r#"{"a":{"c":1},"a.b":[2]}"#);
        assert_eq!(map.field("a.b").map(|span| &map.text[span]), Some("[2]"));
        assert_eq!(map.field("a.d"), None);
    }

    #[test]
    fn maps_and_sets_have_no_order_and_variants_differ_whole() {
        assert_eq!(
            value("Bag({1, 2}, {3: 4, 5: 6})").changes(&value("Bag({2, 1}, {5: 6, 3: 4})")),
            []
        );
        let (walk, run) = (value("Walk { speed: 1 }"), value("Run { speed: 1 }"));
        assert_eq!(walk.changes(&run), [(String::new(), Some(&*walk.text), Some(&*run.text))]);
    }
}
