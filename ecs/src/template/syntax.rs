//! Parsing a slice of a template file, and the likely cause when that fails.

use alloc::format;
use alloc::string::{String, ToString};

use serde::Deserializer;
use serde::de::DeserializeSeed;

use crate::encoding::{Guard, MAX_DEPTH, ParseError, Syntax, read_seed, with_ron_hint};

/// A parser's error, in words for the author of a template.
pub struct SyntaxError<'a> {
    /// The rest of the text, from the line at fault.
    pub at: &'a str,
    pub why: String,
}

/// A seed that reads under a [`Guard`], which refuses an unknown field with the nearest name.
pub struct Checked<S>(pub S);

impl<'a, S: DeserializeSeed<'a>> DeserializeSeed<'a> for Checked<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<S::Value, D::Error> {
        read_seed(self.0, from, &Guard::new(u32::MAX as usize))
    }
}

/// As [`Syntax::parse`], with the error explained.
pub fn parse<'a, S: DeserializeSeed<'a>>(
    syntax: Syntax,
    text: &'a str,
    seed: S,
) -> Result<S::Value, SyntaxError<'a>> {
    syntax.parse(text, seed).map_err(|error| match error {
        ParseError::Json(error) => SyntaxError::from_json(text, &error),
        ParseError::Ron(error) => SyntaxError::from_ron(text, &error),
    })
}

impl<'a> SyntaxError<'a> {
    fn from_json(text: &'a str, error: &serde_json::Error) -> Self {
        let why = error.to_string();
        let position = format!(" at line {} column {}", error.line(), error.column());
        let found = Self::new(text, error.line(), why.strip_suffix(&position).unwrap_or(&why));
        // serde_json's column counts bytes, and includes the byte at fault.
        let rest = found.at.get(error.column().saturating_sub(1)..).filter(|_| error.is_syntax());
        if let Some(at) = rest.and_then(|rest| trailing_comma(text, rest)) {
            return Self { at, why: "trailing comma; JSON has none before a `}` or `]`".into() };
        }
        found.with_hint(rest.and_then(|rest| hint(true, rest)))
    }

    fn from_ron(text: &'a str, error: &ron::error::SpannedError) -> Self {
        let is_syntax = !matches!(error.code, ron::Error::Message(_));
        let why = match &error.code {
            ron::Error::ExceededRecursionLimit => {
                format!("a value is nested more than {MAX_DEPTH} levels deep")
            }
            other => with_ron_hint(other.to_string()),
        };
        let found = Self::new(text, error.span.end.line, &why);
        let column = found.at.char_indices().nth(error.span.end.col.saturating_sub(1));
        let rest = column.map(|(start, _)| &found.at[start..]).filter(|_| is_syntax);
        found.with_hint(rest.and_then(|rest| hint(false, rest)))
    }

    fn new(text: &'a str, line: usize, why: &str) -> Self {
        let start = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        // A parser repeats the value that it refuses, however long that value is.
        Self { at: &text[start..], why: why[..why.floor_char_boundary(1000)].into() }
    }

    fn with_hint(self, hint: Option<String>) -> Self {
        let Some(hint) = hint else { return self };
        Self { why: format!("{}; {hint}", self.why), ..self }
    }
}

/// The likely cause of a syntax error. `rest` is the text from where the parser stopped.
fn hint(is_json: bool, rest: &str) -> Option<String> {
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
/// start of `rest`. Within an unparsed value, serde_json says only that it expected a key or a
/// value.
fn trailing_comma<'a>(text: &'a str, rest: &str) -> Option<&'a str> {
    let before = text[..text.len() - rest.len()].trim_end().strip_suffix(',')?;
    rest.starts_with(['}', ']']).then(|| &text[before.len()..])
}
