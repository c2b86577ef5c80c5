//! Composing the templates of one load, each after its parent.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::HashMap;

use super::compose::compose;
use super::definition::{NO_PARENT, ParsedTemplate, SpannedName};
use super::error::{KnownNames, shown};
use super::{Template, TemplateError, TemplateErrorKind, Templates};
use crate::raw::Schema;

/// How many members of a cycle its error lists.
const LISTED: usize = 20;

/// Gives a template for each definition. The bytes that the templates inherit are subtracted from
/// `allowance`.
pub fn resolve<S: Schema>(
    definitions: &[ParsedTemplate<'_>],
    earlier: &Templates<S>,
    allowance: &mut usize,
) -> Result<Vec<Template<S>>, TemplateError> {
    let positions = positions(definitions, earlier)?;
    let parent_of = |at: usize| positions.get(&*definitions[at].extends.as_ref()?.text).copied();
    let mut done: Vec<Option<Template<S>>> = vec![None; definitions.len()];
    let mut is_reached = vec![false; definitions.len()];
    for first in 0..definitions.len() {
        // This doesn't recurse, since a chain of parents can be as long as the file.
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(at) = next.filter(|&at| done[at].is_none()) {
            if core::mem::replace(&mut is_reached[at], true) {
                let members = chain.iter().skip_while(|&&other| other != at);
                return Err(cycle(&members.map(|&at| &definitions[at]).collect::<Vec<_>>()));
            }
            chain.push(at);
            next = parent_of(at);
        }
        for at in chain.into_iter().rev() {
            let definition = &definitions[at];
            let Some(extends) = &definition.extends else {
                done[at] = Some(compose(definition, None)?);
                continue;
            };
            let parent = parent_of(at).and_then(|parent| done[parent].as_ref());
            let parent = parent.or_else(|| earlier.find(&extends.text)).ok_or_else(|| {
                let known = positions.keys().copied().chain(earlier.iter().map(Template::name));
                unknown_parent(definition, extends, known)
            })?;
            *allowance = allowance.checked_sub(parent.size()).ok_or_else(|| {
                let why = "the templates inherit too much for the size of their files";
                definition.locate(extends.at, TemplateError::new(TemplateErrorKind::TooLarge, why))
            })?;
            done[at] = Some(compose(definition, Some(parent))?);
        }
    }
    Ok(done.into_iter().flatten().collect())
}

fn positions<'a, S>(
    definitions: &'a [ParsedTemplate<'_>],
    earlier: &Templates<S>,
) -> Result<HashMap<&'a str, usize>, TemplateError> {
    let mut positions = HashMap::new();
    for (position, definition) in definitions.iter().enumerate() {
        let name = &definition.name;
        let error = match positions.insert(&*name.text, position) {
            None => earlier.check_vacant(&name.text).err(),
            Some(first) => {
                let ParsedTemplate { source, name, .. } = &definitions[first];
                let (file, line) = (&source.name, source.line_of(name.at));
                let why = format!("there is a template of this name already, at {file}:{line}");
                Some(TemplateError::new(TemplateErrorKind::Duplicate, why))
            }
        };
        if let Some(error) = error {
            return Err(definition.locate(name.at, error));
        }
    }
    Ok(positions)
}

fn unknown_parent<'a>(
    definition: &ParsedTemplate<'_>,
    extends: &SpannedName<'_>,
    known: impl Iterator<Item = &'a str>,
) -> TemplateError {
    let error = match &*extends.text {
        // RON takes these words for names when they have no quotes.
        word @ ("None" | "null") if extends.at.starts_with(word) => {
            let why = format_args!("there is no template `{word}`; {NO_PARENT}");
            TemplateError::new(TemplateErrorKind::UnknownTemplate, why).in_field("extends")
        }
        name => {
            let mut others = KnownNames::default();
            known.filter(|&other| other != definition.name.text).for_each(|it| others.push(it));
            TemplateError::unknown_template(name, others)
        }
    };
    definition.locate(extends.at, error)
}

/// The error for a cycle in which each member extends the next, and the last member extends the
/// first.
fn cycle(members: &[&ParsedTemplate<'_>]) -> TemplateError {
    let quoted = |member: &&ParsedTemplate<'_>| format!("`{}`", shown(&member.name.text));
    let mut names: Vec<String> = members.iter().take(LISTED).map(quoted).collect();
    if members.len() > LISTED {
        names.push(format!("{} more", members.len() - LISTED));
    }
    let first = members[0];
    let why = format!("`extends` goes in a cycle: {} -> {}", names.join(" -> "), names[0]);
    let at = first.extends.as_ref().unwrap_or(&first.name).at;
    first.locate(at, TemplateError::new(TemplateErrorKind::Cycle, why))
}
