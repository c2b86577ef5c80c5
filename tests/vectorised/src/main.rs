//! A program for `ecs-report` to read. Each module holds systems of one verdict.

/// Defines each function as a system, and lists them all in the group `All`.
macro_rules! listed {
    ($(fn $name:ident $parameters:tt $(-> $output:ty)? $body:block)*) => {
        $(#[system] fn $name $parameters $(-> $output)? $body)*
        systems! { pub All: [$($name),*] }
    };
}

mod explained;
mod game;
mod scalar;
mod simd;

use ecs::prelude::*;

schedule! {
    Tick for game::Game {
        update: [simd::All, scalar::All, explained::All, explained::Others],
    }
}

fn main() -> Result<(), ecs::Error> {
    Tick::new().run(&mut World::with_resources(ecs::space::Space::<game::Position>::unbounded()))
}
