//! Why a template could not be loaded or found. `Error` holds this data, and
//! `template/error.rs` has its methods.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt::{self, Display};
use core::panic::RefUnwindSafe;

/// Why a template could not be loaded or found. `?` turns it into an [`Error::Template`](crate::Error::Template).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateError(pub(crate) Box<TemplateErrorData>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateErrorData {
    pub kind: TemplateErrorKind,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub template: Option<String>,
    pub field: Option<String>,
    pub message: LazyMessage,
}

/// A message whose text is made only when it is shown or compared.
#[derive(Clone)]
pub struct LazyMessage(pub Arc<dyn Display + Send + Sync + RefUnwindSafe>);

impl fmt::Debug for LazyMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0.to_string(), f)
    }
}

impl PartialEq for LazyMessage {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for LazyMessage {}

/// The kinds of [`TemplateError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateErrorKind {
    /// A file or a folder can't be read or watched, or a file's name ends in neither `.json` nor `.ron`.
    File,
    /// The file is not text in UTF-8 or UTF-16.
    Encoding,
    /// The text doesn't parse, or isn't a map of templates.
    Syntax,
    /// A template, a template's component, a child's name or a map's key is given twice.
    Duplicate,
    /// No template has the name.
    UnknownTemplate,
    /// The schema has no such component, or the template has none to remove or to toggle.
    UnknownComponent,
    /// A value doesn't fit its component's type.
    BadValue,
    /// Templates extend or contain each other.
    Cycle,
    /// A template breaks a `requires` or an `excludes`, or shares, disables or links what it can't.
    Rule,
    /// A file, a template's tree, or all that the templates inherit, is over the limit.
    TooLarge,
    /// The schema has no such relation.
    UnknownRelation,
    /// A link or an `Entity` names no one child or sibling.
    UnknownEntity,
}
