//! A file's templates as they are written, with each value still a slice of the text.

use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::error::shown;
use super::source::Source;
use super::structure::{ErrorContext, UnparsedTemplate, file};
use super::unparsed::{GuardedSeed, UnparsedRon};
use super::{TemplateError, TemplateErrorKind};
use crate::encoding::{ParseError, Syntax};

/// The advice for an `extends` that is meant to name nothing.
pub const NO_PARENT: &str = "to extend nothing, leave `extends` out";

/// The name of a template or a component, and the slice of the file that spells the name.
pub struct SpannedName<'a> {
    pub text: String,
    pub at: &'a str,
}

pub struct ParsedTemplate<'a> {
    pub source: &'a Source,
    pub name: SpannedName<'a>,
    pub extends: Option<SpannedName<'a>>,
    pub components: Vec<(SpannedName<'a>, &'a str)>,
    pub shared: Vec<(SpannedName<'a>, &'a str)>,
    pub remove: Vec<SpannedName<'a>>,
    pub disable: Vec<SpannedName<'a>>,
    pub enable: Vec<SpannedName<'a>>,
}

impl ParsedTemplate<'_> {
    pub fn locate(&self, at: &str, error: TemplateError) -> TemplateError {
        self.source.locate(at, error.in_template(&self.name.text))
    }
}

pub fn definitions(source: &Source) -> Result<Vec<ParsedTemplate<'_>>, TemplateError> {
    let (text, syntax, context) = (&*source.text, source.syntax, ErrorContext::default());
    let templates = match syntax {
        _ if text.trim().is_empty() => {
            let why = "the file is empty; one with no templates holds `{}`".into();
            Err(ParseError::new(text, why))
        }
        Syntax::Json => {
            syntax.parse(text, GuardedSeed(file::<&serde_json::value::RawValue>(&context)))
        }
        Syntax::Ron { .. } => syntax.parse(text, GuardedSeed(file::<UnparsedRon<'_>>(&context))),
    };
    let define = |template| define(source, template, &context);
    let definitions = templates.and_then(|templates| templates.into_iter().map(define).collect());
    definitions.map_err(|ParseError { at, why, .. }| {
        let mut error = TemplateError::new(TemplateErrorKind::Syntax, why);
        let name = |written: Option<_>| Some(name(syntax, written?).ok()?.text);
        if let Some(template) = name(context.template.get()) {
            error = error.in_template(&template);
        }
        if let Some(field) = name(context.component.get()).as_deref().or(context.field.get()) {
            error = error.in_field(shown(field));
        }
        source.locate(at, error)
    })
}

fn define<'a>(
    source: &'a Source,
    (key, written): (&'a str, UnparsedTemplate<'a>),
    context: &ErrorContext<'a>,
) -> Result<ParsedTemplate<'a>, ParseError<'a>> {
    let syntax = source.syntax;
    context.template.set(Some(key));
    let name_in = |field, at| name(syntax, at).inspect_err(|_| context.field.set(Some(field)));
    let names = |field, list: Vec<_>| {
        list.into_iter().map(|at| name_in(field, at)).collect::<Result<_, _>>()
    };
    let values = |field, entries: Vec<_>| {
        let named = entries.into_iter().map(|(key, value)| Ok((name_in(field, key)?, value)));
        named.collect::<Result<_, _>>()
    };
    let parent = |at| name_in("extends", at).map_err(|error| explain_parent(at, error));
    Ok(ParsedTemplate {
        source,
        name: name(syntax, key)?,
        extends: written.extends.map(parent).transpose()?,
        components: values("components", written.components)?,
        shared: values("shared", written.shared)?,
        remove: names("remove", written.remove)?,
        disable: names("disable", written.disable)?,
        enable: names("enable", written.enable)?,
    })
}

fn name(syntax: Syntax, at: &str) -> Result<SpannedName<'_>, ParseError<'_>> {
    // RON can leave out the quotes, and a comment may follow.
    let word = at.split('/').next().unwrap_or(at).trim_end();
    let is_bare = matches!(syntax, Syntax::Ron { .. })
        && word.chars().all(|character| character.is_alphanumeric() || character == '_');
    let text = if is_bare { word.into() } else { syntax.parse(at, GuardedSeed(PhantomData))? };
    Ok(SpannedName { text, at })
}

/// Explains the usual mistakes in an `extends` whose value is not a name.
fn explain_parent<'a>(written: &'a str, error: ParseError<'a>) -> ParseError<'a> {
    let why = match written {
        "null" => alloc::format!("expected a template's name, but found `null`; {NO_PARENT}"),
        _ if written.starts_with('[') => {
            "expected a template's name, but found a list; a template extends only one".into()
        }
        _ if written.starts_with("Some") => "write the template's name without `Some(..)`".into(),
        _ => return error,
    };
    ParseError::new(written, why)
}
