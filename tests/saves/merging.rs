//! Adding a save's entities to a live world.

use ecs::prelude::*;
use ecs::save::Unknown;

use crate::forms::FORMS;
use crate::game::*;

#[system]
fn meet(me: Entity, foe: &Foe, _: Added<Position>, foes: Query<&Foe>, mut log: ResMut<Log>) {
    log.0.push(format!("mutual: {}", foes.get(foe.0).is_some_and(|theirs| theirs.0 == me)));
}

schedule! { Meet for Game { update: [meet] } }

#[test]
fn references_and_links_point_at_the_new_handles_before_any_system_runs() {
    let mut camp = World::<Game>::with_resources(Dice(77));
    let [gone, a, b, c] = [(); 4].map(|()| camp.spawn((Position { x: 0.0, y: 0.0 }, Team(5))));
    for (entity, foe) in [(a, b), (b, a), (c, gone)] {
        camp.insert(entity, (Foe(foe), Off(Fuse(1)))).unwrap();
    }
    camp.link::<ChildOf>(c, a).and(camp.link::<ChildOf>(b, a)).and(camp.despawn(gone)).unwrap();
    for form in FORMS {
        let scene = form.scene(&form.save(&camp), Unknown::Refuse).unwrap();
        let ((mut world, _), mut tick) = (played(4, 10), Meet::new());
        let (len, dice) = (world.len(), world.resource::<Dice>().0);
        for copies in 1..=2 {
            tick.run(&mut world).unwrap();
            world.resource_mut::<Log>().0.clear();
            let new = world.merge(&scene).unwrap();
            tick.run(&mut world).unwrap();
            assert_eq!(
                world.resource::<Log>().0,
                ["mutual: true", "mutual: true", "mutual: false"]
            );
            assert_eq!(world.get::<Foe>(new[&a]).unwrap().0, new[&b]);
            assert_eq!(world.get::<Foe>(new[&c]).unwrap().0, Entity::PLACEHOLDER);
            assert!(world.links::<ChildOf>().sources(new[&a]).eq([new[&c], new[&b]]));
            assert!(
                !world.has::<Fuse>(new[&a]) && world.set_enabled::<Fuse>(new[&a], true).is_ok()
            );
            assert_eq!(world.lookup::<Team>().all(&Team(5)).count(), 3 * copies);
            assert_eq!((world.len(), world.resource::<Dice>().0), (len + 3 * copies, dice));
        }
    }
}

#[test]
fn a_key_that_the_world_has_refuses_the_whole_merge() {
    let mut world = World::<Game>::new();
    world.spawn(Fuse(1));
    let holder = world.try_spawn(Slug("s1".into())).unwrap();
    let (scene, before) = (world.to_scene().unwrap(), world.to_bytes());
    assert!(matches!(world.merge(&scene), Err(ecs::Error::DuplicateKey { .. })));
    assert_eq!(world.to_bytes(), before);

    world.despawn(holder).unwrap();
    let new = world.merge(&scene).unwrap();
    assert_eq!(world.lookup::<Slug>().get(&Slug("s1".into())), Some(new[&holder]));
}

#[test]
fn handles_that_an_interrupted_merge_has_named_never_become_a_strangers() {
    use std::hash::{Hash, Hasher};
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::Relaxed;

    static HASHES_LEFT: AtomicUsize = AtomicUsize::new(usize::MAX);

    #[derive(Component, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
    #[component(key)]
    struct Brittle(u8);
    impl Hash for Brittle {
        fn hash<H: Hasher>(&self, state: &mut H) {
            assert_ne!(HASHES_LEFT.fetch_sub(1, Relaxed), 0);
            self.0.hash(state);
        }
    }
    #[derive(Schema)]
    #[schema(components(Brittle, Foe))]
    struct Duel;

    let mut source = World::<Duel>::new();
    let [first, second] = [0, 1].map(|key| source.try_spawn(Brittle(key)).unwrap());
    source.insert(first, Foe(second)).and(source.insert(second, Foe(first))).unwrap();
    let (scene, mut world) = (source.to_scene().unwrap(), World::<Duel>::new());

    // Both keys are hashed beforehand, and each again as it is spawned.
    HASHES_LEFT.store(3, Relaxed);
    catch_unwind(AssertUnwindSafe(|| world.merge(&scene))).unwrap_err();
    let named = world.view::<&Foe>().single().unwrap().0;
    let stranger = world.spawn(());
    assert_eq!(stranger.index(), named.index());
    assert!(!world.contains(named));
}
