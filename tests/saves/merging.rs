//! Adding a save's entities to a live world.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ecs::TimerId;
use ecs::prelude::*;
use ecs::save::Unknown;

use super::forms::{FORMS, data, schema};
use super::game::*;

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

data! {
    #[derive(Component)]
    struct Grudges(HashMap<Entity, u32>);
    #[derive(Component)]
    struct Pair(Entity, Entity);
    #[derive(Component, Eq, Hash)]
    #[component(key)]
    struct TombOf(Entity);
    #[derive(Component, Eq, Hash)]
    #[component(index)]
    struct HeirOf(Entity);
    #[derive(Component)]
    struct Alarms(HashMap<TimerId<Hit>, u32>);
}
schema!(Crypt: components(Grudges, Pair, TombOf, HeirOf, Alarms, Foe), events(Hit));

/// A world, and the handles of entities that have died in it.
fn crypt<const DEAD: usize>() -> (World<Crypt>, [Entity; DEAD]) {
    let mut world = World::new();
    let dead = [(); DEAD].map(|()| world.spawn(()));
    world.clear();
    (world, dead)
}

#[test]
fn dead_handles_in_one_value_still_differ_and_never_come_to_life() {
    let (mut level, [a, b]) = crypt();
    let living = level.spawn(());
    let grudges = [(a, 1), (b, 2), (living, 4), (Entity::PLACEHOLDER, 8)];
    let boss = level.spawn(Grudges(grudges.into()));
    let minion = level.spawn(Foe(b));
    let mut checksums = BTreeSet::new();
    for form in FORMS {
        let mut world = World::<Crypt>::new();
        let new = world.merge(&form.scene(&form.save(&level), Unknown::Refuse).unwrap()).unwrap();
        checksums.insert(world.checksum().unwrap());
        assert_eq!(form.carry::<Crypt>(&world).unwrap().checksum(), world.checksum());

        world.spawn_batch([(); 20]);
        let grudges = world.get::<Grudges>(new[&boss]).unwrap().0.clone();
        let foe = world.get::<Foe>(new[&minion]).unwrap().0;
        assert_eq!(grudges.values().sum::<u32>(), 15);
        assert_eq!([new[&living], foe, Entity::PLACEHOLDER].map(|key| grudges[&key]), [4, 2, 8]);
        assert!(grudges.keys().filter(|&&key| world.contains(key)).eq([&new[&living]]));
    }
    assert_eq!(checksums.len(), 1);
}

#[test]
fn a_dead_handle_that_meets_no_other_becomes_the_placeholder() {
    let (mut level, [a, b, c, d]) = crypt();
    let one = level.try_spawn((Pair(a, a), Grudges([(b, 1)].into()), TombOf(c))).unwrap();
    let other = level.spawn(Foe(d));
    let mut world = World::<Crypt>::new();
    let new = world.merge(&level.to_scene().unwrap()).unwrap();
    let nobody = Entity::PLACEHOLDER;
    assert_eq!(*world.get::<Pair>(new[&one]).unwrap(), Pair(nobody, nobody));
    assert_eq!(world.get::<Grudges>(new[&one]).unwrap().0[&nobody], 1);
    assert_eq!(world.lookup::<TombOf>().get(&TombOf(nobody)), Some(new[&one]));
    assert_eq!(world.get::<Foe>(new[&other]).unwrap().0, nobody);
    assert_eq!(world.spawn(()).index(), 2);
}

#[test]
fn dead_handles_in_keys_and_indices_do_not_collide() {
    let (mut level, [a, b]) = crypt();
    let mut world = World::<Crypt>::new();
    // The first scene has one key, which collides only with its own earlier copy.
    for dead in [a, b] {
        level.try_spawn(TombOf(dead)).unwrap();
        for _ in 0..2 {
            world.merge(&level.to_scene().unwrap()).unwrap();
        }
    }
    let keys: BTreeSet<_> = world.view::<&TombOf>().iter().map(|tomb| tomb.0).collect();
    assert!(keys.len() == 6 && keys.iter().all(|&key| !world.contains(key)));

    level.clear();
    let heirs = [a, b, a].map(|dead| level.spawn(HeirOf(dead)));
    let new = world.merge(&level.to_scene().unwrap()).unwrap();
    let kin = |heir| world.lookup::<HeirOf>().all(&world.get(new[&heir]).unwrap()).count();
    assert_eq!(heirs.map(kin), [2, 1, 2]);
}

#[test]
fn merged_timer_ids_still_differ_and_cancel_nothing() {
    let set = |world: &mut World<Crypt>| world.timers().once(Delay::ticks(9), Hit(0)).unwrap();
    let mut world = World::<Crypt>::new();
    let mut alarms = HashMap::new();
    // Each round merges ids that an earlier one has merged, beside a new one with the same number.
    for round in 1..=3 {
        let mut level = World::<Crypt>::new();
        alarms.insert(set(&mut level), round);
        let clock = level.spawn(Alarms(alarms));
        let own = set(&mut world);
        let clock = world.merge(&level.to_scene().unwrap()).unwrap()[&clock];
        alarms = world.get::<Alarms>(clock).unwrap().0.clone();
        assert_eq!(alarms.len(), round as usize);
        assert!(alarms.keys().all(|&id| !world.timers().cancel(id)));

        let keeper = world.spawn(Alarms([(own, 0)].into()));
        for form in FORMS {
            let mut loaded: World<Crypt> = form.carry(&world).unwrap();
            let id = *loaded.get::<Alarms>(keeper).unwrap().0.keys().next().unwrap();
            assert!(loaded.timers().cancel(id));
        }
    }
}

#[test]
fn a_link_with_an_end_outside_the_scene_is_left_out() {
    let mut level = World::<Game>::new();
    let [outside, parent, child] = [(); 3].map(|()| level.spawn(()));
    level.link::<ChildOf>(parent, outside).and(level.link::<ChildOf>(child, parent)).unwrap();
    level.link::<Likes>(outside, child).unwrap();
    let mut scene = level.to_scene().unwrap();
    scene.entities.retain(|(entity, _)| *entity != outside);

    let mut world = World::<Game>::new();
    assert_eq!(world.spawn(()), outside);
    let new: BTreeMap<_, _> = world.merge(&scene).unwrap();
    assert_eq!(world.links::<ChildOf>().target(new[&child]), Some(new[&parent]));
    assert_eq!((world.links::<ChildOf>().len(), world.links::<Likes>().len()), (1, 0));
}

#[test]
fn a_prototype_that_the_world_has_keeps_its_values_and_links() {
    use ecs::template::{InstanceOf, Prototype, Sharing, Templates};
    schema!(Camp: components(Fuse, Foe), relations(ChildOf, Wields), include(Sharing));

    // An orc and a torch. Each prototype is linked to from its instance, and links to a tent.
    let camp = |fuse: u32, names: &[&str]| {
        let mut templates = Templates::<Camp>::new();
        let file = format!("{{ orc: (shared: {{ Fuse: ({fuse}) }}), torch: (extends: orc) }}");
        templates.load_bytes("camp.ron", file).unwrap();
        let mut world = World::<Camp>::new();
        let mut spawn = |name: &&str| {
            let instance = world.spawn_template(templates.get(name).unwrap(), ()).unwrap();
            let prototype = world.links::<InstanceOf>().target(instance).unwrap();
            let tent = world.spawn(Foe(prototype));
            world.link::<ChildOf>(prototype, tent).unwrap();
            world.link::<Wields>(instance, prototype).unwrap();
            [instance, prototype, tent]
        };
        let spawned: Vec<_> = names.iter().map(&mut spawn).collect();
        (world, spawned)
    };
    let ((mut world, ours), (level, theirs)) = (camp(1, &["orc"]), camp(2, &["orc", "torch"]));
    let new = world.merge(&level.to_scene().unwrap()).unwrap();

    let ([instance, orc, tent], theirs) = (ours[0], [0, 1].map(|at| theirs[at].map(|it| new[&it])));
    assert_eq!((world.len(), world.view::<&Prototype>().count(), theirs[0][1]), (8, 2, orc));
    assert!(world.links::<InstanceOf>().sources(orc).eq([instance, theirs[0][0]]));
    assert_eq!(world.get::<Foe>(theirs[0][2]).unwrap().0, orc);
    for ([instance, prototype, tent], fuse) in [([instance, orc, tent], 1), (theirs[1], 2)] {
        assert_eq!(world.get::<Fuse>(prototype).unwrap().0, fuse);
        assert_eq!(world.links::<ChildOf>().target(prototype), Some(tent));
        assert_eq!(world.links::<Wields>().target(instance), Some(prototype));
    }
}
