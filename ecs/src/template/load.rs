//! Adding the templates of files to a set, and reading those files again.

use alloc::sync::Arc;
use alloc::vec::Vec;
use std::path::Path;

use super::definition::definitions;
use super::folder::template_files;
use super::origin::{LoadStep, LoadedFiles};
use super::resolve::resolve;
use super::source::Source;
use super::{TemplateError, Templates};
use crate::raw::Schema;

impl<S: Schema> Templates<S> {
    /// Adds the templates of some `.json` and `.ron` files. A template can extend or contain one in
    /// any of these files, or one that the set has already.
    ///
    /// # Errors
    ///
    /// The first mistake, with its file and line.
    pub fn load_files(
        &mut self,
        paths: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<(), TemplateError> {
        let paths = paths.into_iter().map(|path| path.as_ref().into()).collect();
        self.load_read(LoadedFiles::read(None, paths)?)
    }

    /// As [`load_files`](Self::load_files), for the `.json` and `.ron` files in a folder and in the
    /// folders within it, in the order of their names. It leaves out `*.schema.json`, and whatever
    /// has a name that starts with `.`, `#` or `~` or ends in `~`.
    ///
    /// # Errors
    ///
    /// As for `load_files`.
    pub fn load_folder(&mut self, folder: impl AsRef<Path>) -> Result<(), TemplateError> {
        let folder = folder.as_ref();
        self.load_read(LoadedFiles::read(Some(folder.into()), template_files(folder)?)?)
    }

    /// As [`load_files`](Self::load_files), for the contents of one file. The file's name gives the
    /// format, and is shown in errors.
    ///
    /// # Errors
    ///
    /// As for `load_files`.
    pub fn load_bytes(
        &mut self,
        file_name: &str,
        contents: impl AsRef<[u8]>,
    ) -> Result<(), TemplateError> {
        self.load_text(Arc::new(Source::new(file_name, contents.as_ref())?))
    }

    /// Reads the set's files and folders again, and returns whether any has changed. If one has,
    /// the set is made anew by the calls that made it, so what came from memory stays.
    ///
    /// No world changes. [`World::reload_templates`](crate::World::reload_templates) also updates
    /// the shared data.
    ///
    /// # Errors
    ///
    /// As for [`load_files`](Self::load_files). The set then stays as it was.
    pub fn reload(&mut self) -> Result<bool, TemplateError> {
        Ok(self.reloaded()?.map(|new| *self = new).is_some())
    }

    /// The set as its files are now, if any has changed.
    pub(super) fn reloaded(&self) -> Result<Option<Self>, TemplateError> {
        let read =
            self.loaded_files().map(LoadedFiles::read_again).collect::<Result<Vec<_>, _>>()?;
        if self.loaded_files().eq(read.iter().map(|(files, _)| files)) {
            return Ok(None);
        }
        let (mut new, mut read) = (Self::new(), read.into_iter());
        for step in &self.steps {
            match step {
                LoadStep::Files(_) => new.load_read(read.next().expect("they were read above"))?,
                LoadStep::Bytes(source) => new.load_text(Arc::clone(source))?,
                LoadStep::Inserted(template) => new.insert(template.clone())?,
            }
        }
        Ok(Some(new))
    }

    fn load_read(
        &mut self,
        (files, sources): (LoadedFiles, Vec<Source>),
    ) -> Result<(), TemplateError> {
        self.load(&sources).map(|()| self.steps.push(LoadStep::Files(Arc::new(files))))
    }

    fn load_text(&mut self, source: Arc<Source>) -> Result<(), TemplateError> {
        self.load(core::slice::from_ref(&source)).map(|()| self.steps.push(LoadStep::Bytes(source)))
    }

    fn load(&mut self, sources: &[Source]) -> Result<(), TemplateError> {
        let mut all = Vec::new();
        for source in sources {
            all.append(&mut definitions(source)?);
        }
        let mut allowance = self.allowance_with(sources.iter().map(|it| it.text.len()).sum());
        for (template, definition) in resolve(&all, self, &mut allowance)?.into_iter().zip(&all) {
            self.push(template, Some(definition.source.name.clone()));
        }
        self.allowance = allowance;
        Ok(())
    }
}
