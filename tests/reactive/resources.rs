//! Changes to tracked resources.

use std::time::Duration;

use ecs::prelude::*;
use ecs::{Combine, Reduce, ResChanged, Threading, resource_changed};
use serde::{Deserialize, Serialize};

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(track)]
struct Score(u32);
/// How often a change was seen.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Seen(u32);
#[derive(Schema)]
#[schema(resources(Score, Seen))]
struct Game;

impl Combine for Score {
    fn combine(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[system]
fn see(mut seen: ResMut<Seen>) {
    seen.0 += 1;
}

#[system]
fn raise(mut score: ResMut<Score>) {
    score.0 += 1;
}

schedule! { Tick for Game { update: [#[run_if(resource_changed<Score>)] see] } }

fn sees(tick: &mut Tick, world: &mut World<Game>) -> bool {
    tick.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Seen>().0) != 0
}

/// A world and a schedule that has seen its resource.
fn settled() -> (World<Game>, Tick) {
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    assert_eq!([(); 2].map(|()| sees(&mut tick, &mut world)), [true, false]);
    (world, tick)
}

#[test]
fn only_a_mutable_use_in_a_system_is_a_change() {
    #[system]
    fn look(score: ResMut<Score>) {
        assert_eq!(score.0, 0);
    }
    #[system]
    fn unwrap(score: Option<ResMut<Score>>) {
        score.unwrap().into_inner();
    }
    #[system]
    fn reduce(mut score: Reduce<Score>) {
        score.add(Score(1));
    }
    let (mut world, mut tick) = settled();
    world.run::<look>().unwrap();
    assert_eq!((tick.idle_for(&mut world), sees(&mut tick, &mut world)), (None, false));
    for write in [World::run::<raise>, World::run::<unwrap>, World::run::<reduce>] {
        write(&mut world).unwrap();
        assert_eq!(tick.idle_for(&mut world), Some(Duration::ZERO));
        assert_eq!([(); 2].map(|()| sees(&mut tick, &mut world)), [true, false]);
    }
}

#[test]
fn a_write_through_the_world_is_a_change() {
    let (mut world, mut tick) = settled();
    assert_eq!((world.resource::<Score>().0, sees(&mut tick, &mut world)), (0, false));
    world.resource_mut::<Score>().0 = 1;
    assert!(sees(&mut tick, &mut world));
    world.insert_resource(Score(1));
    assert!(sees(&mut tick, &mut world));
}

#[test]
fn a_system_does_not_see_its_own_writes() {
    #[system]
    fn double(change: ResChanged<Score>, mut score: ResMut<Score>) {
        if change.happened() {
            score.0 *= 2;
        }
    }
    schedule! { Tick for Game { #[every(3)] rare: [raise], update: [double] } }
    for threading in [Threading::Single, Threading::Always] {
        let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
        world.set_threading(threading);
        let scores = [(); 5].map(|()| tick.run(&mut world).map(|()| world.resource::<Score>().0));
        assert_eq!(scores, [2, 2, 2, 6, 6].map(Ok));
    }
}

#[test]
fn snapshots_and_saves_keep_whether_a_change_is_waiting() {
    for is_waiting in [false, true] {
        let (mut world, mut tick) = settled();
        world.run::<raise>().unwrap();
        assert!(sees(&mut tick, &mut world));
        tick.record_progress(&mut world).unwrap();
        if is_waiting {
            world.run::<raise>().unwrap();
        }
        assert_eq!(sees(&mut tick.clone(), &mut world.clone()), is_waiting);

        let save = world.to_bytes().unwrap();
        let mut loaded = World::<Game>::from_bytes(&save).unwrap();
        assert_eq!(loaded.to_bytes().unwrap(), save);
        assert_eq!(sees(&mut Tick::new(), &mut loaded), is_waiting);

        world.load(&save, ecs::save::Unknown::Refuse).unwrap();
        world.run::<raise>().unwrap();
        assert!(sees(&mut tick, &mut world), "a write after the load");
    }
}
