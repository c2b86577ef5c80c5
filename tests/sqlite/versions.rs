//! A database outlives the code that wrote it.

use ecs::prelude::*;
use ecs::save::Unknown;
use ecs::sqlite::{Database, DatabaseErrorKind as Kind, FORMAT};
use ecs::template::InstanceOf;
use serde::{Deserialize, Serialize};

use super::game::*;

/// The world of `format_1.sql`, short of its template.
fn sample() -> Result<World<Game>, ecs::Error> {
    let mut world = World::<Game>::new();
    let gone = world.spawn(Ghost);
    let resist = vec![Element::Fire, Element::Acid { strength: 2 }];
    let ada = world.try_spawn((
        Position { x: 0.1, y: f32::NAN },
        Armour { rating: 7, resist },
        Polished,
        Serial(9),
    ))?;
    let bob = world.spawn((Off(Position { x: -0.0, y: f32::INFINITY }), Foe(ada)));
    world.link::<ChildOf>(bob, ada)?;
    world.despawn(gone)?;
    world.resource_mut::<Score>().0 = 12;
    world.timers::<Hit>().repeat(Delay::ticks(2), Hit(3))?;
    Ok(world)
}

/// Never change the dump: every release must open it.
#[test]
fn the_first_format_opens() -> Outcome {
    let file = File::new();
    file.edit(include_str!("format_1.sql"));
    let mut database = file.open();
    let mut world = database.load()?;
    assert_same(&world, &sample()?);
    assert!(world.has::<Polished>(database.entity("ada")?));
    let suit = database.spawn("suit", &mut world)?;
    assert_eq!(world.view::<Related<InstanceOf, &Armour>>().get(suit).unwrap().rating, 3);
    database.save(&world)?;
    assert_same(&file.open().load()?, &world);
    Ok(())
}

#[test]
fn opening_a_database_that_fits_writes_nothing() -> Outcome {
    let (file, ..) = saved_pair();
    let before = std::fs::read(&file.path)?;
    file.open().load()?;
    assert!(std::fs::read(&file.path)? == before);
    Ok(())
}

#[test]
fn a_newer_format_is_refused() {
    let (file, ..) = saved_pair();
    file.edit(&format!("UPDATE ecs_meta SET value = {FORMAT} + 1 WHERE key = 'format'"));
    assert_eq!(Database::<Game>::open(&file.path).unwrap_err().kind(), Kind::Newer);
}

#[derive(Component, Serialize, Deserialize)]
#[component(name = "Health", toggle)]
struct First {
    points: u8,
    most: u8,
}
#[derive(Component, Serialize, Deserialize)]
#[component(name = "Health", sparse, toggle)]
struct Reordered {
    most: u8,
    points: u8,
}
#[derive(Component, Serialize, Deserialize)]
#[component(name = "Health")]
struct Changed {
    points: f32,
    most: u8,
}
#[derive(Component, Serialize, Deserialize)]
#[component(name = "Health", version = 2)]
struct Unmigrated(f32);
#[derive(Component, Serialize, Deserialize)]
#[component(name = "Health", toggle, version = 2, from(First))]
struct Second {
    share: f32,
}

impl From<First> for Second {
    fn from(old: First) -> Self {
        Self { share: f32::from(old.points) / f32::from(old.most) }
    }
}

macro_rules! schemas {
    ($($name:ident($($component:ty),*))*) => {
        $(#[derive(Schema)]
        #[schema(components($($component),*))]
        struct $name;)*
    };
}

schemas! {
    Original(First) Grown(Ghost, Armour, Reordered) Reshaped(Changed) Stranded(Unmigrated)
    Migrated(Second) Shrunk(Armour)
}

fn original() -> (File, Database<Original>, Entity) {
    let (file, mut world) = (File::new(), World::<Original>::new());
    let ada = world.spawn(First { points: 1, most: 4 });
    world.spawn(Off(First { points: 2, most: 4 }));
    let mut database = Database::open(&file.path).unwrap();
    database.save(&world).unwrap();
    file.edit("INSERT INTO entity (slug, template) VALUES ('fit', 1); INSERT INTO Health VALUES (3, 4, 4, 1, 1)");
    (file, database, ada)
}

#[test]
fn reordering_adding_and_changing_a_layout_need_nothing() -> Outcome {
    let (file, mut old, ada) = original();
    let world = Database::<Grown>::open(&file.path)?.load()?;
    assert_eq!(world.get::<Reordered>(ada).map(|it| (it.points, it.most)), Some((1, 4)));
    assert_eq!(file.select("SELECT count(*) FROM entity_view WHERE Ghost IS NULL"), "3");
    assert_eq!(old.load()?.len(), 2);
    Ok(())
}

#[test]
fn older_rows_are_migrated_and_then_too_new_for_the_old_program() -> Outcome {
    let (file, mut old, ada) = original();
    let world = Database::<Migrated>::open(&file.path)?.load()?;
    assert_eq!(world.get::<Second>(ada).unwrap().share, 0.25);
    assert_eq!(file.select("SELECT * FROM Health"), "1|0.25|1|0\n2|0.5|0|0\n3|1.0|1|1");
    assert_eq!(file.select("SELECT Health_share FROM entity_view WHERE id = 1"), "0.25");
    for error in [old.load().unwrap_err(), Database::<Original>::open(&file.path).unwrap_err()] {
        assert_eq!((error.kind(), error.table()), (Kind::Newer, Some("Health")));
    }
    Ok(())
}

#[test]
fn a_refused_upgrade_names_the_member_and_changes_nothing() -> Outcome {
    let (file, ..) = original();
    file.edit("UPDATE Health SET most = 'lots' WHERE entity = 2");
    let before = std::fs::read(&file.path)?;
    let reshaped = Database::<Reshaped>::open(&file.path).unwrap_err();
    assert!(
        reshaped
            .to_string()
            .contains("(points INTEGER, most INTEGER) and is now (points REAL, most INTEGER)")
    );
    for (error, kind) in [
        (reshaped, Kind::ChangedShape),
        (Database::<Stranded>::open(&file.path).unwrap_err(), Kind::ChangedShape),
        (Database::<Shrunk>::open(&file.path).unwrap_err(), Kind::UnknownMember),
        (Database::<Migrated>::open(&file.path).unwrap_err(), Kind::BadRow),
    ] {
        assert_eq!((error.kind(), error.table()), (kind, Some("Health")), "{error}");
        assert!(error.to_string().matches("`Health`").count() > 1, "{error}");
    }
    assert!(std::fs::read(&file.path)? == before);
    Ok(())
}

#[test]
fn unknown_members_are_dropped_on_request() -> Outcome {
    let file = File::new();
    file.open().save(&sample()?)?;
    let world = Database::<Shrunk>::open_with(&file.path, Unknown::Drop)?.load()?;
    assert_eq!((world.len(), world.view::<&Armour>().count()), (2, 1));
    assert_eq!(
        file.select("SELECT name FROM ecs_member UNION SELECT name FROM ecs_queue"),
        "Armour"
    );
    Ok(())
}

#[test]
fn a_table_can_be_renamed_with_its_member() -> Outcome {
    #[derive(Component, Serialize, Deserialize)]
    #[component(toggle)]
    struct Life {
        points: u8,
        most: u8,
    }
    schemas! { Renamed(Life) }

    let (file, _, ada) = original();
    file.edit("ALTER TABLE Health RENAME TO Life");
    let error = Database::<Renamed>::open(&file.path).unwrap_err();
    assert_eq!((error.kind(), error.table()), (Kind::ChangedShape, Some("Health")));
    file.edit("UPDATE ecs_member SET name = 'Life', table_name = 'Life' WHERE name = 'Health'");
    assert_eq!(Database::<Renamed>::open(&file.path)?.load()?.get::<Life>(ada).unwrap().most, 4);
    Ok(())
}

#[test]
fn a_name_that_two_members_answer_to_is_never_dropped() {
    mod one {
        #[derive(ecs::Component, serde::Serialize, serde::Deserialize)]
        pub struct Health;
    }
    #[derive(Component, Serialize, Deserialize)]
    struct Health;
    schemas! { Namesakes(one::Health, Health) }

    let (file, ..) = original();
    let error = Database::<Namesakes>::open_with(&file.path, Unknown::Drop).unwrap_err();
    assert!(error.to_string().contains("could be"), "{error}");
    assert_eq!(file.select("SELECT count(*) FROM Health"), "3");
}

#[test]
fn the_rows_of_members_that_became_transient_stay_until_a_save() -> Outcome {
    #[derive(Component)]
    #[component(transient)]
    struct Foe;
    #[derive(Relation)]
    #[relation(transient)]
    struct ChildOf;
    #[derive(Resource, Default)]
    #[resource(transient)]
    struct Score;
    #[derive(Event)]
    #[event(transient)]
    struct Hit;
    #[derive(Schema)]
    #[schema(components(Position, Armour, Polished, Ghost, Serial, Foe))]
    #[schema(resources(Score), relations(ChildOf), events(Hit))]
    struct Forgetful;

    let file = File::new();
    file.open().save(&sample()?)?;
    let world = Database::<Forgetful>::open(&file.path)?.load()?;
    assert_eq!((world.len(), world.view::<&Foe>().count()), (2, 0));
    assert_same(&file.open().load()?, &sample()?);

    let mut database = Database::<Forgetful>::open(&file.path)?;
    file.edit("DELETE FROM entity WHERE id IN (SELECT entity FROM Foe)");
    assert_eq!(file.select("SELECT entity FROM Foe UNION SELECT source FROM ChildOf"), "");
    let mut world = database.load()?;
    world.clear();
    world.spawn(Foe);
    database.save(&world)?;
    assert_eq!(database.load()?.len(), 1);
    let world = file.open().load()?;
    assert_eq!((world.len(), world.resource::<super::game::Score>().0), (1, 0));
    Ok(())
}

#[test]
fn a_table_is_altered_in_place_and_keeps_its_index() -> Outcome {
    #[derive(Component, Serialize, Deserialize)]
    #[component(toggle, was = "Health")]
    struct Life {
        #[serde(default = "three")]
        regrowth: u8,
        #[serde(alias = "points")]
        now: u8,
    }
    fn three() -> u8 {
        3
    }
    schemas! { Altered(Life) }

    let (file, ..) = original();
    file.edit("CREATE INDEX weakest ON Health (points)");
    let error = Database::<Altered>::open(&file.path).unwrap_err();
    assert_eq!((error.kind(), error.column()), (Kind::ChangedShape, Some("most")));
    Database::<Altered>::open_with(&file.path, Unknown::Drop)?;
    assert_eq!(
        file.select("SELECT entity, now, regrowth, enabled, shared FROM Life INDEXED BY weakest"),
        "1|1|3|1|0\n2|2|3|0|0\n3|4|3|1|1"
    );
    assert_eq!(file.select("SELECT name, table_name FROM ecs_member"), "Life|Life");
    file.edit("DELETE FROM entity WHERE id = 1");
    assert_eq!(file.select("SELECT count(Life_now) FROM entity_view"), "2");

    let before = std::fs::read(&file.path)?;
    Database::<Altered>::open_with(&file.path, Unknown::Drop)?.load()?;
    assert!(std::fs::read(&file.path)? == before);
    Ok(())
}
