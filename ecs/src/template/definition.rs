//! A file's templates as they are written, with each value still a slice of the text.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::error::shown;
use super::source::Source;
use super::structure::{ErrorContext, UnparsedLink, UnparsedTemplate, file, template};
use super::unparsed::{GuardedSeed, Unparsed, UnparsedRon};
use super::{TemplateError, TemplateErrorKind};
use crate::encoding::{ParseError, Syntax};

/// The advice for an `extends` that is meant to name nothing.
pub const NO_PARENT: &str = "to extend nothing, leave `extends` out";

/// How many children may be written in place, one within another. RON's parser stops sooner.
const MAX_IN_PLACE: usize = 64;

/// A name, and the slice of the file that spells the name.
pub struct SpannedName<'a> {
    pub text: String,
    pub at: &'a str,
}

pub struct ParsedTemplate<'a> {
    pub source: &'a Source,
    pub name: SpannedName<'a>,
    pub root: ParsedEntity<'a>,
}

/// The fields of a template, or of a child that is written in place.
pub struct ParsedEntity<'a> {
    /// Where the entity starts.
    pub at: &'a str,
    pub extends: Vec<SpannedName<'a>>,
    pub components: Vec<(SpannedName<'a>, &'a str)>,
    pub shared: Vec<(SpannedName<'a>, &'a str)>,
    pub remove: Vec<SpannedName<'a>>,
    pub disable: Vec<SpannedName<'a>>,
    pub enable: Vec<SpannedName<'a>>,
    pub children: Vec<(SpannedName<'a>, Vec<ParsedChild<'a>>)>,
    pub links: Vec<(SpannedName<'a>, Vec<ParsedLink<'a>>)>,
    pub name: Option<SpannedName<'a>>,
    /// The data of a child's link to its parent.
    pub data: Option<&'a str>,
}

pub enum ParsedChild<'a> {
    ByName(SpannedName<'a>),
    InPlace(Box<ParsedEntity<'a>>),
}

pub struct ParsedLink<'a> {
    pub target: SpannedName<'a>,
    pub data: Option<&'a str>,
}

impl ParsedTemplate<'_> {
    pub fn locate(&self, at: &str, error: TemplateError) -> TemplateError {
        self.source.locate(at, error.in_template(&self.name.text))
    }
}

impl<'a> ParsedEntity<'a> {
    /// This entity, and all that are written in place within it.
    pub fn with_descendants(&self) -> Vec<&Self> {
        let (mut all, mut next) = (alloc::vec![self], 0);
        while let Some(entity) = all.get(next).copied() {
            all.extend(entity.children().filter_map(|child| match child {
                ParsedChild::InPlace(child) => Some(&**child),
                ParsedChild::ByName(_) => None,
            }));
            next += 1;
        }
        all
    }

    pub fn children(&self) -> impl Iterator<Item = &ParsedChild<'a>> {
        self.children.iter().flat_map(|(_, children)| children)
    }
}

pub fn definitions(source: &Source) -> Result<Vec<ParsedTemplate<'_>>, TemplateError> {
    match source.syntax {
        Syntax::Json => FileReader::<&serde_json::value::RawValue>::read(source),
        Syntax::Ron { .. } => FileReader::<UnparsedRon<'_>>::read(source),
    }
}

struct FileReader<'a, R> {
    syntax: Syntax,
    context: ErrorContext<'a>,
    raw: PhantomData<R>,
}

type Parsed<'a, T> = Result<T, ParseError<'a>>;

impl<'a, R: Unparsed<'a>> FileReader<'a, R> {
    fn read(source: &'a Source) -> Result<Vec<ParsedTemplate<'a>>, TemplateError> {
        let (text, syntax) = (&*source.text, source.syntax);
        let reader = Self { syntax, context: ErrorContext::default(), raw: PhantomData };
        let context = &reader.context;
        let templates = if text.trim().is_empty() {
            let why = "the file is empty; one with no templates holds `{}`".into();
            Err(ParseError::new(text, why))
        } else {
            syntax.parse(text, GuardedSeed(file::<R>(context)))
        };
        let define = |(key, written)| {
            context.template.set(Some(key));
            Ok(ParsedTemplate {
                source,
                name: reader.name(key)?,
                root: reader.entity(key, written, 0)?,
            })
        };
        let all = templates.and_then(|templates| templates.into_iter().map(define).collect());
        all.map_err(|ParseError { at, why, .. }| {
            let mut error = TemplateError::new(TemplateErrorKind::Syntax, why);
            let name = |written: Option<_>| Some(reader.name(written?).ok()?.text);
            if let Some(template) = name(context.template.get()) {
                error = error.in_template(&template);
            }
            if let Some(field) = name(context.component.get()).as_deref().or(context.field.get()) {
                error = error.in_field(shown(field));
            }
            source.locate(at, error)
        })
    }

    /// Names the field of an error that has none yet.
    fn in_field<T>(&self, field: &'static str, outcome: Parsed<'a, T>) -> Parsed<'a, T> {
        outcome.inspect_err(|_| self.context.field.set(self.context.field.get().or(Some(field))))
    }

    /// `depth` is how many entities lie around this one.
    fn entity(
        &self,
        at: &'a str,
        written: UnparsedTemplate<'a>,
        depth: usize,
    ) -> Parsed<'a, ParsedEntity<'a>> {
        for (field, given) in [("name", written.name), ("data", written.data)] {
            if let Some(at) = given.filter(|_| depth == 0) {
                let why = format!("only a child that is written in place has `{field}`");
                return self.in_field(field, Err(ParseError::new(at, why)));
            }
        }
        let names = |field, list: Vec<_>| {
            self.in_field(field, list.into_iter().map(|at| self.name(at)).collect())
        };
        let bases = written.extends.map_or(Ok(Vec::new()), |at| self.each(at, |at| self.base(at)));
        let children = |at| self.each(at, |at| self.child(at, depth + 1));
        Ok(ParsedEntity {
            at,
            extends: self.in_field("extends", bases)?,
            components: self.by_name("components", written.components, Ok)?,
            shared: self.by_name("shared", written.shared, Ok)?,
            remove: names("remove", written.remove)?,
            disable: names("disable", written.disable)?,
            enable: names("enable", written.enable)?,
            children: self.by_name("children", written.children, children)?,
            links: self.by_name("links", written.links, |at| self.each(at, |at| self.link(at)))?,
            name: self.in_field("name", written.name.map(|at| self.name(at)).transpose())?,
            data: written.data,
        })
    }

    fn by_name<T>(
        &self,
        field: &'static str,
        entries: Vec<(&'a str, &'a str)>,
        read: impl Fn(&'a str) -> Parsed<'a, T>,
    ) -> Parsed<'a, Vec<(SpannedName<'a>, T)>> {
        let entries = entries.into_iter().map(|(key, value)| Ok((self.name(key)?, read(value)?)));
        self.in_field(field, entries.collect())
    }

    /// Reads each item of a list, or a single item that has no brackets around it.
    fn each<T>(&self, at: &'a str, read: impl Fn(&'a str) -> Parsed<'a, T>) -> Parsed<'a, Vec<T>> {
        if !at.starts_with('[') {
            return Ok(alloc::vec![read(at)?]);
        }
        let items: Vec<R> = self.syntax.parse(at, PhantomData)?;
        items.iter().map(|item| read(item.text())).collect()
    }

    fn child(&self, at: &'a str, depth: usize) -> Parsed<'a, ParsedChild<'a>> {
        if !has_fields(at, "Template") {
            let why = "a child is the name of a template, or a template in place";
            return self
                .name(at)
                .map(ParsedChild::ByName)
                .map_err(|_| ParseError::new(at, why.into()));
        }
        if depth > MAX_IN_PLACE {
            let why = format!(
                "children are written in place more than {MAX_IN_PLACE} levels deep; make one a template, and give its name"
            );
            return Err(ParseError::new(at, why));
        }
        let written = self.syntax.parse(at, GuardedSeed(template::<R>(&self.context)))?;
        Ok(ParsedChild::InPlace(Box::new(self.entity(at, written, depth)?)))
    }

    fn link(&self, at: &'a str) -> Parsed<'a, ParsedLink<'a>> {
        if !has_fields(at, "Link") {
            return Ok(ParsedLink { target: self.name(at)?, data: None });
        }
        let link: UnparsedLink<R> = self.syntax.parse(at, GuardedSeed(PhantomData))?;
        Ok(ParsedLink {
            target: self.name(link.target.text())?,
            data: link.data.as_ref().map(R::text),
        })
    }

    /// Reads one name in `extends`, and explains the usual mistakes there.
    fn base(&self, at: &'a str) -> Parsed<'a, SpannedName<'a>> {
        self.name(at).map_err(|error| {
            let why = match at {
                "null" => format!("expected a template's name, but found `null`; {NO_PARENT}"),
                _ if at.starts_with("Some") => {
                    "write the template's name without `Some(..)`".into()
                }
                _ => return error,
            };
            ParseError::new(at, why)
        })
    }

    fn name(&self, at: &'a str) -> Parsed<'a, SpannedName<'a>> {
        // RON can leave out the quotes, and a comment may follow.
        let word = at.split('/').next().unwrap_or(at).trim_end();
        let is_bare = matches!(self.syntax, Syntax::Ron { .. })
            && word.chars().all(|character| character.is_alphanumeric() || character == '_');
        let text =
            if is_bare { word.into() } else { self.syntax.parse(at, GuardedSeed(PhantomData))? };
        Ok(SpannedName { text, at })
    }
}

/// Whether a value is a struct, before which RON may have the struct's name.
fn has_fields(value: &str, name: &str) -> bool {
    value.strip_prefix(name).unwrap_or(value).trim_start().starts_with(['{', '('])
}
