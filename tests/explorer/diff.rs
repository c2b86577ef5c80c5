//! `World::diff`.

use std::collections::HashMap;

use ecs::inspect::DifferenceKind;
use ecs::prelude::*;

use crate::game::*;

/// The lines of the diff that `change` makes.
fn lines(change: impl FnOnce(&mut World<Game>, Entity, Entity)) -> Vec<String> {
    let (before, hero, arrows) = world();
    let mut after = before.clone();
    change(&mut after, hero, arrows);
    before.diff(&after).differences.iter().map(ToString::to_string).collect()
}

#[test]
fn a_clone_agrees_and_what_cannot_be_compared_is_named() {
    let (world, ..) = world();
    let diff = world.diff(&world.clone());
    assert!(diff.is_empty());
    assert_eq!(
        diff.to_string(),
        "no differences\nnot compared, for lack of serde and `Debug`: Secret\n"
    );
}

#[test]
fn a_field_is_named_as_data() {
    let (before, hero, _) = world();
    let mut after = before.clone();
    after.get_mut::<Position>(hero).unwrap().y = 0.1;
    let [only] = &*before.diff(&after).differences else { panic!("one field differs") };
    assert_eq!(
        (only.kind, only.entity, only.member),
        (DifferenceKind::Field, Some(hero), Some("Position"))
    );
    assert_eq!(
        (&*only.field, only.left.as_deref(), only.right.as_deref()),
        ("y", Some("0.0"), Some("0.1"))
    );
}

#[test]
fn entities_and_components_come_go_and_are_toggled() {
    let found = lines(|world, hero, arrows| {
        world.discard::<Position>(hero).unwrap();
        world.set_enabled::<Shield>(hero, false).unwrap();
        world.insert(hero, (Poisoned { by: Some(arrows) }, Secret(1))).unwrap();
        world.despawn(arrows).unwrap();
        world.spawn(Health(1));
    });
    let expected = [
        r#"0v1 Position: {"x":0.0,"y":0.0} -> absent"#,
        "0v1 Shield: enabled -> disabled",
        r#"0v1 Poisoned: absent -> {"by":"1v1"}"#,
        "0v1 Secret: absent -> present",
        "1v1: (Mood, Secret) -> absent",
        "1v2: absent -> (Health)",
    ];
    assert_eq!(found, expected);
}

#[test]
fn members_without_serde_are_compared_by_debug() {
    let found = lines(|world, _, arrows| {
        world.get_mut::<Mood>(arrows).unwrap().anger = 9;
        world.resource_mut::<Weather>().rain = true;
        world.timers().once(Delay::ticks(2), Shout("hey")).unwrap();
    });
    assert_eq!(
        found,
        [
            "1v1 Mood.anger: 1 -> 9",
            "Weather.rain: false -> true",
            r#"Shout.0: absent -> Shout("hey")"#
        ]
    );
}

#[test]
fn transient_and_external_members_are_left_out() {
    let found = lines(|world, hero, _| {
        world.insert(hero, Sprite(1)).unwrap();
        world.insert_resource(Window(1));
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn links_differ_by_presence_data_and_order() {
    let (mut before, hero, arrows) = world();
    let bow = before.spawn(());
    before.link::<HeldBy>(bow, hero).unwrap();
    before.link_with(bow, arrows, Joint { length: 1 }).unwrap();
    let mut after = before.clone();
    after.link::<Likes>(hero, bow).unwrap();
    after.link_with(arrows, hero, HeldBy { count: 11 }).unwrap();
    after.link_with(bow, arrows, Joint { length: 2 }).unwrap();
    after.link_at::<HeldBy>(bow, hero, 0).unwrap();
    let expected = [
        "0v1 HeldBy.sources: 1v1, 2v1 -> 2v1, 1v1",
        "0v1 Likes(2v1): absent -> present",
        "1v1 HeldBy(0v1).count: 12 -> 11",
        "2v1 Joint(1v1).length: 1 -> 2",
    ];
    assert_eq!(
        Vec::from_iter(before.diff(&after).differences.iter().map(ToString::to_string)),
        expected
    );
}

#[test]
fn resources_events_and_timers_differ() {
    let [mut left, mut right] = [world().0, world().0];
    right.resource_mut::<Score>().points = u64::MAX;
    left.timers().once(Delay::ticks(2), Alarm(1)).unwrap();
    right.timers().once(Delay::ticks(3), Alarm(2)).unwrap();
    let found = Vec::from_iter(left.diff(&right).differences.iter().map(ToString::to_string));
    assert_eq!(found[..2], ["Score.points: 0 -> 18446744073709551615", "Alarm.0: 1 -> 2"]);
    assert_eq!(
        found[2],
        "Alarm.0.timer: timer 0 of 2 ticks, due in tick 2 -> timer 0 of 3 ticks, due in tick 3"
    );
}

#[test]
fn floats_and_maps_are_compared_as_a_checksum_does() {
    let with = |x: f32, gold: u64| {
        let mut world = World::<Game>::new();
        let coins = (0..20).map(|it| (it.to_string(), it)).chain([("gold".into(), gold)]).collect();
        world.spawn((
            Position { x, y: 0.0 },
            Purse { id: 1, coins },
            Visits(HashMap::from([((1, 2), gold as u8)])),
        ));
        world
    };
    assert!(with(f32::NAN, 1).diff(&with(-f32::NAN, 1)).is_empty());
    let found = with(0.0, 1).diff(&with(-0.0, 2)).differences;
    let places = Vec::from_iter(found.iter().map(|it| it.member.unwrap()));
    assert_eq!((&*places, &*found[1].field), (&["Position", "Purse", "Visits"][..], "coins.gold"));
}

#[test]
fn the_text_of_a_long_diff_is_cut_short() {
    let mut full = World::<Game>::new();
    full.spawn_batch((0..60).map(Health));
    let text = World::new().diff(&full).to_string();
    assert_eq!((text.lines().count(), text.lines().last()), (51, Some("and 10 more")));
}
