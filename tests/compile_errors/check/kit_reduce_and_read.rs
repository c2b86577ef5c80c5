//! A system reads the resource that it reduces
#![allow(unused)]
include!("../game.rs");

#[derive(Resource, Default)]
struct Kills(u32);

impl ecs::Combine for Kills {
    fn combine(&mut self, other: Self) { self.0 += other.0 }
}

#[system]
fn count(_: With<Enemy>, kills: Res<Kills>, total: ecs::Reduce<Kills>) {}
//= fn count(_: With<Enemy>, total: ecs::Reduce<Kills>) {}

fn main() {}
