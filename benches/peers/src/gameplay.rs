//! mixed_commands and observers.

use ecs::prelude::*;
use ecs::{Commands, OnAdd, OnRemove};
use harness::library::OURS;
use harness::variant::DEFAULT;
use harness::{Contender, Workload, size};

#[derive(Component, Clone, Copy)]
struct Serial(u32);
#[derive(Component, Clone, Copy)]
struct Place([f32; 3]);
#[derive(Component, Clone, Copy)]
struct Burning(u32);
#[derive(Resource, Default)]
struct Heat(u64);

#[derive(Schema)]
#[schema(components(Serial, Place, Burning))]
struct Plain;

#[derive(Schema)]
#[schema(components(Serial, Place, Burning), resources(Heat), observers(heat_up, cool_down))]
struct Observed;

#[system]
fn heat_up(_: OnAdd<Burning>, burning: &Burning, mut heat: ResMut<Heat>) {
    heat.0 += u64::from(burning.0);
}

#[system]
fn cool_down(_: OnRemove<Burning>, burning: &Burning, mut heat: ResMut<Heat>) {
    heat.0 -= u64::from(burning.0);
}

fn resting(n: u32) -> (Serial, Place) {
    (Serial(n), Place([n as f32; 3]))
}

#[system]
fn ignite(mut commands: Commands<Plain>) {
    for n in 0..size::ENTITIES as u32 {
        let entity = commands.spawn(resting(n));
        commands.insert(entity, Burning(n));
    }
}

#[system]
fn burn_out(entity: Entity, _: With<Burning>, mut commands: Commands<Plain>) {
    commands.remove::<Burning>(entity);
    commands.despawn(entity);
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::MixedCommands => vec![mixed_commands().variant(DEFAULT)],
        Workload::Observers => vec![observers().variant(DEFAULT)],
        _ => Vec::new(),
    }
}

fn mixed_commands() -> Contender {
    schedule! { Ignite for Plain { update: [ignite] } }
    schedule! { BurnOut for Plain { update: [burn_out] } }
    let (mut first, mut second) = (Ignite::new(), BurnOut::new());
    Contender::reversible(
        OURS,
        World::<Plain>::new(),
        move |world| first.run(world).unwrap(),
        move |world| second.run(world).unwrap(),
        |world| world.view::<(&Serial, &Burning)>().iter().map(|(a, b)| u64::from(a.0 + b.0)).sum(),
    )
}

fn observers() -> Contender {
    let mut world = World::<Observed>::new();
    let entities = world.spawn_batch((0..size::ENTITIES as u32).map(resting)).collect();
    harness::add_remove(
        OURS,
        world,
        entities,
        |world, entity| world.insert(entity, Burning(3)).unwrap(),
        |world, entity| world.discard::<Burning>(entity).unwrap(),
        |world| world.resource::<Heat>().0,
    )
}
