//! serde's attributes in template files, alone and under `extends`.

use std::collections::BTreeMap;
use std::fmt::Debug;

use ecs::prelude::*;
use ecs::template::{TemplateError, Templates};
use serde::{Deserialize, Serialize};

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

data! {
    #[derive(Component)]
    pub enum Spell {
        Fizzle,
        #[serde(alias = "Flame")]
        Fire { #[serde(alias = "warmth")] heat: u8, reach: u8 },
        Ice { heat: u8, #[serde(default)] reach: u8 },
        Bolt(Size),
    }
    #[derive(Default, Eq, PartialOrd, Ord)]
    pub struct Size { #[serde(alias = "w")] width: u8, #[serde(alias = "h")] height: u8 }
    #[derive(Component)]
    #[serde(tag = "type")]
    pub enum Attack {
        #[serde(alias = "Hit")]
        Melee { #[serde(alias = "harm")] damage: u8, spell: Spell, size: Size },
        Ranged { #[serde(default)] damage: u8, range: f32 },
        Aimed { at: Entity, turns: u8 },
    }
    #[derive(Component)]
    #[serde(tag = "t", content = "c")]
    pub enum Order { Wait, Build(Size), Dig(Size) }
    #[derive(Component)]
    #[serde(untagged)]
    pub enum Loot { Coins(u32), Range { least: u8, most: u8 }, Table { table: String, rolls: u8 }, Nothing { odds: u8 } }
    #[derive(Component)]
    pub struct Tower {
        floors: u8,
        #[serde(flatten)]
        size: Size,
        #[serde(flatten)]
        spell: Spell,
    }
    #[derive(Component)]
    pub struct Turret {
        floors: u8,
        #[serde(flatten)]
        attack: Attack,
    }
    #[derive(Component)]
    pub struct Extras { rank: u8, #[serde(flatten)] rest: BTreeMap<String, u8> }
    #[derive(Component, Default)]
    #[serde(default)]
    pub struct Sign {
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        marks: Vec<u8>,
        #[serde(alias = "extent")]
        size: Size,
    }
    #[derive(Component)]
    pub struct Prices { by_size: BTreeMap<Size, u8>, tax: u8 }
}

#[derive(Schema)]
#[schema(components(Spell, Attack, Order, Loot, Tower, Turret, Extras, Sign, Prices))]
pub struct Forms;

/// The component of a template with this text, over a base with that text unless it is empty. A
/// text that starts with `ron ` is in RON.
fn read<C: Component>(base: &str, text: &str) -> Result<C, TemplateError>
where
    Forms: ecs::Has<C>,
{
    let (mut set, component) =
        (Templates::<Forms>::new(), std::any::type_name::<C>().rsplit("::").next().unwrap());
    let mut load = |name: &str, bases: &str, text: &str| {
        match text.strip_prefix("ron ") {
        Some(ron) => set.load_bytes("a.ron", format!("{{ {name}: (extends: [{bases}], components: {{ {component}: {ron} }}) }}")),
        None => set.load_bytes("a.json", format!(r#"{{ "{name}": {{ "extends": [{bases}], "components": {{ "{component}": {text} }} }} }}"#)),
    }
    };
    if base.is_empty() {
        load("t", "", text)?;
    } else {
        load("base", "", base).and_then(|()| load("t", r#""base""#, text))?;
    }
    let (template, mut world) = (set.get("t")?, World::<Forms>::new());
    let instance = world.spawn_template(template, ()).unwrap();
    Ok(world.remove::<C>(instance).unwrap())
}

/// Checks that each text over the base gives what serde_json reads from the whole value.
#[track_caller]
fn assert_overrides<C>(bases: &[&str], cases: &[(&[&str], &str)])
where
    C: Component + Debug + PartialEq + for<'a> Deserialize<'a>,
    Forms: ecs::Has<C>,
{
    let mut wrong = Vec::new();
    for (texts, whole) in cases {
        let expected = Ok(serde_json::from_str::<C>(whole).unwrap());
        for (base, text) in bases.iter().flat_map(|base| texts.iter().map(move |text| (base, text)))
        {
            let found = read::<C>(base, text).map_err(|error| error.to_string());
            wrong.extend((found != expected).then(|| format!("{text} over {base}: {found:?}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn one_field_of_a_variant_is_overridden_and_another_variant_starts_afresh() {
    assert_overrides::<Spell>(
        &[r#"{ "Fire": { "heat": 1, "reach": 2 } }"#, "ron Flame(warmth: 1, reach: 2)"],
        &[
            (
                &[
                    r#"{ "Fire": { "heat": 9 } }"#,
                    r#"{ "Flame": { "warmth": 9 } }"#,
                    "ron Fire(heat: 9)",
                    "ron Flame(warmth: 9)",
                ],
                r#"{ "Fire": { "heat": 9, "reach": 2 } }"#,
            ),
            (
                &[r#"{ "Ice": { "heat": 9 } }"#, "ron Ice(heat: 9)"],
                r#"{ "Ice": { "heat": 9, "reach": 0 } }"#,
            ),
            (&[r#""Fizzle""#, "ron Fizzle"], r#""Fizzle""#),
        ],
    );
    assert_overrides::<Spell>(
        &["ron Bolt((width: 1, height: 2))"],
        &[(
            &[r#"{ "Bolt": { "h": 9 } }"#, "ron Bolt((height: 9))"],
            r#"{ "Bolt": { "width": 1, "height": 9 } }"#,
        )],
    );
}

#[test]
fn an_internally_tagged_enum_is_overridden_with_or_without_its_tag() {
    let melee = |damage, heat| {
        format!(
            r#"{{ "type": "Melee", "damage": {damage}, "spell": {{ "Fire": {{ "heat": {heat}, "reach": 2 }} }}, "size": {{ "w": 3, "h": 4 }} }}"#
        )
    };
    assert_overrides::<Attack>(
        &[
            &melee(5, 1),
            r#"ron (type: "Melee", damage: 5, spell: Fire(heat: 1, reach: 2), size: (width: 3, height: 4))"#,
        ],
        &[
            (
                &[
                    r#"{ "damage": 9 }"#,
                    r#"{ "harm": 9, "type": "Hit" }"#,
                    r#"ron (type: "Melee", damage: 9)"#,
                    "ron (damage: 9)",
                ],
                &melee(9, 1),
            ),
            (
                &[
                    r#"{ "spell": { "Flame": { "warmth": 9 } }, "size": { "h": 4 } }"#,
                    "ron (spell: Fire(heat: 9))",
                ],
                &melee(5, 9),
            ),
            (
                &[r#"{ "range": 2, "type": "Ranged" }"#, r#"ron (type: "Ranged", range: 2)"#],
                r#"{ "type": "Ranged", "damage": 0, "range": 2 }"#,
            ),
        ],
    );
}

#[test]
fn an_adjacently_tagged_enum_is_overridden() {
    assert_overrides::<Order>(
        &[
            r#"{ "t": "Build", "c": { "width": 1, "height": 2 } }"#,
            "ron (t: Build, c: (width: 1, height: 2))",
        ],
        &[
            (
                &[
                    r#"{ "c": { "width": 9 } }"#,
                    r#"{ "t": "Build", "c": { "w": 9 } }"#,
                    "ron (t: Build, c: (width: 9))",
                ],
                r#"{ "t": "Build", "c": { "width": 9, "height": 2 } }"#,
            ),
            (&[r#"{ "t": "Wait" }"#, "ron (t: Wait)"], r#"{ "t": "Wait" }"#),
        ],
    );
    let base = r#"{ "t": "Build", "c": { "width": 1, "height": 2 } }"#;
    let error = read::<Order>(base, r#"{ "c": { "width": 9 }, "t": "Dig" }"#).unwrap_err();
    assert!(error.to_string().contains("missing field `height`"), "{error}");
}

#[test]
fn an_untagged_enum_keeps_its_variant_unless_the_fields_are_another_s() {
    assert_overrides::<Loot>(
        &[r#"{ "least": 1, "most": 2 }"#, "ron (least: 1, most: 2)"],
        &[
            (&[r#"{ "most": 9 }"#, "ron (most: 9)"], r#"{ "least": 1, "most": 9 }"#),
            (
                &[r#"{ "table": "a", "rolls": 1 }"#, r#"ron (table: "a", rolls: 1)"#],
                r#"{ "table": "a", "rolls": 1 }"#,
            ),
            (&[r#"{ "odds": 0 }"#], r#"{ "odds": 0 }"#),
            (&["7", "ron 7"], "7"),
        ],
    );
    assert_overrides::<Loot>(
        &[r#"{ "table": "a", "rolls": 1 }"#],
        &[(&[r#"{ "table": "b" }"#], r#"{ "table": "b", "rolls": 1 }"#)],
    );
}

#[test]
fn flattened_fields_are_overridden_singly() {
    let tower =
        |width, spell| format!(r#"{{ "floors": 1, "width": {width}, "height": 3, {spell} }}"#);
    let fire = r#""Fire": { "heat": 4, "reach": 5 }"#;
    assert_overrides::<Tower>(
        &[
            &tower(2, fire),
            r#"ron { "floors": 1, "width": 2, "h": 3, "Fire": (heat: 4, reach: 5) }"#,
        ],
        &[
            (&[r#"{ "width": 9 }"#, r#"{ "w": 9 }"#, r#"ron { "width": 9 }"#], &tower(9, fire)),
            (
                &[r#"{ "Fire": { "heat": 9 } }"#, r#"{ "Flame": { "heat": 9 } }"#],
                &tower(2, r#""Fire": { "heat": 9, "reach": 5 }"#),
            ),
            (&[r#"{ "Ice": { "heat": 9 } }"#], &tower(2, r#""Ice": { "heat": 9 }"#)),
            (&[r#"{ "Fizzle": null }"#], &tower(2, r#""Fizzle": null"#)),
        ],
    );
    assert_overrides::<Turret>(
        &[r#"{ "floors": 1, "type": "Ranged", "range": 7, "damage": 2 }"#],
        &[(
            &[r#"{ "type": "Melee", "damage": 3, "spell": "Fizzle", "size": { "w": 1, "h": 1 } }"#],
            r#"{ "floors": 1, "type": "Melee", "damage": 3, "spell": "Fizzle", "size": { "w": 1, "h": 1 } }"#,
        )],
    );
    assert_overrides::<Extras>(
        &[r#"{ "rank": 1, "a": 2, "b": 3 }"#],
        &[(&[r#"{ "b": 9, "c": 8 }"#], r#"{ "rank": 1, "a": 2, "b": 9, "c": 8 }"#)],
    );
}

#[test]
fn skipped_and_default_fields_are_inherited_set_and_cleared() {
    assert_overrides::<Sign>(
        &[
            r#"{ "text": "hi", "size": { "width": 1, "height": 2 } }"#,
            r#"ron (text: Some("hi"), extent: (w: 1, h: 2))"#,
        ],
        &[
            (
                &[r#"{ "marks": [1], "extent": { "h": 9 } }"#, "ron (marks: [1], extent: (h: 9))"],
                r#"{ "text": "hi", "marks": [1], "size": { "width": 1, "height": 9 } }"#,
            ),
            (
                &[r#"{ "text": null }"#, "ron (text: None)"],
                r#"{ "size": { "width": 1, "height": 2 } }"#,
            ),
        ],
    );
    assert_eq!(read("", "{}"), Ok(Sign::default()));
}

#[test]
fn a_map_s_keys_can_be_structs() {
    let json = r#"{ "by_size": { "{\"width\": 1, \"h\": 2}": 3 }, "tax": 0 }"#;
    let prices = |tax| Ok(Prices { by_size: [(Size { width: 1, height: 2 }, 3)].into(), tax });
    for base in [json, "ron (by_size: { (width: 1, height: 2): 3 }, tax: 0)"] {
        assert_eq!((read("", base), read(base, r#"{ "tax": 9 }"#)), (prices(0), prices(9)));
    }
    assert_eq!(read("ron (by_size: {}, tax: 7)", &json.replace(r#", "tax": 0"#, "")), prices(7));
}

#[test]
fn an_entity_is_named_within_a_tagged_enum() {
    let mut set = Templates::<Forms>::new();
    let text = r#"{
        "base": { "components": { "Attack": { "type": "Aimed", "at": "self", "turns": 1 } } },
        "t": { "extends": "base", "components": { "Attack": { "turns": 2 } } }
    }"#;
    set.load_bytes("a.json", text).unwrap();
    let mut world = World::<Forms>::new();
    let [_, at] = [(); 2].map(|()| world.spawn_template(set.get("t").unwrap(), ()).unwrap());
    assert_eq!(*world.get::<Attack>(at).unwrap(), Attack::Aimed { at, turns: 2 });
    assert!(read::<Attack>("", r#"{ "type": "Aimed", "at": "0v1", "turns": 1 }"#).is_err());
}

#[test]
fn a_misspelt_field_is_named_where_serde_would_ignore_it() {
    let (ranged, tower) = (
        r#"{ "type": "Ranged", "range": 1 }"#,
        r#"{ "floors": 1, "w": 2, "h": 3, "Fizzle": null }"#,
    );
    let errors = [
        read::<Attack>("", r#"{ "type": "Ranged", "range": 1, "damge": 7 }"#).map(drop),
        read::<Attack>(ranged, r#"{ "damge": 7 }"#).map(drop),
        read::<Loot>(r#"{ "least": 1, "most": 2 }"#, r#"{ "damge": 7 }"#).map(drop),
        read::<Tower>(tower, r#"{ "damge": 7 }"#).map(drop),
        read::<Sign>("{}", r#"{ "damge": 7 }"#).map(drop),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert!(error.to_string().contains("field `damge`"), "{error}");
    }
    let error = read::<Sign>("{}", r#"{ "size": { "w": 1, "width": 2 } }"#).unwrap_err();
    assert!(error.to_string().contains("duplicate field `width`"), "{error}");
    let error = read::<Tower>("", "ron (floors: 1)").unwrap_err();
    assert!(error.to_string().contains("this must be a map"), "{error}");
}
