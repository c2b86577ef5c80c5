//! mixed_commands and observers, on bevy_ecs.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_ecs::world::DeferredWorld;
use harness::{Contender, Workload, size};

const NAME: &str = "bevy_ecs";

#[derive(Component)]
struct Serial(u32);
#[derive(Component)]
struct Place(#[expect(dead_code)] [f32; 3]);
#[derive(Component)]
struct Burning(u32);
#[derive(Resource, Default)]
struct Heat(u64);

fn resting(n: u32) -> (Serial, Place) {
    (Serial(n), Place([n as f32; 3]))
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    match workload {
        Workload::MixedCommands => vec![mixed_commands()],
        Workload::Observers => {
            vec![reacting(observe).variant("observers"), reacting(hook).variant("hooks")]
        }
        _ => Vec::new(),
    }
}

fn mixed_commands() -> Contender {
    let (mut ignite, mut burn_out) = (Schedule::default(), Schedule::default());
    ignite.set_executor(SingleThreadedExecutor::new());
    ignite.add_systems(|mut commands: Commands| {
        for n in 0..size::ENTITIES as u32 {
            commands.spawn(resting(n)).insert(Burning(n));
        }
    });
    burn_out.set_executor(SingleThreadedExecutor::new());
    burn_out.add_systems(|mut commands: Commands, all: Query<Entity, With<Burning>>| {
        all.iter().for_each(|entity| commands.entity(entity).remove::<Burning>().despawn());
    });
    Contender::reversible(
        NAME,
        World::new(),
        move |world| ignite.run(world),
        move |world| {
            burn_out.run(world);
            world.clear_trackers();
        },
        |world| {
            world
                .query::<(&Serial, &Burning)>()
                .iter(world)
                .map(|(a, b)| u64::from(a.0 + b.0))
                .sum()
        },
    )
}

fn observe(world: &mut World) {
    world.add_observer(|on: On<Add<Burning>>, all: Query<&Burning>, mut heat: ResMut<Heat>| {
        heat.0 += u64::from(all.get(on.entity).unwrap().0);
    });
    world.add_observer(|on: On<Remove<Burning>>, all: Query<&Burning>, mut heat: ResMut<Heat>| {
        heat.0 -= u64::from(all.get(on.entity).unwrap().0);
    });
}

/// Hooks are lighter than observers, and a component can have only one of each kind.
fn hook(world: &mut World) {
    let heat_up = |mut world: DeferredWorld, context: HookContext| {
        let heat = world.get::<Burning>(context.entity).unwrap().0;
        world.resource_mut::<Heat>().0 += u64::from(heat);
    };
    let cool_down = |mut world: DeferredWorld, context: HookContext| {
        let heat = world.get::<Burning>(context.entity).unwrap().0;
        world.resource_mut::<Heat>().0 -= u64::from(heat);
    };
    world.register_component_hooks::<Burning>().on_add(heat_up).on_remove(cool_down);
}

fn reacting(install: fn(&mut World)) -> Contender {
    let mut world = World::new();
    world.init_resource::<Heat>();
    install(&mut world);
    let entities: Vec<Entity> =
        world.spawn_batch((0..size::ENTITIES as u32).map(resting)).collect();
    Contender::reversible(
        NAME,
        (world, entities),
        |(world, entities)| {
            entities.iter().for_each(|&entity| _ = world.entity_mut(entity).insert(Burning(3)))
        },
        |(world, entities)| {
            entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<Burning>());
            world.clear_trackers();
        },
        |(world, _)| world.resource::<Heat>().0,
    )
}
