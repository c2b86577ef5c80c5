//! Templates by name.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use hashbrown::HashMap;

use super::error::KnownNames;
use super::origin::{LoadStep, LoadedFiles};
use super::{Template, TemplateError, TemplateErrorKind, TemplateParts};
use crate::raw::Schema;
use crate::save::Record;

/// Each template has a copy of what it inherits. The copies may take this many bytes in all.
const INHERITED: usize = 16 << 20;
/// The copies may take this many more bytes for each byte that the set was given.
const INHERITED_PER_BYTE: usize = 128;

/// A set of templates for the schema `S`. See [the module](super) for an example.
///
/// A call that fails changes nothing. To give systems the set, keep the set in an `external`
/// resource, which is in no save and outlasts a rollback.
pub struct Templates<S> {
    /// Each template, with the name of its file if it came from one.
    list: Vec<(Template<S>, Option<String>)>,
    by_name: HashMap<Box<str>, usize>,
    names: KnownNames,
    /// How many more bytes the set's templates may inherit.
    pub(super) allowance: usize,
    /// The calls that made the set, which a reload repeats.
    pub(super) steps: Vec<LoadStep<S>>,
}

impl<S: Schema> Templates<S> {
    /// Adds a template from what [`Template::own`] and [`Template::shared`] are to give.
    ///
    /// # Errors
    ///
    /// [`TemplateErrorKind::Duplicate`] or [`TemplateErrorKind::Rule`].
    pub fn add(
        &mut self,
        name: &str,
        own: Record<S>,
        shared: Record<S>,
    ) -> Result<&Template<S>, TemplateError> {
        self.insert(Template::from_parts(
            name,
            TemplateParts { own, shared, ..Default::default() },
        )?)?;
        self.get(name)
    }
}

impl<S> Templates<S> {
    /// A set with no templates.
    pub fn new() -> Self {
        let (list, by_name, names, steps) = Default::default();
        Self { list, by_name, names, allowance: INHERITED, steps }
    }

    /// The template with this name. Keep a clone of the template to spawn with no further search.
    ///
    /// # Errors
    ///
    /// [`TemplateErrorKind::UnknownTemplate`], which suggests the nearest name when the error is
    /// shown. Until then, a miss costs the same in a set of any size.
    pub fn get(&self, name: &str) -> Result<&Template<S>, TemplateError> {
        self.find(name).ok_or_else(|| TemplateError::unknown_template(name, self.names.clone()))
    }

    /// Whether a template has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Adds a template, such as one of another set, under its own name.
    ///
    /// # Errors
    ///
    /// [`TemplateErrorKind::Duplicate`], or [`TemplateErrorKind::UnknownEntity`] for a child's
    /// template that refers to entities above it.
    pub fn insert(&mut self, template: Template<S>) -> Result<(), TemplateError> {
        self.check_vacant(template.name()).map_err(|error| error.in_template(template.name()))?;
        if template.0.extent.reach > 0 {
            let why = "it refers to an entity above its root, so it can only be a child";
            let error = TemplateError::new(TemplateErrorKind::UnknownEntity, why);
            return Err(error.in_template(template.name()));
        }
        self.allowance = self.allowance_with(template.parts().size());
        self.steps.push(LoadStep::Inserted(template.clone()));
        self.push(template, None);
        Ok(())
    }

    /// The templates, in the order in which they were written or added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Template<S>> {
        self.list.iter().map(|(template, _)| template)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Template<S>> {
        Some(&self.list[*self.by_name.get(name)?].0)
    }

    pub(super) fn loaded_files(&self) -> impl Iterator<Item = &LoadedFiles> {
        self.steps.iter().filter_map(|step| match step {
            LoadStep::Files(files) => Some(&**files),
            LoadStep::Bytes(_) | LoadStep::Inserted(_) => None,
        })
    }

    pub(super) fn check_vacant(&self, name: &str) -> Result<(), TemplateError> {
        let Some(&taken) = self.by_name.get(name) else { return Ok(()) };
        let place = self.list[taken].1.as_deref().unwrap_or("the set");
        let why = format_args!("there is a template of this name already, in {place}");
        Err(TemplateError::new(TemplateErrorKind::Duplicate, why))
    }

    pub(super) fn allowance_with(&self, given: usize) -> usize {
        self.allowance.saturating_add(given.saturating_mul(INHERITED_PER_BYTE))
    }

    pub(super) fn push(&mut self, template: Template<S>, file: Option<String>) {
        self.by_name.insert(template.name().into(), self.list.len());
        self.names.push(template.name());
        self.list.push((template, file));
    }
}

impl<S> Default for Templates<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Clone for Templates<S> {
    fn clone(&self) -> Self {
        Self {
            list: self.list.clone(),
            by_name: self.by_name.clone(),
            names: self.names.clone(),
            allowance: self.allowance,
            steps: self.steps.clone(),
        }
    }
}

impl<S> fmt::Debug for Templates<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
