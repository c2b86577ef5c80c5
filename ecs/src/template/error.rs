//! Making, reading and displaying the errors of templates.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt::{self, Display};

use crate::encoding::nearest;
use crate::error::{Error, LazyMessage, TemplateError, TemplateErrorData, TemplateErrorKind};

/// The most bytes of a name that a message repeats.
const SHOWN: usize = 200;

/// A name for a message: cut to [`SHOWN`] bytes, and with no control characters.
pub(super) fn shown(name: &str) -> String {
    name[..name.floor_char_boundary(SHOWN)].replace(char::is_control, "\u{fffd}")
}

/// The names that an error may suggest, one on each line. A clone shares the text.
#[derive(Clone, Default)]
pub(super) struct KnownNames(Arc<String>);

impl KnownNames {
    pub fn push(&mut self, name: &str) {
        // Comparing two names takes the product of their lengths, so long names are left out.
        if name.len() <= SHOWN {
            Arc::make_mut(&mut self.0).extend([&shown(name), "\n"]);
        }
    }

    /// The end of a message that suggests the nearest name, or nothing if none is near.
    pub fn advice(&self, wanted: &str) -> String {
        // The names are sorted, so that a tie doesn't depend on how they were gathered.
        let near = nearest(wanted, BTreeSet::from_iter(self.0.lines()));
        near.map(|near| alloc::format!("; did you mean `{near}`?")).unwrap_or_default()
    }
}

impl TemplateError {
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

    /// The component at fault and the path into the component, such as `Armour.resist[2]`; or else
    /// the template's own field, such as `extends`.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    #[cold]
    pub(super) fn new(kind: TemplateErrorKind, message: impl Display) -> Self {
        Self::with_message(kind, LazyMessage(Arc::new(message.to_string())))
    }

    #[cold]
    pub(super) fn unknown_template(name: &str, known: KnownNames) -> Self {
        let name = shown(name);
        // A caller may only want to know whether a template is there, so the search for the
        // nearest name waits until the message is shown.
        let message = LazyMessage(Arc::new(fmt::from_fn(move |f| {
            write!(f, "there is no template `{name}`{}", known.advice(&name))
        })));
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
}

impl From<TemplateError> for Error {
    fn from(error: TemplateError) -> Self {
        Self::Template(error)
    }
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
        self.0.message.0.fmt(f)
    }
}

impl core::error::Error for TemplateError {}
