//! A template file as text, whatever editor saved it.

use alloc::string::String;
use alloc::vec::Vec;
use std::io::Read;
use std::path::Path;

use super::{TemplateError, TemplateErrorKind};

/// The most bytes in one file.
const MAX_FILE: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Ron,
}

pub struct Source {
    pub name: String,
    pub format: Format,
    /// With no byte-order mark, and each line ended by `\n`.
    pub text: String,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, TemplateError> {
        let (name, mut bytes) = (path.to_string_lossy(), Vec::new());
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE as u64 + 1).read_to_end(&mut bytes))
            .map_err(|why| TemplateError::new(TemplateErrorKind::File, why).in_file(&name, None))?;
        Self::new(&name, &bytes)
    }

    pub fn new(name: &str, bytes: &[u8]) -> Result<Self, TemplateError> {
        let refuse = |kind, why: &str| TemplateError::new(kind, why).in_file(name, None);
        let format = match name.rsplit_once('.') {
            Some((_, ending)) if ending.eq_ignore_ascii_case("json") => Format::Json,
            Some((_, ending)) if ending.eq_ignore_ascii_case("ron") => Format::Ron,
            _ => {
                let why = "the name of a template file must end in `.json` or `.ron`";
                return Err(refuse(TemplateErrorKind::File, why));
            }
        };
        if bytes.len() > MAX_FILE {
            let why = alloc::format!("a template file can have at most {} MiB", MAX_FILE >> 20);
            return Err(refuse(TemplateErrorKind::TooLarge, &why));
        }
        let text = decode(bytes).map_err(|(before, why)| {
            let message = format_args!("{why}; save the file as UTF-8");
            let line = line_after(&with_plain_line_ends(&before));
            TemplateError::new(TemplateErrorKind::Encoding, message).in_file(name, Some(line))
        })?;
        let text = with_plain_line_ends(text.trim_start_matches('\u{feff}'));
        Ok(Self { name: name.into(), format, text })
    }

    /// The line on which a slice of the text starts.
    pub fn line_of(&self, part: &str) -> usize {
        line_after(&self.text[..part.as_ptr().addr() - self.text.as_ptr().addr()])
    }

    /// Places an error at the start of a slice of the text.
    pub fn blame(&self, part: &str, error: TemplateError) -> TemplateError {
        error.in_file(&self.name, Some(self.line_of(part)))
    }
}

fn line_after(text: &str) -> usize {
    text.matches('\n').count() + 1
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text before a fault, and the fault.
type Undecodable = (String, String);

/// A file starts with an ASCII character, so its zero bytes tell the encoding if no mark does.
fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] | [1..=0xff, 0, 0, 0, ..] | [0, 0, 0, 1..=0xff, ..] => {
            Err((String::new(), "the text is in UTF-32".into()))
        }
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => decode_utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => decode_utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes).map(String::from).map_err(|error| {
            let (before, rest) = bytes.split_at(error.valid_up_to());
            let why = match error.error_len() {
                None => "the text ends in the middle of a character".into(),
                Some(_) => alloc::format!(
                    "the byte {:#04x} is not UTF-8, so this may be a code page such as Windows-1252 or Shift JIS",
                    rest[0]
                ),
            };
            (String::from_utf8_lossy(before).into(), why)
        }),
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let ((pairs, odd), mut text) = (bytes.as_chunks(), String::new());
    let is_whole = char::decode_utf16(pairs.iter().copied().map(unit))
        .try_for_each(|decoded| decoded.map(|character| text.push(character)))
        .is_ok();
    if is_whole && odd.is_empty() {
        Ok(text)
    } else {
        Err((text, "the text is in UTF-16, with half of a character".into()))
    }
}
