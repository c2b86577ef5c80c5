//! Partial saves. Never change their files, or these types: every release must open them.

use std::time::Duration;

use ecs::TimerId;
use ecs::prelude::*;
use ecs::save::Unknown;

use super::forms::{FORMS, Form, data, schema};

data! {
    #[derive(Component)]
    #[component(toggle)]
    struct Foe(Entity);
    #[derive(Component)]
    #[component(sparse)]
    struct Fuse(TimerId<Bang>);
    #[derive(Relation, Default)]
    #[relation(data, many_to_many)]
    struct Rope(f32);
    #[derive(Event)]
    struct Bang(Entity);
}

#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;

schema!(Cave: components(Foe, Fuse), relations(ChildOf, Rope), events(Bang));
schedule! { Tick for Cave { update: [] } }

/// The world that the files were written from, and the entities that are in them.
fn original() -> Result<(World<Cave>, [Entity; 2]), ecs::Error> {
    let mut world = World::<Cave>::new();
    world.set_clock(|| Duration::ZERO);
    let [player, pet, gone, orc, bomb] = [(); 5].map(|()| world.spawn(()));
    world.link::<ChildOf>(bomb, player).and(world.link::<ChildOf>(pet, player))?;
    for (source, target, length) in
        [(orc, bomb, 1.0), (orc, player, 2.0), (player, orc, 3.0), (player, pet, 4.0)]
    {
        world.link_with(source, target, Rope(length))?;
    }
    let fuse = world.timers().repeat(Delay::ticks(3).owned_by(bomb), Bang(player))?;
    world.timers().once(Delay::time(Duration::from_secs(5)).owned_by(orc), Bang(bomb))?;
    world.insert(orc, Foe(player)).and(world.insert(bomb, (Fuse(fuse), Off(Foe(gone)))))?;
    world.despawn(gone).and(Tick::new().run(&mut world))?;
    Ok((world, [orc, bomb]))
}

#[test]
fn every_release_merges_the_partial_saves() {
    let (world, saved @ [orc, bomb]) = original().unwrap();
    let written = Form::Json.write(&world.to_partial_scene(saved).unwrap());
    let files: [&[u8]; 3] = [
        include_bytes!("fixtures/partial.save"),
        include_bytes!("fixtures/partial.json"),
        include_bytes!("fixtures/partial.ron"),
    ];
    for (form, file) in FORMS.into_iter().zip(files) {
        let scene = form.scene(file, Unknown::Refuse).unwrap();
        assert_eq!(Form::Json.write(&scene), written, "{form:?}");

        let (mut world, mut tick) = (World::<Cave>::new(), Tick::new());
        world.set_clock(|| Duration::ZERO);
        let ([cat, hero], mut bangs) = ([(); 2].map(|()| world.spawn(())), world.subscribe());
        world.link::<ChildOf>(cat, hero).and(world.link::<Rope>(hero, cat)).unwrap();
        let new = world.merge_with(&scene, |_| Some(hero)).unwrap();
        let (orc, bomb) = (new[&orc], new[&bomb]);
        assert!(world.links::<ChildOf>().sources(hero).eq([bomb, cat]));
        let ropes = world.links::<Rope>().iter().map(|(from, to, rope)| (from, to, rope.0));
        assert!(ropes.eq([(hero, orc, 3.0), (hero, cat, 0.0), (orc, bomb, 1.0), (orc, hero, 2.0)]));
        world.set_enabled::<Foe>(bomb, true).unwrap();
        assert_eq!(
            [orc, bomb].map(|it| world.get::<Foe>(it).unwrap().0),
            [hero, Entity::PLACEHOLDER]
        );

        (0..2).for_each(|_| tick.run(&mut world).unwrap());
        assert!(world.read(&mut bangs).unwrap().eq([&Bang(hero)]));
        let fuse = world.get::<Fuse>(bomb).unwrap().0;
        assert!(world.timers().cancel(fuse));
    }
}
