//! The routes that read.

use ecs::prelude::*;
use serde_json::{Value, json};

use crate::client::{Client, Program};
use crate::game::*;

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

fn handles(client: &Client, route: &str) -> Value {
    column(&client.get(route)["rows"], "entity")
}

#[test]
fn an_entity_shows_whatever_its_members_allow() {
    let (mut world, hero, arrows) = world();
    world.link_with(arrows, hero, Joint { length: 4 }).unwrap();
    world.insert(arrows, Sprite(2)).unwrap();
    Program::new(world).serve(|client| {
        let position = &client.get("entity?entity=0v1")["components"][0];
        assert_eq!(position["value"], json!({ "x": 0.0, "y": 0.0 }));
        assert_eq!(position["fields"], json!([["x", "0.0"], ["y", "0.0"]]));

        let arrows = client.get("entity?entity=1v1");
        assert_eq!(
            column(&arrows["components"], "text"),
            json!(["Mood { anger: 1 }", null, "Sprite(2)"])
        );
        assert_eq!(arrows["links"][0]["targets"][0]["value"], json!({ "count": 12 }));
        assert_eq!(arrows["links"][1]["targets"][0]["text"], "Joint { length: 4 }");
        assert_eq!(client.get("entity?entity=0v1")["links"][0]["sources"][0]["entity"], "1v1");
    });
}

#[test]
fn the_table_filters_searches_and_pages() {
    let (mut world, ..) = world();
    world.spawn_batch([1, 20, 300].map(Health));
    world.spawn((Position { x: f32::NAN, y: 2.5 }, Poisoned { by: None }));
    Program::new(world).serve(|client| {
        for (query, expected) in [
            ("offset=4&limit=1", json!(["4v1"])),
            ("offset=99", json!([])),
            ("with=Health&without=Name", json!(["2v1", "3v1", "4v1"])),
            ("with=Position&with=Poisoned", json!(["5v1"])),
            ("search=HERO", json!(["0v1"])),
            ("search=3v1", json!(["3v1"])),
            ("search=Health+%3E%3D+20", json!(["3v1", "4v1"])),
            ("search=Position.y%3E2", json!(["5v1"])),
            ("search=Position.x%3DNaN", json!(["5v1"])),
            ("search=Mood.anger!%3D2", json!(["1v1"])),
            ("search=Name%3Dhero&without=Shield", json!([])),
        ] {
            assert_eq!(handles(client, &format!("entities?{query}")), expected, "{query}");
        }
    });
}

#[test]
fn a_large_world_is_searched_over_as_many_calls_as_it_takes() {
    let mut world = World::new();
    world.spawn_batch((0..30_000).map(Health));
    let mut program = Program::new(world);
    program.serve(|client| {
        let calls = std::iter::repeat_with(|| client.get("entities?search=9999"));
        let last = calls.take(1000).find(|answer| answer["partial"] == false).unwrap();
        assert_eq!(column(&last["rows"], "entity"), json!(["9999v1", "19999v1", "29999v1"]));
    });
}

#[test]
fn a_tree_has_roots_even_in_a_cycle() {
    let (mut world, hero, arrows) = world();
    world.link::<Likes>(hero, arrows).unwrap();
    world.link::<Likes>(arrows, hero).unwrap();
    Program::new(world).serve(|client| {
        let root = &client.get("tree?relation=HeldBy")["rows"];
        assert_eq!(
            (column(root, "label"), column(root, "children")),
            (json!(["hero"]), json!([1]))
        );
        assert_eq!(
            client.get("tree?relation=HeldBy&parent=0v1")["rows"][0]["link"]["value"]["count"],
            12
        );
        assert_eq!(handles(client, "tree?relation=Likes"), json!(["0v1"]));
        assert_eq!(handles(client, "tree?relation=Joint"), json!([]));
    });
}

#[test]
fn resources_and_queues_are_listed() {
    let (mut world, ..) = world();
    let _reader = world.subscribe::<Shout>();
    world.send(Shout("hey")).unwrap();
    world.timers().once(Delay::ticks(5), Alarm(7)).unwrap();
    let mut program = Program::new(world);
    let answer = program.serve(|client| client.get("resources"));
    let texts = json!([r#"{"points":0,"removals":0}"#, "Weather { rain: false }", null]);
    assert_eq!(column(&answer["resources"], "text"), texts);
    assert_eq!(
        answer["events"][0]["waiting"],
        json!([{ "due_tick": 5, "due_seconds": null, "text": "7", "value": 7 }])
    );
    assert_eq!(answer["events"][1]["waiting"][0]["text"], r#"Shout("hey")"#);

    program.world.insert_resource(Window(640));
    assert_eq!(
        program.serve(|client| client.get("resources"))["resources"][2]["text"],
        "Window(640)"
    );
}

#[test]
fn memory_and_the_schema_are_the_worlds_own() {
    let mut program = Program::new(world().0);
    let [memory, schema] =
        program.serve(|client| ["memory", "schema"].map(|route| client.get(route)));
    assert_eq!(memory["total"], program.world.memory().total());
    assert_eq!(column(&schema["relations"], "editable"), json!([true, false, false]));
    assert_eq!(column(&schema["resources"], "external"), json!([false, false, true]));
}

#[test]
fn the_schedule_has_accesses_runs_and_skipped_commands() {
    let mut world = World::new();
    world.spawn(Health(-5));
    Program::new(world).play(|client| {
        let stage = &client.get("schedule")["stages"][0];
        assert_eq!(stage["systems"][4]["reads"], json!(["Health"]));
        assert_eq!(stage["systems"][4]["commands"], json!(["despawn"]));
        assert_eq!(
            stage["orderings"][0],
            json!({ "before": 0, "after": 1, "causes": ["Position"] })
        );

        client.control("step_tick");
        let timings = client.get("timings");
        assert_eq!(column(&timings["systems"], "runs"), json!([1, 1, 1, 1, 1]));
        assert_eq!(column(&timings["systems"], "skipped"), json!([0, 0, 0, 0, 1]));
        assert_eq!(
            timings["skipped"],
            json!([{ "tick": 1, "system": "reap", "reason": "entity 0v1 does not exist" }])
        );
    });
}

#[test]
fn nothing_is_profiled_or_recorded_until_someone_calls() {
    let mut program = Program::with(world().0, |explorer| explorer.with_history(1 << 20));
    (0..3).for_each(|_| program.run());
    assert!(program.tick.profile().systems.is_empty());
    assert_eq!(program.serve(|client| client.get("state"))["history"]["ticks"], json!([]));
}

#[test]
fn a_programs_own_profile_is_not_reset() {
    let mut program = Program::new(world().0);
    program.tick.set_profiling(true);
    program.run();
    program.serve(|client| client.get("state"));
    program.run();
    assert_eq!(program.tick.profile().systems[0].runs, 2);
}
