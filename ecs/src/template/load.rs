//! Adding the templates of files to a set.

use alloc::vec::Vec;
use std::path::Path;

use super::definition::definitions;
use super::resolve::resolve;
use super::source::Source;
use super::{TemplateError, Templates};
use crate::raw::Schema;

impl<S: Schema> Templates<S> {
    /// Adds the templates of some `.json` and `.ron` files. A template can extend one in any of
    /// these files, or one that the set has already.
    ///
    /// # Errors
    ///
    /// The first mistake, with its file and line.
    pub fn load_files(
        &mut self,
        paths: impl IntoIterator<Item: AsRef<Path>>,
    ) -> Result<(), TemplateError> {
        let sources = paths.into_iter().map(|path| Source::open(path.as_ref()));
        self.load(&sources.collect::<Result<Vec<_>, _>>()?)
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
        self.load(&[Source::new(file_name, contents.as_ref())?])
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
