//! What a template takes from its parent.

use ecs::prelude::*;

use super::game::*;

#[test]
fn a_child_overrides_single_fields_at_any_depth_and_replaces_enums() {
    let scope = Some(Scope { zoom: 2.0, lens: Lens { tint: "grün".into(), width: 50 } });
    let sniper = Weapon { damage: 7, range: 300.0, element: Element::Ice(2), scope };
    assert_eq!(part(&arms(), "sniper"), Some(sniper));
    assert_eq!(part::<Weapon>(&arms(), "rifle").unwrap().range, 40.5);
}

#[test]
fn json_and_ron_give_the_same_templates_in_the_order_written() {
    let (json, ron) = (arms(), load("arms.ron", ARMS_RON));
    assert_eq!(json.iter().collect::<Vec<_>>(), ron.iter().collect::<Vec<_>>());
    assert!(json.iter().map(|it| it.name()).eq(["sniper", "rifle", "玩具", "pistol", "magnum"]));
}

#[test]
fn a_child_removes_disables_and_enables() {
    let (arms, mut world) = (arms(), World::<Game>::new());
    let sniper = world.spawn_template(arms.get("sniper").unwrap(), ()).unwrap();
    assert!(!world.has::<Lamp>(sniper));
    assert_eq!(world.remove::<Lamp>(sniper), Ok(Lamp { lumens: 90 }));
    assert_eq!(part::<Weapon>(&arms, "玩具"), None);
    assert_eq!(part(&arms, "玩具"), Some(Lamp { lumens: 90 }));
    assert_eq!(part(&arms, "玩具"), Some(Harmless));
}

#[test]
fn an_override_leaves_a_component_disabled() {
    let mut set = arms();
    set.load_bytes("b.ron", "{ dim: (extends: sniper, components: { Lamp: (lumens: 1) }) }")
        .unwrap();
    let mut world = World::<Game>::new();
    let dim = world.spawn_template(set.get("dim").unwrap(), ()).unwrap();
    assert!(!world.has::<Lamp>(dim));
    assert_eq!(world.remove::<Lamp>(dim), Ok(Lamp { lumens: 1 }));
}

#[test]
fn what_json_cannot_spell_is_inherited_exactly() {
    let ron = r#"{ base: (components: { Odd: (
        count: 18446744073709551615, wide: 340282366920938463463374607431768211455, ratio: NaN,
        maybe: Some(None), cells: { (1, 2): 3 }, owner: "4294967295v4294967295",
    ) }) }"#;
    let mut set = load("a.ron", ron);
    let json = r#"{
        "same": { "extends": "base", "components": { "Odd": {} } },
        "deep": { "extends": "base", "components": { "Odd": { "ratio": "-inf" } } }
    }"#;
    set.load_bytes("b.json", json).unwrap();
    assert_eq!(set.get("same").unwrap().own(), set.get("base").unwrap().own());
    let odd = part::<Odd>(&set, "deep").unwrap();
    assert_eq!((odd.count, odd.wide, odd.ratio), (u64::MAX, u128::MAX, f64::NEG_INFINITY));
    assert_eq!((odd.maybe, odd.cells[&(1, 2)], odd.owner), (Some(None), 3, Entity::PLACEHOLDER));
    assert!(part::<Odd>(&set, "same").unwrap().ratio.is_nan());
}

#[test]
fn a_map_is_replaced_whole_and_null_clears_an_option() {
    let mut set = arms();
    let json = r#"{
        "shop": { "components": { "Stock": { "nails": 1, "rope": 2 } } },
        "bare": { "extends": "shop", "components": { "Stock": {} } },
        "plain": { "extends": "rifle", "components": { "Weapon": { "scope": null } } }
    }"#;
    set.load_bytes("b.json", json).unwrap();
    assert_eq!(part(&set, "bare"), Some(Stock([].into())));
    assert_eq!(part::<Weapon>(&set, "plain").unwrap().scope, None);
}

#[test]
fn removing_lets_a_child_move_a_component() {
    let mut set = arms();
    let ron = r#"{ named: (extends: pistol, remove: [Label], components: { Label: ("Mine") }) }"#;
    set.load_bytes("b.ron", ron).unwrap();
    assert_eq!(part(&set, "named"), Some(Label("Mine".into())));
    assert_eq!(set.get("named").unwrap().shared().iter().len(), 1);
}

#[test]
fn what_a_ron_file_enables_reaches_its_values() {
    let mut set = arms();
    let ron = "#![enable(implicit_some, unwrap_newtypes)]
        { worn: (extends: rifle, components: { Wear: 4, Weapon: (scope: (zoom: 8)) }) }";
    set.load_bytes("b.ron", ron).unwrap();
    assert_eq!(part(&set, "worn"), Some(Wear(4)));
    let scope = part::<Weapon>(&set, "worn").unwrap().scope.unwrap();
    assert_eq!((scope.zoom, scope.lens.width), (8.0, 20));
}

#[test]
fn a_set_can_be_rebuilt_from_its_records_and_extended() {
    let (arms, mut copy) = (arms(), ecs::template::Templates::new());
    for template in arms.iter() {
        let added = copy.add(template.name(), template.own().clone(), template.shared().clone());
        assert_eq!(added.unwrap(), template);
    }
    copy.load_bytes("b.ron", "{ dud: (extends: rifle, components: { Weapon: (damage: 0) }) }")
        .unwrap();
    assert_eq!(part::<Weapon>(&copy, "dud").unwrap().range, 40.5);
}
