//! Writing a file all at once.

use std::format;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The most bytes of a file's name that go into its temporary file's, which must be legal too.
const NAME_KEPT: usize = 64;
/// More links in a row than a system follows.
const MAX_LINKS: usize = 64;

/// Writes a file so that a crash or a power cut leaves either its old contents or its new ones.
///
/// The bytes go to a temporary file beside it, named `NAME.*.tmp`, which is flushed to the disk
/// and then renamed. A killed process may leave that file behind. A symbolic link is followed,
/// even if its target is yet to be made, and the old file's permissions are kept.
///
/// # Errors
///
/// The system's, with the path in the message, or one for a file that is read-only or isn't a
/// regular one.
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
    // `tempfile_in` would let only its owner read a new file, whatever the umask.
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
    // This makes the rename last. Not every system can, and the file is whole either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The permissions of the file at `path`, if there is one. A rename asks only the folder for
/// permission, and would also put a file in the place of a device or a pipe.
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
    // It may be writable for other users only.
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
