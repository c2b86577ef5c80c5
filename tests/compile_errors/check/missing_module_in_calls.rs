//! A module's member doesn't name its module, and calls use it
#![allow(unused)]
include!("../game.rs");

#[derive(Component)]
#[component(sparse)]
//= #[component(sparse, module = Fire)]
struct Burning;

#[derive(Schema)]
#[schema(components(Burning))]
struct Fire;

#[derive(Schema)]
#[schema(components(Health), include(Fire))]
struct Forest;

#[system]
fn burn(health: &mut Health, _: With<Burning>) {}

schedule! { Tick for Forest { update: [burn] } }

fn main() {
    let mut world = World::<Forest>::new();
    let tree = world.spawn((Health(3), Burning));
    world.remove::<Burning>(tree);
    world.run::<burn>();
}
