use ecs::Error;
use ecs::prelude::*;

use super::zoo::*;

fn zoo() -> (World<Zoo>, [Entity; 4]) {
    let mut world = World::<Zoo>::new();
    let lion = world.spawn((Spot { x: 1.0, y: -2.0 }, Awake, Secret(1), Mood::Calm));
    let cub = world.spawn((Spot { x: 0.5, y: 0.0 }, Off(Awake), Off(Hunger(-3)), Mood::Mood(2)));
    let nobody = world.spawn(());
    let keeper = world.spawn((Notes(vec!["n".repeat(50)]), Likes(9_u8)));
    world.link::<ChildOf>(cub, lion).unwrap();
    for (source, target) in [(keeper, cub), (keeper, lion), (lion, keeper)] {
        world.link::<Knows>(source, target).unwrap();
    }
    (world, [lion, cub, nobody, keeper])
}

#[test]
fn a_sheet_has_a_column_for_what_its_rows_have() {
    let table = "\
entity  Spot             Hunger         zoo.mood  Awake     Secret   ChildOf  Knows
------  ---------------  -------------  --------  --------  -------  -------  ------
0v1     x: 1.0, y: -2.0                 Calm      present   present           to 3v1
1v1     x: 0.5, y: 0.0   disabled (-3)  Mood(2)   disabled           to 0v1
2v1
and 1 more
";
    assert_eq!(zoo().0.sheet().limit(3).to_string(), table);
    assert_eq!(zoo().0.sheet().limit(0).to_string(), "entity\n------\nand 4 more\n");
    assert_eq!(World::<Zoo>::new().sheet().to_csv(), "entity\r\n");
}

#[test]
fn filters_come_before_the_limit() {
    let (world, [lion, cub, nobody, keeper]) = zoo();
    let rows = |sheet: ecs::inspect::Sheet| sheet.rows().map(|row| row.entity).collect::<Vec<_>>();
    assert_eq!(rows(world.sheet()), [lion, cub, nobody, keeper]);
    assert_eq!(rows(world.sheet_filtered::<Without<Awake>>().limit(2)), [cub, nobody]);
    assert_eq!(rows(world.sheet_filtered::<Disabled<Hunger>>()), [cub]);
    assert_eq!(rows(world.sheet().limit(1).filter(|entity| entity != lion)), [cub]);
}

#[test]
fn only_the_text_of_a_sheet_cuts_a_long_value() {
    let (world, [.., keeper]) = zoo();
    let (sheet, long) = (world.sheet_filtered::<With<Notes>>(), "n".repeat(50));
    assert!(sheet.to_string().contains(&format!("[\"{}…  9", &long[..37])), "{sheet}");
    let csv = format!(
        "entity,Notes,\"Likes<u8>\",Knows\r\n3v1,\"[\"\"{long}\"\"]\",9,\"to 1v1, 0v1\"\r\n"
    );
    assert_eq!(sheet.to_csv(), csv);
    assert!(world.inspect(keeper).unwrap().to_string().contains(&long));
}

#[test]
fn wide_characters_keep_the_columns_aligned() {
    let mut world = World::<Zoo>::new();
    for note in ["獅子王", "🦁", "lion"] {
        world.spawn((Notes(vec![note.into()]), Likes(9_u8)));
    }
    let table = r#"entity  Notes       Likes<u8>
------  ----------  ---------
0v1     ["獅子王"]  9
1v1     ["🦁"]      9
2v1     ["lion"]    9
"#;
    assert_eq!(world.sheet().to_string(), table);
}

#[test]
fn one_entity_shows_its_links_both_ways() {
    let (mut world, [lion, cub, _, keeper]) = zoo();
    let view = world.inspect(lion).unwrap();
    let table = "\
entity    0v1
--------  ---------------
Spot      x: 1.0, y: -2.0
zoo.mood  Calm
Awake     present
Secret    present
ChildOf   from 1v1
Knows     to 3v1
Knows     from 3v1
";
    assert_eq!(view.to_string(), table);
    assert_eq!(view.components[3].value, None);
    assert_eq!((&view.links[0].sources, &view.links[1].targets), (&vec![cub], &vec![keeper]));
    world.despawn(lion).unwrap();
    assert!(matches!(world.inspect(lion), Err(Error::NoSuchEntity { .. })));
}

#[test]
fn text_in_a_csv_cell_stays_text() {
    for (text, cell) in [
        ("=1+1", r#""'=1+1""#),
        ("+A1", r#""'+A1""#),
        ("-2+3", r#""'-2+3""#),
        ("@SUM(A1)", r#""'@SUM(A1)""#),
        ("\t=1", "\"'\t=1\""),
        (" =1", r#""' =1""#),
        ("＝1", r#""'＝1""#),
        ("1/2", r#""'1/2""#),
        ("007", r#""'007""#),
        ("-inf", r#""'-inf""#),
        ("9007199254740993", r#""'9007199254740993""#),
        ("a;=1", r#""a;=1""#),
        ("a\",\n=1", "\"a\"\",\n=1\""),
        ("-5", "-5"),
        ("-1.5e-7", "-1.5e-7"),
        ("word", "word"),
    ] {
        let mut world = World::<Zoo>::new();
        world.spawn(Raw(text.into()));
        assert_eq!(world.sheet().to_csv(), format!("entity,Raw\r\n0v1,{cell}\r\n"));
    }
}

#[test]
fn no_value_breaks_the_text() {
    let mut world = World::<Zoo>::new();
    let [lines, failing, huge] =
        ["a\n\x1b".into(), String::new(), "é".repeat(70_000)].map(|text| world.spawn(Raw(text)));
    let shown = |entity| world.inspect(entity).unwrap().to_string();
    assert!(shown(lines).ends_with("Raw     a\\n\\u{1b}\n"));
    assert!(shown(failing).ends_with("(its `Debug` failed)\n"));
    assert_eq!(shown(huge).matches('é').count(), 70_000);
    assert_eq!(world.sheet().to_string().lines().count(), 5);
}
