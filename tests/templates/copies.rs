//! How an instance gets its values: each from its `Deserialize`, and never boxed.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use ecs::Error;
use ecs::prelude::*;
use ecs::template::Templates;
use serde::{Deserialize, Deserializer, Serialize};

use crate::allocator::{allocations, leaked};

thread_local! {
    static DECODED: Cell<u32> = const { Cell::new(0) };
    static IS_FAILING: Cell<bool> = const { Cell::new(false) };
}

fn count() -> u32 {
    DECODED.replace(DECODED.get() + 1)
}

fn counting<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    count();
    String::deserialize(from)
}

fn fickle<'de, D: Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
    if IS_FAILING.get() { Err(serde::de::Error::custom("no")) } else { u8::deserialize(from) }
}

fn brittle<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    if IS_FAILING.get() {
        std::panic::resume_unwind(Box::new(()));
    }
    String::deserialize(from)
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Place {
    x: f32,
    y: f32,
}
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Unique(u64);
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(track, toggle)]
struct Lit(u8);
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(sparse, requires(Place))]
struct Rare(u8);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Text(#[serde(deserialize_with = "counting")] String);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Inbox {
    #[serde(skip)]
    letters: Arc<Mutex<Vec<u8>>>,
}
#[derive(Component, Clone, Serialize, Deserialize)]
struct Office {
    inbox: Inbox,
}
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Serial {
    kind: u8,
    #[serde(skip, default = "count")]
    number: u32,
}
#[derive(Component, Serialize, Deserialize)]
struct Fickle(#[serde(deserialize_with = "fickle")] u8);
#[derive(Component, Serialize, Deserialize)]
struct Brittle(#[serde(deserialize_with = "brittle")] String);
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Crate {
    serial: Serial,
}
#[derive(Component, Serialize, Deserialize)]
struct Marked;
#[derive(Component, Serialize, Deserialize)]
struct Flagged;
/// It has more numbers than a value that goes straight to its row may have.
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Wide([[u8; 11]; 3]);

#[derive(Component, Serialize, Deserialize)]
struct Doubled(#[serde(deserialize_with = "doubled")] u32);

fn doubled<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
    u32::deserialize(from).map(|value| value * 2)
}

/// It has a part of every kind.
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Medley {
    numbers: (i8, i16, i32, i64, u16, f64, char, bool),
    nested: Vec<Option<Vec<String>>>,
    by_name: std::collections::BTreeMap<String, Shape>,
    owner: Entity,
}
#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Line(u8),
    Square(u8, u8),
    Ring { radius: f32 },
    Huge(u128),
}

#[derive(Schema)]
#[schema(components(
    Marked, Place, Unique, Flagged, Lit, Rare, Text, Inbox, Office, Serial, Crate, Fickle, Brittle,
    Wide, Doubled, Medley
))]
struct Yard;

fn load(components: &str) -> ecs::template::Template<Yard> {
    let mut set = Templates::new();
    set.load_bytes("a.ron", format!("{{ t: (components: {{ {components} }}) }}")).unwrap();
    set.get("t").unwrap().clone()
}

#[test]
fn a_spawn_allocates_as_a_bundle_does_and_gives_the_same_world() {
    let template = load("Place: (x: 1, y: 2), Unique: (300), Lit: (4), Rare: (5)");
    let bundle = |x, lit| (Place { x, y: 2.0 }, Unique(300), Lit(lit), Rare(5));
    let [mut by_template, mut in_code] = [(); 2].map(|()| World::<Yard>::new());
    let mut from_template = |rounds| {
        allocations(|| {
            (0..rounds).for_each(|_| {
                by_template.spawn_template(&template, ()).unwrap();
                by_template.spawn_template(&template, (Place { x: 9.0, y: 2.0 }, Lit(9))).unwrap();
                by_template.spawn_template(&template, (None::<Place>, Some(Lit(7)))).unwrap();
            })
        })
    };
    let mut from_bundle = |rounds| {
        allocations(|| {
            (0..rounds).for_each(|_| {
                for (x, lit) in [(1.0, 4), (9.0, 9), (1.0, 7)] {
                    in_code.spawn(bundle(x, lit));
                }
            })
        })
    };
    assert_eq!([2, 500].map(&mut from_template)[1], [2, 500].map(&mut from_bundle)[1]);
    assert_eq!(by_template.checksum(), in_code.checksum());
}

#[test]
fn each_value_finds_its_column_among_markers_and_the_columns_of_a_bundle() {
    let (place, wide) = (Place { x: 1.0, y: 2.0 }, || Wide([[7; 11]; 3]));
    let texts = ["Marked: ()", "Place: (x: 1, y: 2)", "Unique: (3)", "Flagged: ()", "Fickle: (4)"]
        .map(String::from);
    let wide_text = format!("Wide: {}", ron::to_string(&wide()).unwrap());
    let texts = [&texts[..], &[wide_text]].concat();
    for in_template in 0..64 {
        let is_own = |nth: usize| in_template >> nth & 1 != 0;
        let own = Vec::from_iter((0..6).filter(|&nth| is_own(nth)).map(|nth| &*texts[nth]));
        let template = load(&own.join(", "));
        let bundle = |has: &dyn Fn(usize) -> bool| {
            let first =
                (has(0).then_some(Marked), has(1).then_some(place), has(2).then_some(Unique(3)));
            (first, has(3).then_some(Flagged), has(4).then_some(Fickle(4)), has(5).then(wide))
        };
        let [mut by_template, mut in_code] = [(); 2].map(|()| World::<Yard>::new());
        // Past the first block of rows.
        for _ in 0..70 {
            by_template.spawn_template(&template, ()).unwrap();
            by_template.spawn_template(&template, bundle(&|nth| !is_own(nth))).unwrap();
            in_code.spawn(bundle(&is_own));
            in_code.spawn(bundle(&|_| true));
        }
        assert_eq!(by_template.checksum(), in_code.checksum(), "{own:?}");
    }
}

#[test]
fn a_rule_is_checked_for_each_kind_of_bundle() {
    let (template, mut world) = (load("Unique: (1)"), World::<Yard>::new());
    for _ in 0..2 {
        let place = Place { x: 0.0, y: 0.0 };
        world.spawn_template(&template, (Rare(1), Some(place))).unwrap();
        let refused = world.spawn_template(&template, (Rare(1), None::<Place>));
        assert!(matches!(refused, Err(Error::Requires { .. })));
    }
}

#[test]
fn deserialize_runs_once_for_each_later_instance() {
    let (template, mut world) = (load(r#"Text: ("hi")"#), World::<Yard>::new());
    world.spawn_template(&template, ()).unwrap();
    let before = DECODED.get();
    let second = world.spawn_template(&template, ()).unwrap();
    assert_eq!((DECODED.get(), &*world.get::<Text>(second).unwrap().0), (before + 1, "hi"));
}

#[test]
fn a_value_with_every_kind_of_part_is_the_same_in_every_instance() {
    for last in ["Ring(radius: 0.5)", "Huge(340282366920938463463374607431768211455)"] {
        let text = format!(
            r#"(numbers: (-1, -2, -3, -4, 5, -0.25, 'é', true), nested: [None, Some([]), Some(["a", ""])],
            by_name: {{ "a": Dot, "b": Line(1), "c": Square(2, 3), "d": {last} }}, owner: "self")"#
        );
        let (template, mut world) = (load(&format!("Medley: {text}")), World::<Yard>::new());
        for _ in 0..3 {
            let owner = world.spawn_template(&template, ()).unwrap();
            let expected = Medley { owner, ..template.component().unwrap() };
            assert_eq!(
                (&*world.get::<Medley>(owner).unwrap(), expected.by_name.len()),
                (&expected, 4)
            );
        }
    }
}

#[test]
fn a_value_that_is_not_written_as_it_was_read_is_the_one_that_the_template_shows() {
    let (template, mut world) = (load("Doubled: (1)"), World::<Yard>::new());
    let entity = world.spawn_template(&template, ()).unwrap();
    assert_eq!(world.get::<Doubled>(entity).unwrap().0, template.component::<Doubled>().unwrap().0);
}

#[test]
fn what_serde_skips_is_made_anew_for_each_instance() {
    let (template, mut world) = (
        load("Inbox: (), Office: (inbox: ()), Serial: (kind: 1), Crate: (serial: (kind: 2))"),
        World::<Yard>::new(),
    );
    let [one, other] = [(); 2].map(|()| world.spawn_template(&template, ()).unwrap());
    world.get::<Inbox>(one).unwrap().letters.lock().unwrap().push(1);
    assert!(world.get::<Inbox>(other).unwrap().letters.lock().unwrap().is_empty());
    world.get::<Office>(one).unwrap().inbox.letters.lock().unwrap().push(1);
    assert!(world.get::<Office>(other).unwrap().inbox.letters.lock().unwrap().is_empty());
    assert_ne!(
        world.get::<Serial>(one).unwrap().number,
        world.get::<Serial>(other).unwrap().number
    );
    let nested = |entity| world.get::<Crate>(entity).unwrap().serial.number;
    assert_ne!(nested(one), nested(other));
}

#[test]
fn a_value_that_fails_or_panics_leaves_no_entity_and_leaks_nothing() {
    let (fickle, brittle) =
        (load(r#"Text: ("a"), Fickle: (1)"#), load(r#"Text: ("a"), Lit: (1), Brittle: ("b")"#));
    let mut world = World::<Yard>::new();
    let spawn_brittle = |world: &mut World<Yard>| world.spawn_template(&brittle, Text("c".into()));
    world.spawn_template(&fickle, ()).and(spawn_brittle(&mut world)).unwrap();
    let before = world.to_bytes().unwrap();
    IS_FAILING.set(true);
    let mut fail = || {
        assert!(matches!(world.spawn_template(&fickle, ()), Err(Error::Save(_))));
        assert!(catch_unwind(AssertUnwindSafe(|| spawn_brittle(&mut world))).is_err());
    };
    // The first round may cache an edge between tables.
    fail();
    let bytes = leaked(fail);
    IS_FAILING.set(false);
    assert_eq!((world.to_bytes().unwrap(), bytes), (before, 0));
}
