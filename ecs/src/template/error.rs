//! Why a template could not be loaded or found.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt::{self, Display};

use crate::encoding::nearest;
use crate::error::Error;

/// Why a template could not be loaded or found. `?` turns it into an [`Error::Template`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateError(Box<TemplateErrorData>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct TemplateErrorData {
    kind: TemplateErrorKind,
    file: Option<String>,
    line: Option<usize>,
    template: Option<String>,
    field: Option<String>,
    message: LazyMessage,
}

/// It is compared and shown by its text.
#[derive(Clone)]
enum LazyMessage {
    Plain(String),
    /// A caller may only want to know whether a template is there, so the search for the nearest
    /// name waits until the message is shown.
    UnknownTemplate {
        name: String,
        known: KnownNames,
    },
}

/// The names that an error may suggest, one a line. A clone only counts a reference.
#[derive(Clone, Default)]
pub(super) struct KnownNames(Arc<String>);

impl KnownNames {
    pub fn push(&mut self, name: &str) {
        // The search takes the product of two names' lengths, so it keeps to short ones.
        if name.len() <= SHOWN {
            Arc::make_mut(&mut self.0).extend([&shown(name), "\n"]);
        }
    }
}

impl Display for LazyMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(text) => f.write_str(text),
            Self::UnknownTemplate { name, known } => {
                write!(f, "there is no template `{name}`")?;
                let near = nearest(name, known.0.lines());
                near.map_or(Ok(()), |near| write!(f, "; did you mean `{near}`?"))
            }
        }
    }
}

impl fmt::Debug for LazyMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl PartialEq for LazyMessage {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for LazyMessage {}

/// The kinds of [`TemplateError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateErrorKind {
    /// The file can't be read, or its name ends in neither `.json` nor `.ron`.
    File,
    /// The file is not text in UTF-8 or UTF-16.
    Encoding,
    /// The text doesn't parse, or isn't a map of templates.
    Syntax,
    /// A template, a component of one or a map's key is given twice.
    Duplicate,
    /// No template has the name.
    UnknownTemplate,
    /// The schema has no such component, or the template has none to remove or to toggle.
    UnknownComponent,
    /// A value doesn't fit its component's type.
    BadValue,
    /// Templates extend each other.
    Cycle,
    /// A template breaks a `requires` or an `excludes`, or shares or disables what it can't.
    Rule,
    /// A file, or all that its templates inherit, is over the limit.
    TooLarge,
}

impl TemplateError {
    #[cold]
    pub(super) fn new(kind: TemplateErrorKind, message: impl Display) -> Self {
        Self::with_message(kind, LazyMessage::Plain(message.to_string()))
    }

    #[cold]
    pub(super) fn unknown_template(name: &str, known: KnownNames) -> Self {
        let message = LazyMessage::UnknownTemplate { name: shown(name), known };
        Self::with_message(TemplateErrorKind::UnknownTemplate, message)
    }

    fn with_message(kind: TemplateErrorKind, message: LazyMessage) -> Self {
        let (file, line, template, field) = (None, None, None, None);
        Self(Box::new(TemplateErrorData { kind, file, line, template, field, message }))
    }

    pub(super) fn in_file(mut self, file: &str, line: Option<usize>) -> Self {
        (self.0.file, self.0.line) = (Some(file.into()), line);
        self
    }

    pub(super) fn in_template(mut self, template: &str) -> Self {
        self.0.template = Some(template.into());
        self
    }

    pub(super) fn in_field(mut self, field: impl Display) -> Self {
        self.0.field = Some(field.to_string());
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> TemplateErrorKind {
        self.0.kind
    }

    /// The name of the file at fault, if one is.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The template at fault.
    pub fn template(&self) -> Option<&str> {
        self.0.template.as_deref()
    }

    /// The component at fault and the way into it, such as `Armour.resist[2]`; or else the
    /// template's own field, such as `extends`.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }
}

/// The most bytes of a name that a message repeats.
const SHOWN: usize = 200;

/// As much of a name as suits a message.
pub(super) fn shown(name: &str) -> String {
    name[..name.floor_char_boundary(SHOWN)].replace(char::is_control, "\u{fffd}")
}

impl Display for TemplateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.line()) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        match (self.template().map(shown), self.field()) {
            (Some(template), Some(field)) => write!(f, "in `{template}`, at `{field}`: ")?,
            (Some(template), None) => write!(f, "in `{template}`: ")?,
            (None, _) => {}
        }
        Display::fmt(&self.0.message, f)
    }
}

impl core::error::Error for TemplateError {}

impl From<TemplateError> for Error {
    fn from(error: TemplateError) -> Self {
        Self::Template(error)
    }
}
