//! Safe code that tries to break the library, and what it gets instead. The attempts that must
//! not compile are in `ecs/src/misuse.rs`.

use std::mem::{forget, swap};
use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs::Error;
use ecs::inspect::Stepper;
use ecs::prelude::*;
use ecs::save::Unknown;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(track)]
struct Name(String);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(split)]
struct Position(f32, f32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Visits(u32);

#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Ping(u32);

#[derive(Relation)]
#[relation(acyclic)]
struct ChildOf;

#[derive(Relation)]
#[relation(many_to_many)]
struct Likes;

/// The world that `trade` swaps in.
#[derive(Resource)]
#[resource(external)]
struct Spare(Box<World<Game>>);

#[derive(Schema)]
#[schema(components(Name, Position, Visits), events(Ping), relations(ChildOf, Likes))]
#[schema(resources(Spare))]
struct Game;

fn name(text: &str) -> Name {
    Name(text.into())
}

fn world_of(names: &[&str]) -> (World<Game>, Vec<Entity>) {
    let mut world = World::new();
    let entities = names.iter().map(|text| world.spawn(name(text))).collect();
    (world, entities)
}

fn names(world: &World<Game>) -> Vec<String> {
    world.view::<&Name>().iter().map(|name| name.0.clone()).collect()
}

fn panic_of(attempt: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(attempt)).unwrap_err();
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.unwrap_or_else(|| *payload.downcast().unwrap())
}

#[system]
fn trade(world: &mut World<Game>) {
    if let Some(Spare(mut spare)) = world.remove_resource() {
        swap(world, &mut spare);
    }
}

#[system]
fn breed(mut spawn: Spawn<Name>) {
    spawn.spawn(name("young"));
}

#[system]
fn shout(name: &mut Name, _: Changed<Name>) {
    name.0.push('!');
}

#[test]
fn swapped_guards_write_back_to_their_own_worlds() {
    let (mut one, mut other) = (World::<Game>::new(), World::<Game>::new());
    let (a, b) = (one.spawn(Position(1.0, 1.0)), other.spawn(Position(2.0, 2.0)));
    let (mut first, mut second) =
        (one.get_mut::<Position>(a).unwrap(), other.get_mut::<Position>(b).unwrap());
    swap(&mut first, &mut second);
    first.0 = 20.0;
    drop((first, second));
    assert_eq!(one.get::<Position>(a).unwrap(), Position(1.0, 1.0));
    assert_eq!(other.get::<Position>(b).unwrap(), Position(20.0, 2.0));
}

#[test]
fn swapped_queries_of_two_schemas_keep_their_own_indices() {
    #[derive(Schema)]
    #[schema(components(Position, Name))]
    struct Reversed;

    let (mut game, mut reversed) = (world_of(&["game"]).0, World::<Reversed>::new());
    reversed.spawn((Position(0.0, 0.0), name("reversed")));
    let (mut first, mut second) = (game.query::<&mut Name>(), reversed.query::<&mut Name>());
    swap(&mut first, &mut second);
    assert_eq!(first.single_mut().unwrap(), name("reversed"));
    assert_eq!(second.single_mut().unwrap(), name("game"));
}

#[test]
fn swapped_commands_apply_in_the_order_of_the_calls() {
    #[system]
    fn juggle<'a>(mut one: Spawn<'a, Name>, mut other: Spawn<'a, Name>) {
        one.spawn(name("a"));
        swap(&mut one, &mut other);
        one.spawn(name("b"));
        other.spawn(name("c"));
    }

    let mut world = World::<Game>::new();
    world.run::<juggle>().unwrap();
    assert_eq!(names(&world), ["a", "b", "c"]);
}

#[test]
fn a_handle_of_a_larger_world_finds_nothing() {
    let stranger = world_of(&["a", "b", "c"]).1[2];
    let (mut world, own) = world_of(&["own"]);
    assert!(world.get::<Name>(stranger).is_none());
    assert!(world.query::<&mut Name>().get_disjoint_mut([own[0], stranger]).is_none());
    assert!(world.query::<&mut Name>().get_disjoint_mut([own[0], own[0]]).is_none());
    assert!(matches!(world.insert(stranger, Visits(0)), Err(Error::NoSuchEntity { .. })));
    assert!(matches!(world.link::<ChildOf>(own[0], stranger), Err(Error::DeadLink { .. })));
    assert_eq!(world.links::<ChildOf>().descendants(stranger).count(), 0);
}

#[test]
fn links_and_cursors_of_another_world_are_refused() {
    let (mut world, mut other) = (world_of(&["a"]).0, world_of(&["a", "b"]).0);
    let mut cursor = other.subscribe::<Ping>();
    world.send(Ping(1)).unwrap();
    assert_eq!(world.read(&mut cursor).unwrap_err(), Error::OtherWorld);

    let links = other.links::<ChildOf>();
    let propagate = || world.query::<&mut Name>().propagate(links, (), |(), _| {});
    assert_eq!(panic_of(propagate), "these links are another world's");
}

#[test]
fn commands_land_in_the_world_that_gave_their_handles() {
    schedule! { Tick for Game { update: [breed, trade, breed] } }

    let mut world = world_of(&["a", "b", "c"]).0;
    world.insert_resource(Spare(Box::new(world_of(&["spare"]).0)));
    Tick::new().run(&mut world).unwrap();
    assert_eq!(names(&world), ["spare", "young"]);
}

#[test]
fn a_watcher_refuses_a_world_that_was_swapped_in() {
    schedule! { Tick for Game { update: [trade, shout] } }

    let (mut world, mut tick) = (world_of(&["a", "b", "c"]).0, Tick::new());
    world.insert_resource(Spare(Box::new(world_of(&["spare"]).0)));
    let Err(Error::System { error, .. }) = tick.run(&mut world) else { panic!("it ran") };
    assert_eq!(error.downcast_ref(), Some(&Error::OtherWorld));
    assert_eq!(tick.run(&mut world), Err(Error::OtherWorld));
    assert_eq!(names(&world), ["spare"]);
}

#[test]
fn a_watcher_starts_afresh_in_a_world_that_was_restored_within_the_tick() {
    #[system]
    fn roll_back(world: &mut World<Game>) {
        world.clone_from(&world_of(&["past"]).0);
    }
    #[system]
    fn load(world: &mut World<Game>) {
        world.load(&world_of(&["saved"]).0.to_bytes().unwrap(), Unknown::Refuse).unwrap();
    }
    schedule! {
        Rollback for Game { update: [shout, breed, roll_back, shout] }
        Load for Game { update: [shout, breed, load, shout] }
    }

    let mut world = world_of(&["a", "b", "c"]).0;
    Rollback::new().run(&mut world).unwrap();
    assert_eq!(names(&world), ["past!"]);
    Load::new().run(&mut world).unwrap();
    assert_eq!(names(&world), ["saved!"]);
}

#[test]
fn a_backlog_passes_over_an_entity_that_has_lost_its_component() {
    #[system]
    fn visit(visits: &mut Visits) {
        visits.0 += 1;
    }
    schedule! { Tick for Game { update: [#[budget(items = 1)] visit] } }

    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    let [_, second, third] = [0; 3].map(|visits| world.spawn(Visits(visits)));
    tick.run(&mut world).unwrap();
    world.discard::<Visits>(second).unwrap();
    tick.run(&mut world).unwrap();
    assert_eq!(world.get::<Visits>(third).unwrap().0, 1);
}

#[test]
fn an_abandoned_step_leaves_no_command_for_another_world() {
    schedule! { Tick for Game { update: [breed] } }

    let mut stepper = Stepper::new(Tick::new(), world_of(&["a", "b", "c"]).0);
    stepper.step().unwrap();
    assert!(stepper.parts_mut().is_none());
    let mut midway = stepper.world().clone();
    let (mut tick, abandoned) = stepper.into_parts();
    assert_eq!(names(&abandoned), ["a", "b", "c"]);

    let mut other = World::new();
    tick.run(&mut other).unwrap();
    assert_eq!(names(&other), ["young"]);
    tick.run(&mut midway).unwrap();
    assert_eq!(names(&midway), ["a", "b", "c", "young"]);
}

#[test]
fn a_leaked_guard_loses_only_its_writes() {
    let mut world = World::<Game>::new();
    let ball = world.spawn(Position(1.0, 1.0));
    let mut guard = world.get_mut::<Position>(ball).unwrap();
    guard.0 = 2.0;
    forget(guard);
    assert_eq!(world.remove(ball), Ok(Position(1.0, 1.0)));
}

impl ecs::Indexed for Name {}
impl ecs::SingleTarget for Likes {}

#[test]
fn a_false_claim_to_an_index_panics() {
    let world = world_of(&["a"]).0;
    let look_up = || drop(world.lookup::<Name>().all(&name("a")));
    assert_eq!(panic_of(look_up), "the component is indexed");
}

#[test]
fn a_false_claim_to_one_target_reads_the_first() {
    let (mut world, all) = world_of(&["fan", "first", "second"]);
    world.link::<Likes>(all[0], all[1]).unwrap();
    world.link::<Likes>(all[0], all[2]).unwrap();
    assert_eq!(world.view::<Related<Likes, &Name>>().single().unwrap().0, "first");
}

#[test]
fn a_relations_stand_in_has_no_value_to_take() {
    fn take<S: Schema + ecs::HasRelation<ChildOf>>(world: &mut World<S>, entity: Entity) -> bool {
        world.get(entity).is_some() || world.remove(entity).is_ok()
    }

    let (mut world, all) = world_of(&["child", "parent"]);
    world.link::<ChildOf>(all[0], all[1]).unwrap();
    assert!(!take(&mut world, all[0]));
    assert_eq!(world.links::<ChildOf>().target(all[0]), Some(all[1]));
}

#[test]
fn swapped_event_queues_take_their_readers_along() {
    fn swap_queues<S: Schema + ecs::HasEvent<Ping>>(one: &mut World<S>, other: &mut World<S>) {
        swap(one.resource_mut(), other.resource_mut());
    }

    let (mut world, mut other) = (World::<Game>::new(), World::<Game>::new());
    let mut cursor = world.subscribe::<Ping>();
    world.send(Ping(1)).unwrap();
    swap_queues(&mut world, &mut other);
    assert_eq!(world.read(&mut cursor).unwrap_err(), Error::OtherWorld);
    assert!(other.read(&mut cursor).unwrap().eq([&Ping(1)]));
}
