//! The readable form in a file of JSON or RON, as an editor may have left it.

use alloc::borrow::Cow;
use core::marker::PhantomData;

use super::cause::catch;
use super::document::Document;
use crate::encoding::{Syntax, decode_text, without_lone_cr};
use crate::raw::Schema;
use crate::save::binary::parse;
use crate::save::{SaveError, SaveErrorKind, Scene, Unknown};

/// How many of RON's levels a save has around a value, with some to spare.
const RON_OUTER_LEVELS: usize = 44;

impl<S: Schema> Scene<S> {
    /// The contents of a JSON file in the readable form: UTF-8 or UTF-16, with a byte-order mark
    /// or without, and with any line ends.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), with the line of a fault in the text.
    pub fn from_json(file: impl AsRef<[u8]>, unknown: Unknown) -> Result<Self, SaveError> {
        Self::from_text(&without_lone_cr(&text_of(file.as_ref())?), Syntax::Json, unknown)
    }

    /// As [`from_json`](Self::from_json), for RON. The parser's recursion limit allows any value
    /// that can be saved.
    ///
    /// # Errors
    ///
    /// As for `from_json`.
    pub fn from_ron(file: impl AsRef<[u8]>, unknown: Unknown) -> Result<Self, SaveError> {
        let text = text_of(file.as_ref())?;
        let read = |text: &str| Self::from_text(text, Syntax::ron(text, RON_OUTER_LEVELS), unknown);
        match read(&without_lone_cr(&text)) {
            // RON can be told to write strings unescaped, and a CR in such a string is no line end.
            Err(error) if error.kind() == SaveErrorKind::Corrupt && text.contains('\r') => {
                read(&text).or(Err(error))
            }
            scene => scene,
        }
    }

    fn from_text(text: &str, syntax: Syntax, unknown: Unknown) -> Result<Self, SaveError> {
        catch(unknown, || syntax.parse(text, PhantomData::<Document<S>>))
            .map_err(|error| if syntax.ends_early(text) { truncated() } else { error })?
            .into_scene(unknown)
    }
}

fn text_of(file: &[u8]) -> Result<Cow<'_, str>, SaveError> {
    decode_text(file).map_err(|fault| match fault {
        _ if parse(file).is_ok() => SaveError::new(
            SaveErrorKind::NotASave,
            "this is a save in the compact form, and not text; call `from_bytes`",
        ),
        _ if fault.is_at_the_end => truncated(),
        _ => {
            let line = fault.line;
            let message = format_args!(
                "the save can't be read: line {line} is not UTF-8 or UTF-16; save the file as UTF-8"
            );
            SaveError::new(SaveErrorKind::NotASave, message)
        }
    })
}

fn truncated() -> SaveError {
    SaveError::new(SaveErrorKind::Truncated, "the save is truncated: its text ends too soon")
}
