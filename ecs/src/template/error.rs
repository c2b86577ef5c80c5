//! Making the errors of templates.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use core::fmt::{self, Display};

use crate::encoding::nearest;
use crate::error::{
    Error, LazyMessage, SHOWN, TemplateError, TemplateErrorData, TemplateErrorKind, shown,
};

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
}

impl TemplateError {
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
            write!(f, "there is no template `{name}`")?;
            // The names are sorted, so that a tie doesn't depend on how they were gathered.
            let near = nearest(&name, BTreeSet::from_iter(known.0.lines()));
            near.map_or(Ok(()), |near| write!(f, "; did you mean `{near}`?"))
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
