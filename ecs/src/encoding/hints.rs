//! Advice on what to write, for the errors in which a parser says only which token it expected.

use alloc::format;
use alloc::string::{String, ToString};

/// Adds advice to an error message, if the message is one of RON's terse ones. Messages are matched
/// by their text, since `erased_serde` keeps nothing else of an error.
#[cold]
pub fn with_ron_hint(why: String) -> String {
    let hints = [
        (ron::Error::ExpectedOption, "write `Some(..)` around the value, or `None`"),
        (
            ron::Error::ExpectedMap,
            "this must be a map, as in `{ key: value }`, not a list or a struct",
        ),
        (ron::Error::ExpectedArray, "this must be a list, as in `[a, b]`"),
    ];
    match hints.iter().find(|(error, _)| error.to_string() == why) {
        Some((_, hint)) => format!("{why}; {hint}"),
        None => why,
    }
}

/// The likely cause of a syntax error. `rest` is the text from where the parser stopped.
pub fn likely_cause(is_json: bool, rest: &str) -> Option<String> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
    let hint = match rest.chars().next()? {
        _ if starts_with(&["```"]) => "remove the Markdown fence",
        _ if is_json && starts_with(&["//", "/*", "#"]) => "JSON has no comments, though RON does",
        _ if is_json && starts_with(&["NaN", "Infinity", "inf"]) => {
            r#"JSON needs "NaN", "inf" or "-inf", in quotes"#
        }
        '\'' | '‘' | '’' | '“' | '”' | '„' => "text goes in straight double quotes",
        found if !(found.is_ascii_graphic() || found.is_ascii_whitespace()) => {
            return Some(format!("found the character U+{:04X}", u32::from(found)));
        }
        _ => return None,
    };
    Some(hint.into())
}

/// The text from a comma on, if only space lies between the comma and a closing bracket at the
/// start of `rest`. Within a `RawValue`, serde_json says only that it expected a key or a
/// value.
pub fn trailing_comma<'a>(text: &'a str, rest: &str) -> Option<&'a str> {
    let before = text[..text.len() - rest.len()].trim_end().strip_suffix(',')?;
    rest.starts_with(['}', ']']).then(|| &text[before.len()..])
}
