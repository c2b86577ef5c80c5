//! Saves that carry a schedule's progress.

use ecs::prelude::*;
use ecs::save::Unknown;

use super::forms::FORMS;
use super::game::*;

fn count(world: &World<Game>, start: &str) -> usize {
    world.resource::<Log>().0.iter().filter(|line| line.starts_with(start)).count()
}

#[test]
fn a_new_schedule_or_a_used_one_goes_on_as_the_original_does() {
    for seed in 0..10 {
        let (mut world, mut tick) = played(seed, 2 * seed as usize);
        tick.record_progress(&mut world).unwrap();
        let files = FORMS.map(|form| (form, form.save(&world)));
        let expected = future(&mut world, &mut tick);
        for (form, file) in files {
            let mut loaded = form.open(&file).unwrap();
            assert_eq!(form.save(&loaded), file);
            assert_eq!(future(&mut loaded, &mut Tick::new()), expected, "{form:?} {seed}");
            form.load(&mut world, &file, Unknown::Refuse).unwrap();
            assert_eq!(future(&mut world, &mut tick), expected, "{form:?} {seed}");
        }
    }
}

#[test]
fn snapshots_from_around_a_load_change_nothing() {
    for seed in 0..10 {
        let (mut world, mut tick) = played(seed, 11);
        tick.record_progress(&mut world).unwrap();
        let file = world.to_bytes().unwrap();
        let expected = future(&mut world, &mut tick);

        let _before = tick.clone();
        world.load(&file, Unknown::Refuse).unwrap();
        let after = world.clone();
        assert_eq!(future(&mut world, &mut tick), expected);
        world.clone_from(&after);
        assert_eq!(future(&mut world, &mut tick), expected);

        // The old schedule is still alive, but no longer has events kept for it.
        world.load(&file, Unknown::Refuse).unwrap();
        assert_eq!(future(&mut world, &mut Tick::new()), expected);
    }
}

#[test]
fn once_and_added_fire_again_only_if_no_progress_was_recorded() {
    for (is_recorded, is_stale, firings) in [(false, false, 1), (true, false, 0), (true, true, 1)] {
        let (mut world, mut tick) = played(0, 0);
        tick.set_enabled(Tick::UPDATE, false);
        world.spawn(Position { x: 0.0, y: 0.0 });
        tick.run(&mut world).unwrap();
        if is_recorded {
            tick.record_progress(&mut world).unwrap();
        }
        if is_stale {
            tick.run(&mut world).unwrap();
        }
        world.resource_mut::<Log>().0.clear();
        for form in FORMS {
            let mut loaded = form.carry(&world).unwrap();
            Tick::new().run(&mut loaded).unwrap();
            assert_eq!([count(&loaded, "hello"), count(&loaded, "welcome")], [firings; 2]);
        }
    }
}

#[test]
fn stages_and_systems_are_matched_by_name_and_new_ones_start_afresh() {
    #[system]
    fn greet(mut log: ResMut<Log>) {
        log.0.push("hello".into());
    }
    #[system]
    fn welcome(_: Added<Position>, mut log: ResMut<Log>) {
        log.0.push("welcome".into());
    }
    #[system]
    fn enrol(_: Added<Position>, mut log: ResMut<Log>) {
        log.0.push("enrol".into());
    }
    schedule! { Tick for Game { other: [enrol, welcome], #[once] new: [greet], #[once] start: [greet] } }

    let (mut world, mut old) = played(0, 0);
    old.set_enabled(super::game::Tick::UPDATE, false);
    world.spawn(Position { x: 0.0, y: 0.0 });
    old.run(&mut world).unwrap();
    old.record_progress(&mut world).unwrap();
    world.resource_mut::<Log>().0.clear();
    for form in FORMS {
        let mut loaded = form.carry(&world).unwrap();
        Tick::new().run(&mut loaded).unwrap();
        assert_eq!(loaded.resource::<Log>().0, ["enrol", "hello"]);
    }
}

#[test]
fn events_wait_for_a_recorded_schedule_until_it_is_forgotten() {
    schedule! { Renamed for Game {} }
    let (mut world, mut tick) = played(0, 0);
    tick.record_progress(&mut world).unwrap();
    let mut world = World::<Game>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    let mut cursor = world.subscribe::<Hit>();
    world.send(Hit(1)).unwrap();
    assert_eq!(world.read(&mut cursor).unwrap().count(), 1);
    Renamed::new().run(&mut world).unwrap();
    assert_eq!(world.to_scene().unwrap().queued.len(), 1);
    world.forget_progress();
    assert_eq!(world.to_scene().unwrap().queued.len(), 0);
}
