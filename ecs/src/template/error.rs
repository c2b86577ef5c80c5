//! Why a template could not be loaded or found.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt::{self, Display};

use crate::error::Error;
use crate::save::nearest;

/// Why a template could not be loaded or found. `?` turns it into an [`Error::Template`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: TemplateErrorKind,
    file: Option<String>,
    line: Option<usize>,
    template: Option<String>,
    field: Option<String>,
    message: String,
}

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
        let message = message.to_string();
        let (file, line, template, field) = (None, None, None, None);
        Self(Box::new(Details { kind, file, line, template, field, message }))
    }

    #[cold]
    pub(super) fn unknown_template<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        // The search takes the product of two names' lengths, so it keeps to short ones.
        let short = known.filter(|known| known.len() <= SHOWN);
        let advice = nearest(name, short).map(|near| alloc::format!("; did you mean `{near}`?"));
        let (name, advice) = (shown(name), advice.unwrap_or_default());
        let message = format_args!("there is no template `{name}`{advice}");
        Self::new(TemplateErrorKind::UnknownTemplate, message)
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

    /// The component at fault and the way into it, such as `Armour.resist[2]`.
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
        f.write_str(&self.0.message)
    }
}

impl core::error::Error for TemplateError {}

impl From<TemplateError> for Error {
    fn from(error: TemplateError) -> Self {
        Self::Template(error)
    }
}
