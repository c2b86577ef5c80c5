use ecs::sqlite::{Database, DatabaseError, DatabaseErrorKind as Kind};

use super::game::*;

fn error_after(edit: &str) -> DatabaseError {
    let (file, mut database, mut world, _) = saved_pair();
    let before = world.clone();
    file.edit(edit);
    let error = database.load_into(&mut world).expect_err(edit);
    assert_same(&world, &before);
    error
}

#[test]
fn a_bad_cell_is_named_by_table_row_and_column() {
    for (table, column, cell, says) in [
        ("Armour", "rating", "'high'", "invalid type: string \"high\", expected u8"),
        ("Armour", "rating", "300", "invalid value: integer `300`, expected u8"),
        ("Armour", "rating", "1.5", "invalid type: floating point `1.5`, expected u8"),
        ("Armour", "rating", "NULL", "missing field `rating`"),
        ("Armour", "rating", "CAST('1,\"resist\":[]' AS BLOB)", "expected INTEGER, found a blob"),
        ("Armour", "resist", "'[\"Ice\"]'", "unknown variant `Ice`, expected `Fire` or `Acid`"),
        ("Armour", "resist", "'[{\"Acid\": {}}]'", "missing field `strength`"),
        ("Armour", "resist", "'[], \"rating\": 1'", "trailing characters at line 1 column 3"),
        ("Armour", "resist", "CAST(x'ff' AS TEXT)", "the text isn't UTF-8"),
        ("Armour", "resist", "printf('%.100000c', '[')", "at line 1 column 100000"),
        ("Armour", "enabled", "0", "it can't be disabled"),
        ("Armour", "shared", "1", "only a template can share a component"),
        ("Position", "enabled", "2", "expected 0 or 1"),
        ("Position", "y", "1e300", "out of range for an `f32`"),
        ("entity", "handle", "'bob'", "a handle such as `3v1`"),
        ("entity", "handle", "'0v9'", "leave it NULL to get a new one"),
        ("entity", "template", "'maybe'", "expected 0 or 1"),
        ("entity", "position", "'last'", "it can't hold this Text value"),
    ] {
        let error = error_after(&format!("UPDATE {table} SET {column} = {cell} WHERE rowid = 2"));
        let message = error.to_string();
        assert_eq!(
            (error.kind(), place(&error)),
            (Kind::BadRow, (Some(table), Some(2), Some(column))),
            "{message}"
        );
        assert!(
            message.starts_with(&format!("table `{table}`, row 2, column `{column}`: ")),
            "{message}"
        );
        assert!(message.ends_with(says), "{message}");
    }
}

#[test]
fn rules_keys_and_links_are_checked() {
    let link = |rows: &str| {
        format!(
            "INSERT INTO entity (id, template) VALUES (3, 0), (4, 1); INSERT INTO ChildOf (source, target) VALUES {rows}"
        )
    };
    for (edit, kind, table, row, says) in [
        (
            "INSERT INTO Ghost (entity) VALUES (2)",
            Kind::Refused,
            "Ghost",
            2,
            "in `bob`: entity 1v1 would have `Ghost` with",
        ),
        (
            "INSERT INTO Polished (entity) VALUES (2); DELETE FROM Armour",
            Kind::Refused,
            "Polished",
            2,
            "which it requires",
        ),
        (
            "INSERT INTO Serial (entity, value) VALUES (1, 7), (2, 7)",
            Kind::Refused,
            "Serial",
            2,
            "that is a key",
        ),
        (
            "INSERT INTO Ghost (entity) VALUES (9)",
            Kind::BadRow,
            "Ghost",
            9,
            "the id 9 doesn't exist",
        ),
        (&link("(1, 9)"), Kind::BadRow, "ChildOf", 1, "the id 9 doesn't exist"),
        (&link("(4, 1)"), Kind::BadRow, "ChildOf", 1, "is a template"),
        (&link("(1, 2), (3, 3)"), Kind::Refused, "ChildOf", 2, "cycle"),
        (&link("(1, 2), (1, 3)"), Kind::Refused, "ChildOf", 2, "one more than `ChildOf` allows"),
    ] {
        let error = error_after(edit);
        assert_eq!(
            (error.kind(), error.table(), error.row()),
            (kind, Some(table), Some(row)),
            "{error}"
        );
        assert!(error.to_string().contains(says), "{error}");
        assert_eq!(error.refusal().is_some(), kind == Kind::Refused);
    }
}

#[test]
fn a_spawn_by_slug_checks_the_rules_too() {
    let (file, mut database, mut world, _) = saved_pair();
    file.edit("INSERT INTO Ghost (entity) VALUES (2)");
    let error = database.spawn("bob", &mut world).unwrap_err();
    assert!(matches!(error.refusal(), Some(ecs::Error::Excludes { .. })));
    assert_eq!((place(&error), world.len()), ((Some("Ghost"), Some(2), None), 2));
}

#[test]
fn damage_to_the_layout_is_refused() {
    for (edit, kind) in [
        ("ALTER TABLE Armour ADD COLUMN colour", Kind::ChangedShape),
        ("ALTER TABLE Armour RENAME COLUMN rating TO grade", Kind::ChangedShape),
        ("DROP TABLE ecs_queue; CREATE VIEW ecs_queue AS SELECT 1", Kind::Corrupt),
        ("UPDATE ecs_meta SET value = '{' WHERE key = 'outline'", Kind::Corrupt),
        (
            "UPDATE ecs_meta SET value = '{\"slots\": 4000000000}' WHERE key = 'outline'",
            Kind::Refused,
        ),
        ("UPDATE entity SET handle = '4000000000v1' WHERE id = 1", Kind::Refused),
        ("UPDATE entity SET handle = '100000v1' WHERE id = 1", Kind::Refused),
        ("INSERT INTO entity (id, handle) VALUES (4000000000, '4000000000v1')", Kind::Refused),
    ] {
        assert_eq!(error_after(edit).kind(), kind, "{edit}");
    }
}

#[test]
fn a_file_that_is_no_whole_database_says_so_and_is_left_alone() -> Outcome {
    let (file, ..) = saved_pair();
    let whole = std::fs::read(&file.path)?;
    let foreign = File::new();
    foreign.edit("CREATE TABLE entity (name)");
    for (bytes, kind) in [
        (&whole[..whole.len() / 2], Kind::Corrupt),
        (&b"some notes\n".repeat(99), Kind::NotADatabase),
        (&std::fs::read(&foreign.path)?, Kind::NotADatabase),
    ] {
        std::fs::write(&file.path, bytes)?;
        let error = Database::<Game>::open(&file.path).and_then(|mut it| it.load()).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert_eq!(std::fs::read(&file.path)?, bytes);
    }
    assert_eq!(Database::<Game>::open("").unwrap_err().to_string(), "the path is empty");
    Ok(())
}

#[test]
fn a_refusal_finds_its_table_whatever_the_member_is_called() -> Outcome {
    use ecs::prelude::*;

    #[derive(Component, serde::Serialize, serde::Deserialize)]
    #[component(name = "shine", requires(Armour))]
    struct Gleam;
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    #[component(name = "Gleam")]
    struct Decoy;
    #[derive(Component, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
    #[component(key)]
    struct Badge<const N: u8>(u8);
    #[derive(Relation)]
    #[relation(name = "inside", acyclic)]
    struct Within;
    #[derive(Schema)]
    #[schema(components(Armour, Gleam, Decoy, Badge<1>, Badge<2>), relations(Within))]
    struct Renamed;

    for (rows, table) in [
        ("Gleam (entity) VALUES (2); INSERT INTO shine (entity) VALUES (2)", "shine"),
        ("\"Badge<2>\" (entity, value) VALUES (1, 7), (2, 7)", "Badge<2>"),
        ("inside (source, target) VALUES (1, 2), (3, 3)", "inside"),
        ("inside (source, target) VALUES (1, 2), (1, 3)", "inside"),
    ] {
        let file = File::new();
        let mut database = Database::<Renamed>::open(&file.path)?;
        file.edit(&format!("INSERT INTO entity (id) VALUES (1), (2), (3); INSERT INTO {rows}"));
        let error = database.load().unwrap_err();
        assert_eq!((error.table(), error.row()), (Some(table), Some(2)), "{error}");
    }
    Ok(())
}

#[test]
fn a_table_that_is_gone_is_refused_until_it_is_given_up() -> Outcome {
    for edit in ["DROP TABLE Armour", "ALTER TABLE Armour RENAME TO Plate"] {
        let (file, mut database, world, [ada, _]) = saved_pair();
        file.edit(edit);
        let before = std::fs::read(&file.path)?;
        for error in [
            database.load().unwrap_err(),
            database.save(&world).unwrap_err(),
            Database::<Game>::open(&file.path).unwrap_err(),
            Database::<Game>::open_with(&file.path, ecs::save::Unknown::Drop).unwrap_err(),
        ] {
            assert_eq!((error.kind(), error.table()), (Kind::ChangedShape, Some("Armour")));
        }
        assert!(std::fs::read(&file.path)? == before);

        let message = database.load().unwrap_err().to_string();
        file.edit(message.rsplit('`').nth(1).expect("it ends with a statement"));
        let loaded = database.load()?;
        assert!(loaded.has::<Position>(ada) && !loaded.has::<Armour>(ada));
    }
    Ok(())
}
