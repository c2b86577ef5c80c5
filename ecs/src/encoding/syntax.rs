//! The one reader of JSON and RON text, for saves and for templates.

use ron::extensions::Extensions;
use serde::de::{Deserialize, DeserializeSeed, IgnoredAny};

use super::limits::MAX_DEPTH;
use super::parse_error::ParseError;

/// The language of a file, with the parser's settings.
#[derive(Clone, Copy)]
pub enum Syntax {
    Json,
    Ron { extensions: Extensions, recursion_limit: usize },
}

impl Syntax {
    /// RON, with the extensions that the top of `file` enables, so that a slice of the file parses
    /// as it would in place. `outer_levels` is how many of RON's levels may lie around a value.
    pub fn ron(file: &str, outer_levels: usize) -> Self {
        // If the top doesn't parse, parsing the file will say so.
        let extensions = ron::Deserializer::from_str(file).map(|from| from.extensions());
        Self::Ron {
            extensions: extensions.unwrap_or(Extensions::empty()),
            // RON counts several of its levels for each of ours.
            recursion_limit: 4 * MAX_DEPTH + outer_levels,
        }
    }

    /// Reads the whole of `text` as one value.
    pub fn parse<'a, S: DeserializeSeed<'a>>(
        self,
        text: &'a str,
        seed: S,
    ) -> Result<S::Value, ParseError<'a>> {
        if let Some(options) = self.ron_options() {
            return options
                .from_str_seed(text, seed)
                .map_err(|error| ParseError::from_ron(text, &error));
        }
        let mut from = serde_json::Deserializer::from_str(text);
        let value = seed.deserialize(&mut from);
        value
            .and_then(|value| from.end().map(|()| value))
            .map_err(|error| ParseError::from_json(text, &error))
    }

    /// Whether `text` is the start of a value whose end is missing.
    pub fn ends_early(self, text: &str) -> bool {
        let Some(options) = self.ron_options() else {
            let runs_out =
                |text: &str| serde_json::from_str::<IgnoredAny>(text).is_err_and(|e| e.is_eof());
            // serde_json calls half of a number, such as `1.`, invalid.
            return runs_out(text) || runs_out(&[text, "0"].concat());
        };
        let Ok(mut from) = ron::Deserializer::from_str_with_options(text, &options) else {
            return false;
        };
        match IgnoredAny::deserialize(&mut from) {
            Ok(_) | Err(ron::Error::ExceededRecursionLimit) => false,
            Err(ron::Error::Eof | ron::Error::ExpectedStringEnd) => true,
            // Any other error counts if no bracket is left that could close the value.
            Err(_) => !from.remainder().contains([')', '}']),
        }
    }

    fn ron_options(self) -> Option<ron::Options> {
        let Self::Ron { extensions, recursion_limit } = self else { return None };
        let options = ron::Options::default().with_default_extension(extensions);
        Some(options.with_recursion_limit(recursion_limit))
    }
}
