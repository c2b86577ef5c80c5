//! Where the templates of a set came from, so that they can be read again.

use alloc::collections::BTreeSet;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_128;

use super::folder::{check_deleted, template_files};
use super::source::Source;
use super::{Template, TemplateError};

/// One call that has added to a set.
pub enum LoadStep<S> {
    Files(Arc<LoadedFiles>),
    Bytes(Arc<Source>),
    Inserted(Template<S>),
}

impl<S> Clone for LoadStep<S> {
    fn clone(&self) -> Self {
        match self {
            Self::Files(files) => Self::Files(Arc::clone(files)),
            Self::Bytes(source) => Self::Bytes(Arc::clone(source)),
            Self::Inserted(template) => Self::Inserted(template.clone()),
        }
    }
}

/// The files that one call has read.
#[derive(PartialEq)]
pub struct LoadedFiles {
    /// The folder whose files they are, if the call named one.
    pub folder: Option<PathBuf>,
    pub paths: Vec<PathBuf>,
    /// The hash of each file's text.
    hashes: Vec<u128>,
}

impl LoadedFiles {
    pub fn read(
        folder: Option<PathBuf>,
        paths: Vec<PathBuf>,
    ) -> Result<(Self, Vec<Source>), TemplateError> {
        let sources = paths.iter().map(|path| Source::open(path)).collect::<Result<Vec<_>, _>>()?;
        let hashes = sources.iter().map(|source| xxh3_128(source.text.as_bytes())).collect();
        Ok((Self { folder, paths, hashes }, sources))
    }

    /// Reads the same files, or those that the folder has now.
    pub fn read_again(&self) -> Result<(Self, Vec<Source>), TemplateError> {
        let Some(folder) = &self.folder else { return Self::read(None, self.paths.clone()) };
        let paths = template_files(folder)?;
        let present: BTreeSet<_> = paths.iter().collect();
        let mut gone = self.paths.iter().filter(|path| !present.contains(path));
        gone.try_for_each(|path| check_deleted(path))?;
        Self::read(Some(folder.clone()), paths)
    }
}
