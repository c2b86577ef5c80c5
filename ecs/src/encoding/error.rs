//! Why a value can't be saved.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::limits::{MAX_DEPTH, MAX_EMPTY_ITEMS};
use super::path::{PathStep, path_text};

/// Why a value can't be saved, and which of the value's fields is at fault.
#[derive(Clone, Debug)]
pub struct EncodeError(Box<(EncodeErrorKind, Vec<PathStep>)>);

#[derive(Clone, Debug)]
pub(super) enum EncodeErrorKind {
    TooDeep,
    SkippedField,
    UnknownLength,
    TooManyEmptyItems,
    Custom(String),
}

impl EncodeError {
    #[cold]
    pub(super) fn new(kind: EncodeErrorKind) -> Self {
        Self(Box::new((kind, Vec::new())))
    }

    #[cold]
    pub(super) fn within(mut self, step: PathStep) -> Self {
        self.0.1.push(step);
        self
    }

    /// The field at fault, as in `stats.resist[2]`. The path is empty for the value as a whole.
    pub fn path(&self) -> String {
        path_text(self.0.1.iter().copied())
    }
}

impl fmt::Display for EncodeErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooDeep => write!(f, "the value is nested more than {MAX_DEPTH} levels deep"),
            Self::SkippedField => f.write_str("postcard can't hold `skip_serializing_if`"),
            Self::UnknownLength => {
                f.write_str("postcard can't hold `flatten`, or a collection of unknown length")
            }
            Self::TooManyEmptyItems => write!(
                f,
                "a map or sequence has more than {MAX_EMPTY_ITEMS} items that hold no data; \
                 store their number instead"
            ),
            Self::Custom(message) => f.write_str(message),
        }
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        if !path.is_empty() {
            write!(f, "at `{path}`: ")?;
        }
        self.0.0.fmt(f)
    }
}

impl core::error::Error for EncodeError {}

impl serde::ser::Error for EncodeError {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(EncodeErrorKind::Custom(message.to_string()))
    }
}
