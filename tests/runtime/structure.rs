//! Removing and exchanging bundles, dynamic bundles, clones, moves, reserved handles and whole tables.

use ecs::prelude::*;
use ecs::{DynamicBundle, Error};

use crate::support::{SIZES, panic_of};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Position(u32, u32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Name(String);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(toggle)]
struct Shield(u32);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(requires(Shape))]
struct Body;
#[derive(Component, Clone, Debug, PartialEq)]
#[component(requires(Body))]
struct Shape(u8);
#[derive(Component, Debug, PartialEq)]
struct Socket(u16);
#[derive(Component, Debug)]
#[component(track)]
struct Secret;
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[component(key)]
struct Serial(u32);
#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
struct Likes;
#[derive(Relation)]
#[relation(one_to_one)]
struct Rides;
#[derive(Resource, Default)]
struct Roster(Vec<Entity>);

#[derive(Schema)]
#[schema(components(Position, Name, Shield, Body, Shape, Socket, Secret, Serial))]
#[schema(relations(ChildOf, Likes, Rides), resources(Roster))]
struct Game;

#[derive(Bundle, Debug, PartialEq)]
struct Solid<T> {
    body: Body,
    shape: Shape,
    extra: Option<T>,
}

fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn a_derived_bundle_comes_back_whole() {
    let mut world = World::<Game>::new();
    let rock = world.spawn((Body, Shape(3), Socket(80), Off(Shield(2))));
    assert_eq!(
        message(world.remove::<Body>(rock)),
        "entity 0v1 would have `Shape` without `Body`, which it requires"
    );
    assert_eq!(message(world.remove_bundle::<(Socket, Name)>(rock)), "entity 0v1 has no `Name`");
    assert_eq!(
        world.remove_bundle(rock),
        Ok(Solid { body: Body, shape: Shape(3), extra: Some(Socket(80)) })
    );
    assert_eq!(world.remove_bundle(rock), Ok((Shield(2), None::<Name>)));
    assert_eq!(world.clone_components(rock).unwrap().len(), 0);
}

#[system]
fn dissolve(me: Entity, _: With<Body>, mut dissolve: Remove<(Body, Shape)>) {
    dissolve.remove(me);
}

#[test]
fn a_system_removes_two_components_that_require_each_other() {
    let mut world = World::<Game>::new();
    let rock = world.spawn((Body, Shape(3), Socket(80)));
    world.run::<dissolve>().unwrap();
    assert_eq!(world.skipped(), []);
    assert_eq!((world.has::<Body>(rock), world.has::<Socket>(rock)), (false, true));
}

#[test]
fn a_disabled_component_is_not_absent() {
    let mut world = World::<Game>::new();
    let knight = world.spawn(Off(Shield(1)));
    world.insert_if_absent(knight, (Shield(2), Position(3, 4))).unwrap();
    assert_eq!(world.remove_bundle(knight), Ok((Shield(1), Position(3, 4))));
}

#[test]
fn a_dynamic_bundle_is_edited_and_cloned() {
    let mut bundle = DynamicBundle::<Game>::new();
    bundle.insert((Position(1, 2), Socket(80))).insert(Position(3, 4));
    bundle.get_mut::<Position>().unwrap().0 += 2;
    assert_eq!((bundle.get(), bundle.get::<Name>()), (Some(&Position(5, 4)), None));
    assert_eq!(format!("{bundle:?}"), r#"{"Socket", "Position"}"#);
    assert_eq!(message(bundle.try_clone()), "the bundle has `Socket`, which isn't `Clone`");
    assert_eq!([bundle.discard::<Socket>(), bundle.discard::<Socket>()], [true, false]);

    let mut world = World::<Game>::new();
    let twins =
        [bundle.try_clone().unwrap(), bundle].map(|bundle| world.spawn_dynamic(bundle).unwrap());
    assert!(twins.iter().all(|&twin| world.get::<Position>(twin).unwrap() == Position(5, 4)));
}

#[test]
fn a_clone_keeps_its_states_and_its_targets() {
    let mut world = World::<Game>::new();
    let [army, horse, knight] = [0, 1, 2].map(|n| world.spawn(Off(Shield(n))));
    world.link::<ChildOf>(knight, army).unwrap();
    world.link::<Likes>(knight, horse).unwrap();
    world.link::<Likes>(horse, knight).unwrap();
    world.link::<Rides>(knight, horse).unwrap();

    let clone = world.clone_entity(knight).unwrap();
    assert!(!world.has::<Shield>(clone));
    assert_eq!(world.remove(clone), Ok(Shield(2)));
    assert!(world.links::<ChildOf>().sources(army).eq([knight, clone]));
    assert!(world.links::<Likes>().targets(clone).eq([horse]));
    assert_eq!(world.links::<Likes>().sources(clone).len(), 0);
    assert!(world.links::<Rides>().sources(horse).eq([knight]));
}

#[test]
fn a_tree_is_cloned_with_the_links_within_it_or_not_at_all() {
    let mut world = World::<Game>::new();
    let [root, first, second] = [0, 1, 2].map(|n| world.spawn(Position(n, n)));
    world.link::<ChildOf>(second, root).unwrap();
    world.link::<ChildOf>(first, root).unwrap();
    world.link::<Rides>(first, second).unwrap();
    let clones = world.clone_tree::<ChildOf>(root).unwrap();
    assert!(world.links::<ChildOf>().sources(clones[&root]).eq([clones[&second], clones[&first]]));
    assert_eq!(world.links::<Rides>().target(clones[&first]), Some(clones[&second]));

    world.insert(first, Socket(80)).unwrap();
    assert_eq!(
        message(world.clone_tree::<ChildOf>(root)),
        "entity 1v1 has `Socket`, which isn't `Clone`"
    );
    assert_eq!(world.len(), 6);
}

#[test]
fn a_move_needs_no_clone_and_is_whole_or_refused() {
    let [mut cave, mut castle] = [(); 2].map(|()| World::<Game>::new());
    let hero = cave.spawn_tree::<ChildOf>(WithChildren(Socket(80), [Serial(7)])).unwrap();
    let friend = cave.spawn(Secret);
    cave.link::<Likes>(hero, friend).unwrap();
    let rival = castle.try_spawn(Serial(7)).unwrap();
    assert!(
        matches!(cave.move_to(&mut castle, [hero]), Err(Error::DuplicateKey { holder: Some(it), .. }) if it == rival)
    );
    assert_eq!(message(cave.take(friend)), "entity 2v1 has `Secret`, which isn't `Clone`");
    assert_eq!((cave.len(), castle.len()), (3, 1));

    castle.despawn(rival).unwrap();
    let moved = cave.move_to(&mut castle, [hero, hero]).unwrap();
    assert_eq!((moved.len(), cave.len(), cave.links::<Likes>().len()), (2, 1, 0));
    assert_eq!(castle.get::<Socket>(moved[&hero]).unwrap(), Socket(80));
    let sword = castle.lookup::<Serial>().get(&Serial(7)).unwrap();
    assert_eq!(castle.links::<ChildOf>().target(sword), Some(moved[&hero]));
}

#[test]
fn columns_of_unequal_length_spawn_nothing() {
    let mut world = World::<Game>::new();
    let refused = world.spawn_columns(([Socket(1), Socket(2)], vec![Position(0, 0)]));
    assert_eq!(message(refused), "column 1 has a length of 1, but column 0 of 2");
    assert!(world.is_empty());
}

#[test]
fn a_reserved_handle_is_spawned_once() {
    let mut world = World::<Game>::new();
    let (reserved, other) = (world.reserve(), world.try_spawn(Serial(1)).unwrap());
    assert_eq!((world.contains(reserved), world.len()), (false, 1));
    assert_eq!(message(world.spawn_at(other, ())), "the handle 1v1 is not reserved");
    assert!(matches!(world.spawn_at(reserved, Serial(1)), Err(Error::DuplicateKey { .. })));
    world.spawn_at(reserved, Serial(2)).unwrap();
    assert_eq!(world.lookup::<Serial>().get(&Serial(2)), Some(reserved));
    world.despawn(reserved).unwrap();
    assert!(world.spawn_at(reserved, ()).is_err() && world.release(reserved).is_err());
}

#[test]
fn whole_tables_move_onto_any_number_of_rows() {
    for (held, moved) in SIZES.into_iter().flat_map(|held| SIZES.map(|moved| (held, moved))) {
        let mut world = World::<Game>::new();
        let values = |n: u32| (Position(n, !n), Name(n.to_string()), Shield(n));
        let mut all =
            Vec::from_iter(world.spawn_batch((0..held).map(|n| (values(n), Body, Shape(1)))));
        all.extend(world.spawn_batch((held..held + moved).map(values)));
        all.iter().step_by(3).for_each(|&it| world.set_enabled::<Shield>(it, false).unwrap());
        let assert_intact = |world: &World<Game>| {
            for (n, &entity) in (0..).zip(&all) {
                let bundle = world.clone_components(entity).unwrap();
                assert_eq!(
                    (bundle.get(), bundle.get()),
                    (Some(&Position(n, !n)), Some(&Name(n.to_string())))
                );
                assert_eq!(
                    (bundle.get(), world.has::<Shield>(entity)),
                    (Some(&Shield(n)), n % 3 != 0)
                );
            }
        };

        assert_eq!(world.insert_matching::<Without<Body>, _>((Body, Shape(2))), Ok(moved as usize));
        assert_intact(&world);
        assert_eq!(
            world.view::<&Shape>().iter().map(|it| u32::from(it.0)).sum::<u32>(),
            held + 2 * moved
        );
        assert_eq!(world.remove_matching::<(), Body>().is_err(), !all.is_empty());
        assert_eq!(world.remove_matching::<(), (Body, Shape)>(), Ok(all.len()));
        assert_intact(&world);
        assert_eq!(world.remove_matching::<(), Name>(), Ok(all.len()));
        assert_eq!(world.despawn_matching::<With<Position>>(), all.len());
        assert!(world.is_empty() && !all.iter().any(|&it| world.contains(it)));
    }
}

#[system]
fn count(mut roster: ResMut<Roster>, me: Entity, _: With<Body>) {
    roster.0.push(me);
}

schedule! { Count for Game { update: [count] } }

#[test]
fn a_resource_in_a_scope_is_out_of_every_systems_reach() {
    let mut world = World::<Game>::new();
    world.resource_scope(|world, roster: &mut Roster| {
        roster.0.push(world.spawn((Body, Shape(1))));
        world.run::<dissolve>().unwrap();
        world.spawn((Body, Shape(1)));
        for payload in [panic_of(|| world.run::<count>()), panic_of(|| Count::new().run(world))] {
            let text =
                "system `count` takes `Roster`, which `resource_scope` has taken out of the world";
            assert_eq!(payload.downcast_ref::<String>().unwrap(), text);
        }
        panic_of(|| world.resource::<Roster>().0.len());
        panic_of(|| world.resource_scope(|_, _: &mut Roster| ()));
    });
    Count::new().run(&mut world).unwrap();
    assert_eq!(world.resource::<Roster>().0.len(), 2);
}

#[derive(Relation, Clone, Debug, Default, PartialEq)]
#[relation(many_to_many, data)]
struct Owes(u32);
#[derive(Relation, Debug, Default, PartialEq)]
#[relation(data)]
struct Plugged(u16);

#[derive(Schema)]
#[schema(relations(ChildOf, Owes, Plugged))]
struct Bank;

#[test]
fn links_are_cloned_and_moved_with_their_data_and_their_order() {
    let [mut bank, mut other] = [(); 2].map(|()| World::<Bank>::new());
    let debtor = bank.spawn_tree::<ChildOf>(WithChildren((), [(), ()])).unwrap();
    let children = Vec::from_iter(bank.links::<ChildOf>().sources(debtor));
    bank.link_with(debtor, children[1], Owes(2)).unwrap();
    bank.link_with(debtor, children[0], Owes(1)).unwrap();
    let debts = |world: &World<Bank>, debtor| {
        let links = world.links::<Owes>();
        Vec::from_iter(links.targets(debtor).map(|target| links.get(debtor, target).unwrap().0))
    };
    let clone = bank.clone_tree::<ChildOf>(debtor).unwrap()[&debtor];
    assert_eq!(debts(&bank, clone), [2, 1]);

    bank.link_with(debtor, children[0], Plugged(80)).unwrap();
    assert_eq!(message(bank.clone_entity(debtor)), "entity 0v1 has `Plugged`, which isn't `Clone`");
    let moved = bank.move_to(&mut other, [debtor]).unwrap();
    assert_eq!(debts(&other, moved[&debtor]), [2, 1]);
    assert_eq!(
        other.links::<Plugged>().get(moved[&debtor], moved[&children[0]]),
        Some(&Plugged(80))
    );
}

#[test]
fn snapshots_and_saves_keep_a_reservation() {
    #[derive(Schema)]
    struct Empty;

    let mut world = World::<Empty>::new();
    let first = world.spawn(());
    world.despawn(first).unwrap();
    let reserved = [world.reserve(), world.reserve()];
    let loaded = World::<Empty>::from_bytes(&world.to_bytes().unwrap()).unwrap();
    let read = World::from_scene(&world.to_scene().unwrap()).unwrap();
    for mut copy in [world.clone(), loaded, read] {
        assert_eq!(copy.spawn(()).index(), 2);
        assert_eq!(reserved.map(|it| copy.spawn_at(it, ())), [Ok(()), Ok(())]);
        copy.clone_from(&World::new());
        assert!(copy.release(reserved[0]).is_err());
    }
}
