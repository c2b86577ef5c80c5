//! A reduction beside a reader, in one `parallel[..]`
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
struct Kills(u32);

impl ecs::Combine for Kills {
    fn combine(&mut self, other: Self) { self.0 += other.0 }
}

#[derive(Schema)]
#[schema(components(Enemy), resources(Kills))]
struct Arena;

#[system]
fn count(_: With<Enemy>, total: ecs::Reduce<Kills>) {}
#[system]
fn show(kills: Res<Kills>) {}

schedule! { Tick for Arena { update: [parallel[count, show]] } }
//= schedule! { Tick for Arena { update: [count, show] } }

fn main() {}
