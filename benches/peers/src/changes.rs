//! Change tracking: changed_1pct, and a tick in which nothing changed.

use ecs::prelude::*;
use harness::library::OURS;
use harness::variant::DEFAULT;
use harness::{Contender, Value, Workload, scaling, size};

use crate::components::{self, read};

#[derive(Component, Clone, Copy)]
#[component(track)]
struct Position {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Resource, Default)]
struct Total(u64);

#[derive(Event)]
struct Ping;

#[derive(Schema)]
#[schema(components(Position), resources(Total), events(Ping))]
struct Watched;

#[system]
fn summing(pos: &Position, _: Changed<Position>, mut total: ResMut<Total>) {
    total.0 += read(&components::Position { x: pos.x, y: pos.y, z: pos.z });
}

#[system]
fn counting(
    mut changes: Changes<Position>,
    mut pings: EventReader<Ping>,
    mut total: ResMut<Total>,
) {
    total.0 += (changes.read().count() + pings.read().count()) as u64;
}

fn filled(count: usize) -> (World<Watched>, Vec<Entity>) {
    let mut world = World::new();
    let samples = (0..count).map(components::Position::sample);
    let handles =
        world.spawn_batch(samples.map(|it| Position { x: it.x, y: it.y, z: it.z })).collect();
    (world, handles)
}

pub fn contenders(workload: Workload) -> Vec<Contender> {
    if workload != Workload::ChangedPercent {
        return Vec::new();
    }
    schedule! { Tick for Watched { update: [summing] } }
    crate::support::with_one_thread_twin(DEFAULT, |threading| {
        let ((mut world, handles), mut tick) = (filled(size::LARGE), Tick::new());
        world.set_threading(threading);
        let write = |world: &mut World<Watched>, handles: &[Entity]| {
            handles.iter().for_each(|&entity| world.get_mut::<Position>(entity).unwrap().x += 1.0);
        };
        harness::changed_percent(OURS, world, &handles, write, move |world| {
            tick.run(world).unwrap();
            std::mem::take(&mut world.resource_mut::<Total>().0)
        })
    })
}

/// Ticks of a filter, a reader of changes and a reader of events that all find nothing.
pub fn idle_ticks() -> Vec<Contender> {
    schedule! { Tick for Watched { update: [summing, counting] } }
    let contender = |(variant, count): (&str, usize)| {
        let ((mut world, _), mut tick) = (filled(count), Tick::new());
        tick.run(&mut world).unwrap();
        assert_ne!(std::mem::take(&mut world.resource_mut::<Total>().0), 0);
        let run = move |world: &mut World<Watched>| tick.run(world).unwrap();
        let found_nothing =
            |world: &mut World<Watched>| u64::from(world.resource::<Total>().0 == 0);
        Contender::new(OURS, world, run, found_nothing).variant(variant)
    };
    [(scaling::THOUSAND_IDLE, 1_000), (scaling::MILLION_IDLE, size::MILLION)].map(contender).into()
}
