//! Composing the templates of one load, each after those that it extends or contains.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::HashMap;

use super::compose::compose;
use super::definition::{NO_PARENT, ParsedChild, ParsedTemplate, SpannedName};
use super::error::{KnownNames, shown};
use super::{Template, TemplateError, TemplateErrorKind, Templates};
use crate::raw::Schema;

/// How many members of a cycle its error lists.
const LISTED: usize = 20;

/// A mention of one template in the definition of another.
#[derive(Clone, Copy)]
struct Dependency<'a> {
    name: &'a SpannedName<'a>,
    /// Whether the template is a base of the definition's root, and not a part of a child.
    is_base: bool,
}

fn dependencies<'a>(definition: &'a ParsedTemplate<'a>) -> Vec<Dependency<'a>> {
    let mut all = Vec::new();
    for (nth, entity) in definition.root.with_descendants().into_iter().enumerate() {
        all.extend(entity.extends.iter().map(|name| Dependency { name, is_base: nth == 0 }));
        all.extend(entity.children().filter_map(|child| match child {
            ParsedChild::ByName(name) => Some(Dependency { name, is_base: false }),
            ParsedChild::InPlace(_) => None,
        }));
    }
    all
}

/// A definition that waits for the last of its `dependencies`.
struct WaitingTemplate<'a> {
    position: usize,
    dependencies: Vec<Dependency<'a>>,
}

/// Gives a template for each definition. The bytes that the templates inherit are subtracted from
/// `allowance`.
pub fn resolve<S: Schema>(
    definitions: &[ParsedTemplate<'_>],
    earlier: &Templates<S>,
    allowance: &mut usize,
) -> Result<Vec<Template<S>>, TemplateError> {
    let positions = positions(definitions, earlier)?;
    let mut done: Vec<Option<Template<S>>> = vec![None; definitions.len()];
    let mut is_reached = vec![false; definitions.len()];
    let wait = |position| {
        let dependencies = dependencies(&definitions[position]).into_iter().rev().collect();
        WaitingTemplate { position, dependencies }
    };
    for first in 0..definitions.len() {
        if core::mem::replace(&mut is_reached[first], true) {
            continue;
        }
        // This doesn't recurse, since a chain of templates can be as long as the file.
        let mut chain = vec![wait(first)];
        while let Some(last) = chain.last_mut() {
            let definition = &definitions[last.position];
            let Some(&Dependency { name, .. }) = last.dependencies.last() else {
                let find = |name: &str| match positions.get(name) {
                    Some(&position) => done[position].as_ref(),
                    None => earlier.find(name),
                };
                let is_taken = |name: &str| positions.contains_key(name) || earlier.contains(name);
                done[last.position] = Some(compose(definition, &find, &is_taken, allowance)?);
                chain.pop();
                continue;
            };
            match positions.get(&*name.text) {
                Some(&next) if !core::mem::replace(&mut is_reached[next], true) => {
                    chain.push(wait(next))
                }
                Some(&next) if done[next].is_none() => {
                    let start = chain.iter().position(|it| it.position == next);
                    return Err(cycle(definitions, &chain[start.expect("it is waiting")..]));
                }
                None if !earlier.contains(&name.text) => {
                    let known = positions.keys().copied().chain(earlier.iter().map(Template::name));
                    return Err(unknown_template(definition, name, known));
                }
                _ => drop(last.dependencies.pop()),
            }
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

fn unknown_template<'a>(
    definition: &ParsedTemplate<'_>,
    wanted: &SpannedName<'_>,
    known: impl Iterator<Item = &'a str>,
) -> TemplateError {
    let is_base = definition.root.extends.iter().any(|base| core::ptr::eq(base.at, wanted.at));
    let error = match &*wanted.text {
        // RON takes these words for names when they have no quotes.
        word @ ("None" | "null") if is_base && wanted.at.starts_with(word) => {
            let why = format_args!("there is no template `{word}`; {NO_PARENT}");
            TemplateError::new(TemplateErrorKind::UnknownTemplate, why).in_field("extends")
        }
        name => {
            let mut others = KnownNames::default();
            known.filter(|&other| other != definition.name.text).for_each(|it| others.push(it));
            TemplateError::unknown_template(name, others)
        }
    };
    definition.locate(wanted.at, error)
}

/// The error for a cycle in which each member waits for the next, and the last member waits for the
/// first.
fn cycle(definitions: &[ParsedTemplate<'_>], members: &[WaitingTemplate<'_>]) -> TemplateError {
    let quoted =
        |it: &WaitingTemplate<'_>| format!("`{}`", shown(&definitions[it.position].name.text));
    let mut names: Vec<String> = members.iter().take(LISTED).map(quoted).collect();
    if members.len() > LISTED {
        names.push(format!("{} more", members.len() - LISTED));
    }
    let steps: Vec<_> = members.iter().flat_map(|member| member.dependencies.last()).collect();
    let is_by_extends = steps.iter().all(|step| step.is_base);
    let fault =
        if is_by_extends { "`extends` goes in a cycle" } else { "the template contains itself" };
    let why = format!("{fault}: {} -> {}", names.join(" -> "), names[0]);
    let error = TemplateError::new(TemplateErrorKind::Cycle, why);
    definitions[members[0].position].locate(steps[0].name.at, error)
}
