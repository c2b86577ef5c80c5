//! `/api/edit`.

use ecs::inspect::AnyMember;
use ecs::prelude::*;
use ecs::template::Templates;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::Program;
use crate::game::*;

fn edit(program: &mut Program, order: Value) -> Value {
    program.serve(|client| client.post("edit", order))
}

#[test]
fn a_field_of_a_component_a_resource_or_a_link_is_set() {
    let (world, hero, arrows) = world();
    let mut program = Program::new(world);
    edit(
        &mut program,
        json!({ "action": "set", "entity": "0v1", "member": "Position", "field": "y", "value": 2 }),
    );
    edit(
        &mut program,
        json!({ "action": "set", "entity": "0v1", "member": "Name", "value": "<b>" }),
    );
    edit(
        &mut program,
        json!({ "action": "set", "member": "Score", "field": "points", "value": u64::MAX }),
    );
    edit(
        &mut program,
        json!({ "action": "set", "entity": "1v1", "target": "0v1", "member": "HeldBy", "field": "count", "value": 3 }),
    );
    let world = &program.world;
    assert_eq!(*world.get::<Position>(hero).unwrap(), Position { x: 0.0, y: 2.0 });
    assert_eq!(world.lookup::<Name>().get(&Name("<b>".into())), Some(hero));
    assert_eq!(world.resource::<Score>().points, u64::MAX);
    assert_eq!(world.links::<HeldBy>().get(arrows, hero), Some(&HeldBy { count: 3 }));
}

#[test]
fn the_other_fields_keep_every_bit() {
    let (mut world, hero, arrows) = world();
    world.insert(hero, Position { x: f32::INFINITY, y: 0.1 + 0.2 }).unwrap();
    world
        .insert(
            hero,
            (
                Purse { id: u128::MAX, coins: [("a.b".into(), 1)].into() },
                Poisoned { by: Some(arrows) },
            ),
        )
        .unwrap();
    let (before, mut program) = (world.clone(), Program::new(world));
    for (member, field, value) in [
        ("Purse", "coins.a.b", json!(2)),
        ("Position", "x", json!("NaN")),
        ("Poisoned", "by", json!(null)),
    ] {
        edit(
            &mut program,
            json!({ "action": "set", "entity": "0v1", "member": member, "field": field, "value": value }),
        );
    }
    let fields =
        Vec::from_iter(before.diff(&program.world).differences.into_iter().map(|it| it.field));
    assert_eq!(fields, ["x", "by", "coins.a.b"]);
}

#[test]
fn components_are_added_toggled_and_removed_as_by_the_typed_calls() {
    let (mut typed, hero, _) = world();
    let other = typed.spawn((ORIGIN, Health(1), Shield { charge: 9 }));
    let mut program = Program::new(typed.clone());
    let mut check = |order: Value, change: &dyn Fn(&mut World<Game>) -> Result<(), ecs::Error>| {
        edit(&mut program, order);
        change(&mut typed).unwrap();
        assert_eq!(typed.diff(&program.world).differences, []);
        assert!(typed.view::<Entity>().iter().eq(program.world.view::<Entity>().iter()));
    };
    let order = |action, member| json!({ "action": action, "entity": "0v1", "member": member });
    let poison = json!({ "action": "insert", "entity": "0v1", "member": "Poisoned", "value": { "by": "2v1" } });
    check(poison, &|world| world.insert(hero, Poisoned { by: Some(other) }));
    check(order("disable", "Shield"), &|world| world.set_enabled::<Shield>(hero, false));
    let charge = json!({ "action": "set", "entity": "0v1", "member": "Shield", "field": "charge", "value": 8 });
    check(charge, &|world| world.insert(hero, Off(Shield { charge: 8 })));
    check(order("remove", "Name"), &|world| world.discard::<Name>(hero));
    check(order("enable", "Shield"), &|world| world.set_enabled::<Shield>(hero, true));
    check(order("remove", "Poisoned"), &|world| world.discard::<Poisoned>(hero));
    check(order("remove", "Shield"), &|world| world.discard::<Shield>(hero));
    check(order("remove", "Health"), &|world| world.discard::<Health>(hero));
    check(json!({ "action": "despawn", "entity": "0v1" }), &|world| world.despawn(hero));
    assert_eq!((program.world.len(), program.world.resource::<Score>().removals), (1, 1));
    assert_eq!(program.world.lookup::<Name>().get(&Name("hero".into())), None);
}

#[test]
fn a_removal_by_name_reaches_the_readers_of_changes() {
    #[system]
    fn tally(mut changes: Changes<Health>, mut score: ResMut<Score>) {
        score.points +=
            changes.read().filter(|change| matches!(change, Change::Removed { .. })).count() as u64;
    }
    schedule! { Watch for Game { update: [tally] } }

    let (mut watch, mut world) = (Watch::new(), World::<Game>::new());
    let rat = world.spawn(Health(1));
    watch.run(&mut world).unwrap();
    AnyMember::all().find(|it| it.name() == "Health").unwrap().remove(&mut world, rat).unwrap();
    watch.run(&mut world).unwrap();
    assert_eq!(world.resource::<Score>().points, 1);
}

#[test]
fn an_edit_counts_as_a_change_to_a_tracked_resource() {
    #[system]
    fn flip(mut weather: ResMut<Weather>) {
        weather.rain = !weather.rain;
    }
    schedule! { Watch for Game { update: [#[run_if(ecs::resource_changed<Score>)] flip] } }

    let (mut watch, mut world) = (Watch::new(), World::<Game>::new());
    watch.run(&mut world).unwrap();
    let rain = world.resource::<Weather>().rain;
    let score = AnyMember::all().find(|it| it.name() == "Score").unwrap();
    score.set_resource(&mut world, r#"{ "points": 1, "removals": 0 }"#).unwrap();
    (0..2).for_each(|_| watch.run(&mut world).unwrap());
    assert_eq!(world.resource::<Weather>().rain, !rain);
}

#[test]
fn a_refused_edit_gives_its_reason_and_changes_nothing() {
    let (mut world, ..) = world();
    world.try_spawn(Name("rival".into())).unwrap();
    let (before, mut program) = (world.clone(), Program::new(world));
    let set = |entity, member, field, value: Value| json!({ "action": "set", "entity": entity, "member": member, "field": field, "value": value });
    let act =
        |action, entity, member| json!({ "action": action, "entity": entity, "member": member });
    let cases = [
        (
            set("0v1", "Shield", "charge", json!("full")),
            422,
            "in `Shield`, field `charge`: invalid type: string \"full\", expected u8",
        ),
        (set("0v1", "Shield", "charge", json!(256)), 422, "expected u8"),
        (set("0v1", "Shield", "", json!({ "charge": 1, "size": 2 })), 422, "`size`"),
        (set("0v1", "Shield", "size", json!(1)), 404, "no field `size`"),
        (set("0v1", "Shild", "", json!(1)), 404, "no component `Shild`"),
        (set("2v1", "Health", "", json!(1)), 404, "2v1 has no such `Health`"),
        (set("0v2", "Health", "", json!(1)), 404, "entity 0v2 does not exist"),
        (set("0v1", "Name", "", json!("rival")), 422, "that is a key"),
        (set("1v1", "Mood", "anger", json!(1)), 422, "`Mood` can't be edited"),
        (act("remove", "1v1", "Mood"), 422, "`Mood` can't be edited"),
        (act("remove", "0v1", "Health"), 422, "which it requires"),
        (act("remove", "2v1", "Health"), 422, "has no `Health`"),
        (act("remove", "9v1", "Health"), 404, "does not exist"),
        (act("disable", "0v1", "Position"), 422, "can't be toggled"),
        (act("insert", "0v1", "Position"), 400, "needs `value`"),
        (act("explode", "0v1", "Position"), 400, "unknown variant `explode`"),
        (act("despawn", "zero", "Position"), 400, "an entity such as"),
        (
            json!({ "action": "insert", "entity": "2v1", "member": "Shield", "value": { "charge": 1 } }),
            422,
            "which it requires",
        ),
        (json!({ "action": "set", "member": "Window", "value": 1 }), 422, "is external"),
        (
            json!({ "action": "set", "entity": "2v1", "target": "0v1", "member": "HeldBy", "value": { "count": 1 } }),
            404,
            "no such `HeldBy`",
        ),
        (json!({ "action": "spawn", "template": "orc" }), 404, "with_templates"),
    ];
    program.serve(|client| {
        for (order, status, reason) in cases {
            let (actual, answer) = client.call("POST", "edit", &order.to_string());
            assert!(
                actual == status && answer["error"].as_str().unwrap().contains(reason),
                "{order} gave {answer}"
            );
        }
    });
    assert_eq!(before.diff(&program.world).differences, []);
}

#[test]
fn a_template_is_spawned() {
    #[derive(Component, Serialize, Deserialize)]
    struct Tusks(u8);
    #[derive(Schema)]
    #[schema(components(Tusks))]
    struct Camp;
    #[system]
    fn rest() {}
    schedule! { Night for Camp { update: [rest] } }

    let mut templates = Templates::new();
    templates.load_bytes("camp.json", r#"{ "orc": { "components": { "Tusks": 2 } } }"#).unwrap();
    let mut explorer = ecs::explorer::Explorer::listen(0).unwrap().with_templates(templates);
    let (client, mut night, mut world) =
        (crate::client::Client::of(explorer.url()), Night::new(), World::new());
    let spawning = std::thread::spawn(move || {
        ["orc", "ork"].map(|name| {
            client.call("POST", "edit", &json!({ "action": "spawn", "template": name }).to_string())
        })
    });
    while !spawning.is_finished() {
        explorer.run(&mut night, &mut world).unwrap();
    }
    let [(_, spawned), (status, _)] = spawning.join().unwrap();
    assert_eq!((&spawned["entity"], status), (&json!("0v1"), 404));
    assert!(world.view::<&Tusks>().iter().map(|tusks| tusks.0).eq([2]));
}
