//! The text in a file, however an editor encoded it.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// Where a file stops being text. It displays as the reason.
pub struct NotText {
    /// The text up to there.
    pub before: String,
    cause: Cause,
}

enum Cause {
    Utf32,
    Utf16 { is_at_the_end: bool },
    Utf8CutShort,
    NotUtf8(u8),
}

/// Decodes UTF-8 or UTF-16, and drops a byte-order mark. With none, the encoding is known by the
/// zeros in the first character, which in JSON and RON is ASCII.
pub fn decode_text(file: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match file {
        [0xff, 0xfe, 0, 0, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [1..=0xff, 0, 0, 0, ..]
        | [0, 0, 0, 1..=0xff, ..] => Err(NotText { before: String::new(), cause: Cause::Utf32 }),
        [0xff, 0xfe, rest @ ..] | rest @ [1..=0xff, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=0xff, ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest),
    }
}

/// Turns each CR that ends a line by itself into LF. The parsers count lines by LF, and RON ends a
/// comment at nothing else.
pub fn without_lone_cr(text: &str) -> Cow<'_, str> {
    if text.split('\r').skip(1).all(|rest| rest.starts_with('\n')) {
        return text.into();
    }
    let lines: Vec<_> = text.split("\r\n").map(|lines| lines.replace('\r', "\n")).collect();
    lines.join("\r\n").into()
}

fn utf8(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
        let (before, rest) = bytes.split_at(error.valid_up_to());
        let cause = error.error_len().map_or(Cause::Utf8CutShort, |_| Cause::NotUtf8(rest[0]));
        NotText { before: String::from_utf8_lossy(before).into(), cause }
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>, NotText> {
    let (pairs, odd) = bytes.as_chunks();
    let mut characters = char::decode_utf16(pairs.iter().copied().map(unit));
    let mut text = String::with_capacity(pairs.len());
    let decoded = characters.try_for_each(|character| character.map(|it| text.push(it)));
    if decoded.is_ok() && odd.is_empty() {
        return Ok(text.into());
    }
    let is_at_the_end = characters.next().is_none();
    Err(NotText { before: text, cause: Cause::Utf16 { is_at_the_end } })
}

impl NotText {
    /// Whether all that is wrong is that the last character is cut short.
    pub fn is_at_the_end(&self) -> bool {
        matches!(self.cause, Cause::Utf8CutShort | Cause::Utf16 { is_at_the_end: true })
    }
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            Cause::Utf32 => f.write_str("the text is in UTF-32"),
            Cause::Utf16 { .. } => f.write_str("the text is in UTF-16, with half of a character"),
            Cause::Utf8CutShort => f.write_str("the text ends in the middle of a character"),
            Cause::NotUtf8(byte) => write!(
                f,
                "the byte {byte:#04x} is not UTF-8, so this may be a code page such as Windows-1252 or Shift JIS"
            ),
        }
    }
}
