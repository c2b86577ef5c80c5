//! Writes saves for the fuzzer to start from into the folders `save` and `text` of a folder.

use std::time::Duration;

use ecs::prelude::*;
use ecs::save::Scene;
use ecs_fuzz::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("name a folder")?;
    let write_text = |name: &str, scene: &Scene<Game>| -> Result<(), Box<dyn std::error::Error>> {
        let json = serde_json::to_string(scene)?;
        // Without its checksums, a changed save gets further.
        let (unchecked, _) = json.split_once(r#","checksums""#).ok_or("it has no checksums")?;
        std::fs::write(format!("{folder}/text/{name}-unchecked.json"), format!("{unchecked}}}"))?;
        std::fs::write(format!("{folder}/text/{name}.json"), json)?;
        Ok(std::fs::write(format!("{folder}/text/{name}.ron"), ron::to_string(scene)?)?)
    };
    let write = |name: &str, world: &World<Game>| -> Result<(), Box<dyn std::error::Error>> {
        write_text(name, &world.to_scene()?)?;
        Ok(std::fs::write(format!("{folder}/save/{name}"), world.to_bytes()?)?)
    };
    let (mut world, mut tick) = (World::<Game>::new(), Tick::new());
    write("empty", &world)?;

    let at = |x| Position { x, y: 0.0 };
    let bag = Item::Bag { holds: vec![Item::Nothing, Item::Coin('é', -5)] };
    let loot = Loot { best: Some(bag.into()), prices: [("a".into(), 1.5)].into(), marks: vec![()] };
    let gone = world.try_spawn((at(0.0), Slug("gone".into())))?;
    let a = world.try_spawn((at(1.0), Slug("a".into()), Team(1), loot))?;
    let b = world.spawn((Off(at(2.0)), Off(Team(1)), Frozen, Health(7)));
    let c = world.try_spawn((at(3.0), Slug("c".into()), Foe(b)))?;
    write("plain", &world)?;

    let bolt = Spell::Bolt { foe: b, damage: 300, words: vec!["zap".into()] };
    world.insert(a, Wand { charges: Some(2), spell: bolt, cells: [((1, 2), 3)].into() })?;
    world.insert(b, Wand { charges: None, spell: Spell::Rest, cells: [].into() })?;
    write("tagged", &world)?;

    world.link::<ChildOf>(c, a)?;
    world.link::<ChildOf>(b, c)?;
    world.link::<Needs>(a, b)?;
    world.link::<Needs>(a, c)?;
    world.link::<Rides>(b, a)?;
    for (source, target) in [(gone, a), (a, b), (a, c), (b, c), (b, b)] {
        world.link_with(source, target, Owes(300, vec![gone, c]))?;
    }
    world.link_at::<Owes>(b, b, 0)?;
    world.timers::<Hit>().repeat(Delay::ticks(2).owned_by(a), Hit("again".into()))?;
    world.timers::<Hit>().once(Delay::time(Duration::from_secs(9)), Hit("later".into()))?;
    write("linked", &world)?;
    for (name, part) in [("partial", &[a, b][..]), ("middle", &[c])] {
        let scene = world.to_partial_scene(part.iter().copied())?;
        write_text(name, &scene)?;
        std::fs::write(format!("{folder}/save/{name}"), scene.to_bytes()?)?;
    }

    tick.run(&mut world)?;
    world.despawn(gone)?;
    world.send(Hit("now".into()))?;
    tick.record_progress(&mut world)?;
    write("running", &world)
}
