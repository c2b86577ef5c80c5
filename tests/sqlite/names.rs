//! Names that mean something to SQL, and more of them than one `SELECT` can have.

use ecs::prelude::*;
use ecs::sqlite::Database;
use serde::{Deserialize, Serialize};

use super::game::{File, Outcome, saved_pair};

#[derive(Component, Default, Serialize, Deserialize)]
#[component(name = "order")]
struct Keywords {
    order: u8,
    entity: u8,
    enabled: u8,
    rowid: u8,
    #[serde(rename = "ORDER")]
    loud: u8,
    #[serde(rename = "a\"); DROP TABLE entity; --\0")]
    odd: u8,
}

macro_rules! named {
    ($($type:ident $name:literal)*) => {
        $(#[derive(Component, Serialize, Deserialize)]
        #[component(name = $name)]
        struct $type(u8);)*
    };
}

named! { A "Entity" B "ORDER" C "sqlite_master" D "ecs_meta" E "entity_view" F "x\" y'" G "excluded" H "old" I "slug" }

#[derive(Resource, Default, Serialize, Deserialize)]
#[resource(name = "Order")]
struct Turn {
    id: u8,
}

#[derive(Schema)]
#[schema(components(Keywords, A, B, C, D, E, F, G, H, I), resources(Turn))]
struct Clashes;

#[test]
fn keywords_and_clashing_names_work() -> Outcome {
    let (file, mut world) = (File::new(), World::<Clashes>::new());
    let mut database = Database::open(&file.path)?;
    let all =
        |n| (A(n), B(n + 1), C(n + 2), D(n + 3), E(n + 4), F(n + 5), G(n + 6), H(n + 7), I(n + 8));
    let [kept, gone] = [0, 10].map(|n| world.spawn((all(n), Keywords::default())));
    database.save(&world)?;
    world.insert(
        kept,
        (all(20), Keywords { order: 1, entity: 2, enabled: 3, rowid: 4, loud: 5, odd: 6 }),
    )?;
    world.despawn(gone)?;
    world.resource_mut::<Turn>().id = 9;
    database.save(&world)?;

    assert_eq!(Database::<Clashes>::open(&file.path)?.load()?.checksum()?, world.checksum()?);
    assert_eq!(file.select("SELECT \"order\", entity_2, ORDER_2 FROM \"order\""), "1|2|5");
    assert_eq!(
        file.select(
            "SELECT group_concat(table_name, ' ') FROM (SELECT * FROM ecs_member ORDER BY rowid)"
        ),
        "order Entity_2 ORDER_2 _sqlite_master _ecs_meta _entity_view x\" y' excluded old slug Order_3"
    );
    assert_eq!(file.select("SELECT order_order, slug_value FROM entity_view"), "1|28");
    Ok(())
}

#[test]
fn a_slug_is_only_ever_data() -> Outcome {
    let (_file, mut database, world, [ada, bob]) = saved_pair();
    for slug in ["'; DROP TABLE entity; --", "\"", "%", "BOB", "007", "鎧", "a\0b", ""] {
        database.save_with_slugs(&world, &[(ada, slug)])?;
        assert_eq!((database.entity(slug)?, database.entity("bob")?), (ada, bob));
    }
    Ok(())
}

#[derive(Component, Serialize, Deserialize)]
struct Tag<const N: u8>;

macro_rules! tags {
    ($($n:literal)*) => {
        #[derive(Schema)]
        #[schema(components($(Tag<$n>),*))]
        struct Many;
    };
}

tags! {
    10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41
    42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73
}

#[test]
fn too_many_components_for_one_join_get_a_second_view() -> Outcome {
    let (file, mut world) = (File::new(), World::<Many>::new());
    world.spawn((Tag::<72>, Tag::<73>));
    Database::open(&file.path)?.save(&world)?;
    assert_eq!(file.select("SELECT id, \"Tag<10>\", \"Tag<72>\" FROM entity_view"), "1||1");
    assert_eq!(file.select("SELECT * FROM entity_view_2"), "1||0|0v1|1");
    Ok(())
}

/// To serde, a tuple struct of `N` bytes.
#[derive(Component)]
struct Wide<const N: usize>(Vec<u8>);

impl<const N: usize> Serialize for Wide<N> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeTupleStruct;
        let mut fields = to.serialize_tuple_struct("Wide", N)?;
        self.0.iter().try_for_each(|byte| fields.serialize_field(byte))?;
        fields.end()
    }
}

impl<'de, const N: usize> Deserialize<'de> for Wide<N> {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_tuple_struct("Wide", N, Self(Vec::new()))
    }
}

impl<'de, const N: usize> serde::de::Visitor<'de> for Wide<N> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{N} bytes")
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| fields.next_element().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

#[test]
fn too_many_fields_get_a_second_view_or_one_column() -> Outcome {
    #[derive(Schema)]
    #[schema(components(Wide<100>, Wide<1990>, Wide<2500>))]
    struct Broad;

    let (file, mut world) = (File::new(), World::<Broad>::new());
    world.spawn((
        Wide::<100>(vec![1; 100]),
        Wide::<1990>(vec![2; 1990]),
        Wide::<2500>(vec![3; 2500]),
    ));
    let mut database = Database::open(&file.path)?;
    database.save(&world)?;
    assert_eq!(database.load()?.checksum()?, world.checksum()?);
    assert_eq!(file.select("SELECT \"Wide<100>__99\" FROM entity_view"), "1");
    let second =
        "SELECT \"Wide<1990>__1989\", json_array_length(\"Wide<2500>_value\") FROM entity_view_2";
    assert_eq!(file.select(second), "2|2500");
    Ok(())
}

#[derive(Component, Serialize, Deserialize)]
struct Old {
    id: u8,
}
#[derive(Schema)]
#[schema(components(Old))]
struct Shadowing;

/// The rows have the ids 1, 2 and 3.
fn saved_olds(file: &File) -> (Database<Shadowing>, World<Shadowing>, [Entity; 3]) {
    let (mut database, mut world) = (Database::open(&file.path).unwrap(), World::new());
    let entities = [1, 7, 8].map(|id| world.spawn(Old { id }));
    database.save(&world).unwrap();
    (database, world, entities)
}

#[test]
fn a_component_is_not_taken_for_the_deleted_row_in_the_trigger() -> Outcome {
    let file = File::new();
    let (mut database, mut world, [_, second, _]) = saved_olds(&file);
    world.despawn(second)?;
    database.save(&world)?;
    assert_eq!(file.select("SELECT entity, id FROM Old"), "1|1\n3|8");
    Ok(())
}

#[test]
fn a_trigger_that_takes_it_so_is_mended_on_opening() -> Outcome {
    let file = File::new();
    saved_olds(&file);
    file.edit(
        "DROP TRIGGER ecs_delete;
         CREATE TRIGGER ecs_delete AFTER DELETE ON entity BEGIN
           DELETE FROM \"Old\" WHERE entity = old.id;\nEND;
         UPDATE Old SET id = 9 WHERE entity = 1;
         DELETE FROM entity WHERE id = 2;",
    );
    assert_eq!(file.select("SELECT entity FROM Old"), "1\n2\n3");
    assert_eq!(Database::<Shadowing>::open(&file.path)?.load()?.len(), 2);
    file.edit("UPDATE Old SET id = 1 WHERE entity = 1; DELETE FROM entity WHERE id = 3");
    assert_eq!(file.select("SELECT entity, id FROM Old"), "1|1");
    Ok(())
}
