//! The text in a file, however an editor encoded it.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why a file is not text, and where. It displays as the reason.
pub struct NotText {
    /// The line of the first byte that can't be decoded, counted from 1.
    pub line: usize,
    /// Whether nothing is wrong but the file's last character.
    pub is_at_the_end: bool,
    kind: NotTextKind,
}

enum NotTextKind {
    Utf32,
    Utf16,
    Utf8CutShort,
    NotUtf8(u8),
}

/// Decodes UTF-8 or UTF-16, and drops a byte-order mark. A file with no mark is UTF-16 if its
/// first character has a zero byte, since JSON and RON start with ASCII.
pub fn decode_text(file: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (encoding, mark_length) = match file {
        // UTF-32 would otherwise pass for UTF-16.
        [0xff, 0xfe, 0, 0, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [1..=0xff, 0, 0, 0, ..]
        | [0, 0, 0, 1..=0xff, ..] => {
            return Err(NotText { line: 1, is_at_the_end: false, kind: NotTextKind::Utf32 });
        }
        [1..=0xff, 0, ..] => (UTF_16LE, 0),
        [0, 1..=0xff, ..] => (UTF_16BE, 0),
        _ => Encoding::for_bom(file).unwrap_or((UTF_8, 0)),
    };
    let bytes = &file[mark_length..];
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.ok_or_else(|| NotText::locate(bytes, encoding))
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

impl NotText {
    /// Finds the first fault in bytes that are known to have one.
    #[cold]
    fn locate(bytes: &[u8], encoding: &'static Encoding) -> Self {
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut before = String::with_capacity(room.unwrap_or(bytes.len()));
        // The decoder is told that more may follow, so it accepts a character that is cut short.
        let (result, read) =
            decoder.decode_to_string_without_replacement(bytes, &mut before, false);
        let (kind, is_at_the_end) = match (result, encoding == UTF_8) {
            (DecoderResult::Malformed(length, ahead), true) => {
                (NotTextKind::NotUtf8(bytes[read - usize::from(length + ahead)]), false)
            }
            (DecoderResult::Malformed(_, ahead), false) => {
                (NotTextKind::Utf16, bytes.len() - read + usize::from(ahead) < size_of::<u16>())
            }
            (_, true) => (NotTextKind::Utf8CutShort, true),
            (_, false) => (NotTextKind::Utf16, true),
        };
        Self { line: without_lone_cr(&before).matches('\n').count() + 1, is_at_the_end, kind }
    }
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            NotTextKind::Utf32 => f.write_str("the text is in UTF-32"),
            NotTextKind::Utf16 => f.write_str("the text is in UTF-16, with half of a character"),
            NotTextKind::Utf8CutShort => f.write_str("the text ends in the middle of a character"),
            NotTextKind::NotUtf8(byte) => write!(
                f,
                "the byte {byte:#04x} is not UTF-8, so this may be a code page such as Windows-1252 or Shift JIS"
            ),
        }
    }
}
