//! Systems use a component that the schema lacks
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
struct Velocity(f32);

#[derive(Schema)]
#[schema(components(Position))]
//= #[schema(components(Position, Velocity))]
struct Race;

#[system]
fn movement(pos: &mut Position, vel: &Velocity) {}
#[system(after = movement)]
fn drag(vel: &mut Velocity) {}
#[system(after = drag)]
fn draw(pos: &Position) {}

schedule! { Tick for Race { update: [movement, drag], render: [draw] } }

fn main() {
    Tick::new().run(&mut World::new()).unwrap();
}
