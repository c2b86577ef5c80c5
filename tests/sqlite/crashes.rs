//! The test runs itself as a child, and kills that in the middle of a save.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use ecs::prelude::*;
use ecs::sqlite::Database;
use serde::{Deserialize, Serialize, Serializer};

use super::game::{File, Outcome};

const CHILD: &str = "ECS_TEST_DATABASE_TO_SAVE";

#[derive(Component, Serialize, Deserialize)]
struct Page(#[serde(serialize_with = "stall_if_empty")] String);
#[derive(Schema)]
#[schema(components(Page))]
struct Book;

/// Only a row is written in the readable form, so this stalls within the transaction.
fn stall_if_empty<S: Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
    if text.is_empty() && to.is_human_readable() {
        println!("stalled");
        // Should the parent die first, this ends.
        std::io::stdin().read_line(&mut String::new()).unwrap();
        std::process::exit(1);
    }
    to.serialize_str(text)
}

#[test]
fn a_killed_process_leaves_the_previous_save_whole() -> Outcome {
    if let Some(path) = std::env::var_os(CHILD) {
        let mut database = Database::<Book>::open(path)?;
        let mut world = database.load()?;
        // More than SQLite's cache holds, so that it must write to the file before it commits.
        world.query::<&mut Page>().for_each(|page| page.0 = "b".repeat(50_000));
        world.spawn(Page(String::new()));
        database.save(&world)?;
        unreachable!("it stalls");
    }
    let (file, mut world) = (File::new(), World::<Book>::new());
    world.spawn_batch((0..100).map(|n| Page(format!("page {n}"))));
    Database::open(&file.path)?.save(&world)?;
    let before = std::fs::read(&file.path)?;

    let mut child = Command::new(std::env::current_exe()?)
        .args(["crashes::", "--nocapture"])
        .env(CHILD, &file.path)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let has_stalled = lines.any(|line| line.unwrap().ends_with("stalled"));
    child.kill()?;
    child.wait()?;
    assert!(has_stalled && std::fs::read(&file.path)? != before);

    assert_eq!(Database::<Book>::open(&file.path)?.load()?.checksum()?, world.checksum()?);
    assert_eq!(file.select("PRAGMA integrity_check"), "ok");
    Ok(())
}
