//! The likely cause of a syntax error, where a parser says only what it expected.

use alloc::format;
use alloc::string::String;

use super::source::Format;

/// `rest` is the text from where the parser stopped.
pub fn hint(format: Format, rest: &str) -> Option<String> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| rest.starts_with(start));
    let is_json = format == Format::Json;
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

/// The text from a comma, if only space lies between that and a closing bracket at `rest`. Within
/// a value that is left as text, serde_json says only that it expected a key or a value.
pub fn trailing_comma<'a>(text: &'a str, rest: &str) -> Option<&'a str> {
    let before = text[..text.len() - rest.len()].trim_end().strip_suffix(',')?;
    rest.starts_with(['}', ']']).then(|| &text[before.len()..])
}
