//! `write_file`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use ecs::prelude::*;
use ecs::save::write_file;

use super::game::*;

fn files_in(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_process_killed_during_a_save_leaves_a_whole_one() {
    const TARGET: &str = "SAVE_UNTIL_KILLED";
    let mut world = World::<Game>::new();
    world.spawn(Name("x".repeat(1 << 20)));
    let save = world.to_bytes().unwrap();
    if let Some(path) = env::var_os(TARGET) {
        return (0..1000).for_each(|_| write_file(&path, &save).unwrap());
    }

    let previous = World::<Game>::new().to_bytes().unwrap();
    // A temporary file that is left shows that the kill came in the middle of a write.
    let was_interrupted = |_| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.save");
        write_file(&path, &previous).unwrap();
        let mut child = Command::new(env::current_exe().unwrap())
            .arg("a_process_killed_during_a_save")
            .env(TARGET, &path)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while files_in(folder.path()) == 1 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let left = fs::read(&path).unwrap();
        assert!(left == previous || left == save, "{} bytes were left", left.len());
        files_in(folder.path()) == 2
    };
    assert!((0..50).any(was_interrupted));
}

#[test]
fn a_path_that_cannot_be_written_is_named_and_nothing_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("inner");
    fs::create_dir(&inner).unwrap();
    let message = write_file(&inner, "new").unwrap_err().to_string();
    assert!(message.contains("inner: it is not a regular file"), "{message}");
    let message =
        write_file(inner.join("absent").join("game.save"), "new").unwrap_err().to_string();
    assert!(message.contains("game.save"), "{message}");
    assert_eq!((files_in(folder.path()), files_in(&inner)), (1, 0));
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_and_the_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    write_file(&link, "new").unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap() == b"new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[cfg(unix)]
fn a_chain_of_links_to_no_file_is_followed_and_a_cycle_is_refused() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("inner")).unwrap();
    for (target, link) in [("inner/next", "first"), ("../file", "inner/next"), ("ring", "ring")] {
        symlink(target, at(link)).unwrap();
    }
    write_file(at("first"), "new").unwrap();
    assert_eq!(fs::read(at("file")).unwrap(), b"new");
    assert!(write_file(at("ring"), "new").is_err());
    assert!(["first", "inner/next", "ring"].iter().all(|link| at(link).is_symlink()));
}

#[test]
fn a_read_only_file_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.save");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let error = write_file(&path, "new").unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::PermissionDenied);
    assert!(error.to_string().ends_with("game.save: it is read-only"), "{error}");
    assert_eq!((fs::read(&path).unwrap(), files_in(folder.path())), (b"old".into(), 1));
}

#[test]
fn a_new_file_can_have_the_longest_name_and_gets_the_usual_permissions() {
    let folder = tempfile::tempdir().unwrap();
    let [long, plain] = ["名".repeat(85), "plain".into()].map(|name| folder.path().join(name));
    write_file(&long, "new").and(fs::write(&plain, "")).unwrap();
    assert_eq!(fs::read(&long).unwrap(), b"new");
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(long), permissions(plain));
}
