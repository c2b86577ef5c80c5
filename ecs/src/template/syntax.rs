//! What differs between JSON and RON: reading a slice of a file, and where that failed.

use alloc::string::{String, ToString};
use core::fmt;
use core::marker::PhantomData;

use ron::extensions::Extensions;
use serde::de::{DeserializeSeed, Visitor};
use serde::{Deserialize, Deserializer};

use super::hints::{hint, trailing_comma};
use super::source::{Format, Source};
use crate::encoding::{Guard, MAX_DEPTH, read_seed, with_ron_hint};

/// A value that is left as text until its type is known.
pub trait Raw<'a>: Deserialize<'a> {
    /// Its slice of the file.
    fn text(&self) -> &'a str;
}

impl<'a> Raw<'a> for &'a serde_json::value::RawValue {
    fn text(&self) -> &'a str {
        self.get()
    }
}

/// Stands in for RON's `RawValue`, which parses its text again with too low a limit on depth.
pub struct RawRon<'a>(&'a str);

impl<'a> Raw<'a> for RawRon<'a> {
    fn text(&self) -> &'a str {
        // A new deserializer has passed any leading space and comments.
        let length = ron::Deserializer::from_str(self.0).map_or(0, |from| from.remainder().len());
        &self.0[self.0.len() - length..]
    }
}

impl<'a> Deserialize<'a> for RawRon<'a> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_newtype_struct("$ron::private::RawValue", Self(""))
    }
}

impl<'a> Visitor<'a> for RawRon<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Self, E> {
        Ok(Self(text))
    }
}

/// A parser's complaint, and the rest of the text from the line that it is about.
pub struct Misread<'a> {
    pub at: &'a str,
    pub why: String,
}

#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    /// With what the top of the file enables.
    Ron(Extensions),
}

/// Reads from either format's deserializer.
pub trait Reader<'a> {
    type Output;

    fn read<D: Deserializer<'a>>(self, from: D) -> Result<Self::Output, D::Error>;
}

/// Reads with a seed, and refuses an unknown field with the nearest one's name.
pub struct Checked<S>(pub S);

impl<T> Checked<PhantomData<T>> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<'a, S: DeserializeSeed<'a>> Reader<'a> for Checked<S> {
    type Output = S::Value;

    fn read<D: Deserializer<'a>>(self, from: D) -> Result<S::Value, D::Error> {
        read_seed(self.0, from, &Guard::new(u32::MAX as usize))
    }
}

impl Syntax {
    pub fn of(source: &Source) -> Self {
        match source.format {
            Format::Json => Self::Json,
            // If the top doesn't parse, reading the file will say so.
            Format::Ron => Self::Ron(
                ron::Deserializer::from_str(&source.text)
                    .map_or(Extensions::empty(), |from| from.extensions()),
            ),
        }
    }

    /// Reads the whole of `text`.
    pub fn read<'a, R: Reader<'a>>(
        self,
        text: &'a str,
        reader: R,
    ) -> Result<R::Output, Misread<'a>> {
        match self {
            Self::Json => read_json(text, reader),
            Self::Ron(extensions) => read_ron(text, extensions, reader),
        }
    }
}

fn read_json<'a, R: Reader<'a>>(text: &'a str, reader: R) -> Result<R::Output, Misread<'a>> {
    let mut from = serde_json::Deserializer::from_str(text);
    let read = reader.read(&mut from).and_then(|output| from.end().map(|()| output));
    read.map_err(|error| {
        let why = error.to_string();
        let place = alloc::format!(" at line {} column {}", error.line(), error.column());
        let misread = Misread::new(text, error.line(), why.strip_suffix(&place).unwrap_or(&why));
        // Its column counts bytes, and includes the one at fault.
        let rest = misread.at.get(error.column().saturating_sub(1)..).filter(|_| error.is_syntax());
        if let Some(at) = rest.and_then(|rest| trailing_comma(text, rest)) {
            return Misread { at, why: "trailing comma; JSON has none before a `}` or `]`".into() };
        }
        misread.with(rest.and_then(|rest| hint(Format::Json, rest)))
    })
}

fn read_ron<'a, R: Reader<'a>>(
    text: &'a str,
    extensions: Extensions,
    reader: R,
) -> Result<R::Output, Misread<'a>> {
    let options = ron::Options::default()
        .with_default_extension(extensions)
        .with_recursion_limit(4 * MAX_DEPTH);
    let read = ron::Deserializer::from_str_with_options(text, &options).and_then(|mut from| {
        let read = reader.read(&mut from);
        let read = read.and_then(|output| from.end().map(|()| output));
        read.map_err(|error| from.span_error(error))
    });
    read.map_err(|error| {
        let is_about_meaning = matches!(error.code, ron::Error::Message(_));
        let why = match error.code {
            ron::Error::ExceededRecursionLimit => {
                alloc::format!("a value is nested more than {MAX_DEPTH} levels deep")
            }
            other => with_ron_hint(other.to_string()),
        };
        let misread = Misread::new(text, error.span.end.line, &why);
        let column = misread.at.char_indices().nth(error.span.end.col.saturating_sub(1));
        let rest = column.map(|(start, _)| &misread.at[start..]).filter(|_| !is_about_meaning);
        misread.with(rest.and_then(|rest| hint(Format::Ron, rest)))
    })
}

impl<'a> Misread<'a> {
    fn new(text: &'a str, line: usize, why: &str) -> Self {
        let start = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        // A parser repeats the value that it refuses, however long that is.
        Self { at: &text[start..], why: why[..why.floor_char_boundary(1000)].into() }
    }

    fn with(self, hint: Option<String>) -> Self {
        let Some(hint) = hint else { return self };
        Self { why: alloc::format!("{}; {hint}", self.why), ..self }
    }
}
