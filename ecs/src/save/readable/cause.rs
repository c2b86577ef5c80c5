//! Carrying the caller's choice about unknown fields in through a serde format, and a [`SaveError`]
//! out. A derived `Deserialize` takes no argument, and a format keeps only an error's text.

use core::cell::Cell;
use core::fmt::Display;

use crate::save::{SaveError, SaveErrorKind, Unknown};

std::thread_local! {
    /// The `SaveError` behind the format's error that is being returned.
    static CAUSE: Cell<Option<SaveError>> = const { Cell::new(None) };
    static UNKNOWN: Cell<Unknown> = const { Cell::new(Unknown::Refuse) };
}

/// What the innermost [`catch`] was given.
pub fn unknown_fields() -> Unknown {
    UNKNOWN.get()
}

pub fn raise<E: serde::de::Error>(error: SaveError) -> E {
    let raised = E::custom(&error);
    CAUSE.set(Some(error));
    raised
}

/// Drops the error that was last raised, since the reader has got past it.
pub fn forget_cause() {
    CAUSE.take();
}

/// Calls `read`. If that fails with an error from [`raise`], the result has the raised error's kind
/// and details, with the format's text.
pub fn catch<T, E: Display>(
    unknown: Unknown,
    read: impl FnOnce() -> Result<T, E>,
) -> Result<T, SaveError> {
    struct RestoreUnknown(Unknown);

    impl Drop for RestoreUnknown {
        fn drop(&mut self) {
            UNKNOWN.set(self.0);
        }
    }

    let _restore = RestoreUnknown(UNKNOWN.replace(unknown));
    forget_cause();
    read().map_err(|error| match CAUSE.take() {
        Some(cause) => cause.worded(error),
        None => {
            SaveError::new(SaveErrorKind::NotASave, format_args!("the save can't be read: {error}"))
        }
    })
}
