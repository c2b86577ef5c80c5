//! A template file as text, whatever editor saved it.

use alloc::string::String;
use alloc::vec::Vec;
use std::io::Read;
use std::path::Path;

use super::{TemplateError, TemplateErrorKind};
use crate::encoding::{decode_text, without_lone_cr};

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
        let text = decode_text(bytes).map_err(|fault| {
            let message = format_args!("{fault}; save the file as UTF-8");
            let line = line_after(&with_plain_line_ends(&fault.before));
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
    without_lone_cr(text).replace("\r\n", "\n")
}
