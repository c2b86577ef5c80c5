//! A schema's own members beside another crate's module.

use ecs::prelude::*;
use motion::{Motion, Position};

#[derive(Relation)]
struct Tows;
#[derive(Event)]
struct Honk(u8);
#[derive(Event)]
#[event(module = Road)]
struct Crash;

/// The library keeps relations and events in types of its own, which to coherence are foreign.
#[derive(Schema)]
#[schema(relations(Tows), events(Honk, Crash), include(Motion))]
struct Road;

#[test]
fn relations_and_events_can_be_listed_beside_a_foreign_module() -> Result<(), ecs::Error> {
    let mut world = World::<Road>::new();
    let (truck, trailer) = (world.spawn(Position(1.0)), world.spawn(Position(0.0)));
    world.link::<Tows>(truck, trailer)?;
    let (mut honks, mut crashes) = (world.subscribe::<Honk>(), world.subscribe::<Crash>());
    world.send(Honk(3))?;
    assert_eq!(world.links::<Tows>().target(truck), Some(trailer));
    assert_eq!(world.read(&mut honks)?.map(|honk| honk.0).sum::<u8>(), 3);
    assert_eq!(world.read(&mut crashes)?.count(), 0);
    Ok(())
}
