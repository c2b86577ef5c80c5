//! The attributes of serde that need a format which describes itself, and maps with compound keys.

use std::collections::{BTreeMap, HashMap};
use std::net::Ipv4Addr;

use ecs::prelude::*;
use ecs::save::{Member, MemberKind, SaveErrorKind, Unknown};

use super::forms::{FORMS, Form, data, refusal, schema};
use super::stores::STORES;

data! {
    #[derive(Eq, Hash, PartialOrd, Ord)]
    enum Element { Fire, Acid(u8), Mix { parts: u8 } }
    #[derive(Eq, Hash, PartialOrd, Ord)]
    struct Cell { x: i32, y: i32 }
    struct Aim { at: Entity, power: f32, element: Element }

    #[derive(Component, Event)]
    #[serde(tag = "type")]
    enum Spell { Rest, Bolt { damage: f32, elements: Vec<Element>, foe: Option<Entity> }, Aimed(Aim) }
    #[derive(Component)]
    #[serde(tag = "t", content = "c")]
    enum Order { Hold, Go(Cell), Say(String), Guard { ward: Entity } }
    #[derive(Component)]
    #[serde(untagged)]
    enum Cost { Flat(u32), Range { least: u32, most: u32 }, Named(String), Host { host: Ipv4Addr }, Free }
    #[derive(Component)]
    struct Turret { range: u8, #[serde(flatten)] aim: Aim, #[serde(flatten)] more: BTreeMap<String, u8> }
    #[derive(Component)]
    struct Ammo { #[serde(default, skip_serializing_if = "is_zero")] spare: u8, loaded: u8, #[serde(skip_serializing_if = "Option::is_none")] kind: Option<u8> }
    #[derive(Component)]
    struct Tiles { by_cell: HashMap<Cell, u8>, by_pair: BTreeMap<(Entity, String), Cell>, by_element: BTreeMap<Element, u8> }
    #[derive(Resource, Default)]
    struct Book(Vec<Spell>);
    #[derive(Relation, Default)]
    #[relation(data)]
    struct Casts(Option<Spell>);
}
schema!(Game: components(Spell, Order, Cost, Turret, Ammo, Tiles), resources(Book), relations(Casts), events(Spell));

fn is_zero(number: &u8) -> bool {
    *number == 0
}

/// Each handle in a value is that of the first entity.
fn sample() -> World<Game> {
    let mut world = World::new();
    let foe = world.spawn(());
    let aim = Aim { at: foe, power: 0.1, element: Element::Fire };
    let elements = vec![Element::Fire, Element::Acid(2), Element::Mix { parts: 3 }];
    let bolt = Spell::Bolt { damage: 2.0, elements: elements.clone(), foe: Some(foe) };
    let spells = [Spell::Rest, bolt.clone(), Spell::Aimed(aim.clone())];
    world.spawn_batch(spells.clone());
    world.resource_mut::<Book>().0 = spells.into();
    world.timers().repeat(Delay::ticks(1), bolt.clone()).unwrap();
    let cell = Cell { x: -1, y: 2 };
    world.spawn_batch([
        Order::Go(cell.clone()),
        Order::Say("hi".into()),
        Order::Guard { ward: foe },
    ]);
    world.spawn((Order::Hold, Cost::Host { host: Ipv4Addr::LOCALHOST }));
    world.spawn_batch([
        Cost::Flat(3),
        Cost::Range { least: 1, most: 2 },
        Cost::Named("7".into()),
        Cost::Free,
    ]);
    let turret = world.spawn(Turret { range: 9, aim, more: [("heat".into(), 4)].into() });
    world.link_with(foe, turret, Casts(None)).unwrap();
    world.link_with(turret, foe, Casts(Some(bolt))).unwrap();
    // Postcard holds the first table's value, and the last, but not the one between.
    world.spawn(Ammo { spare: 1, loaded: 2, kind: Some(3) });
    world.spawn((Ammo { spare: 0, loaded: 5, kind: None }, Cost::Flat(1)));
    world.spawn((Ammo { spare: 6, loaded: 0, kind: Some(0) }, Order::Hold));
    world.spawn(Tiles {
        by_cell: [(cell.clone(), 1), (Cell { x: 0, y: 0 }, 2)].into(),
        by_pair: [((foe, "a \"b\"".into()), cell)].into(),
        by_element: elements.into_iter().zip(1..).collect(),
    });
    world
}

#[test]
fn they_come_back_from_each_store() {
    schedule! { Tick for Game {} }
    for store in STORES {
        let mut loaded: World<Game> =
            store.carry(&sample()).unwrap_or_else(|it| panic!("{store:?}: {it}"));
        assert_eq!(loaded.checksum(), sample().checksum(), "{store:?}");
        let mut spells = loaded.subscribe::<Spell>();
        (0..2).for_each(|_| Tick::new().run(&mut loaded).unwrap());
        assert_eq!(loaded.read(&mut spells).unwrap().count(), 2);
    }
}

#[test]
fn a_merge_finds_the_handles_in_them() {
    let (mut world, scene) = (World::<Game>::new(), sample().to_scene().unwrap());
    world.spawn_batch([(); 3]);
    let new = world.merge(&scene).unwrap();
    let (old_foe, mut text) = (scene.entities[0].0, String::new());
    for entity in new.values() {
        text += &format!("{:?}", world.record(*entity).unwrap());
    }
    assert_eq!(text.matches(&format!("\"{}\"", new[&old_foe])).count(), 5, "{text}");
    assert!(!text.contains(&format!("\"{old_foe}\"")), "{text}");
}

#[test]
fn a_lone_value_goes_through_its_bytes() {
    let world = sample();
    for (_, record) in &world.to_scene().unwrap().entities {
        for (value, _) in record.iter() {
            let decoded = value.member().decode(value.as_bytes()).unwrap();
            let [decoded, value] = [&decoded, value].map(|it| serde_json::to_value(it).unwrap());
            assert_eq!(decoded, value);
        }
    }
}

#[test]
fn a_value_that_starts_as_the_tagged_encoding_does_is_itself() {
    data!(
        #[derive(Component)]
        struct Raw([u8; 9]);
    );
    schema!(Bytes: components(Raw));
    let mut world = World::<Bytes>::new();
    world.spawn_batch([Raw([1; 9]), Raw(*b"\x89ECSV\r\n\x1a\0"), Raw([2; 9])]);
    for store in STORES {
        assert_eq!(store.carry::<Bytes>(&world).unwrap().checksum(), world.checksum());
    }
}

#[test]
fn a_compound_key_is_its_own_json_in_a_string() {
    let tiles = Member::<Game>::find(MemberKind::Component, "Tiles").unwrap();
    let with_key = |key: &str| serde_json::json!({ "by_cell": { key: 1 }, "by_pair": {}, "by_element": { "Fire": 2 } });
    let value = tiles.parse(1, with_key(r#"{ "y": 2, "x": 1 }"#)).unwrap();
    assert_eq!(serde_json::to_value(value).unwrap(), with_key(r#"{"x":1,"y":2}"#));
    for key in ["1, 2", r#"{"x":1}"#, r#"{"x":1,"y":2} 3"#] {
        let error = tiles.parse(1, with_key(key)).unwrap_err().to_string();
        assert!(error.contains("`by_cell[0]`") && error.contains("key's own JSON"), "{error}");
    }
}

#[test]
fn a_misspelt_field_in_text_is_not_passed_over() {
    let spell = Member::<Game>::find(MemberKind::Component, "Spell").unwrap();
    let text = serde_json::json!({ "type": "Bolt", "damage": 1, "elements": [], "fo": "0v1" });
    let error = spell.parse(1, &text).unwrap_err().to_string();
    assert!(error.contains("unknown field `fo`"), "{error}");
    assert!(spell.parse_with(1, &text, Unknown::Drop).is_ok());
}

#[test]
fn an_untagged_variant_that_would_read_back_as_another_is_refused() {
    data!(
        #[derive(Component)]
        #[serde(untagged)]
        enum Amount {
            Share(f64),
            Count(u32),
        }
    );
    schema!(Ambiguous: components(Amount));
    let mut world = World::<Ambiguous>::new();
    world.spawn(Amount::Count(1));
    let error = refusal(world.to_bytes());
    assert_eq!((error.kind(), error.member()), (SaveErrorKind::Unsaveable, Some("Amount")));
    assert!(error.to_string().contains("an earlier variant"), "{error}");
}

#[test]
fn what_a_text_format_would_lose_is_refused_by_name() {
    data! {
        struct Hp(u8);
        #[derive(Component)]
        #[serde(tag = "type")]
        enum Buff { Heal { hp: Hp }, Slow { by: f32 }, Zone { cells: BTreeMap<u8, u8> } }
    }
    schema!(Buffs: components(Buff));
    let cases = [
        (Buff::Heal { hp: Hp(1) }, [true, true, false]),
        (Buff::Slow { by: f32::INFINITY }, [true, false, false]),
        (Buff::Zone { cells: [(1, 2)].into() }, [true, false, true]),
    ];
    for (buff, holds) in cases {
        let mut world = World::<Buffs>::new();
        world.spawn(buff);
        for (form, holds) in FORMS.into_iter().zip(holds) {
            if holds {
                assert_eq!(form.carry::<Buffs>(&world).unwrap().checksum(), world.checksum());
                continue;
            }
            let (language, error) = match form {
                Form::Json => ("JSON", serde_json::to_string(&world).unwrap_err().to_string()),
                _ => ("RON", ron::to_string(&world).unwrap_err().to_string()),
            };
            assert!(["`Buff`", "`tag`", language].iter().all(|it| error.contains(it)), "{error}");
        }
    }
}

#[test]
fn a_skipped_option_comes_back_as_its_default_and_a_tagged_enum_can_be_a_key() {
    fn three() -> Option<u8> {
        Some(3)
    }
    data! {
        #[derive(Eq, PartialOrd, Ord)]
        #[serde(tag = "type")]
        enum Slot { Head, Hand { left: bool } }
        #[derive(Component)]
        struct Hero {
            #[serde(default = "three", skip_serializing_if = "is_three")] lives: Option<u8>,
            worn: BTreeMap<Slot, u8>,
        }
    }
    #[expect(clippy::ref_option, reason = "serde passes a reference")]
    fn is_three(lives: &Option<u8>) -> bool {
        *lives == three()
    }
    schema!(Heroes: components(Hero));
    let worn = BTreeMap::from([(Slot::Head, 1), (Slot::Hand { left: true }, 2)]);
    let mut world = World::<Heroes>::new();
    world.spawn_batch([Some(3), None, Some(1)].map(|lives| Hero { lives, worn: worn.clone() }));
    for store in STORES {
        assert_eq!(
            store.carry::<Heroes>(&world).unwrap().checksum(),
            world.checksum(),
            "{store:?}"
        );
    }
}
