use ecs::prelude::*;
use ecs::sqlite::DatabaseErrorKind as Kind;
use ecs::template::{InstanceOf, Templates};

use super::game::*;

fn parse(json: &str) -> Templates<Game> {
    let mut templates = Templates::new();
    templates.load_bytes("test.json", json).unwrap();
    templates
}

const SUITS: &str = r#"{
    "suit": { "shared": { "Armour": { "rating": 3 } }, "components": { "Position": { "x": 1, "y": 2 } } },
    "spare": { "extends": "suit", "disable": ["Position"] }
}"#;

#[test]
fn templates_come_back_and_are_no_part_of_the_world() -> Outcome {
    let (file, mut database, world, _) = saved_pair();
    let templates = parse(SUITS);
    database.save_templates(&templates)?;
    assert_same(&database.load()?, &world);
    database.overwrite(&World::new())?;
    assert!(file.open().templates()?.iter().eq(templates.iter()));
    assert_eq!(&database.template("spare")?, templates.get("spare")?);
    assert_eq!(database.record("spare")?.iter().map(|it| it.1).collect::<Vec<_>>(), [false, true]);
    Ok(())
}

#[test]
fn a_template_is_replaced_whole_but_never_replaces_an_entity() -> Outcome {
    let (_file, mut database, ..) = saved_pair();
    database.save_templates(&parse(SUITS))?;
    let newer = parse(r#"{ "suit": { "components": { "Armour": { "rating": 4 } } } }"#);
    database.save_templates(&newer)?;
    assert_eq!(&database.template("suit")?, newer.get("suit")?);

    let error = database.save_templates(&parse(r#"{ "new": {}, "ada": {} }"#)).unwrap_err();
    assert_eq!((error.kind(), database.templates()?.iter().len()), (Kind::DuplicateSlug, 2));
    assert_eq!(database.template("ada").unwrap_err().kind(), Kind::NoSuchSlug);
    assert_eq!(database.entity("suit").unwrap_err().to_string(), "`suit` is a template");
    Ok(())
}

#[test]
fn a_template_made_of_rows_spawns_instances_that_share_it() -> Outcome {
    let (file, mut database, mut world, _) = saved_pair();
    file.edit(
        "INSERT INTO entity (slug, template) VALUES ('vest', 1);
         INSERT INTO Armour (entity, rating, shared) VALUES (3, 6, 1);
         INSERT INTO Position (entity, x, y) VALUES (3, 1, 0);",
    );
    let vests = [database.spawn("vest", &mut world)?, database.spawn("vest", &mut world)?];
    database.save(&world)?;
    let world = file.open().load()?;
    let instances = world.view::<(Entity, &Position, Related<InstanceOf, &Armour>)>();
    assert!(
        instances
            .iter()
            .map(|(it, at, armour)| (it, at.x, armour.rating))
            .eq(vests.map(|it| (it, 1.0, 6)))
    );
    assert!(!world.has::<Armour>(vests[0]));
    Ok(())
}

#[test]
fn a_bad_template_names_its_row() {
    let (file, mut database, ..) = saved_pair();
    file.edit("INSERT INTO entity (template) VALUES (1); INSERT INTO Polished (entity) VALUES (3)");
    assert_eq!(place(&database.templates().unwrap_err()), (Some("entity"), Some(3), Some("slug")));
    file.edit("UPDATE entity SET slug = 'shine' WHERE id = 3");
    let error = database.template("shine").unwrap_err();
    assert_eq!((error.kind(), place(&error)), (Kind::Refused, (Some("Polished"), Some(3), None)));
    assert!(error.to_string().contains("requires `Armour`"), "{error}");
}
