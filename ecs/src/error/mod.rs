//! What can go wrong at run time, as plain data.

#![forbid(unsafe_code)]

mod call;
mod save;
mod template;

pub use call::{BoxedError, Error, Skipped, SystemError};
pub use save::{SaveError, SaveErrorData, SaveErrorKind};
pub use template::{LazyMessage, TemplateError, TemplateErrorData, TemplateErrorKind};
