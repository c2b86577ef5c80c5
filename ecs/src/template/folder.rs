//! Which files of a folder are templates.

use alloc::vec::Vec;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::source::has_ending;
use super::{TemplateError, TemplateErrorKind};

/// Whether a file or a folder is hidden, or is one that an editor keeps for itself.
pub fn is_hidden(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with(['.', '#', '~']) || name.ends_with('~')
}

pub fn is_template_file(name: &OsStr) -> bool {
    let text = name.to_string_lossy();
    let is_json = has_ending(&text, ".json") && !has_ending(&text, ".schema.json");
    (is_json || has_ending(&text, ".ron")) && !is_hidden(name)
}

pub fn file_error(path: &Path, why: impl core::fmt::Display) -> TemplateError {
    TemplateError::new(TemplateErrorKind::File, why).in_file(&path.to_string_lossy(), None)
}

/// The template files in a folder and in those within it, in the order of their names.
pub fn template_files(folder: &Path) -> Result<Vec<PathBuf>, TemplateError> {
    if !folder.metadata().map_err(|why| file_error(folder, why))?.is_dir() {
        return Err(file_error(folder, "it is no folder"));
    }
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry.file_name())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_template_file(entry.file_name()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => {
                // An editor's lock is a link to nothing, and its temporary files come and go.
                let (path, cause) = (error.path().unwrap_or(folder), error.io_error());
                let is_gone = cause.is_some_and(|it| it.kind() == std::io::ErrorKind::NotFound);
                if !is_gone || path == folder || path.file_name().is_some_and(is_template_file) {
                    return Err(
                        cause.map_or_else(|| file_error(path, &error), |it| file_error(path, it))
                    );
                }
            }
        }
    }
    Ok(files)
}

/// Fails if a file that has left its folder has a backup or a temporary copy there. Many editors
/// save by moving the old file away, and then writing the new one.
pub fn check_deleted(file: &Path) -> Result<(), TemplateError> {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return Ok(()) };
    if file.is_file() {
        return Err(file_error(file, "it was saved while its folder was being read"));
    }
    let (name, entries) =
        (name.to_string_lossy(), folder.read_dir().into_iter().flatten().flatten());
    let is_copy = |other: &OsStr| {
        let text = other.to_string_lossy();
        text.trim_start_matches(['.', '#', '~', '$']).starts_with(&*name)
            && !is_template_file(other)
    };
    let Some(copy) = entries.map(|entry| entry.file_name()).filter(|it| is_copy(it)).min() else {
        return Ok(());
    };
    let why = format_args!(
        "the file is gone but `{0}` is there, as in the middle of a save; \
         if the file is meant to go, delete `{0}` too",
        copy.display()
    );
    Err(file_error(file, why))
}
