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
#[derive(Component)]
#[component(track)]
struct Caption(String);
#[derive(Resource, Default)]
struct Score(u32);
#[derive(Resource, Default)]
enum Mode { #[default] Menu, Playing }
#[derive(Event)]
struct Hit(u32);
#[derive(Event)]
struct Miss;

#[derive(Schema)]
#[schema(components(Position, Health, Player, Enemy, Poisoned, Shield, Thorns, Ghost))]
#[schema(components(Timer<u8>, Timer<u16>, Caption), resources(Score, Mode), events(Hit, Miss))]
struct Game;
