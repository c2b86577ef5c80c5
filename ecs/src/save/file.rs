//! Writing a file all at once.

use std::format;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The most bytes of a file's name that go into the temporary file's name, which must not be too
/// long either.
const NAME_KEPT: usize = 64;
/// More symbolic links in a row than an operating system follows.
const MAX_LINKS: usize = 64;

/// Writes a file so that a crash or a power cut leaves either its old contents or its new ones.
///
/// The bytes go to a temporary file in the same folder, named `NAME.*.tmp`, which is flushed to the
/// disk and then renamed. A killed process may leave the temporary file behind. A symbolic link is
/// followed, even if its target is yet to be made, and the old file's permissions are kept.
///
/// # Errors
///
/// The operating system's error, with the path in the message, or an error for a file that is
/// read-only or isn't a regular file.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    replace(path, contents.as_ref()).map_err(|error| {
        io::Error::new(error.kind(), format!("can't write {}: {error}", path.display()))
    })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let permissions = check_replaceable(path)?;
    let path = follow_links(path)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // `tempfile_in` would let only the owner read a new file, whatever the umask.
    let mut temporary = tempfile::Builder::new()
        .prefix(&format!("{}.", &name[..name.floor_char_boundary(NAME_KEPT)]))
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    let file = temporary.as_file_mut();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    file.write_all(contents)?;
    file.sync_all()?;
    temporary.into_temp_path().persist(&path)?;
    // Syncing the folder makes the rename durable. Not every system can do so, and the file is
    // whole either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The permissions of the file at `path`, if there is one, or an error if the file must not be
/// replaced. A rename checks only the folder's permissions, and would also replace a device or a
/// pipe.
fn check_replaceable(path: &Path) -> io::Result<Option<Permissions>> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        old => old?,
    };
    if !old.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
    }
    if old.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    // The file may be writable for other users only.
    match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
        _ => Ok(Some(old.permissions())),
    }
}

/// Where a chain of symbolic links ends. `canonicalize` needs a file to be there.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links go in a cycle"))
}
