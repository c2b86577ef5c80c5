//! A template file as text, whatever editor saved it.

use alloc::string::String;
use alloc::vec::Vec;
use std::io::Read;
use std::path::Path;

use super::{TemplateError, TemplateErrorKind};
use crate::encoding::{Syntax, decode_text, without_lone_cr};

/// The most bytes in one file.
const MAX_FILE: usize = 64 << 20;

pub struct Source {
    pub name: String,
    pub syntax: Syntax,
    /// The decoded text, with no byte-order mark, and with each line ended by `\n`.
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
        let is_json = has_ending(name, ".json");
        if !is_json && !has_ending(name, ".ron") {
            let why = "the name of a template file must end in `.json` or `.ron`";
            return Err(refuse(TemplateErrorKind::File, why));
        }
        if bytes.len() > MAX_FILE {
            let why = alloc::format!("a template file can have at most {} MiB", MAX_FILE >> 20);
            return Err(refuse(TemplateErrorKind::TooLarge, &why));
        }
        let text = decode_text(bytes).map_err(|fault| {
            let message = format_args!("{fault}; save the file as UTF-8");
            TemplateError::new(TemplateErrorKind::Encoding, message).in_file(name, Some(fault.line))
        })?;
        let text = without_lone_cr(text.trim_start_matches('\u{feff}')).replace("\r\n", "\n");
        let syntax = if is_json { Syntax::Json } else { Syntax::ron(&text, 0) };
        Ok(Self { name: name.into(), syntax, text })
    }

    /// The line on which a slice of the text starts.
    pub fn line_of(&self, part: &str) -> usize {
        self.text[..part.as_ptr().addr() - self.text.as_ptr().addr()].matches('\n').count() + 1
    }

    /// Gives an error this file's name, and the line on which a slice of the text starts.
    pub fn locate(&self, part: &str, error: TemplateError) -> TemplateError {
        error.in_file(&self.name, Some(self.line_of(part)))
    }
}

/// Whether a file's name has an ending, in any letter case.
pub fn has_ending(name: &str, ending: &str) -> bool {
    let end = name.len().checked_sub(ending.len()).and_then(|start| name.get(start..));
    end.is_some_and(|end| end.eq_ignore_ascii_case(ending))
}
