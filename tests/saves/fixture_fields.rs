//! Saves of format 2 that describe their fields. Never change their files, or these types: every
//! release must open them, with the types that wrote them and with later ones.

use std::collections::BTreeMap;

use ecs::prelude::*;
use ecs::save::Unknown;

use super::forms::{FORMS, Form, data, schema};

const FILES: [&[u8]; 3] = [
    include_bytes!("fixtures/fields.save"),
    include_bytes!("fixtures/fields.json"),
    include_bytes!("fixtures/fields.ron"),
];

data! {
    #[derive(Eq, PartialOrd, Ord)]
    enum Slot { Head, Hand(u8), Bag { row: u8, column: u8 } }
    #[derive(Component)]
    struct Kit {
        signed: (i8, i16, i32, i64, i128),
        unsigned: (u8, u16, u32, u64, u128),
        others: (bool, char, f32, f64, (), std::ffi::CString),
        worn: BTreeMap<Slot, String>,
        friends: Vec<Option<Entity>>,
    }
    #[derive(Component)]
    struct Ammo { loaded: u8, #[serde(default, skip_serializing_if = "Option::is_none")] spare: Option<u8> }
    #[serde(tag = "type")]
    enum Spell { Rest, Bolt { foe: Entity, from: Slot } }
    #[derive(Component)]
    struct Wand { charges: u8, #[serde(flatten)] spell: Spell }
}
schema!(Then: components(Kit, Ammo, Wand));

/// The world that the files were written from.
fn original() -> World<Then> {
    let mut world = World::new();
    let foe = world.spawn(Ammo { loaded: 1, spare: Some(2) });
    let slots = [Slot::Head, Slot::Hand(1), Slot::Bag { row: 2, column: 3 }];
    world.spawn(Kit {
        signed: (-1, -300, i32::MIN, i64::MIN, i128::MIN),
        unsigned: (0, 300, u32::MAX, u64::MAX, u128::MAX),
        others: (true, '名', 0.1, f64::INFINITY, (), c"raw".into()),
        worn: slots.into_iter().zip(["hat", "axe", "rope"].map(String::from)).collect(),
        friends: vec![None, Some(foe)],
    });
    world.spawn((Ammo { loaded: 3, spare: None }, Wand { charges: 4, spell: Spell::Rest }));
    world.spawn(Wand { charges: 5, spell: Spell::Bolt { foe, from: Slot::Hand(0) } });
    world
}

#[test]
fn every_release_opens_them() {
    const CHECKSUM: u64 = 10_830_801_495_061_025_737;
    assert_eq!(original().checksum(), Ok(CHECKSUM));
    for (form, file) in FORMS.into_iter().zip(FILES) {
        let loaded: World<Then> = form.open(file).unwrap();
        assert_eq!(loaded.checksum(), Ok(CHECKSUM), "{form:?}");
        assert_eq!(Form::Json.save(&loaded), Form::Json.save(&original()), "{form:?}");
    }
}

#[test]
fn every_release_opens_them_with_later_types() {
    data! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Slot { Belt, Bag { column: u8, row: u8 }, #[serde(alias = "Hand")] Paw(u8), Head }
        #[derive(Component)]
        struct Kit {
            #[serde(alias = "friends")] allies: Vec<Option<Entity>>,
            worn: BTreeMap<Slot, String>,
            #[serde(default)] weight: u8,
            others: (bool, char, f32, f64, (), std::ffi::CString),
            unsigned: (u8, u16, u32, u64, u128),
            signed: (i8, i16, i32, i64, i128),
        }
        #[derive(Component)]
        #[component(was = "Ammo")]
        struct Quiver { spare: Option<u8>, loaded: u8 }
        #[serde(tag = "type")]
        enum Spell { Bolt { from: Slot, foe: Entity }, #[serde(alias = "Rest")] Sleep }
        #[derive(Component)]
        struct Wand { #[serde(flatten)] spell: Spell, charges: u8 }
    }
    schema!(Now: components(Kit, Quiver, Wand));
    const RECORDS: &str = concat!(
        r#"[(0v1, [Quiver (spare:Some(2),loaded:1)]), (1v1, [Kit (allies:[None,Some(("0v1"))],"#,
        r#"worn:{Bag(column:3,row:2):"rope",Paw(1):"axe",Head:"hat"},weight:0,"#,
        r#"others:(true,'名',0.1,"inf",(),b"raw"),"#,
        "unsigned:(0,300,4294967295,18446744073709551615,340282366920938463463374607431768211455),",
        "signed:(-1,-300,-2147483648,-9223372036854775808,-170141183460469231731687303715884105728))]), ",
        r#"(2v1, [Quiver (spare:None,loaded:3), Wand {"type":"Sleep","charges":4}]), "#,
        r#"(3v1, [Wand {"type":"Bolt","from":Paw(0),"foe":("0v1"),"charges":5}])]"#,
    );
    for (form, file) in FORMS.into_iter().zip(FILES) {
        let scene = form.scene::<Now>(file, Unknown::Refuse).unwrap();
        assert_eq!(format!("{:?}", scene.entities), RECORDS, "{form:?}");
    }
}
