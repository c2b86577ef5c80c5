//! Carrying a [`SaveError`] out through a serde format, which keeps only an error's text.

use core::cell::Cell;
use core::fmt::Display;

use crate::save::{SaveError, SaveErrorKind};

std::thread_local! {
    /// The `SaveError` behind the format's error that is being returned.
    static CAUSE: Cell<Option<SaveError>> = const { Cell::new(None) };
}

pub fn raise<E: serde::de::Error>(error: SaveError) -> E {
    let raised = E::custom(&error);
    CAUSE.set(Some(error));
    raised
}

/// Calls `read`. If that fails with an error from [`raise`], the result has the raised error's kind
/// and details, with the format's text.
pub fn catch<T, E: Display>(read: impl FnOnce() -> Result<T, E>) -> Result<T, SaveError> {
    CAUSE.take();
    read().map_err(|error| match CAUSE.take() {
        Some(cause) => cause.worded(error),
        None => {
            SaveError::new(SaveErrorKind::NotASave, format_args!("the save can't be read: {error}"))
        }
    })
}
