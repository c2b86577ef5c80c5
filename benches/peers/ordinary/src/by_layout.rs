//! frame, enum_field and option_field, in the layout that the parent module chooses.

use ecs::prelude::*;
use harness::library::OURS;
use harness::ordinary::size::{ENTITIES, LARGE_FRAME, SMALL_FRAME};
use harness::ordinary::{Screen, combine};
use harness::{Contender, Workload};

use super::components::*;

#[derive(Resource, Default)]
struct Canvas(Screen);

#[derive(Schema)]
#[schema(components(Position, Velocity, Data, Player, Health, Damage, Sprite, Missile))]
#[schema(resources(Canvas))]
struct Game;

pub fn contender(workload: Workload) -> Option<Contender> {
    let contender = match workload {
        Workload::SmallFrame => frame(SMALL_FRAME),
        Workload::LargeFrame => frame(LARGE_FRAME),
        Workload::EnumField => one_table!(Game, ENTITIES, [Health], [suffering], Health),
        Workload::OptionField => one_table!(Game, ENTITIES, [Missile, Velocity], [flying], Missile),
        _ => return None,
    };
    Some(contender.variant(super::LAYOUT))
}

#[system]
fn suffering(health: &mut Health) {
    suffer(health);
}

#[system]
fn flying(missile: &mut Missile, vel: &Velocity) {
    fly(missile, vel);
}

#[system]
fn travelling(pos: &mut Position, vel: &Velocity) {
    travel(pos, vel);
}

#[system]
fn updating_data(data: &mut Data) {
    update_data(data);
}

#[system]
fn wandering(vel: &mut Velocity, data: &mut Data, pos: &Position) {
    wander(vel, data, pos);
}

#[system]
fn updating_health(health: &mut Health) {
    update_health(health);
}

#[system]
fn taking_damage(health: &mut Health, damage: &Damage) {
    take_damage(health, damage);
}

#[system]
fn choosing_sprite(sprite: &mut Sprite, player: &Player, health: &Health) {
    choose_sprite(sprite, player, health);
}

#[system]
fn plotting(pos: &Position, sprite: &Sprite, mut canvas: ResMut<Canvas>) {
    plot(pos, sprite, &mut canvas.0);
}

fn frame(count: usize) -> Contender {
    let mut world = new_world!(Game);
    spawn_samples!(world, count, [Position, Velocity, Data, Player, Health, Damage, Sprite]);
    let tick = tick!(
        Game,
        [
            travelling,
            updating_data,
            wandering,
            updating_health,
            taking_damage,
            choosing_sprite,
            plotting
        ]
    );
    Contender::new(OURS, world, tick, |world| {
        combine([
            checksum!(world, Position),
            checksum!(world, Velocity),
            checksum!(world, Data),
            checksum!(world, Health),
            checksum!(world, Sprite),
            world.resource::<Canvas>().0.digest(),
        ])
    })
}
