// The world that the cases share.

use ecs::prelude::*;

#[derive(Component, Clone, Copy)]
struct Position { x: f32, y: f32 }
#[derive(Component)]
struct Health(i32);
#[derive(Component)]
struct Player;
#[derive(Component)]
struct Enemy;
#[derive(Component)]
#[component(sparse)]
struct Poisoned;
#[derive(Component)]
#[component(toggle)]
struct Shield(u32);
#[derive(Component)]
#[component(toggle, requires(Shield))]
struct Thorns;
#[derive(Component)]
#[component(excludes(Health))]
struct Ghost;
#[derive(Component)]
struct Timer<T>(T);
#[derive(Resource, Default)]
struct Score(u32);

#[derive(Schema)]
#[schema(components(Position, Health, Player, Enemy, Poisoned, Shield, Thorns, Ghost))]
#[schema(components(Timer<u8>, Timer<u16>), resources(Score))]
struct Game;
