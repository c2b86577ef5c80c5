//! Cells that a spreadsheet reads as they were meant.

use alloc::format;
use alloc::string::{String, ToString};

use super::text_table::joined;

/// A spreadsheet keeps every digit of an integer that is below this value.
const EXACT: u64 = 1_000_000_000_000_000;

pub fn push_record(text: &mut String, cells: impl Iterator<Item = String>) {
    text.push_str(&joined(cells, ","));
    text.push_str("\r\n");
}

#[inline]
pub fn cell(text: &str) -> String {
    if text.is_empty() || is_number(text) {
        return text.into();
    }
    // Formulas, dates and times start in too many ways to list, so this lists the safe first
    // characters.
    let is_plainly_text = text.starts_with(|c: char| c.is_alphabetic() || "\"[{_".contains(c));
    // Some spreadsheets also split at semicolons, tabs or spaces.
    if is_plainly_text && text.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return text.into();
    }
    format!("\"{}{}\"", if is_plainly_text { "" } else { "'" }, text.replace('"', "\"\""))
}

/// Whether the text is a number as Rust prints one, which a spreadsheet would read with no loss.
#[inline]
fn is_number(text: &str) -> bool {
    match text.parse::<i64>() {
        Ok(integer) => integer.unsigned_abs() < EXACT && integer.to_string() == text,
        Err(_) => text.parse::<f64>().is_ok_and(|it| it.is_finite() && format!("{it:?}") == text),
    }
}
