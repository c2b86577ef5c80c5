//! Pausing, stepping, and the history.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{Client, Program};
use crate::game::*;

/// The hero loses 2 in each tick, and so dies in the fifth.
fn poisoned(history: usize) -> Program {
    let (mut world, hero, _) = world();
    world.insert(hero, Poisoned { by: None }).unwrap();
    Program::with(world, |explorer| explorer.with_history(history))
}

fn step_ticks(client: &Client, ticks: usize) {
    (0..ticks).for_each(|_| _ = client.control("step_tick"));
}

fn health(client: &Client, when: &str) -> Value {
    client.get(&format!("entity?entity=0v1{when}"))["components"][1]["value"].clone()
}

fn blame(client: &Client, tick: u64, member: &str, field: &str) -> (Value, Value) {
    let answer = client
        .post("blame", json!({ "tick": tick, "entity": "0v1", "member": member, "field": field }));
    let changes = answer["changes"].as_array().unwrap().iter();
    (
        changes.map(|it| json!([it["system"], it["commands"], it["to"]])).collect(),
        answer["changed_outside"].clone(),
    )
}

#[test]
fn a_tick_is_stepped_a_system_at_a_time_and_is_not_edited_midway() {
    poisoned(0).play(|client| {
        let names = [(); 3].map(|()| client.control("step_system")["stepped"]["system"].clone());
        assert_eq!(names, ["walk", "drift", "poison"]);
        assert_eq!(health(client, ""), 7);
        assert_eq!(client.call("POST", "edit", r#"{ "action": "spawn" }"#).0, 409);

        let state = client.control("step_tick");
        assert_eq!(
            json!([state["tick"], state["paused"], state["stepped"], state["entities"]]),
            json!([1, true, null, 2])
        );
        assert_eq!(health(client, ""), 8);
    });
}

#[test]
fn polling_says_whether_a_tick_may_run() {
    let mut program = poisoned(0);
    for (action, may_run) in [("pause", false), ("resume", true)] {
        program.serve(|client| client.control(action));
        assert_eq!(program.explorer.poll(&mut program.tick, &mut program.world), may_run);
    }
}

#[test]
fn the_past_is_read_plotted_and_run_on_from() {
    poisoned(1 << 20).play(|client| {
        step_ticks(client, 5);
        assert_eq!(client.get("state")["history"]["ticks"], json!([0, 1, 2, 3, 4]));
        assert_eq!(health(client, "&tick=2"), 6);
        let points = json!([[0, "10"], [1, "8"], [2, "6"], [3, "4"], [4, "2"], [5, null]]);
        assert_eq!(client.get("plot?entity=0v1&member=Health")["points"], points);

        assert_eq!(client.call("POST", "control", r#"{ "action": "rewind", "tick": 77 }"#).0, 404);
        let state = client.post("control", json!({ "action": "rewind", "tick": 2 }));
        assert_eq!((&state["tick"], &state["history"]["ticks"]), (&json!(2), &json!([0, 1])));
        client.post("edit", json!({ "action": "remove", "entity": "0v1", "member": "Poisoned" }));
        step_ticks(client, 3);
        assert_eq!(health(client, ""), 9);
    });
}

#[test]
fn every_system_that_changed_a_value_is_named() {
    poisoned(1 << 20).play(|client| {
        step_ticks(client, 2);
        client.post("edit", json!({ "action": "set", "entity": "0v1", "member": "Shield", "field": "charge", "value": 0 }));
        step_ticks(client, 3);
        assert_eq!(blame(client, 1, "Health", ""), (json!([["poison", false, "7"], ["heal", false, "8"]]), json!(false)));
        assert_eq!(blame(client, 2, "Position", "x"), (json!([["walk", false, "2.0"]]), json!(false)));
        assert_eq!(blame(client, 2, "Shield", "charge"), (json!([]), json!(true)));
        assert_eq!(blame(client, 5, "Name", ""), (json!([["reap", true, null]]), json!(false)));
        assert_eq!(client.get("state")["entities"], 0);
    });
}

#[test]
fn a_replay_takes_the_time_that_the_tick_took() {
    let (mut program, readings) = (poisoned(1 << 20), Arc::new(AtomicU64::new(0)));
    program.world.set_clock(move || Duration::from_millis(readings.fetch_add(1, Relaxed)));
    program.play(|client| {
        step_ticks(client, 4);
        let (changes, changed_outside) = blame(client, 3, "Position", "y");
        assert_eq!((&changes[0][0], changed_outside), (&json!("drift"), json!(false)));
    });
}

#[test]
fn the_history_keeps_to_its_budget() {
    poisoned(40_000).play(|client| {
        step_ticks(client, 20);
        let history = &client.get("state")["history"];
        let ticks = history["ticks"].as_array().unwrap();
        assert!(
            history["bytes"].as_u64().unwrap() <= 40_000
                && ticks[0] != 0
                && ticks[ticks.len() - 1] == 19
        );
        assert_eq!(
            client.call("GET", "entities?tick=0", "").1["error"],
            "tick 0 isn't in the history"
        );
    });
    poisoned(100).play(|client| {
        step_ticks(client, 2);
        assert_eq!(client.get("state")["history"]["ticks"], json!([]));
    });
}

#[test]
fn without_a_history_the_reason_is_given() {
    let (status, answer) =
        Program::new(world().0).serve(|client| client.call("GET", "plot?member=Score", ""));
    assert_eq!(
        (status, &answer["error"]),
        (404, &json!("time travel is off; the program must call `with_history`"))
    );
}
