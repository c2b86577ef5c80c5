//! template_spawn and template_tree, each against the same entities spawned in code.

use std::hint::black_box;

use ecs::prelude::*;
use ecs::template::{Template, Templates};
use harness::library::OURS;
use harness::variant::{DEFAULT, IN_CODE};
use harness::{Contender, Step, Workload, size};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
    z: f32,
}
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Velocity {
    x: f32,
    y: f32,
    z: f32,
}
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Health {
    now: u32,
    most: u32,
}
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Weapon {
    damage: u32,
    range: f32,
}
#[derive(Relation)]
#[relation(acyclic)]
struct HeldBy;

#[derive(Schema)]
#[schema(components(Position, Velocity, Health, Weapon), relations(HeldBy))]
struct Game;

const TEMPLATES: &str = "{
    axe: (components: { Weapon: (damage: 7, range: 1.5) }),
    orc: (extends: axe, components: {
        Position: (x: 1, y: 2, z: 3), Velocity: (x: 0, y: 0, z: 1), Health: (now: 5, most: 9),
    }),
    raider: (extends: orc, children: { HeldBy: [axe, axe] }),
}";

const AXE: Weapon = Weapon { damage: 7, range: 1.5 };
const ORC: (Position, Velocity, Health, Weapon) = (
    Position { x: 1.0, y: 2.0, z: 3.0 },
    Velocity { x: 0.0, y: 0.0, z: 1.0 },
    Health { now: 5, most: 9 },
    AXE,
);

pub fn contenders(workload: Workload) -> Vec<Contender> {
    let (name, in_code) = match workload {
        Workload::TemplateSpawn => ("orc", spawning(|world| world.spawn(ORC))),
        Workload::TemplateTree => {
            let raider = WithChildren(ORC, [AXE, AXE]);
            ("raider", spawning(move |world| world.spawn_tree::<HeldBy>(raider).unwrap()))
        }
        _ => return Vec::new(),
    };
    let template = template(name);
    let by_template = spawning(move |world| world.spawn_template(&template, ()).unwrap());
    vec![by_template.variant(DEFAULT), in_code.variant(IN_CODE)]
}

fn template(name: &str) -> Template<Game> {
    let mut templates = Templates::new();
    templates.load_bytes("orcs.ron", TEMPLATES).unwrap();
    templates.get(name).unwrap().clone()
}

/// Spawns singly into a world that has held as many, and clears the world off the clock.
fn spawning(spawn: impl Fn(&mut World<Game>) -> Entity + 'static) -> Contender {
    let fill = move |world: &mut World<Game>| {
        for _ in 0..size::ENTITIES {
            black_box(spawn(world));
        }
    };
    let checksum = |world: &mut World<Game>| world.checksum().unwrap();
    Contender::reversible(OURS, World::new(), fill, World::clear, checksum).timing_only(Step::Apply)
}
