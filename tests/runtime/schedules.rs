//! Lists of systems: their order, their state, and how a tick ends.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct Row {
    number: u32,
    visits: u32,
}
#[derive(Resource, Default)]
struct Log(String);

#[derive(Schema)]
#[schema(components(Row), resources(Log))]
struct Game;

#[system]
fn say<const LETTER: char>(mut log: ResMut<Log>) {
    log.0.push(LETTER);
}

#[system]
fn count(mut runs: Local<u32>, mut log: ResMut<Log>) {
    *runs += 1;
    log.0 += &runs.to_string();
}

#[system]
fn visit(row: &mut Row) {
    row.visits += 1;
}

fn log(world: &World<Game>) -> &str {
    &world.resource::<Log>().0
}

systems! {
    Inner: [say::<'b'>, count],
    Nothing: [],
    Outer: [say::<'a'>, parallel[Inner, visit, Nothing], say::<'c'>],
}

schedule! {
    Tick for Game {
        empty: [],
        update: [Outer, Nothing, Inner],
        hollow: [parallel[]],
        render: [say::<'.'>],
    }
}

#[test]
fn groups_run_in_place_and_each_entry_has_its_own_state() {
    let (mut world, mut tick) = (World::new(), Tick::new());
    tick.run(&mut world).unwrap();
    tick.run(&mut world).unwrap();
    assert_eq!(log(&world), "ab1cb1.ab2cb2.");
}

#[test]
fn a_stage_runs_alone() {
    let (mut world, mut tick) = (World::new(), Tick::new());
    for stage in [Tick::RENDER, Tick::EMPTY, Tick::UPDATE, Tick::HOLLOW, Tick::UPDATE] {
        tick.run_stage(stage, &mut world).unwrap();
    }
    assert_eq!(log(&world), ".ab1cb1ab2cb2");
}

#[test]
fn a_schedule_takes_its_state_from_world_to_world() {
    let (mut small, mut large, mut tick) = (World::new(), World::new(), Tick::new());
    small.spawn(Row { number: 0, visits: 0 });
    large.spawn(());
    large.spawn_batch((0..300).map(|number| Row { number, visits: 0 }));
    for _ in 0..2 {
        tick.run(&mut small).unwrap();
        tick.run(&mut large).unwrap();
    }
    assert_eq!((log(&small), log(&large)), ("ab1cb1.ab3cb3.", "ab2cb2.ab4cb4."));
    for world in [small, large] {
        assert!(world.view::<&Row>().iter().all(|row| row.visits == 2));
    }
}

#[test]
fn an_exclusive_system_may_replace_the_world_or_run_others() {
    #[system]
    fn restart(world: &mut World<Game>) -> Result<(), ecs::Error> {
        *world = World::new();
        world.spawn(Row { number: 0, visits: 0 });
        world.run::<Inner>()
    }
    schedule! { Restart for Game { update: [say::<'x'>, restart, visit, say::<'y'>] } }
    let mut world = World::new();
    Restart::new().run(&mut world).unwrap();
    assert_eq!(log(&world), "b1y");
    assert_eq!(world.view::<&Row>().single().unwrap().visits, 1);
}

#[test]
fn an_error_lets_its_stage_finish_and_then_ends_the_tick() {
    #[system]
    fn picky(me: Entity, row: &mut Row, mut despawn: Despawn) -> Result<(), String> {
        row.visits += 1;
        if row.number == 199 {
            despawn.despawn(me);
        }
        if row.number % 70 == 69 { Err(format!("row {}", row.number)) } else { Ok(()) }
    }
    #[system]
    fn also_fails(_: &mut World<Game>) -> Result<(), &'static str> {
        Err("too late")
    }
    schedule! {
        Failing for Game { update: [picky, also_fails, say::<'a'>], render: [say::<'b'>] }
    }
    let (mut world, mut tick) = (World::new(), Failing::new());
    world.spawn_batch((0..200).map(|number| Row { number, visits: 0 }));
    for visits in 1..=2 {
        let error = tick.run(&mut world).unwrap_err();
        assert_eq!(error.to_string(), "system `picky` failed on entity 69v1: row 69");
        assert_eq!(world.view::<&Row>().iter().filter(|row| row.visits == visits).count(), 199);
    }
    assert_eq!((world.len(), log(&world)), (199, "aa"));
}
