//! What each mistake in a file is told.

use ecs::prelude::*;
use ecs::save::Record;
use ecs::template::{TemplateErrorKind as Kind, Templates};

use super::game::*;

/// The error for a sample with one edit.
fn edited(file: &str, old: &str, new: &str) -> (Kind, String) {
    let text = if file.ends_with("json") { ARMS_JSON } else { ARMS_RON };
    assert!(text.contains(old), "{old}");
    let error = try_load(file, text.replacen(old, new, 1)).unwrap_err();
    (error.kind(), error.to_string())
}

#[track_caller]
fn check(cases: &[(&str, &str, Kind, &str)]) {
    for &(old, new, kind, message) in cases {
        let file = message.split_once(':').unwrap().0;
        assert_eq!(edited(file, old, new), (kind, message.into()));
    }
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    check(&[
        (
            r#""Lamp": {"#,
            r#""Lmap": {"#,
            Kind::UnknownComponent,
            "a.json:17: in `rifle`, at `Lmap`: the schema has no component `Lmap`; did you mean `Lamp`?",
        ),
        (
            "Wear: (0)",
            "wear: (0)",
            Kind::UnknownComponent,
            "a.ron:19: in `rifle`, at `wear`: the schema has no component `wear`; did you mean `Wear`?",
        ),
        (
            r#": "rifle""#,
            r#": "rifl""#,
            Kind::UnknownTemplate,
            "a.json:3: in `sniper`: there is no template `rifl`; did you mean `rifle`?",
        ),
        (
            r#""extends""#,
            r#""extend""#,
            Kind::Syntax,
            "a.json:3: in `sniper`: unknown field `extend`; did you mean `extends`?",
        ),
        (
            "disable",
            "disabled",
            Kind::Syntax,
            "a.ron:8: in `sniper`: unknown field `disabled`; did you mean `disable`?",
        ),
        (
            r#""tint""#,
            r#""tnit""#,
            Kind::BadValue,
            "a.json:15: in `rifle`, at `Weapon.scope.lens`: unknown field `tnit`; did you mean `tint`?",
        ),
        (
            "width: 50",
            "widht: 50",
            Kind::BadValue,
            "a.ron:6: in `sniper`, at `Weapon.scope.lens`: unknown field `widht`; did you mean `width`?",
        ),
    ]);
}

#[test]
fn a_bad_value_has_its_own_line_and_field() {
    check(&[
        (
            r#""heat": 3"#,
            r#""heat": 300"#,
            Kind::BadValue,
            "a.json:14: in `rifle`, at `Weapon.element.Fire.heat`: invalid value: integer `300`, expected u8",
        ),
        (
            "damage: 7",
            "damage: 7.5",
            Kind::BadValue,
            "a.ron:13: in `rifle`, at `Weapon.damage`: Expected u32 but found the floating point number `7.5` instead",
        ),
        (
            "40.5",
            "1e40",
            Kind::BadValue,
            "a.json:13: in `rifle`, at `Weapon.range`: 1e40 is out of range for an `f32`",
        ),
        (
            r#""damage": 7,"#,
            "",
            Kind::BadValue,
            "a.json:16: in `rifle`, at `Weapon`: missing field `damage`",
        ),
        (
            r#""Wear": 0"#,
            "\"Wear\":\n\"new\"",
            Kind::BadValue,
            r#"a.json:19: in `rifle`, at `Wear`: invalid type: string "new", expected u32"#,
        ),
        (
            "Lamp: (lumens: 90)",
            "Lamp: /* x */\n 90",
            Kind::BadValue,
            "a.ron:19: in `rifle`, at `Lamp`: Expected opening `(` for struct `Lamp`",
        ),
        (
            "Ice(2)",
            "Ise(2)",
            Kind::BadValue,
            "a.ron:6: in `sniper`, at `Weapon.element`: Unexpected enum variant named `Ise`, expected one of `Plain`, `Fire`, or `Ice` instead",
        ),
        (
            "Wear: (0)",
            "Wear: 0",
            Kind::BadValue,
            "a.ron:19: in `rifle`, at `Wear`: Expected opening `(` for struct `Wear`",
        ),
    ]);
}

#[test]
fn bad_syntax_has_its_line() {
    check(&[
        ("40.5,", "40.5", Kind::Syntax, "a.json:14: in `rifle`, at `Weapon`: expected `,` or `}`"),
        ("40.5,", "40.5", Kind::Syntax, "a.ron:15: in `rifle`, at `Weapon`: Expected comma"),
        (
            "40.5,",
            "40,5,",
            Kind::Syntax,
            "a.json:13: in `rifle`, at `Weapon`: key must be a string",
        ),
        (
            r#": "rifle""#,
            ": 7",
            Kind::Syntax,
            "a.json:3: in `sniper`, at `extends`: invalid type: integer `7`, expected a string",
        ),
        (
            ARMS_JSON,
            "[]",
            Kind::Syntax,
            "a.json:1: invalid type: sequence, expected a map by name, in `{..}`",
        ),
        (
            ARMS_JSON,
            " \n",
            Kind::Syntax,
            "a.json:1: the file is empty; one with no templates holds `{}`",
        ),
    ]);
    assert_eq!(try_load("a.yaml", "{}").unwrap_err().kind(), Kind::File);
}

#[test]
fn nothing_can_be_given_twice() {
    let stock = "\"Stock\": { \"a\": 1,\n\"\\u0061\": 2 }";
    check(&[
        (
            "magnum",
            "rifle",
            Kind::Duplicate,
            "a.json:26: in `rifle`: there is a template of this name already, at a.json:9",
        ),
        (
            "Wear: (0)",
            "Lamp: (lumens: 1)",
            Kind::Duplicate,
            "a.ron:19: in `rifle`, at `Lamp`: the component is given twice",
        ),
        (
            r#""Label": "Pistol""#,
            r#""Wear": 2"#,
            Kind::Duplicate,
            "a.json:23: in `pistol`, at `Wear`: the component is given twice",
        ),
        (
            r#""range": 300"#,
            r#""range": 1, "range": 2"#,
            Kind::BadValue,
            "a.json:5: in `sniper`, at `Weapon`: duplicate field `range`",
        ),
        (
            "disable:",
            "extends: pistol, disable:",
            Kind::Syntax,
            "a.ron:8: in `sniper`: Unexpected duplicate field named `extends` in `Template`",
        ),
        (
            r#""Wear": 0"#,
            stock,
            Kind::Duplicate,
            r#"a.json:19: in `rifle`, at `Stock`: the key "\u0061" is given twice"#,
        ),
        (
            "Wear: (0)",
            r#"Stock: Stock({ "a": 1, "a": 2 })"#,
            Kind::Duplicate,
            r#"a.ron:19: in `rifle`, at `Stock`: the key "a" is given twice"#,
        ),
        (
            "Wear: (0)",
            r#"Odd: (count: 0, wide: 0, ratio: 0, maybe: None, owner: "4294967295v4294967295", cells: { (1, 2): 3, (1, 2): 4 })"#,
            Kind::Duplicate,
            "a.ron:19: in `rifle`, at `Odd`: the key (1, 2) is given twice",
        ),
        (
            "disable:",
            "enable: [Lamp], disable:",
            Kind::Duplicate,
            "a.ron:8: in `sniper`, at `Lamp`: it is both enabled and disabled",
        ),
    ]);
    let mut set = arms();
    assert_eq!(
        set.load_bytes("b.ron", "{\n rifle: () }").unwrap_err().to_string(),
        "b.ron:2: in `rifle`: there is a template of this name already, in arms.json"
    );
    assert_eq!(set.add("rifle", Record::new(), Record::new()).unwrap_err().kind(), Kind::Duplicate);
}

#[test]
fn a_cycle_is_listed() {
    check(&[
        (
            "Template(",
            "(extends: \"玩具\",",
            Kind::Cycle,
            "a.ron:4: in `sniper`: `extends` goes in a cycle: `sniper` -> `rifle` -> `玩具` -> `sniper`",
        ),
        (
            "Template(",
            "(extends: rifle,",
            Kind::Cycle,
            "a.ron:10: in `rifle`: `extends` goes in a cycle: `rifle` -> `rifle`",
        ),
    ]);
}

#[test]
fn rules_are_checked_at_load() {
    let apart = "Position: (x: 0, y: 0) }, components: { Speed: (1) }), other: (shared: {";
    check(&[
        (
            "Wear: (0)",
            "Speed: (1)",
            Kind::Rule,
            "a.ron:19: in `rifle`, at `Speed`: it requires `Position`, which the template lacks",
        ),
        (
            r#""remove": ["Weapon"],"#,
            "",
            Kind::Rule,
            "a.json:21: in `玩具`, at `Harmless`: it excludes `Weapon`, which the template has too",
        ),
        (
            "Weapon: (damage: 9)",
            apart,
            Kind::Rule,
            "a.ron:27: in `magnum`, at `Speed`: it requires `Position`, so both must be shared, or neither",
        ),
        (
            "[Lamp /*",
            "[Wear /*",
            Kind::Rule,
            "a.ron:8: in `sniper`, at `Wear`: it can't be disabled without `#[component(toggle)]`",
        ),
        (
            "disable: [Lamp",
            "remove: [Slug",
            Kind::UnknownComponent,
            "a.ron:8: in `sniper`, at `Slug`: there is no `Slug` here to remove",
        ),
        (
            "shared: { Weapon: (damage: 9)",
            "components: { Weapon: (damage: 9)",
            Kind::Rule,
            "a.ron:27: in `magnum`, at `Weapon`: it is inherited in `shared`; override it there, or list it in `remove` to move it",
        ),
        (
            "Wear: (0)",
            r#""ecs.Prototype": "x""#,
            Kind::Rule,
            "a.ron:19: in `rifle`, at `ecs.Prototype`: the library gives it to prototypes; a template can't",
        ),
    ]);
}

#[test]
fn records_are_checked_as_files_are() {
    let mut set = arms();
    let [armed, harmless] = ["rifle", "玩具"].map(|name| set.get(name).unwrap().own().clone());
    assert_eq!(set.add("twice", armed.clone(), armed.clone()).unwrap_err().kind(), Kind::Rule);
    let mut both = armed;
    for (value, _) in harmless.iter() {
        both.insert(value.clone());
    }
    let error = set.add("both", Record::new(), both).unwrap_err();
    assert_eq!((error.template(), error.field()), (Some("both"), Some("Harmless")));
    assert!(set.iter().eq(arms().iter()));
}

#[test]
fn what_other_tools_put_in_a_file_is_named() {
    for (file, old, new, cause) in [
        ("a.json", "{", "```json\n{", "Markdown fence"),
        ("a.ron", "// The", "```ron\n//", "Markdown fence"),
        ("a.json", "40.5,", "40.5, // metres", "JSON has no comments"),
        ("a.json", "\"width\": 20", "\"width\": NaN", "in quotes"),
        ("a.json", "40.5", "-Infinity", "in quotes"),
        ("a.json", "\"Pistol\"", "'Pistol'", "straight double quotes"),
        ("a.json", "\"magnum\"", "“magnum”", "straight double quotes"),
        ("a.ron", "\"Pistol\"", "“Pistol”", "straight double quotes"),
        ("a.json", " 40.5", "\u{a0}40.5", "U+00A0"),
        ("a.ron", " 20)", "\u{a0}20)", "U+00A0"),
    ] {
        let (kind, message) = edited(file, old, new);
        assert!(kind == Kind::Syntax && message.contains(cause), "{new}: {message}");
    }
}

#[test]
fn a_wrong_form_is_named_with_its_template_and_field() {
    let comma = "trailing comma; JSON has none before a `}` or `]`";
    let map =
        "Expected opening `{`; this must be a map, as in `{ key: value }`, not a list or a struct";
    let twice = "the base `a` is given twice";
    let none = "to extend nothing, leave `extends` out";
    let json = [
        ("{ \"components\": { \"Lamp\": { \"lumens\": 1,\n } } }", format!(", at `Lamp`: {comma}")),
        (r#"{ "components": { "Nest": [[], ] } }"#, format!(", at `Nest`: {comma}")),
        (r#"{ "components": { "Wear": 1, } }"#, format!(", at `components`: {comma}")),
        (r#"{ "remove": [], }"#, format!(": {comma}")),
        (r#"{ "extends": ["a", "a"] }"#, format!(", at `extends`: {twice}")),
        (r#"{ "extends": null }"#, format!(", at `extends`: expected a template's name, but found `null`; {none}")),
        (r#"{ "remove": "Wear" }"#, r#", at `remove`: invalid type: string "Wear", expected a sequence"#.into()),
        (r#"["a"]"#, ": invalid type: sequence, expected a template, with fields such as `extends` and `components`".into()),
    ];
    let ron = [
        ("(extends: [a, a])", format!(", at `extends`: {twice}")),
        ("(extends: None)", format!(", at `extends`: there is no template `None`; {none}")),
        (
            "(extends: Some(a))",
            ", at `extends`: write the template's name without `Some(..)`".into(),
        ),
        ("(components: [Wear(1)])", format!(", at `components`: {map}")),
        ("(shared: (Wear: (1)))", format!(", at `shared`: {map}")),
        ("(components: { Stock: ([1]) })", format!(", at `Stock`: {map}")),
        (
            "(remove: Wear)",
            ", at `remove`: Expected opening `[`; this must be a list, as in `[a, b]`".into(),
        ),
        (
            "(components: { Weapon: (scope: (zoom: 2)) })",
            ", at `Weapon.scope`: Expected option; write `Some(..)` around the value, or `None`"
                .into(),
        ),
    ];
    for (file, cases) in [("a.json", json), ("a.ron", ron)] {
        for (template, message) in cases {
            let error = try_load(
                file,
                format!(
                    "{{ \"a\": {},\n\"t\": {template} }}",
                    if file == "a.ron" { "()" } else { "{}" }
                ),
            );
            assert_eq!(error.unwrap_err().to_string(), format!("{file}:2: in `t`{message}"));
        }
    }
    assert_eq!(try_load("a.ron", "[]").unwrap_err().to_string(), format!("a.ron:1: {map}"));
}

#[test]
fn a_file_can_name_no_entity_and_no_timer() {
    #[derive(Event, serde::Serialize, serde::Deserialize)]
    struct Ring;
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Guard {
        posts: Vec<Entity>,
        alarm: Option<ecs::TimerId<Ring>>,
    }
    #[derive(Schema)]
    #[schema(components(Guard), events(Ring))]
    struct Keep;

    let mut set = Templates::<Keep>::new();
    let file = |post: &str| {
        format!(
            r#"{{ "t": {{ "components": {{ "Guard": {{ "posts": ["{post}"], "alarm": 0 }} }} }} }}"#
        )
    };
    let error = set.load_bytes("a.json", file("0v1")).unwrap_err();
    assert_eq!((error.kind(), error.field()), (Kind::BadValue, Some("Guard.posts[0]")));
    assert!(error.to_string().contains(&Entity::PLACEHOLDER.to_string()), "{error}");
    set.load_bytes("a.json", file(&Entity::PLACEHOLDER.to_string())).unwrap();

    let mut world = World::<Keep>::new();
    world.timers().once(Delay::ticks(1), Ring).unwrap();
    let guard = world.spawn_template(set.get("t").unwrap(), ()).unwrap();
    let alarm = world.get::<Guard>(guard).unwrap().alarm.unwrap();
    assert!(!world.timers().cancel(alarm));

    // A handle that the program has put in a template is inherited.
    let captain = world.spawn(Guard { posts: vec![guard], alarm: None });
    set.add("captain", world.record(captain).unwrap(), Record::new()).unwrap();
    set.load_bytes("b.ron", "{ heir: (extends: captain, components: { Guard: (alarm: None) }) }")
        .unwrap();
    assert_eq!(set.get("heir").unwrap().own(), set.get("captain").unwrap().own());
}
