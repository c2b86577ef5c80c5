//! Paths, locks and failures of the file as a whole.

use std::process::Command;

use ecs::prelude::*;
use ecs::sqlite::{Database, DatabaseErrorKind as Kind};
use rusqlite::Connection;

use super::game::*;

/// The paths are relative, so the test runs itself as a child in a folder of its own.
#[test]
fn a_path_is_never_a_uri() -> Outcome {
    const CHILD: &str = "ECS_TEST_IS_IN_A_SCRATCH_FOLDER";
    if std::env::var_os(CHILD).is_none() {
        let folder = tempfile::tempdir()?;
        let output = Command::new(std::env::current_exe()?)
            .arg("files::a_path_is_never_a_uri")
            .env(CHILD, "1")
            .current_dir(&folder)
            .output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        assert!(folder.path().join("file:").is_file());
        return Ok(());
    }
    let mut world = World::<Game>::new();
    world.spawn(Ghost);
    for path in ["file:", "file::memory:", "file:a.db?mode=memory", "file:a.db", "b.db"] {
        Database::open(path)?.save(&world)?;
        assert!(std::fs::exists(path)?, "{path}");
        assert_same(&Database::open(path)?.load()?, &world);
    }
    let error = Database::<Game>::open("file:b.db?mode=ro").unwrap_err();
    assert!(error.to_string().contains("is a URI; give the path `b.db`"), "{error}");
    Ok(())
}

#[test]
fn a_failure_of_sqlite_names_the_file() {
    let (file, mut database, mut world, _) = saved_pair();
    let path = file.path.display();
    file.edit(
        "CREATE TRIGGER full BEFORE INSERT ON Ghost BEGIN SELECT raise(FAIL, 'no room'); END",
    );
    world.spawn(Ghost);
    for error in [database.save(&world).unwrap_err(), database.overwrite(&world).unwrap_err()] {
        assert_eq!(error.kind(), Kind::Sqlite);
        assert_eq!(error.to_string(), format!("can't write {path}: no room"));
    }

    std::fs::write(&file.path, "some notes\n".repeat(99)).unwrap();
    let error = database.load().unwrap_err();
    assert_eq!(error.to_string(), format!("can't read {path}: file is not a database"));
    let error = Database::<Game>::open(&file.path).unwrap_err();
    assert_eq!(error.to_string(), format!("can't open {path}: file is not a database"));
    let error = Database::<Game>::open(file.path.join("inside.db")).unwrap_err();
    assert!(error.to_string().contains(&path.to_string()), "{error}");
}

/// Were each row past SQLite's cache to wait for the reader, this would take hours.
#[test]
fn a_big_save_gives_up_on_a_reader_that_stays() -> Outcome {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Page(String);
    #[derive(Schema)]
    #[schema(components(Page))]
    struct Book;

    let (file, mut world) = (File::new(), World::<Book>::new());
    let mut database = Database::open(&file.path)?;
    world.spawn_batch((0..2000).map(|_| Page("a".repeat(2500))));
    let reader = Connection::open(&file.path)?;
    reader.execute_batch("BEGIN; SELECT count(*) FROM entity")?;
    let error = database.save(&world).unwrap_err();
    assert_eq!(error.kind(), Kind::Busy);
    assert!(error.to_string().starts_with(&format!("can't write {}", file.path.display())));
    drop(reader);
    database.save(&world)?;
    assert_eq!(file.select("SELECT count(*) FROM Page"), "2000");
    Ok(())
}
