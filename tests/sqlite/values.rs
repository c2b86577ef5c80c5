//! Each kind of field, at its extremes.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::num::NonZeroU8;

use ecs::prelude::*;
use ecs::sqlite::{Database, DatabaseErrorKind};
use serde::{Deserialize, Serialize};

use super::game::{Element, File, Outcome, place};

#[derive(Component, Serialize, Deserialize)]
struct Numbers {
    single: f32,
    double: f64,
    big: u64,
    wide: i128,
    nested: Vec<(f64, u64)>,
}
#[derive(Component, Serialize, Deserialize)]
struct Texts {
    plain: String,
    among_json: Label,
    maybe: Option<String>,
}
#[derive(Serialize, Deserialize)]
struct Label(#[serde(with = "bytes_when_compact")] String);
#[derive(Component, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Assorted {
    #[serde(alias = "aLit", alias = "on")]
    is_lit: bool,
    #[serde(skip)]
    _cache: u8,
    count: NonZeroU8,
    address: Ipv4Addr,
    element: Element,
    #[serde(alias = "master")]
    owner: Option<Entity>,
    next: Option<Box<Assorted>>,
    nothing: (),
}
#[derive(Component, Serialize, Deserialize)]
struct Place(glam::Vec3);
#[derive(Component, Serialize, Deserialize)]
enum Mood {
    Calm,
    Angry(u8),
}
#[derive(Component, Serialize, Deserialize)]
struct Awkward(Option<Option<u8>>, BTreeMap<(u8, u8), u8>);

#[derive(Schema)]
#[schema(components(Numbers, Texts, Assorted, Place, Mood, Awkward))]
struct Zoo;

/// As an id does that is text only for people.
mod bytes_when_compact {
    use serde::de::{Deserializer, Error, Visitor};

    pub fn serialize<S: serde::Serializer>(text: &str, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.serialize_str(text)
        } else {
            to.serialize_bytes(text.as_bytes())
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        if from.is_human_readable() {
            from.deserialize_any(Text)
        } else {
            from.deserialize_bytes(Text)
        }
    }

    struct Text;

    impl Visitor<'_> for Text {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("text")
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<String, E> {
            Ok(text.into())
        }

        fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<String, E> {
            String::from_utf8(bytes.into()).map_err(E::custom)
        }
    }
}

#[track_caller]
fn round_trip(world: &World<Zoo>) -> File {
    let file = File::new();
    Database::open(&file.path).unwrap().save(world).unwrap();
    let loaded = Database::<Zoo>::open(&file.path).unwrap().load().unwrap();
    assert_eq!(loaded.to_scene().unwrap().entities, world.to_scene().unwrap().entities);
    file
}

#[test]
fn numbers_come_back_bit_for_bit() {
    let mut world = World::<Zoo>::new();
    let mut add = |single, double, big, wide| {
        world.spawn(Numbers { single, double, big, wide, nested: vec![(double, big)] });
    };
    add(f32::NAN, f64::NAN, u64::MAX, i128::MIN);
    add(f32::INFINITY, f64::NEG_INFINITY, 1 << 63, i64::MIN.into());
    add(-0.0, -0.0, (1 << 63) - 1, i128::MAX);
    add(f32::MAX, f64::MAX, 0, 0);
    add(7.038531e-26, 5e-324, 0, 0);
    add(16_777_216.0, 9_223_372_036_854_775_808.0, 0, 0);
    for bits in (1..2000_u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15)) {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        if !single.is_nan() && !double.is_nan() {
            add(single, double, bits, bits.into());
        }
    }
    assert_eq!(
        round_trip(&world).select("SELECT single, double, big, typeof(big) FROM Numbers LIMIT 3"),
        "NaN|NaN|18446744073709551615|blob\ninf|-inf|9223372036854775808|blob\n-0.0|-0.0|9223372036854775807|integer"
    );
}

#[test]
fn text_is_never_taken_for_something_else() {
    let mut world = World::<Zoo>::new();
    for text in
        ["", " ", "007", "1e5", "null", "true", "NaN", "[", "\"a\"", "a\0b", "'; --", "鎧\r\n"]
    {
        let among_json = Label(text.into());
        world.spawn(Texts { plain: text.into(), among_json, maybe: Some(text.into()) });
    }
    world.spawn(Texts { plain: "a".into(), among_json: Label("b".into()), maybe: None });
    let file = round_trip(&world);
    assert_eq!(file.select("SELECT plain, among_json FROM Texts WHERE maybe IS NULL"), "a|b");
}

#[test]
fn columns_follow_serde_rather_than_the_declaration() {
    let mut world = World::<Zoo>::new();
    let assorted = |owner, next| Assorted {
        is_lit: true,
        _cache: 0,
        count: NonZeroU8::MAX,
        address: Ipv4Addr::LOCALHOST,
        element: Element::Fire,
        owner,
        next,
        nothing: (),
    };
    let first = world.spawn((assorted(None, None), Place(glam::vec3(1.0, 2.0, 3.0)), Mood::Calm));
    world.spawn((assorted(Some(first), Some(Box::new(assorted(None, None)))), Mood::Angry(2)));
    let file = round_trip(&world);
    assert_eq!(
        file.select(
            "SELECT group_concat(name || ' ' || type, ', ') FROM pragma_table_info('Assorted')"
        ),
        "entity INTEGER, isLit BOOLEAN, count INTEGER, address TEXT, element JSON TEXT, owner JSON TEXT, \
         next JSON TEXT, nothing JSON TEXT, enabled BOOLEAN, shared BOOLEAN"
    );
    assert_eq!(
        file.select("SELECT address, element, owner FROM Assorted"),
        "127.0.0.1|Fire|\n127.0.0.1|Fire|0v1"
    );
    assert_eq!(file.select("SELECT _0, _1, _2 FROM Place"), "1.0|2.0|3.0");
    assert_eq!(file.select("SELECT value FROM Mood"), "Calm\n{\"Angry\":2}");

    file.edit("UPDATE Place SET _1 = NULL");
    let error = Database::<Zoo>::open(&file.path).unwrap().load().unwrap_err();
    assert_eq!(place(&error), (Some("Place"), Some(1), Some("_1")));
}

#[test]
fn what_json_would_lose_is_refused_by_name() -> Outcome {
    let (mut database, mut world) = (Database::<Zoo>::open(":memory:")?, World::new());
    world.spawn(Awkward(Some(None), [].into()));
    let error = database.save(&world).unwrap_err();
    assert_eq!((error.kind(), error.table()), (DatabaseErrorKind::Unsaveable, Some("Awkward")));
    assert!(database.load()?.is_empty());
    Ok(())
}

#[test]
fn a_compound_key_is_a_string_in_its_column() {
    let mut world = World::new();
    world.spawn(Awkward(None, [((1, 2), 3)].into()));
    assert_eq!(round_trip(&world).select("SELECT _1 FROM Awkward"), r#"{"[1,2]":3}"#);
}
