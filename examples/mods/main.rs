//! A game made of separate crates, played with and without a mod: `cargo run --example mods`.
//!
//! `siege` is the game and `frost` is the mod. Neither knows of the other, both build on
//! `motion`, and none of the three names a world. Only this application does.

use std::io::{self, Write};

use ecs::prelude::*;
use motion::Position;
use siege::Score;

#[derive(Schema)]
#[schema(include(motion::Motion, siege::Siege))]
struct Plain;

schedule! {
    PlainTick for Plain {
        update: [motion::travel, siege::Fight],
    }
}

// The mod takes one entry in the schema, and one in the stage that it has systems for.
#[derive(Schema)]
#[schema(include(motion::Motion, siege::Siege, frost::Frost), resources(Freezes))]
struct Modded;

schedule! {
    ModdedTick for Modded {
        update: [frost::Chill, motion::travel, siege::Fight],
        report: [count_freezes],
    }
}

#[derive(Resource, Default)]
struct Freezes(usize);

/// The application's own system, which listens to the mod's event.
#[system]
fn count_freezes(mut news: EventReader<frost::Froze>, mut freezes: ResMut<Freezes>) {
    freezes.0 += news.read().count();
}

fn play_plain() -> Result<World<Plain>, ecs::Error> {
    let (mut world, mut tick) = (World::new(), PlainTick::new());
    world.run::<siege::Setup>()?;
    while !world.view::<&siege::Raider>().is_empty() {
        tick.run(&mut world)?;
    }
    Ok(world)
}

fn play_modded() -> Result<World<Modded>, ecs::Error> {
    let (mut world, mut tick) = (World::new(), ModdedTick::new());
    world.run::<siege::Setup>()?;
    world.spawn((frost::Totem { reach: 8.0 }, frost::Cooldown(0), Position(28.0)));
    while !world.view::<&siege::Raider>().is_empty() {
        tick.run(&mut world)?;
    }
    Ok(world)
}

fn main() -> Result<(), ecs::Error> {
    let (plain, modded) = (play_plain()?, play_modded()?);
    let tell =
        |score: &Score| format!("{} raiders shot, {} got through", score.shot, score.through);
    let report = format!(
        "Without the mod: {}.\nWith frost:      {}, after {} freezes.",
        tell(plain.resource()),
        tell(modded.resource()),
        modded.resource::<Freezes>().0,
    );
    // Unlike `println!`, this doesn't panic when the reader has left.
    _ = writeln!(io::stdout(), "{report}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mod_keeps_raiders_from_the_gate() -> Result<(), ecs::Error> {
        let plain = *play_plain()?.resource::<Score>();
        let modded = *play_modded()?.resource::<Score>();
        assert!(modded.through < plain.through, "{modded:?} against {plain:?}");
        assert_eq!(modded.shot + modded.through, plain.shot + plain.through);
        Ok(())
    }

    #[test]
    fn the_application_hears_of_each_freeze_once() -> Result<(), ecs::Error> {
        let (mut world, mut tick) = (World::<Modded>::new(), ModdedTick::new());
        world.spawn((frost::Totem { reach: 8.0 }, frost::Cooldown(0), Position(0.0)));
        world.spawn_batch([1.0, 2.0, 20.0].map(|at| (Position(at), motion::Velocity(1.0))));
        (0..3).try_for_each(|_| tick.run(&mut world))?;
        assert_eq!(world.resource::<Freezes>().0, 2);
        Ok(())
    }

    #[test]
    fn each_module_counts_down_its_own_cooldown() -> Result<(), ecs::Error> {
        let mut world = World::<Modded>::new();
        let cooldowns = (siege::Cooldown(5), frost::Cooldown(9));
        let tower = world.spawn((siege::Tower, Position(0.0), cooldowns));
        ModdedTick::new().run(&mut world)?;
        assert_eq!(world.get::<siege::Cooldown>(tower).unwrap().0, 4);
        assert_eq!(world.get::<frost::Cooldown>(tower).unwrap().0, 9);
        Ok(())
    }
}
