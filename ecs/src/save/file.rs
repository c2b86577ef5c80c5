//! Writing a file all at once.

use core::sync::atomic::{AtomicUsize, Ordering};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{format, process};

/// Writes a file so that a crash or a power cut leaves either its old contents or its new ones.
///
/// The bytes go to a temporary file beside it, named `NAME.*.tmp`, which is flushed to the disk
/// and then renamed. A killed process may leave that file behind. A symbolic link is followed, and
/// the old file's permissions are kept.
///
/// # Errors
///
/// The system's, with the path in the message, or one for a path that isn't a regular file's.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    replace(&fs::canonicalize(path).unwrap_or_else(|_| path.into()), contents.as_ref()).map_err(
        |error| io::Error::new(error.kind(), format!("can't write {}: {error}", path.display())),
    )
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path);
    // The rename would put a file in the place of a device or a pipe.
    if old.as_ref().is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
    }
    let (mut file, temporary) = create_beside(path)?;
    let permissions = old.map(|old| old.permissions());
    let written = (permissions.map_or(Ok(()), |old| file.set_permissions(old)))
        .and_then(|()| file.write_all(contents))
        .and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&temporary);
    })?;
    // This makes the rename last. Not every system can, and the file is whole either way.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let _ = File::open(folder.unwrap_or(Path::new("."))).and_then(|folder| folder.sync_all());
    Ok(())
}

fn create_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    static CREATED: AtomicUsize = AtomicUsize::new(0);
    loop {
        let number = CREATED.fetch_add(1, Ordering::Relaxed);
        let mut name = path.as_os_str().to_os_string();
        name.push(format!(".{}-{number}.tmp", process::id()));
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((created?, name.into())),
        }
    }
}
