//! Cells as a spreadsheet exports them: all text, with `TRUE`, and with nothing for `NULL`.

use ecs::prelude::*;
use ecs::sqlite::Database;
use serde::{Deserialize, Serialize};

use super::game::*;

#[derive(Component, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Wand {
    charged: bool,
    cursed: Option<bool>,
    uses: Option<u8>,
    reach: Option<f32>,
    rune: Option<char>,
    element: Option<Element>,
    owner: Option<Entity>,
    motto: Option<String>,
    #[serde(default)]
    spells: Vec<u8>,
}
#[derive(Schema)]
#[schema(components(Wand))]
struct Shop;

#[test]
fn an_empty_cell_is_null_unless_its_field_takes_empty_text() -> Outcome {
    let file = File::new();
    let mut database = Database::<Shop>::open(&file.path)?;
    file.edit(
        "INSERT INTO entity (slug) VALUES ('bare'), ('oak');
         INSERT INTO Wand VALUES (1, 'False', '', '', '', '', '', '', '', '', '', '');
         INSERT INTO Wand VALUES (2, 'TRUE', 'FALSE', '3', '1.5', '', 'Fire', '', 'lux', '', 'TRUE', 'FALSE');",
    );
    let world = database.load()?;
    let [bare, oak] = ["bare", "oak"].map(|it| world.get::<Wand>(database.entity(it).unwrap()));
    assert_eq!(*bare.unwrap(), Wand { motto: Some(String::new()), ..Wand::default() });
    let expected = Wand {
        charged: true,
        cursed: Some(false),
        uses: Some(3),
        reach: Some(1.5),
        element: Some(Element::Fire),
        motto: Some("lux".into()),
        ..Wand::default()
    };
    assert_eq!(*oak.unwrap(), expected);

    file.edit("UPDATE Wand SET charged = '' WHERE entity = 2");
    let error = database.load().unwrap_err();
    assert_eq!(place(&error), (Some("Wand"), Some(2), Some("charged")));
    assert!(error.to_string().ends_with("missing field `charged`"), "{error}");
    Ok(())
}

const ROWS: &str = "INSERT INTO entity VALUES
        (11, '', 'FALSE', '', ''), (12, '', '', '', ''), (13, 'vest', 'TRUE', '', '');
    INSERT INTO Armour VALUES (11, '1', '', 'TRUE', 'FALSE'), (13, '3', '', '', 'True');
    INSERT INTO ChildOf VALUES (11, 12, '');";

#[test]
fn entities_and_links_need_no_slug_handle_or_position() -> Outcome {
    let (file, mut database, ..) = saved_pair();
    file.edit(ROWS);
    file.edit("UPDATE entity SET handle = '' WHERE id = 12");
    let world = database.load()?;
    assert_eq!((world.len(), world.links::<ChildOf>().len()), (4, 1));
    assert_eq!(database.templates()?.iter().map(|it| it.name()).collect::<Vec<_>>(), ["vest"]);
    database.save(&world)?;
    assert_same(&file.open().load()?, &world);

    database.overwrite(&World::new())?;
    assert_eq!(file.select("SELECT slug, Armour_rating FROM entity_view"), "vest|3");
    Ok(())
}

#[test]
fn a_database_of_the_first_release_takes_such_rows_once_it_is_saved() -> Outcome {
    let file = File::new();
    file.edit(include_str!("format_1.sql"));
    let before = std::fs::read(&file.path)?;
    let mut database = file.open();
    let world = database.load()?;
    assert!(std::fs::read(&file.path)? == before);
    database.save(&world)?;
    file.edit(ROWS);
    assert_eq!(database.load()?.len(), world.len() + 2);
    Ok(())
}
