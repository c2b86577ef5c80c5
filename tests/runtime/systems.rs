//! One system: how often it runs, what it is lent, and what it may return.

use std::error::Error as _;
use std::num::ParseIntError;

use ecs::Error;
use ecs::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Health {
    now: i32,
    most: i32,
}
#[derive(Component)]
#[component(sparse)]
struct Healer;
#[derive(Resource, Default)]
struct Dose(i32);
#[derive(Resource, Default)]
struct Calls(u32);

#[derive(Schema)]
#[schema(components(Health, Healer), resources(Dose, Calls))]
struct Ward;

/// Patients with 1, 2 and 3 health, of whom the second is a healer.
fn ward() -> World<Ward> {
    let mut world = World::with_resources(Dose(10));
    world.spawn_batch((1..=3).map(|now| (Health { now, most: 50 }, (now == 2).then_some(Healer))));
    world
}

fn healths(world: &World<Ward>) -> Vec<i32> {
    world.view::<&Health>().iter().map(|health| health.now).collect()
}

#[system]
fn treat(
    health: &mut Health,
    _: Without<Healer>,
    dose: Res<Dose>,
    mut calls: ResMut<Calls>,
    mut tolerance: Local<i32>,
) {
    health.now = health.most.min(health.now + dose.0 - *tolerance);
    *tolerance += 1;
    calls.0 += 1;
}

#[test]
fn a_system_is_still_a_plain_function() {
    let (mut health, mut calls, mut tolerance) = (Health { now: 1, most: 50 }, Calls(0), 2);
    let (dose, own) = (Res::new(&Dose(5)), Local::new(&mut tolerance));
    treat(&mut health, Without::new(), dose, ResMut::new(&mut calls), own);
    assert_eq!((health.now, calls.0, tolerance), (4, 1, 3));
}

#[test]
fn running_a_system_directly_starts_with_fresh_state() {
    let mut world = ward();
    world.run::<treat>().unwrap();
    world.run::<treat>().unwrap();
    assert_eq!(healths(&world), [21, 2, 21]);
}

#[test]
fn a_term_or_a_filter_makes_a_system_run_for_each_entity() {
    #[system]
    fn once(_: Query<&Health>, mut calls: ResMut<Calls>) {
        calls.0 += 1;
    }
    #[system]
    fn filtered(_: Without<Healer>, mut calls: ResMut<Calls>) {
        calls.0 += 10;
    }
    #[system]
    fn everyone(_: Entity, mut calls: ResMut<Calls>) {
        calls.0 += 100;
    }
    systems! { All: [once, filtered, everyone] }
    for (mut world, calls) in [(ward(), 321), (World::new(), 1)] {
        world.run::<All>().unwrap();
        assert_eq!(world.resource::<Calls>().0, calls);
    }
}

#[test]
fn a_for_each_system_writes_its_neighbours_through_a_query() {
    #[system]
    fn donate(own: &mut Health, _: Without<Healer>, mut healers: Query<&mut Health, With<Healer>>) {
        healers.for_each(|healer| healer.now = healer.now * 10 + own.now);
        own.now = 0;
    }
    let mut world = ward();
    world.run::<donate>().unwrap();
    assert_eq!(healths(&world), [0, 213, 0]);
}

#[test]
fn a_set_lends_aliasing_queries_in_turn() {
    #[system]
    fn level(mut set: ParamSet<(Query<&Health>, Query<&mut Health>)>) {
        for _ in 0..2 {
            let total: i32 = set.p0().iter().map(|health| health.now).sum();
            set.p1().for_each(|health| health.now += total);
        }
    }
    let mut world = ward();
    world.run::<level>().unwrap();
    assert_eq!(healths(&world), [31, 32, 33]);
}

#[test]
fn an_error_keeps_its_type_where_it_can_and_else_its_text() {
    #[system]
    fn parse() -> Result<(), ParseIntError> {
        "x".parse::<u8>().map(drop)
    }
    #[system]
    fn unsendable() -> Result<(), Box<dyn std::error::Error>> {
        Err("no luck".into())
    }
    #[system]
    fn debug_only() -> Result<(), Option<u8>> {
        Err(Some(4))
    }
    let mut world = ward();
    let error = world.run::<parse>().unwrap_err();
    assert!(matches!(error, Error::System { system: "parse", entity: None, .. }));
    assert!(error.source().unwrap().is::<ParseIntError>());
    let message = |result: Result<(), Error>| result.unwrap_err().to_string();
    assert_eq!(message(world.run::<unsendable>()), "system `unsendable` failed: no luck");
    assert_eq!(message(world.run::<debug_only>()), "system `debug_only` failed: Some(4)");
}
