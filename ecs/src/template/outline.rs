//! A file's templates as they are written, with each value still a slice of the text.

use alloc::string::String;
use alloc::vec::Vec;

use super::error::shown;
use super::layout::{Place, Written, file};
use super::source::Source;
use super::syntax::{Checked, Misread, RawRon, Syntax};
use super::{TemplateError, TemplateErrorKind};

/// The advice for an `extends` that is meant to name nothing.
pub const NO_PARENT: &str = "to extend nothing, leave `extends` out";

/// The name of a template or a component, and where it is written.
pub struct Name<'a> {
    pub text: String,
    pub at: &'a str,
}

pub struct Definition<'a> {
    pub source: &'a Source,
    pub syntax: Syntax,
    pub name: Name<'a>,
    pub extends: Option<Name<'a>>,
    pub components: Vec<(Name<'a>, &'a str)>,
    pub shared: Vec<(Name<'a>, &'a str)>,
    pub remove: Vec<Name<'a>>,
    pub disable: Vec<Name<'a>>,
    pub enable: Vec<Name<'a>>,
}

impl Definition<'_> {
    pub fn blame(&self, at: &str, error: TemplateError) -> TemplateError {
        self.source.blame(at, error.in_template(&self.name.text))
    }
}

pub fn definitions(source: &Source) -> Result<Vec<Definition<'_>>, TemplateError> {
    let (text, syntax, place) = (&*source.text, Syntax::of(source), Place::default());
    let templates = match syntax {
        _ if text.trim().is_empty() => {
            let why = "the file is empty; one with no templates holds `{}`".into();
            Err(Misread { at: text, why })
        }
        Syntax::Json => syntax.read(text, Checked(file::<&serde_json::value::RawValue>(&place))),
        Syntax::Ron(_) => syntax.read(text, Checked(file::<RawRon<'_>>(&place))),
    };
    let define = |template| define(source, syntax, template, &place);
    let definitions = templates.and_then(|templates| templates.into_iter().map(define).collect());
    definitions.map_err(|Misread { at, why }| {
        let mut error = TemplateError::new(TemplateErrorKind::Syntax, why);
        let name = |written: Option<_>| Some(name(syntax, written?).ok()?.text);
        if let Some(template) = name(place.template.get()) {
            error = error.in_template(&template);
        }
        if let Some(field) = name(place.component.get()).as_deref().or(place.field.get()) {
            error = error.in_field(shown(field));
        }
        source.blame(at, error)
    })
}

fn define<'a>(
    source: &'a Source,
    syntax: Syntax,
    (key, written): (&'a str, Written<'a>),
    place: &Place<'a>,
) -> Result<Definition<'a>, Misread<'a>> {
    place.template.set(Some(key));
    let name_in = |field, at| name(syntax, at).inspect_err(|_| place.field.set(Some(field)));
    let names = |field, list: Vec<_>| {
        list.into_iter().map(|at| name_in(field, at)).collect::<Result<_, _>>()
    };
    let values = |field, entries: Vec<_>| {
        let named = entries.into_iter().map(|(key, value)| Ok((name_in(field, key)?, value)));
        named.collect::<Result<_, _>>()
    };
    let parent = |at| name_in("extends", at).map_err(|misread| explain_parent(at, misread));
    Ok(Definition {
        source,
        syntax,
        name: name(syntax, key)?,
        extends: written.extends.map(parent).transpose()?,
        components: values("components", written.components)?,
        shared: values("shared", written.shared)?,
        remove: names("remove", written.remove)?,
        disable: names("disable", written.disable)?,
        enable: names("enable", written.enable)?,
    })
}

fn name(syntax: Syntax, at: &str) -> Result<Name<'_>, Misread<'_>> {
    // RON can leave out the quotes, and a comment may follow.
    let word = at.split('/').next().unwrap_or(at).trim_end();
    let is_bare = matches!(syntax, Syntax::Ron(_))
        && word.chars().all(|character| character.is_alphanumeric() || character == '_');
    let text = if is_bare { word.into() } else { syntax.read(at, Checked::new())? };
    Ok(Name { text, at })
}

/// Words the usual mistakes in an `extends` that is no name.
fn explain_parent<'a>(written: &'a str, misread: Misread<'a>) -> Misread<'a> {
    let why = match written {
        "null" => alloc::format!("expected a template's name, but found `null`; {NO_PARENT}"),
        _ if written.starts_with('[') => {
            "expected a template's name, but found a list; a template extends only one".into()
        }
        _ if written.starts_with("Some") => "write the template's name without `Some(..)`".into(),
        _ => return misread,
    };
    Misread { at: written, why }
}
