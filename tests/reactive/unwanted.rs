//! Nothing is held for a `#[once]` stage that has run, or for an entity that has died.

use std::sync::Arc;

use ecs::Error;
use ecs::inspect::Stepper;
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

/// Its count of references tells how many values the world holds.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Token {
    #[serde(skip)]
    copies: Arc<()>,
}

impl Token {
    fn held(&self) -> usize {
        Arc::strong_count(&self.copies) - 1
    }
}

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(capacity = 200)]
struct Parcel(Token);
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Crate(Token);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Seen(usize);
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Closed(bool);

#[derive(Schema)]
#[schema(components(Crate), events(Parcel), resources(Seen, Closed))]
struct Depot;

#[system]
fn unpack(mut parcels: EventReader<Parcel>) {
    parcels.read().for_each(|parcel| _ = parcel.0.held());
}

#[system]
fn take_stock(
    mut parcels: EventReader<Parcel>,
    mut crates: Changes<Crate>,
    mut seen: ResMut<Seen>,
) {
    seen.0 += parcels.read().count() + crates.read().count();
}

#[condition]
fn is_closed(closed: Res<Closed>) -> bool {
    closed.0
}

schedule! {
    Day for Depot { #[once] #[run_if(!is_closed)] open: [take_stock], work: [unpack] }
    Idle for Depot { wait: [] }
}

/// Sends an event and removes a value on each of ten days, and gives how many are held after that.
fn held_after_work(world: &mut World<Depot>, day: &mut Day) -> usize {
    let token = Token::default();
    for _ in 0..10 {
        world.send(Parcel(token.clone())).unwrap();
        let entity = world.spawn(Crate(token.clone()));
        world.despawn(entity).unwrap();
        day.run(world).unwrap();
    }
    day.run(world).unwrap();
    token.held()
}

#[test]
fn a_once_stage_holds_everything_until_its_turn_and_nothing_after() {
    let (mut world, mut day) = (World::<Depot>::with_resources(Closed(true)), Day::new());
    day.attach(&mut world).unwrap();
    assert_eq!(held_after_work(&mut world, &mut day), 20);
    world.insert_resource(Closed(false));
    day.run(&mut world).unwrap();
    // Each crate was added and removed.
    assert_eq!(world.resource::<Seen>().0, 30);
    assert_eq!(held_after_work(&mut world, &mut day), 0);
}

#[test]
fn a_spent_stage_holds_nothing_with_no_further_tick() {
    let mut stepper = Stepper::new(Day::new(), World::<Depot>::new());
    while stepper.step().unwrap().is_some() {}
    let ((_day, mut world), token) = (stepper.into_parts(), Token::default());
    let entity = world.spawn(Crate(token.clone()));
    assert_eq!(world.get::<Crate>(entity).unwrap().0.held(), 1);
    world.despawn(entity).unwrap();
    assert_eq!(token.held(), 0);
}

#[test]
fn a_spent_stage_holds_nothing_through_snapshots_and_saves() {
    let (mut world, mut day) = (World::<Depot>::new(), Day::new());
    day.attach(&mut world).unwrap();
    let unspent = (world.clone(), day.clone());
    assert_eq!(held_after_work(&mut world, &mut day), 0);

    day.record_progress(&mut world).unwrap();
    let mut loaded = World::<Depot>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    assert_eq!(held_after_work(&mut loaded, &mut Day::new()), 0);

    world.clone_from(&unspent.0);
    assert_eq!(held_after_work(&mut world, &mut day), 0);

    // The stage has its turn before it again, and so its readers count again.
    day.clone_from(&unspent.1);
    world.insert_resource(Closed(true));
    day.attach(&mut world).unwrap();
    assert_eq!(held_after_work(&mut world, &mut day), 20);
}

#[test]
fn a_spent_stage_that_is_run_by_hand_reads_what_is_left() {
    let (mut world, mut day) = (World::<Depot>::new(), Day::new());
    held_after_work(&mut world, &mut day);
    world.insert_resource(Seen(0));
    world.send(Parcel(Token::default())).unwrap();
    day.run_stage(Day::OPEN, &mut world).unwrap();
    assert_eq!(world.resource::<Seen>().0, 1);
}

fn far_off(owner: Entity) -> Delay {
    Delay::ticks(1_000_000).owned_by(owner)
}

/// Entities that each own a timer.
fn owners(world: &mut World<Depot>, count: usize, token: &Token) -> Vec<Entity> {
    let owners = Vec::from_iter(world.spawn_batch((0..count).map(|_| ())));
    for &owner in &owners {
        world.timers().once(far_off(owner), Parcel(token.clone())).unwrap();
    }
    owners
}

#[test]
fn ticks_drop_the_timers_of_dead_owners_and_no_others() {
    let (mut world, mut idle, token) = (World::<Depot>::new(), Idle::new(), Token::default());
    let all = owners(&mut world, 200, &token);
    all[100..].iter().for_each(|&owner| world.despawn(owner).unwrap());
    idle.run(&mut world).unwrap();
    assert_eq!(token.held(), 100);

    world.despawn(all[7]).unwrap();
    (0..10).for_each(|_| idle.run(&mut world).unwrap());
    assert_eq!(token.held(), 99);
}

#[test]
fn the_timer_of_a_dead_owner_wakes_no_schedule() {
    let (mut world, mut idle) = (World::<Depot>::new(), Idle::new());
    let owner = owners(&mut world, 1, &Token::default())[0];
    idle.run(&mut world).unwrap();
    assert!(idle.idle_for(&mut world).is_some());
    world.despawn(owner).unwrap();
    assert_eq!(idle.idle_for(&mut world), None);
}

#[test]
fn only_the_timers_of_the_living_keep_a_new_one_out() {
    let (mut world, token) = (World::<Depot>::new(), Token::default());
    let all = owners(&mut world, 200, &token);
    let set =
        |world: &mut World<Depot>| world.timers().once(far_off(all[0]), Parcel(token.clone()));
    for &owner in &all[1..4] {
        assert_eq!(
            set(&mut world).unwrap_err().to_string(),
            "as many timers of `Parcel` are waiting as its `capacity`; cancel some, or raise that"
        );
        world.despawn(owner).unwrap();
        set(&mut world).unwrap();
    }
    assert_eq!(token.held(), 200);
}

#[test]
fn an_owner_that_a_command_is_yet_to_spawn_is_not_dead() {
    #[system]
    fn hire(mut spawn: Spawn<()>, mut timers: Timers<Parcel>, mut seen: ResMut<Seen>) {
        for _ in 0..3 {
            match timers.once(far_off(spawn.spawn(())), Parcel(Token::default())) {
                Ok(_) => seen.0 += 1,
                Err(error) => assert!(matches!(error, Error::EventsFull { timer: true, .. })),
            }
        }
    }
    let mut world = World::<Depot>::new();
    for owner in owners(&mut world, 200, &Token::default()).into_iter().take(2) {
        world.despawn(owner).unwrap();
    }
    world.run::<hire>().unwrap();
    assert_eq!(world.resource::<Seen>().0, 2);
}

#[test]
fn a_loaded_world_drops_the_same_timers_on_the_same_ticks() {
    let (mut world, mut idle) = (World::<Depot>::new(), Idle::new());
    let all = owners(&mut world, 200, &Token::default());
    idle.run(&mut world).unwrap();
    all.iter().step_by(50).for_each(|&owner| world.despawn(owner).unwrap());
    let mut loaded = World::<Depot>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    for _ in 0..20 {
        [&mut world, &mut loaded].into_iter().for_each(|world| idle.run(world).unwrap());
        assert_eq!(world.checksum().unwrap(), loaded.checksum().unwrap());
    }
}
