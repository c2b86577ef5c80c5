//! The battle as a campaign: tanks serve in squads, and a squad gets a new tank for each that it loses.

use std::f32::consts::PI;

use ecs::prelude::*;
use ecs::space::Space;
use ecs::{Commands, Error, Random, Seed};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::components::*;
use crate::systems::{aim, drive, expire, fire, grip, hit, travel, wreck};

const SQUAD_SIZE: usize = 4;
const MOST_TREES: usize = 24;
const MARCH_TICKS: u64 = 150;
const WRECK_TICKS: u32 = 200;
const REPAIR_CHANCE: f32 = 0.01;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Name(String);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Squad {
    army: Entity,
    losses: u32,
}

/// It has no serde, so the explorer shows it through `Debug`, and can't edit it.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub struct Grass {
    height: f32,
}

/// From a tank to its squad, and from a squad to its army.
#[derive(Relation, Clone, Default, Serialize, Deserialize)]
#[relation(acyclic, data)]
pub struct ServesIn {
    rank: u32,
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Reinforcement {
    name: String,
    team: Team,
    squad: Entity,
}

#[derive(Schema)]
#[schema(
    components(Name, Hull, Transform, Turret, Motion, Tracks, Waypoint),
    components(Bullet, Lifetime, Squad, Grass, Tree, Blast, Wreck),
    relations(ServesIn),
    resources(Tally, Seed, Space<Transform>),
    events(Reinforcement)
)]
pub struct TinyTanks;

schedule! {
    pub Tick for TinyTanks {
        manoeuvre: [parallel[drive, aim], grip, travel, fire, grow],
        damage: [hit, call_for_help, wreck],
        tidy: [expire, rust, repair, reinforce],
    }
}

#[system]
fn grow(grass: &mut Grass) {
    grass.height += (1.0 - grass.height) * 0.001;
}

#[system(after = hit)]
fn call_for_help(
    tanks: Query<(Entity, &Hull, &Name)>,
    service: Links<ServesIn>,
    mut squads: Query<&mut Squad>,
    mut timers: Timers<Reinforcement>,
) -> Result<(), Error> {
    for (tank, hull, name) in tanks.iter() {
        if let Some(squad) = service.target(tank).filter(|_| hull.armour == 0) {
            squads.get_mut(squad).into_iter().for_each(|mut squad| squad.losses += 1);
            let reinforcement = Reinforcement { name: name.0.clone(), team: hull.team, squad };
            timers.once(Delay::ticks(MARCH_TICKS), reinforcement)?;
        }
    }
    Ok(())
}

#[system]
fn rust(me: Entity, _: (With<Wreck>, Without<Lifetime>), mut rusting: Insert<Lifetime>) {
    rusting.insert(me, Lifetime(WRECK_TICKS));
}

#[system]
fn repair(me: Entity, _: Disabled<Turret>, mut random: Random, mut turrets: Toggle<Turret>) {
    if random.chance(REPAIR_CHANCE) {
        turrets.set(me, true);
    }
}

#[system]
fn reinforce(
    mut arrivals: EventReader<Reinforcement>,
    mut random: Random,
    mut commands: Commands<TinyTanks>,
) {
    for Reinforcement { name, team, squad } in arrivals.read() {
        let tank = commands.spawn((tank_at_home(*team, random.f32()), Name(name.clone())));
        commands.link::<ServesIn>(tank, *squad);
    }
}

/// Red lines up in the west and Blue in the east. `along` goes from 0 to 1.
fn tank_at_home(team: Team, along: f32) -> Tank {
    let (x, heading) = if team == Team::Red { (3.0, 0.0) } else { (FIELD.x - 3.0, PI) };
    Tank::new(team, Transform { position: Vec2::new(x, FIELD.y * along), heading })
}

/// With no tanks and no grass, the world is empty.
pub fn muster(tanks: usize, grass: usize) -> Result<World<TinyTanks>, Error> {
    let mut world = World::with_resources((Seed(1), Space::<Transform>::unbounded()));
    for (team, tanks) in [(Team::Red, tanks.div_ceil(2)), (Team::Blue, tanks / 2)] {
        if tanks != 0 {
            raise_army(&mut world, team, tanks)?;
        }
    }
    let mut random = Random::new(1);
    let mut place =
        |margin| Transform { position: random_point(&mut random, margin), heading: 0.0 };
    world.spawn_batch((0..MOST_TREES.min(tanks)).map(|_| (place(Vec2::new(0.2, 0.0)), Tree)));
    world.spawn_batch((0..grass).map(|_| (place(Vec2::ZERO), Grass { height: 0.1 })));
    Ok(world)
}

fn raise_army(world: &mut World<TinyTanks>, team: Team, tanks: usize) -> Result<(), Error> {
    let army = world.spawn(Name(format!("{team:?} army")));
    for (number, first) in (1..).zip((0..tanks).step_by(SQUAD_SIZE)) {
        let squad =
            world.spawn((Name(format!("{team:?} squad {number}")), Squad { army, losses: 0 }));
        world.link_with(squad, army, ServesIn { rank: number })?;
        for (rank, nth) in (1..).zip(first..tanks.min(first + SQUAD_SIZE)) {
            let name = Name(format!("{team:?} {}", nth + 1));
            let tank = world.spawn((tank_at_home(team, (nth as f32 + 0.5) / tanks as f32), name));
            world.link_with(tank, squad, ServesIn { rank })?;
        }
    }
    Ok(())
}
