//! A value, as the API gives it.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::inspect::ValueText;

const LONGEST_BRIEF: usize = 1 << 10;
const LONGEST_FULL: usize = 256 << 10;
const MOST_FIELDS: usize = 200;

/// A script wants `value`. The page shows `text` and `fields`, since JavaScript would round a large integer.
#[derive(Default, Serialize)]
pub struct ValueJson {
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<(String, String)>>,
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    cut: bool,
}

impl ValueJson {
    /// For a row of a list.
    pub fn brief(value: Option<ValueText>) -> Self {
        value.map(|value| Self::within(value, LONGEST_BRIEF)).unwrap_or_default()
    }

    pub fn full(value: Option<ValueText>) -> Self {
        let Some(value) = value else { return Self::default() };
        let fields = (value.text.len() <= LONGEST_FULL).then(|| value.fields());
        let fields = fields.filter(|all| all.len() <= MOST_FIELDS);
        let fields = fields.map(|all| {
            all.into_iter().map(|(path, span)| (path, value.text[span].into())).collect()
        });
        Self { fields, ..Self::within(value, LONGEST_FULL) }
    }

    fn within(ValueText { mut text, is_json, .. }: ValueText, longest: usize) -> Self {
        let cut = text.len() > longest;
        text.truncate(text.floor_char_boundary(longest));
        let value = (is_json && !cut).then(|| RawValue::from_string(text.clone()).ok()).flatten();
        Self { text: Some(text), value, fields: None, cut }
    }
}
