//! Getting a [`SaveError`] through a format, which keeps only its text.

use core::cell::Cell;
use core::fmt::Display;

use crate::save::{SaveError, SaveErrorKind};

std::thread_local! {
    /// The cause of the error that is on its way out.
    static CAUSE: Cell<Option<SaveError>> = const { Cell::new(None) };
}

pub fn raise<E: serde::de::Error>(error: SaveError) -> E {
    let raised = E::custom(&error);
    CAUSE.set(Some(error));
    raised
}

/// Gives the error of `read` the kind of what was raised within it, if anything was.
pub fn catch<T, E: Display>(read: impl FnOnce() -> Result<T, E>) -> Result<T, SaveError> {
    CAUSE.take();
    read().map_err(|error| match CAUSE.take() {
        Some(cause) => cause.worded(error),
        None => {
            SaveError::new(SaveErrorKind::NotASave, format_args!("the save can't be read: {error}"))
        }
    })
}
