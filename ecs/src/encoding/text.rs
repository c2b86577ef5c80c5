//! The text in a file, however an editor encoded it.

use alloc::borrow::Cow;
use alloc::string::String;
use core::fmt;

/// Where a file stops being text.
pub struct NotText {
    line: usize,
    /// Whether all that is wrong is that the last character is cut short.
    pub is_at_the_end: bool,
}

/// Decodes UTF-8 or UTF-16, and drops a byte-order mark. With none, UTF-16 is known by the zero
/// in its first character, which in JSON and RON is ASCII.
pub fn decode_text(file: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let text = match file {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err(NotText::after(b"", false)),
        [0xff, 0xfe, rest @ ..] | rest @ [1..=0x7f, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=0x7f, ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            return str::from_utf8(rest).map(Cow::Borrowed).map_err(|error| {
                NotText::after(&rest[..error.valid_up_to()], error.error_len().is_none())
            });
        }
    };
    text.map(Cow::Owned)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, NotText> {
    let (pairs, odd) = bytes.as_chunks();
    let mut characters = char::decode_utf16(pairs.iter().copied().map(unit));
    let mut text = String::with_capacity(pairs.len());
    while let Some(character) = characters.next() {
        let Ok(character) = character else {
            return Err(NotText::after(text.as_bytes(), characters.next().is_none()));
        };
        text.push(character);
    }
    if odd.is_empty() { Ok(text) } else { Err(NotText::after(text.as_bytes(), true)) }
}

impl NotText {
    fn after(valid: &[u8], is_at_the_end: bool) -> Self {
        let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
        Self { line, is_at_the_end }
    }
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} is not UTF-8 or UTF-16; save the file as UTF-8", self.line)
    }
}
