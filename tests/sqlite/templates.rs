use ecs::prelude::*;
use ecs::sqlite::{Database, DatabaseErrorKind as Kind};
use ecs::template::{InstanceOf, Sharing, Templates};
use serde::{Deserialize, Serialize};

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

const BAND: &str = r#"{
    "vest": { "shared": { "Armour": { "rating": 2 } } },
    "scout": {
        "components": { "Foe": "pack/rat" },
        "children": {
            "ChildOf": [
                "vest",
                { "name": "pack", "children": { "ChildOf": [{ "name": "rat", "components": { "Foe": "root" } }] } },
                "vest"
            ],
            "Owes": [{ "name": "Bob's \"friend\"", "data": { "coins": 3, "witness": "pack" } }]
        },
        "links": { "Owes": ["pack"] }
    },
    "elder": { "extends": "scout", "components": { "Serial": 1 } }
}"#;

/// The names that the band's members have in a later version of the game.
mod later {
    use super::*;

    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    #[component(was = "Serial")]
    pub struct Number(pub u32);
    #[derive(Relation)]
    #[relation(acyclic, was = "ChildOf")]
    pub struct PartOf;
    #[derive(Relation, Default, Serialize, Deserialize)]
    #[relation(data, many_to_many, was = "Owes", version = 2, from(Owes))]
    pub struct Debt(pub u64, pub Option<Entity>);

    impl From<Owes> for Debt {
        fn from(old: Owes) -> Self {
            Self(100 * u64::from(old.coins), old.witness)
        }
    }

    #[derive(Schema)]
    #[schema(components(Armour, Number, Foe), relations(PartOf, Debt), include(Sharing))]
    pub struct Later;
}

#[derive(Relation, Default, Serialize, Deserialize)]
#[relation(data, many_to_many)]
pub struct Owes {
    coins: u32,
    witness: Option<Entity>,
}

#[derive(Schema)]
#[schema(components(Armour, Serial, Foe), relations(ChildOf, Owes), include(Sharing))]
struct Band;

fn band(json: &str) -> Templates<Band> {
    let mut templates = Templates::new();
    templates.load_bytes("band.json", json).unwrap();
    templates
}

fn saved_band() -> (File, Database<Band>) {
    let file = File::new();
    let mut database = Database::open(&file.path).unwrap();
    database.save_templates(&band(BAND)).unwrap();

    (file, database)
}

#[test]
fn templates_with_children_come_back() -> Outcome {
    let ((file, mut database), templates) = (saved_band(), band(BAND));
    let [mut world, mut expected] = [World::new(), World::new()];
    database.spawn("elder", &mut world)?;
    expected.spawn_template(templates.get("elder")?, ())?;
    assert_eq!((world.len(), world.checksum()?), (7, expected.checksum()?));

    database.overwrite(&world)?;
    let mut database = Database::<Band>::open(&file.path)?;
    assert_eq!(database.load()?.checksum()?, world.checksum()?);
    assert_eq!(Vec::from_iter(database.templates()?.iter()), Vec::from_iter(templates.iter()));
    assert_eq!(&database.template("scout")?, templates.get("scout")?);
    Ok(())
}

/// Never change the dump: every release must open it.
#[test]
fn the_format_with_children_opens() -> Outcome {
    let file = File::new();
    file.edit(include_str!("format_3.sql"));
    let stored = || Database::<Band>::open(&file.path)?.templates();
    assert_eq!(stored()?.iter().len(), band(BAND).iter().len());
    // A child in place keeps the slug that it was stored with, where a file now gives it another.
    file.edit("UPDATE entity SET slug = 'scout/pack:rat' WHERE slug = 'scout/rat'");
    assert_eq!(Vec::from_iter(stored()?.iter()), Vec::from_iter(band(BAND).iter()));
    Ok(())
}

#[test]
fn only_children_raise_the_format() -> Outcome {
    let (file, mut database, ..) = saved_pair();
    let format = || file.select("SELECT value FROM ecs_meta WHERE key = 'format'");
    database.save_templates(&parse(SUITS))?;
    assert_eq!(format(), "1");
    database.save_templates(&parse(r#"{ "box": { "children": { "ChildOf": [{}] } } }"#))?;
    assert_eq!(format(), "3");
    Ok(())
}

#[test]
fn a_child_in_place_goes_with_its_last_parent() -> Outcome {
    let (file, mut database) = saved_band();
    database.save_templates(&band(BAND))?;
    database.save_templates(&band(r#"{ "scout": {} }"#))?;
    assert_eq!(&database.template("elder")?, band(BAND).get("elder")?);
    file.edit("DELETE FROM entity WHERE slug = 'elder'");
    assert_eq!(database.templates()?.iter().len(), 2);
    database.save_templates(&Templates::new())?;
    assert_eq!(file.select("SELECT slug FROM entity ORDER BY id"), "vest\nscout");
    assert_eq!(file.select("SELECT count(*) FROM ecs_template_child"), "0");
    Ok(())
}

#[test]
fn a_save_that_would_break_a_stored_template_is_refused() -> Outcome {
    let (_file, mut database) = saved_band();
    let bag = r#""bag": { "children": { "ChildOf": [{ "name": "cat" }] } }"#;
    let witch =
        r#""witch": { "components": { "Foe": "bag/cat" }, "children": { "ChildOf": "bag" } }"#;
    database.save_templates(&band(&format!("{{ {bag}, {witch} }}")))?;
    let error = database.save_templates(&band(r#"{ "bag": {} }"#)).unwrap_err();
    assert!(error.to_string().contains("`bag` has no child named `cat`"), "{error}");
    assert_eq!(database.template("bag")?.parts().children.len(), 1);
    Ok(())
}

#[test]
fn a_bad_row_of_a_tree_is_named() {
    let (child, link) = (Some("ecs_template_child"), Some("ecs_template_link"));
    for (edit, table, column, why) in [
        (
            "UPDATE ecs_template_child SET child = template WHERE name = 'vest'",
            child,
            Some("child"),
            "contains itself",
        ),
        (
            "DELETE FROM entity WHERE slug = 'vest'",
            child,
            Some("child"),
            "no template has the id 1",
        ),
        (
            "UPDATE ecs_template_child SET relation = 'Childof'",
            child,
            Some("relation"),
            "did you mean",
        ),
        ("UPDATE ecs_template_link SET down = 'pack'", link, Some("down"), "a list of names"),
        ("UPDATE ecs_template_link SET up = -1", link, Some("up"), "can't hold"),
        ("UPDATE ecs_template_link SET data = '{'", link, Some("data"), "EOF"),
        ("UPDATE ecs_template_child SET name = NULL", Some("entity"), None, "has no child named"),
    ] {
        let (file, mut database) = saved_band();
        file.edit(edit);
        let error = database.templates().unwrap_err();
        assert_eq!((error.table(), error.column()), (table, column), "{error}");
        assert!(error.to_string().contains(why), "{error}");
    }
}

#[test]
fn a_deep_tree_comes_back() -> Outcome {
    let lines = (0..5_000)
        .map(|at| format!(r#""t{at}": {{ "children": {{ "ChildOf": "t{}" }} }},"#, at + 1));
    let templates = band(&format!(r#"{{ {} "t5000": {{}} }}"#, String::from_iter(lines)));
    let mut database = Database::open(":memory:")?;
    database.save_templates(&templates)?;
    assert_eq!(database.templates()?.get("t0")?, templates.get("t0")?);
    Ok(())
}

#[test]
fn stored_templates_load_by_earlier_names_and_versions() -> Outcome {
    use later::*;

    let (file, _) = saved_band();
    let (mut database, mut world) = (Database::<Later>::open(&file.path)?, World::new());
    assert_eq!(database.template("elder")?.component(), Some(Number(1)));
    let elder = database.spawn("elder", &mut world)?;
    let parts = Vec::from_iter(world.links::<PartOf>().sources(elder));
    let debts = world.links::<Debt>();
    let debt = debts.get(debts.sources(elder).next().unwrap(), elder).unwrap();
    assert_eq!((parts.len(), debt.0, debt.1), (3, 300, Some(parts[1])));
    Ok(())
}
