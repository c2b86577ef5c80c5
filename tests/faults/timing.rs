//! Panics while readers pass over what expires, states are told apart, events go to their targets
//! and systems take the whole world.

use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ecs::prelude::*;
use ecs::{Received, Threading, on_event, resource_changed};

use super::fuse::{Site, Token, trip};
use super::game::{Game, Keyless, Tabled, keyless};
use super::inject::Leaves::AnyPart;
use super::inject::{inject, inject_with};

#[derive(Event)]
#[event(expire, target = 0)]
struct Note(Entity, Token);
#[derive(Component, Clone)]
#[component(track, previous, expire)]
struct Mood(Token);
#[derive(Resource, Default)]
#[resource(track)]
struct Purse(u32);
#[derive(Resource, PartialEq, Eq)]
enum Mode {
    Menu,
    Level(u32),
}
/// The notes that have been read.
#[derive(Resource, Default)]
struct Read(Vec<u32>);

impl Hash for Mode {
    fn hash<H: Hasher>(&self, state: &mut H) {
        trip(Site::Hash);
        state.write_u32(if let Self::Level(number) = self { *number } else { 0 });
    }
}

#[derive(Schema)]
#[schema(components(Mood), resources(Purse, Mode, Read), events(Note))]
struct Desk;

#[system]
fn write(me: Entity, mood: &mut Mood, mut purse: ResMut<Purse>, mut notes: EventWriter<Note>) {
    purse.0 += 1;
    notes.send(Note(me, Token::new(purse.0)));
    mood.0 = Token::new(purse.0);
}

#[system]
fn read(_: With<Mood>, notes: Received<Note>, mut read: ResMut<Read>) {
    read.0.extend(notes.map(|note| note.1.number()));
    trip(Site::System);
}

#[system]
fn watch(mut changes: Changes<Mood>) {
    for change in changes.read() {
        if let Change::Updated { previous: Some(previous), .. } = change {
            previous.0.number();
        }
    }
}

#[condition]
fn never() -> bool {
    trip(Site::Condition);
    false
}

schedule! { Tick for Desk {
    #[in_state(Mode::Menu)] menu: [read, watch],
    update: [write, #[in_state(Mode::Level(_))] read, #[in_state(Mode::Level(_))] watch],
    #[on_enter(Mode::Level(_), each_value)] load: [watch],
    #[run_if(never || !resource_changed<Purse> || !on_event<Note>)] idle: [watch],
} }

#[test]
fn no_event_is_read_twice_whatever_panics() {
    let prepare = |_: &mut _| {
        let mut world = World::<Desk>::with_resources(Mode::Menu);
        world.set_threading(Threading::Single);
        world.spawn_batch((0..3).map(|number| Mood(Token::new(number))));
        (world, Tick::new())
    };
    let sites = [Site::System, Site::Condition, Site::Clone, Site::Drop, Site::Hash];
    inject_with(AnyPart, &sites, prepare, |_, (world, tick)| {
        let mut fault = None;
        for mode in [Mode::Level(1), Mode::Level(2), Mode::Menu, Mode::Level(2), Mode::Menu] {
            world.insert_resource(mode);
            let leaver = world.view::<Entity>().iter().next().filter(|_| world.len() == 3);
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                tick.run(world).unwrap();
                leaver.inspect(|&leaver| world.despawn(leaver).unwrap());
            }));
            fault = fault.or(outcome.err());
        }
        let read = &mut world.resource_mut::<Read>().0;
        read.sort_unstable();
        assert!(!read.is_empty() && read.is_sorted_by(|one, next| one < next), "{read:?}");
        fault.map(resume_unwind)
    });
}

#[test]
fn spawning_beside_a_shared_world() {
    #[system]
    fn breed(_: With<Tabled>, world: &World<Game>, mut spawn: Spawn<Keyless>) {
        spawn.spawn(keyless(5));
        drop(world.clone());
        trip(Site::System);
    }
    #[system]
    fn found(world: &World<Game>, mut spawn: Spawn<Keyless>) {
        for _ in 0..world.len() {
            spawn.spawn(keyless(5));
            trip(Site::System);
        }
    }
    let sites = [Site::System, Site::Hash, Site::Eq, Site::Clone, Site::Drop];
    inject(AnyPart, &sites, |it| it.world.run_on::<breed>(it.bare).unwrap());
    inject(AnyPart, &sites[..3], |it| it.world.run::<found>().unwrap());
}
