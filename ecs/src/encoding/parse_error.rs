//! The errors of the JSON and RON parsers, with their likely causes.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;

use super::hints::{likely_cause, trailing_comma, with_ron_hint};
use super::limits::MAX_DEPTH;

/// Why a text doesn't parse. It displays as the parser's message, with the parser's line and column.
pub struct ParseError<'a> {
    /// The rest of the text, from the line at fault.
    pub at: &'a str,
    /// The reason with no position, for a caller that has parsed only a slice of a file.
    pub why: String,
    with_position: String,
}

impl<'a> ParseError<'a> {
    pub fn new(at: &'a str, why: String) -> Self {
        Self { at, with_position: why.clone(), why }
    }

    pub(super) fn from_json(text: &'a str, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let position = format!(" at line {} column {}", error.line(), error.column());
        let why = message.strip_suffix(&position).unwrap_or(&message);
        let found = Self::on_line(text, error.line(), why, message.clone());
        // serde_json's column counts bytes, and includes the byte at fault.
        let rest = found.at.get(error.column().saturating_sub(1)..).filter(|_| error.is_syntax());
        if let Some(at) = rest.and_then(|rest| trailing_comma(text, rest)) {
            let why = "trailing comma; JSON has none before a `}` or `]`".into();
            return Self { at, why, ..found };
        }
        found.with_hint(rest.and_then(|rest| likely_cause(true, rest)))
    }

    pub(super) fn from_ron(text: &'a str, error: &ron::error::SpannedError) -> Self {
        let message = with_ron_hint(error.code.to_string());
        let with_position = format!("{}: {message}", error.span);
        let why = match error.code {
            ron::Error::ExceededRecursionLimit => {
                format!("a value is nested more than {MAX_DEPTH} levels deep")
            }
            _ => message,
        };
        let found = Self::on_line(text, error.span.end.line, &why, with_position);
        let column = found.at.char_indices().nth(error.span.end.col.saturating_sub(1));
        let is_syntax = !matches!(error.code, ron::Error::Message(_));
        let rest = column.map(|(start, _)| &found.at[start..]).filter(|_| is_syntax);
        found.with_hint(rest.and_then(|rest| likely_cause(false, rest)))
    }

    fn on_line(text: &'a str, line: usize, why: &str, with_position: String) -> Self {
        let start = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        // A parser repeats the value that it refuses, however long that value is.
        let why = why[..why.floor_char_boundary(1000)].into();
        Self { at: &text[start..], why, with_position }
    }

    fn with_hint(mut self, hint: Option<String>) -> Self {
        if let Some(hint) = hint {
            self.why.extend(["; ", &hint]);
            self.with_position.extend(["; ", &hint]);
        }
        self
    }
}

impl fmt::Display for ParseError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.with_position)
    }
}
