//! Saving part of a world, and merging it back.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ecs::prelude::*;
use ecs::save::{SaveErrorKind, Scene, Unknown};
use ecs::{Error, OnAdd, OnLink, TimerId};

use super::forged::seal;
use super::forms::{FORMS, Form, data, refusal, schema};
use super::game::*;

data! {
    #[derive(Relation, Default)]
    #[relation(data, track, many_to_many)]
    struct Owes(u32, Option<Entity>);
    #[derive(Component)]
    struct Grudges(HashMap<Entity, u32>);
    #[derive(Component)]
    struct Alarms(TimerId<Hit>, TimerId<Call>);
    #[derive(Event)]
    #[event(capacity = 3)]
    struct Call(Entity);
}

#[derive(Relation)]
#[relation(transient)]
struct Sees;
#[derive(Event, Clone)]
#[event(transient)]
struct Blink;

schema!(Realm:
    components(Position, Fuse, Poison, Aura, Slug, Team, Foe, Mesh, Grudges, Alarms),
    relations(ChildOf, Likes, Wields, Owes, Sees), resources(Log), events(Hit, Call, Blink)
);

#[system]
fn hear(
    mut hits: EventReader<Hit>,
    mut calls: EventReader<Call>,
    time: Time,
    mut log: ResMut<Log>,
) {
    log.0.extend(hits.read().map(|hit| format!("{} at {}", hit.0, time.ticks())));
    log.0.extend(calls.read().map(|call| format!("{} at {}", call.0, time.ticks())));
}

schedule! { Hear for Realm { update: [hear] } }

const HERE: Position = Position { x: 1.0, y: 2.0 };

/// Some entities of a world, after a trip through one form.
fn part<S: Schema>(form: Form, world: &World<S>, entities: &[Entity]) -> Scene<S> {
    let scene = world.to_partial_scene(entities.iter().copied()).unwrap();
    form.scene(&form.write(&scene), Unknown::Refuse).unwrap()
}

fn spawn<S: Schema, const N: usize>(world: &mut World<S>) -> [Entity; N] {
    [(); N].map(|()| world.spawn(()))
}

fn despawn<S: Schema>(world: &mut World<S>, entities: &[Entity]) {
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
}

/// Gives a world a clock, in seconds, that the test sets.
fn set_clock(world: &mut World<Realm>) -> Arc<AtomicU64> {
    let seconds = Arc::new(AtomicU64::new(0));
    let clock = Arc::clone(&seconds);
    world.set_clock(move || Duration::from_secs(clock.load(Relaxed)));
    seconds
}

#[test]
fn a_subtree_comes_back_with_its_components_and_its_place_under_its_parent() {
    for form in FORMS {
        let mut world = World::<Realm>::new();
        let [map, before, room, after, chest, orc, player] = spawn(&mut world);
        let tree = [(before, map), (room, map), (after, map), (orc, room), (chest, room)];
        tree.into_iter().for_each(|(child, parent)| world.link::<ChildOf>(child, parent).unwrap());
        world.insert(orc, (HERE, Poison(3), Off(Aura("red".into())), Foe(player), Mesh)).unwrap();
        world.insert(chest, (Slug("chest".into()), Team(1), Off(Fuse(4)), Foe(orc))).unwrap();
        world.link::<Sees>(orc, chest).unwrap();
        world.timers().once(Delay::ticks(1).owned_by(orc), Blink).unwrap();

        let subtree =
            Vec::from_iter([room].into_iter().chain(world.links::<ChildOf>().descendants(room)));
        let (scene, orc_was) = (part(form, &world, &subtree), world.record(orc).unwrap());
        world.despawn(room).unwrap();
        let new = world.merge_with(&scene, Some).unwrap();

        assert!(new.keys().eq(&[room, chest, orc]) && world.len() == 7);
        let [room, chest, orc] = [room, chest, orc].map(|old| new[&old]);
        assert!(world.links::<ChildOf>().sources(map).eq([before, room, after]));
        assert!(world.links::<ChildOf>().sources(room).eq([orc, chest]));
        assert_eq!(world.record(orc).unwrap(), orc_was);
        assert_eq!(world.get::<Foe>(chest).unwrap().0, orc);
        assert_eq!(world.lookup::<Slug>().get(&Slug("chest".into())), Some(chest));
        assert!(world.lookup::<Team>().all(&Team(1)).eq([chest]));
        assert!(!world.has::<Fuse>(chest) && world.set_enabled::<Fuse>(chest, true).is_ok());
        assert!(!world.has::<Mesh>(orc) && world.links::<Sees>().is_empty());
    }
}

#[test]
fn what_a_query_matches_is_added_again_for_the_readers_of_changes() {
    #[system]
    fn count(mut auras: Changes<Aura>, mut debts: ecs::LinkChanges<Owes>, mut log: ResMut<Log>) {
        let added = auras.read().filter(|change| matches!(change, Change::Added { .. })).count();
        let linked = debts.read().filter(|it| matches!(it, ecs::LinkChange::Linked { .. })).count();
        log.0.push(format!("{added} {linked}"));
    }
    schedule! { Count for Realm { update: [count] } }

    let (mut world, mut tick) = (World::<Realm>::new(), Count::new());
    let [a, _, c] = [1, 2, 1].map(|team| world.spawn((Team(team), Aura(String::new()))));
    world.link::<Owes>(a, c).and(tick.run(&mut world)).unwrap();
    let scene = world.to_partial_scene(world.lookup::<Team>().all(&Team(1))).unwrap();
    despawn(&mut world, &[a, c]);
    assert!(world.merge_with(&scene, Some).unwrap().keys().eq(&[a, c]));
    tick.run(&mut world).unwrap();
    assert_eq!(world.resource::<Log>().0, ["3 1", "2 1"]);
}

#[test]
fn handles_and_links_follow_the_player_into_another_world() {
    let mut old = World::<Realm>::new();
    let [player, pet, orc, sword] = spawn(&mut old);
    old.insert(orc, Grudges([(player, 1), (pet, 2), (sword, 3)].into())).unwrap();
    old.link_with(orc, player, Owes(5, Some(sword))).unwrap();
    old.link_with(player, orc, Owes(7, Some(player))).unwrap();
    old.link::<Wields>(player, sword).and(old.link::<Likes>(pet, orc)).unwrap();
    old.link::<Likes>(player, pet).unwrap();
    old.timers().once(Delay::ticks(1).owned_by(orc), Call(player)).unwrap();
    for form in FORMS {
        let (mut world, mut asked) = (World::<Realm>::new(), Vec::new());
        let [.., hero] = spawn::<_, 6>(&mut world);
        let outside = |old| {
            asked.push(old);
            (old == player).then_some(hero)
        };
        let new = world.merge_with(&part(form, &old, &[orc, sword]), outside).unwrap();

        let (orc, sword) = (new[&orc], new[&sword]);
        assert_eq!(asked, [player, pet]);
        let grudges = Grudges([(hero, 1), (Entity::PLACEHOLDER, 2), (sword, 3)].into());
        assert_eq!(*world.get::<Grudges>(orc).unwrap(), grudges);
        assert_eq!(world.links::<Owes>().get(orc, hero), Some(&Owes(5, Some(sword))));
        assert_eq!(world.links::<Owes>().get(hero, orc), Some(&Owes(7, Some(hero))));
        assert_eq!(world.links::<Wields>().target(hero), Some(sword));
        assert!(world.links::<Likes>().is_empty());
        Hear::new().run(&mut world).unwrap();
        assert_eq!(world.resource::<Log>().0, [format!("{hero} at 1")]);
    }
}

#[test]
fn a_handle_that_was_dead_or_has_died_never_names_another_entity() {
    let mut old = World::<Realm>::new();
    let [dead, dies, orc] = spawn(&mut old);
    old.insert(orc, Grudges([(dead, 1), (dies, 2)].into())).unwrap();
    old.link::<Likes>(orc, dies).and(old.despawn(dead)).unwrap();
    for form in FORMS {
        let scene = part(form, &old, &[orc]);
        let mut same = old.clone();
        despawn(&mut same, &[dies, orc]);
        // In the second world `dead` is alive, and `dies` is the very next handle. The third has neither yet.
        let mut other = World::<Realm>::new();
        assert_eq!(other.spawn(()), dead);
        for mut world in [same, other, World::new()] {
            let orc = world.merge_with(&scene, Some).unwrap()[&orc];
            world.spawn_batch([(); 9]);
            let grudges = &world.get::<Grudges>(orc).unwrap().0;
            assert!(grudges.len() == 2 && grudges.keys().all(|&foe| !world.contains(foe)));
            assert!(world.links::<Likes>().is_empty());
        }
    }
}

#[test]
fn a_reserved_handle_is_kept_in_values_and_gets_no_links() {
    let mut world = World::<Realm>::new();
    let ([player, orc], heir) = (spawn(&mut world), world.reserve());
    world.insert(orc, Grudges([(player, 1), (heir, 2)].into())).unwrap();
    world.link::<Likes>(orc, player).unwrap();
    let (scene, later) = (part(Form::Compact, &world, &[orc]), world.reserve());
    let new = world.merge_with(&scene, |old| Some(if old == player { later } else { old }));
    let orc = new.unwrap()[&orc];
    assert_eq!(world.get::<Grudges>(orc).unwrap().0, [(later, 1), (heir, 2)].into());
    assert_eq!(world.links::<Likes>().targets(orc).len(), 0);
}

#[test]
fn a_merge_replaces_no_link_that_was_made_meanwhile() {
    let mut world = World::<Realm>::new();
    let [player, town, axe, cave, sword, thief] = spawn(&mut world);
    world.link::<ChildOf>(player, cave).and(world.link::<Wields>(player, sword)).unwrap();
    world.link::<Wields>(thief, axe).unwrap();
    let scene = part(Form::Compact, &world, &[cave, sword, thief]);
    world.link::<ChildOf>(player, town).and(world.link::<Wields>(player, axe)).unwrap();
    despawn(&mut world, &[cave, sword, thief]);

    world.merge_with(&scene, Some).unwrap();
    assert_eq!(world.links::<ChildOf>().target(player), Some(town));
    assert_eq!(
        (world.links::<Wields>().target(player), world.links::<Wields>().len()),
        (Some(axe), 1)
    );
}

#[test]
fn entities_that_are_mapped_to_one_get_each_link_once() {
    let mut world = World::<Realm>::new();
    let [one, two, a, b] = spawn(&mut world);
    for (outside, inside, amount) in [(one, a, 1), (two, b, 2)] {
        world.link::<Wields>(outside, inside).and(world.link::<ChildOf>(inside, outside)).unwrap();
        world.link_with(a, outside, Owes(amount, None)).unwrap();
    }
    let (scene, mut world) = (part(Form::Compact, &world, &[a, b]), World::<Realm>::new());
    let both = world.spawn(());
    let new = world.merge_with(&scene, |_| Some(both)).unwrap();
    assert!(world.links::<Wields>().targets(both).eq([new[&a]]));
    assert!(world.links::<ChildOf>().sources(both).eq([new[&a], new[&b]]));
    assert!(world.links::<Owes>().iter().eq([(new[&a], both, &Owes(1, None))]));
}

#[test]
fn timers_go_on_with_what_they_had_left_under_another_clock() {
    let (mut old, mut tick) = (World::<Realm>::new(), Hear::new());
    let ([player, orc], clock) = (spawn(&mut old), set_clock(&mut old));
    let seconds = |seconds| Delay::time(Duration::from_secs(seconds)).owned_by(orc);
    let mut timers = old.timers();
    timers.once(Delay::ticks(3), Hit(0)).unwrap();
    timers.once(Delay::ticks(3).owned_by(player), Hit(0)).unwrap();
    timers.once(Delay::ticks(5).owned_by(orc), Hit(1)).unwrap();
    timers.repeat(Delay::ticks(3).owned_by(orc), Hit(2)).unwrap();
    timers.once(seconds(60), Hit(3)).and(timers.repeat(seconds(40), Hit(4))).unwrap();
    timers.once(seconds(25), Hit(5)).unwrap();
    for second in [10, 20] {
        clock.store(second, Relaxed);
        tick.run(&mut old).unwrap();
    }
    // The last timer is overdue, though no tick has sent its event.
    clock.store(30, Relaxed);
    for (form, age) in FORMS.into_iter().zip([0, 1, 100]) {
        let (mut world, mut tick) = (World::<Realm>::new(), Hear::new());
        let clock = set_clock(&mut world);
        let mut run = |world: &mut World<Realm>| {
            clock.fetch_add(10, Relaxed);
            tick.run(world).unwrap();
        };
        (0..age).for_each(|_| run(&mut world));
        let orc = world.merge_with(&part(form, &old, &[orc]), Some).unwrap()[&orc];
        (0..5).for_each(|_| run(&mut world));
        world.despawn(orc).unwrap();
        (0..5).for_each(|_| run(&mut world));
        let expected = [(2, 1), (5, 1), (4, 1), (1, 3), (3, 3), (2, 4), (4, 5)];
        let expected = expected.map(|(hit, ticks)| format!("{hit} at {}", age + ticks));
        assert_eq!(world.resource::<Log>().0, expected, "{form:?}");
    }
}

#[test]
fn a_timer_id_names_its_timer_if_that_came_along_and_else_none() {
    let mut old = World::<Realm>::new();
    let [bomb, watcher] = spawn(&mut old);
    let soon = Delay::ticks(1);
    // Ids are counted for each event, so each number stands for one timer that comes and one that doesn't.
    let hits = [soon.owned_by(bomb), soon].map(|delay| old.timers().once(delay, Hit(1)).unwrap());
    let calls = [soon, soon.owned_by(bomb)].map(|it| old.timers().once(it, Call(bomb)).unwrap());
    old.insert(bomb, Alarms(hits[0], calls[1])).unwrap();
    old.insert(watcher, Alarms(hits[1], calls[0])).unwrap();
    for form in FORMS {
        let mut world = World::<Realm>::new();
        (0..2).for_each(|_| _ = world.timers().once(soon, Hit(7)).unwrap());
        let scene = part(form, &old, &[bomb, watcher]);
        for new in [(); 2].map(|()| world.merge_with(&scene, Some).unwrap()) {
            for (entity, is_set) in [(watcher, false), (bomb, true)] {
                let Alarms(hit, call) = *world.get::<Alarms>(new[&entity]).unwrap();
                assert_eq!([world.timers().cancel(hit), world.timers().cancel(call)], [is_set; 2]);
            }
        }
        world.timers().once(soon, Hit(8)).and(Hear::new().run(&mut world)).unwrap();
        assert_eq!(world.resource::<Log>().0, ["7 at 1", "7 at 1", "8 at 1"]);
    }
}

#[test]
fn the_timers_of_the_despawned_originals_take_no_room_and_send_nothing() {
    let mut world = World::<Realm>::new();
    let mut orc = world.spawn(());
    (0..3).for_each(|_| _ = world.timers().once(Delay::ticks(1).owned_by(orc), Call(orc)).unwrap());
    for form in FORMS {
        let scene = part(form, &world, &[orc]);
        world.despawn(orc).unwrap();
        orc = world.merge_with(&scene, Some).unwrap()[&orc];
    }
    Hear::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Log>().0, vec![format!("{orc} at 1"); 3]);
}

#[system]
fn arm(on: OnAdd<Team>, mut timers: Timers<Call>, mut log: ResMut<Log>) {
    log.0.push(format!("{:?}", timers.once(Delay::ticks(1), Call(on.entity())).is_ok()));
}

#[system]
fn adopt(_: OnLink<ChildOf>, mut log: ResMut<Log>) {
    log.0.push("linked".into());
}

schema!(Watched:
    components(Team, Slug, Alarms), relations(ChildOf), resources(Log), events(Hit, Call),
    observers(arm, adopt)
);

#[test]
fn a_timer_that_an_observer_sets_during_a_merge_takes_no_id_or_room_of_the_parts() {
    let mut old = World::<Watched>::new();
    let [first, second] = old.without_observers(|old| [1, 2].map(|team| old.spawn(Team(team))));
    let delay = Delay::ticks(9).owned_by(second);
    let calls = [(); 2].map(|()| old.timers().once(delay, Call(second)).unwrap());
    let hit = old.timers().once(delay, Hit(0)).unwrap();
    old.insert(second, Alarms(hit, calls[0])).unwrap();

    let mut world = World::<Watched>::new();
    let new = world.merge_with(&part(Form::Compact, &old, &[first, second]), Some).unwrap();
    assert_eq!(world.resource::<Log>().0, ["true", "false"]);
    let Alarms(_, call) = *world.get::<Alarms>(new[&second]).unwrap();
    assert!(world.timers().cancel(call));
    let left = world.to_partial_scene([new[&second]]).unwrap().queued;
    assert_eq!(left.iter().filter(|event| event.member().name() == "Call").count(), 1);
}

#[test]
fn a_merge_that_is_refused_changes_nothing_and_runs_no_observer() {
    let mut world = World::<Watched>::new();
    let [above, below, middle] = spawn(&mut world);
    world.without_observers(|world| world.insert(middle, (Team(1), Slug("m".into())))).unwrap();
    world.link::<ChildOf>(middle, above).and(world.link::<ChildOf>(below, middle)).unwrap();
    world.timers().once(Delay::ticks(1).owned_by(middle), Call(above)).unwrap();
    let scene = part(Form::Compact, &world, &[middle]);
    world.unlink_all::<ChildOf>(below).and(world.despawn(middle)).unwrap();

    let refuse = |change: &dyn Fn(&mut World<Watched>)| {
        let mut world = world.clone();
        change(&mut world);
        let before = world.to_bytes();
        let error = world.merge_with(&scene, Some).unwrap_err();
        assert_eq!(world.to_bytes(), before);
        error
    };
    let error = refuse(&|world| _ = world.try_spawn(Slug("m".into())).unwrap());
    assert!(matches!(error, Error::DuplicateKey { .. }), "{error}");
    let error = refuse(&|world| world.link::<ChildOf>(above, below).unwrap());
    assert!(matches!(error, Error::Cycle { .. }), "{error}");
    let error = refuse(&|world| {
        (0..3).for_each(|_| _ = world.timers().once(Delay::ticks(1), Call(above)).unwrap());
    });
    assert!(matches!(error, Error::EventsFull { timer: true, .. }), "{error}");

    world.resource_mut::<Log>().0.clear();
    world.merge_with(&scene, Some).unwrap();
    assert_eq!(world.resource::<Log>().0, ["true", "linked", "linked"]);
}

#[test]
fn a_dead_handle_refuses_the_save_and_a_repeated_one_counts_once() {
    let mut world = World::<Realm>::new();
    let [dead, orc] = spawn(&mut world);
    world.despawn(dead).unwrap();
    let heir = world.spawn(());
    for entities in [[orc, dead], [heir, dead], [orc, Entity::PLACEHOLDER]] {
        let error = world.to_partial_scene(entities).unwrap_err();
        assert!(matches!(error, Error::NoSuchEntity { entity, .. } if entity == entities[1]));
    }
    for form in FORMS {
        assert_eq!(world.clone().merge(&part(form, &world, &[orc, heir, orc])).unwrap().len(), 2);
        assert_eq!(world.clone().merge(&part(form, &world, &[])), Ok(BTreeMap::new()));
    }
}

#[test]
fn an_instance_finds_its_prototype_by_name_or_brings_it() {
    use ecs::template::{InstanceOf, Prototype, Sharing, Templates};
    schema!(Camp: components(Fuse), include(Sharing));

    let camp = |fuse: u32, orcs: usize| {
        let (mut world, mut templates) = (World::<Camp>::new(), Templates::<Camp>::new());
        templates
            .load_bytes("camp.ron", format!("{{ orc: (shared: {{ Fuse: ({fuse}) }}) }}"))
            .unwrap();
        let spawn = |_| world.spawn_template(templates.get("orc").unwrap(), ()).unwrap();
        let orcs = Vec::from_iter((0..orcs).map(spawn));
        (world, orcs)
    };
    let (old, orcs) = camp(1, 3);
    for form in FORMS {
        let scene = part(form, &old, &orcs[..2]);
        for ((mut world, others), fuse) in [(camp(2, 1), 2), (camp(2, 0), 1)] {
            let new = world.merge_with(&scene, |old| panic!("asked about {old}")).unwrap();
            assert!(new.keys().eq(&orcs[..2]));
            assert_eq!((world.len(), world.view::<&Prototype>().count()), (3 + others.len(), 1));
            let shared = world.view::<Related<InstanceOf, &Fuse>>();
            assert!(new.values().all(|&orc| shared.get(orc).unwrap().0 == fuse));
        }
    }
}

#[test]
fn a_part_is_as_small_in_a_large_world() {
    let mut world = World::<Realm>::new();
    let last = world.spawn_batch(vec![(); 200_000]).last().unwrap();
    let orc = world.spawn(Foe(last));
    world.link::<ChildOf>(orc, last).unwrap();
    for form in FORMS {
        assert!(form.write(&world.to_partial_scene([orc]).unwrap()).len() < 700, "{form:?}");
        let orc = world.merge_with(&part(form, &world, &[orc]), Some).unwrap()[&orc];
        assert_eq!(world.links::<ChildOf>().target(orc), Some(last));
    }
}

#[test]
fn a_part_is_migrated_as_a_whole_save_is() {
    data! {
        #[derive(Component)]
        #[component(name = "Foe", version = 2, from(Foe))]
        struct Foes(Vec<Entity>);
        #[derive(Event)]
        #[event(name = "Call", version = 2, from(Call))]
        struct Shout(Entity, u8);
    }
    impl From<Foe> for Foes {
        fn from(old: Foe) -> Self {
            Self(vec![old.0])
        }
    }
    impl From<Call> for Shout {
        fn from(old: Call) -> Self {
            Self(old.0, 9)
        }
    }
    schema!(Later: components(Foes), events(Shout));
    schedule! { Idle for Later { update: [] } }

    let mut old = World::<Realm>::new();
    let [player, orc] = spawn(&mut old);
    old.insert(orc, (Foe(player), Fuse(1))).and(old.link::<ChildOf>(orc, player)).unwrap();
    old.timers().once(Delay::ticks(1).owned_by(orc), Call(player)).unwrap();
    old.timers().once(Delay::ticks(1).owned_by(orc), Hit(1)).unwrap();
    for form in FORMS {
        let file = form.write(&old.to_partial_scene([orc]).unwrap());
        let error = form.scene::<Later>(&file, Unknown::Refuse).unwrap_err();
        assert_eq!(error.kind(), SaveErrorKind::UnknownMember);

        let mut world = World::<Later>::new();
        let ([_, _, hero], mut shouts) = (spawn(&mut world), world.subscribe::<Shout>());
        let scene = form.scene(&file, Unknown::Drop).unwrap();
        let orc = world.merge_with(&scene, |_| Some(hero)).unwrap()[&orc];
        assert_eq!(world.get::<Foes>(orc).unwrap().0, [hero]);
        Idle::new().run(&mut world).unwrap();
        assert!(world.read(&mut shouts).unwrap().eq([&Shout(hero, 9)]));
    }
}

/// A world, its player, and a part that has something of every kind.
fn sample() -> (World<Realm>, Entity, Scene<Realm>) {
    let mut world = World::<Realm>::new();
    let [player, pet, orc, axe] = spawn(&mut world);
    world.insert(orc, (HERE, Poison(1), Off(Fuse(2)), Foe(player))).unwrap();
    world.link::<ChildOf>(orc, player).and(world.link::<ChildOf>(pet, player)).unwrap();
    world.link::<Wields>(orc, axe).and(world.link::<Likes>(player, orc)).unwrap();
    world.link_with(orc, pet, Owes(1, Some(pet))).and(world.link::<Owes>(orc, axe)).unwrap();
    world.timers().repeat(Delay::ticks(2).owned_by(orc), Call(orc)).unwrap();
    let scene = world.to_partial_scene([orc, axe]).unwrap();
    world.despawn(orc).and(world.despawn(axe)).unwrap();
    (world, player, scene)
}

#[test]
fn a_part_cannot_be_loaded_and_merge_cuts_it_loose() {
    let (mut world, _, scene) = sample();
    let before = world.to_bytes();
    for form in FORMS {
        let file = form.write(&scene);
        assert_eq!(refusal(form.open::<Realm>(&file)).kind(), SaveErrorKind::Partial);
        let error = refusal(form.load(&mut world, &file, Unknown::Drop));
        assert!(error.to_string().contains("`merge_with`") && world.to_bytes() == before);
    }
    let orc = world.merge(&scene).unwrap()[&scene.entities[0].0];
    assert_eq!(world.get::<Foe>(orc).unwrap().0, Entity::PLACEHOLDER);
    assert_eq!(world.links::<ChildOf>().target(orc), None);
    let mut tick = Hear::new();
    (0..2).for_each(|_| tick.run(&mut world).unwrap());
    assert_eq!(world.resource::<Log>().0, [format!("{orc} at 2")]);
}

#[test]
fn merge_with_brings_the_owned_timers_of_a_whole_save_and_maps_what_an_edit_took_out() {
    let mut old = World::<Realm>::new();
    let [dead, player, orc] = spawn(&mut old);
    old.insert(orc, Grudges([(dead, 1), (player, 2)].into())).unwrap();
    old.link::<Likes>(orc, player).and(old.despawn(dead)).and(old.send(Hit(0))).unwrap();
    for (delay, hit) in [(Delay::ticks(1), 1), (Delay::ticks(1).owned_by(orc), 2)] {
        old.timers().once(delay, Hit(hit)).unwrap();
    }
    let (mut scene, mut world) = (old.to_scene().unwrap(), World::<Realm>::new());
    scene.entities.retain(|(entity, _)| *entity != player);
    let hero = world.spawn(());
    let orc = world.merge_with(&scene, |_| Some(hero)).unwrap()[&orc];
    assert_eq!(world.get::<Grudges>(orc).unwrap().0, [(Entity::PLACEHOLDER, 1), (hero, 2)].into());
    assert!(world.links::<Likes>().contains(orc, hero));
    Hear::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Log>().0, ["2 at 1"]);
}

#[test]
fn a_whole_scene_in_the_compact_form_loads_as_the_world_that_it_came_from() {
    for seed in 0..8 {
        let (mut world, mut tick) = played(seed, 20);
        tick.record_progress(&mut world).unwrap();
        let bytes = world.to_scene().unwrap().to_bytes().unwrap();
        let mut loaded = World::<Game>::from_bytes(&bytes).unwrap();
        assert_eq!(future(&mut loaded, &mut Tick::new()), future(&mut world, &mut tick));
    }
}

#[test]
fn a_part_is_the_same_after_any_form() {
    let (.., scene) = sample();
    for form in FORMS {
        let read = form.scene::<Realm>(&form.write(&scene), Unknown::Refuse).unwrap();
        assert_eq!(Form::Json.write(&read), Form::Json.write(&scene), "{form:?}");
    }
}

#[test]
fn a_damaged_part_is_refused_unless_it_means_the_same() {
    let (.., scene) = sample();
    for form in FORMS {
        let file = form.write(&scene);
        for at in 0..file.len() {
            let error = form.scene::<Realm>(&file[..at], Unknown::Refuse).unwrap_err();
            assert_eq!(error.kind(), SaveErrorKind::Truncated, "{form:?} at {at}");
            let mut file = file.clone();
            file[at] ^= 1;
            if let Ok(read) = form.scene::<Realm>(&file, Unknown::Refuse) {
                assert_eq!(read.to_bytes(), scene.to_bytes(), "{form:?} at {at}");
            }
        }
    }
}

#[test]
fn a_forged_part_is_refused_whole_or_leaves_a_sound_world() {
    let (world, player, scene) = sample();
    let (before, mut outcomes) = (world.to_bytes(), [0; 2]);
    let mut attempt = |scene: Scene<Realm>| {
        for to_player in [false, true] {
            let mut world = world.clone();
            let merged = world.merge_with(&scene, |old| Some(if to_player { player } else { old }));
            outcomes[usize::from(merged.is_ok())] += 1;
            assert!(merged.is_ok() || world.to_bytes() == before);
            World::<Realm>::from_bytes(&world.to_bytes().unwrap()).unwrap();
        }
        _ = scene.to_bytes();
    };
    let file = scene.to_bytes().unwrap();
    for (at, byte) in (28..file.len() - 8).flat_map(|at| [0, 1, 2, 3, 4, 127].map(|it| (at, it))) {
        let mut file = file.clone();
        file[at] = byte;
        seal(&mut file);
        Scene::from_bytes(&file, Unknown::Drop).into_iter().for_each(&mut attempt);
    }
    let mut json = serde_json::to_value(&scene).unwrap();
    json.as_object_mut().unwrap().remove("checksums");
    let text = json.to_string();
    for (at, _) in text.match_indices(|it: char| it.is_ascii_digit()) {
        for digits in ["0", "2", "3", "4294967295"] {
            let text = format!("{}{digits}{}", &text[..at], &text[at + 1..]);
            Scene::from_json(text, Unknown::Drop).into_iter().for_each(&mut attempt);
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}

#[test]
fn a_part_can_be_written_by_hand() {
    let file = r#"{
        "entities": [{ "components": { "Foe": "0v1" } }],
        "boundary": { "outside": ["0v1"] }
    }"#;
    let mut world = World::<Realm>::new();
    let [_, player] = spawn(&mut world);
    let scene = Scene::from_json(file, Unknown::Refuse).unwrap();
    world.merge_with(&scene, |_| Some(player)).unwrap();
    assert_eq!(world.view::<&Foe>().single().unwrap().0, player);
}
