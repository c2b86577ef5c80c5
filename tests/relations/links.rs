//! Making, cutting and reading links, from a world and from systems.

use ecs::Error;
use ecs::prelude::*;

use super::family::*;

#[test]
fn a_link_to_or_from_the_dead_names_both_ends_and_changes_nothing() {
    let (mut world, [child, parent, gone]) = crowd();
    world.link::<ChildOf>(child, parent).unwrap();
    world.despawn(gone).unwrap();
    let heir = world.spawn(());
    for (from, to) in [(child, gone), (gone, parent), (gone, gone)] {
        let error = world.link::<ChildOf>(from, to).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("entity {from} can't be linked to {to} by `ChildOf`: {gone} does not exist")
        );
        assert!(matches!(error, Error::DeadLink { source, target, dead, .. }
            if [source, target, dead] == [from, to, gone]));
    }
    assert!(world.link::<ChildOf>(child, Entity::PLACEHOLDER).is_err());
    assert_eq!((children(&world, parent), children(&world, heir)), (vec![child], vec![]));
    assert_eq!(world.links::<ChildOf>().len(), 1);
}

#[test]
fn a_stale_handle_does_not_reach_the_links_of_its_slots_next_entity() {
    let (mut world, [other, gone]) = crowd();
    world.despawn(gone).unwrap();
    let heir = world.spawn(());
    world.link::<Targets>(heir, other).unwrap();
    world.link::<Targets>(other, heir).unwrap();

    assert!(matches!(world.unlink::<Targets>(gone, other), Err(Error::NoSuchEntity { .. })));
    assert!(matches!(world.unlink::<Targets>(other, gone), Err(Error::NotLinked { .. })));
    assert!(matches!(world.unlink_all::<Targets>(gone), Err(Error::NoSuchEntity { .. })));
    let links = world.links::<Targets>();
    assert_eq!((links.target(gone), links.sources(gone).len()), (None, 0));
    assert!(!links.contains(gone, other) && !links.contains(other, gone));
    assert_eq!(links.len(), 2);
}

#[test]
fn a_one_to_one_link_replaces_those_at_both_ends() {
    let (mut world, [knight, squire, sword, axe]) = crowd();
    world.link::<Wields>(knight, sword).unwrap();
    world.link::<Wields>(squire, axe).unwrap();
    world.link::<Wields>(knight, axe).unwrap();
    let links = world.links::<Wields>();
    assert_eq!((links.target(knight), links.target(squire), links.len()), (Some(axe), None, 1));
}

#[test]
fn links_make_no_tables_and_move_no_entity() {
    let mut world = World::<Family>::new();
    let all: Vec<_> = world.spawn_batch((0..60).map(|n| Offset(n, n))).collect();
    for pair in all.windows(2).step_by(2) {
        world.link::<ChildOf>(pair[0], pair[1]).unwrap();
        world.link::<Needs>(pair[1], all[0]).unwrap();
    }
    assert!(world.view::<Entity>().iter().eq(all));
    assert_eq!(world.view::<Entity>().blocks().count(), 1);
}

#[test]
fn links_are_cut_whatever_table_an_entity_has_moved_to() {
    let (mut world, [hunter, prey, child]) = crowd();
    world.link::<Targets>(hunter, prey).unwrap();
    world.link::<ChildOf>(child, prey).unwrap();
    world.insert(prey, (Offset(0, 0), Position(0, 0))).unwrap();
    world.remove::<Offset>(prey).unwrap();
    world.despawn(prey).unwrap();
    assert!(world.contains(hunter) && !world.contains(child));
    assert!(world.links::<Targets>().is_empty());
}

#[test]
fn clearing_a_world_cuts_every_link() {
    let (mut world, [a, b, c]) = crowd();
    world.link::<ChildOf>(a, c).unwrap();
    world.link::<Needs>(a, b).unwrap();
    world.clear();
    assert!(world.is_empty());
    assert!(world.links::<ChildOf>().is_empty() && world.links::<Needs>().is_empty());
}

#[test]
fn link_commands_apply_in_order_at_the_end_of_the_stage() {
    #[system]
    fn breed(me: Entity, _: With<Lit>, mut young: Spawn<()>, mut link: Link<ChildOf>) {
        let [kept, cut, freed] = [(); 3].map(|()| young.spawn(()));
        [kept, cut, freed].into_iter().for_each(|child| link.link(child, me));
        link.unlink(cut, me);
        link.unlink_all(freed);
        link.link(me, kept);
    }
    #[system]
    fn watch(me: Entity, _: With<Lit>, links: Links<ChildOf>, mut seen: ResMut<Seen>) {
        seen.0.extend(links.sources(me));
    }
    schedule! { Tick for Family { update: [parallel[breed, watch]], after: [watch] } }

    let (mut world, mut tick) = (World::<Family>::new(), Tick::new());
    let parent = world.spawn(Lit);
    tick.run(&mut world).unwrap();
    assert_eq!((world.len(), children(&world, parent).len()), (4, 1));
    assert_eq!(take_seen(&mut world), children(&world, parent));
    let [skipped] = tick.skipped() else { panic!("{:?}", tick.skipped()) };
    assert_eq!((skipped.system, skipped.entity), ("breed", parent));
    assert!(matches!(skipped.reason, Error::Cycle { .. }));
}

#[test]
fn a_command_on_an_entity_that_a_cascade_took_is_skipped() {
    #[system]
    fn fell(me: Entity, _: Unlinked<ChildOf>, _: With<Lit>, mut dead: Despawn) {
        dead.despawn(me);
    }
    #[system]
    fn aim(me: Entity, _: Linked<ChildOf>, mut link: Link<Targets>) {
        link.link(me, me);
    }
    schedule! { Tick for Family { update: [fell, aim] } }

    let (mut world, mut tick) = (World::<Family>::new(), Tick::new());
    world.spawn_tree::<ChildOf>(WithChildren(Lit, [Lit])).unwrap();
    tick.run(&mut world).unwrap();
    assert!(world.is_empty() && world.links::<Targets>().is_empty());
    assert!(matches!(tick.skipped(), [ecs::Skipped { reason: Error::DeadLink { .. }, .. }]));
}
