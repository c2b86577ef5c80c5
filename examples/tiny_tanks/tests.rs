use ecs::prelude::*;
use glam::Vec2;

use crate::battle::{Battle, Summary};
use crate::components::*;

fn fight(battle: &mut Battle, ticks: u64) -> Summary {
    for _ in 0..ticks {
        battle.advance().unwrap();
    }
    battle.summary()
}

fn places_of<C: Component>(things: Query<&Transform, With<C>>) -> Vec<Transform> {
    things.iter().map(|at| *at).collect()
}

#[test]
fn trees_never_move() {
    let mut battle = Battle::new(6, 1);
    let planted = places_of::<Tree>(battle.world.view_filtered());
    fight(&mut battle, 200);
    assert!(!planted.is_empty());
    assert_eq!(places_of::<Tree>(battle.world.view_filtered()), planted);
}

#[test]
fn a_tank_without_its_turret_drives_on_without_shooting() {
    let mut battle = Battle::new(0, 1);
    let start = Transform { position: FIELD / 2.0, heading: 0.0 };
    let tank = battle.world.spawn(Tank::new(Team::Red, start));
    let dummy = Transform { position: start.position + Vec2::X * 5.0, ..start };
    battle.world.spawn((dummy, Hull { team: Team::Blue, armour: 100 }));

    battle.world.set_enabled::<Turret>(tank, false).unwrap();
    assert_eq!(fight(&mut battle, 50).tally.shots, 0);
    assert!(battle.world.get::<Transform>(tank).unwrap().position.distance(start.position) > 1.0);

    battle.world.set_enabled::<Turret>(tank, true).unwrap();
    assert!(fight(&mut battle, 50).tally.shots > 0);
}

#[test]
fn a_bullet_that_misses_expires() {
    let mut battle = Battle::new(0, 1);
    let away = Transform { position: FIELD, heading: 0.0 };
    let bullet = battle.world.spawn(Shot::new(Team::Red, away));
    fight(&mut battle, Shot::RANGE as u64 - 1);
    assert!(battle.world.contains(bullet));
    fight(&mut battle, 1);
    assert!(!battle.world.contains(bullet));
}

#[test]
fn the_battle_is_fought_to_an_end() {
    let mut battle = Battle::new(16, 1);
    let Summary { red, blue, .. } = fight(&mut battle, 750);
    assert!(battle.summary().is_over());
    assert_eq!(battle.world.view::<&Wreck>().count(), 16 - red.tanks - blue.tanks);
}

#[test]
fn the_seed_decides_the_summary() {
    let summary = |seed| fight(&mut Battle::new(8, seed), 300);
    assert_eq!(summary(7), summary(7));
    assert_ne!(summary(7), summary(8));
}
