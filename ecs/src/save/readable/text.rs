//! The readable form in a file of JSON or RON, as an editor may have left it.

use alloc::borrow::Cow;
use alloc::string::ToString;

use serde::de::{Deserialize, IgnoredAny};

use super::cause::catch;
use super::document::Document;
use crate::encoding::{MAX_DEPTH, decode_text, with_ron_hint, without_lone_cr};
use crate::raw::Schema;
use crate::save::binary::parse;
use crate::save::catalogue::catalogue;
use crate::save::{SaveError, SaveErrorKind, Scene, Unknown};

/// RON counts several of its levels for each of ours, and a value starts a few levels down.
const RON_DEPTH: usize = 4 * MAX_DEPTH + 44;

impl<S: Schema> Scene<S> {
    /// The contents of a JSON file in the readable form: UTF-8 or UTF-16, with a byte-order mark
    /// or without, and with any line ends.
    ///
    /// # Errors
    ///
    /// As for [`from_bytes`](Self::from_bytes), with the line of a fault in the text.
    pub fn from_json(file: impl AsRef<[u8]>, unknown: Unknown) -> Result<Self, SaveError> {
        catalogue!(S);
        let text = text_of(file.as_ref())?;
        let text = without_lone_cr(&text);
        catch(|| serde_json::from_str::<Document<S>>(&text))
            .map_err(|error| if json_ends_early(&text) { truncated() } else { error })?
            .into_scene(unknown)
    }

    /// As [`from_json`](Self::from_json), for RON. Its recursion limit allows any value that can
    /// be saved.
    ///
    /// # Errors
    ///
    /// As for `from_json`.
    pub fn from_ron(file: impl AsRef<[u8]>, unknown: Unknown) -> Result<Self, SaveError> {
        catalogue!(S);
        let text = text_of(file.as_ref())?;
        match Self::from_ron_text(&without_lone_cr(&text), unknown) {
            // RON can be told to write strings unescaped, and a CR in one is then no line end.
            Err(error) if error.kind() == SaveErrorKind::Corrupt && text.contains('\r') => {
                Self::from_ron_text(&text, unknown).or(Err(error))
            }
            scene => scene,
        }
    }

    fn from_ron_text(text: &str, unknown: Unknown) -> Result<Self, SaveError> {
        let options = ron::Options::default().with_recursion_limit(RON_DEPTH);
        let explained = |error: ron::error::SpannedError| {
            let code = ron::Error::Message(with_ron_hint(error.code.to_string()));
            ron::error::SpannedError { code, ..error }
        };
        catch(|| options.from_str::<Document<S>>(text).map_err(explained))
            .map_err(|error| if ron_ends_early(text, &options) { truncated() } else { error })?
            .into_scene(unknown)
    }
}

fn text_of(file: &[u8]) -> Result<Cow<'_, str>, SaveError> {
    decode_text(file).map_err(|fault| match fault {
        _ if parse(file).is_ok() => SaveError::new(
            SaveErrorKind::NotASave,
            "this is a save in the compact form, and not text; call `from_bytes`",
        ),
        _ if fault.is_at_the_end() => truncated(),
        _ => {
            let line = without_lone_cr(&fault.before).matches('\n').count() + 1;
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

fn json_ends_early(text: &str) -> bool {
    let runs_out = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_err_and(|e| e.is_eof());
    // Half of a number, such as `1.`, is called invalid.
    runs_out(text) || runs_out(&[text, "0"].concat())
}

/// Whether its syntax fails only where nothing is left that could close it.
fn ron_ends_early(text: &str, options: &ron::Options) -> bool {
    let Ok(mut from) = ron::Deserializer::from_str_with_options(text, options) else {
        return false;
    };
    match IgnoredAny::deserialize(&mut from) {
        Ok(_) | Err(ron::Error::ExceededRecursionLimit) => false,
        Err(ron::Error::Eof | ron::Error::ExpectedStringEnd) => true,
        Err(_) => !from.remainder().contains([')', '}']),
    }
}
