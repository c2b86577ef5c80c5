//! Reading the entity at the other end of a link.

use ecs::prelude::*;

use super::family::*;
use crate::support::{SIZES, sorted};

#[test]
fn it_matches_only_where_the_target_does() {
    #[system]
    fn follow(
        offset: &mut Offset,
        prey: Related<Targets, (&Position, Option<&Poisoned>), With<Lit>>,
    ) {
        let (at, poisoned) = &*prey;
        *offset = Offset(at.0, poisoned.as_ref().map_or(0, |poisoned| poisoned.0));
    }
    let mut world = World::<Family>::new();
    let prey = [
        world.spawn((Position(1, 0), Lit)),
        world.spawn((Position(2, 0), Lit, Health(1), Poisoned(5))),
        world.spawn((Position(3, 0), Off(Lit))),
        world.spawn(Lit),
    ];
    let hunters = [(); 5].map(|()| world.spawn(Offset(0, 0)));
    for (hunter, prey) in hunters.into_iter().zip(prey) {
        world.link::<Targets>(hunter, prey).unwrap();
    }
    world.run::<follow>().unwrap();
    let offsets = hunters.map(|hunter| *world.get::<Offset>(hunter).unwrap());
    assert_eq!(offsets, [(1, 0), (2, 5), (0, 0), (0, 0), (0, 0)].map(|(x, y)| Offset(x, y)));
}

#[test]
fn it_can_be_optional_nested_or_a_field() {
    #[derive(QueryData)]
    struct Line<'a> {
        me: Entity,
        grandparent: Option<Related<'a, ChildOf, Related<'static, ChildOf, &'static Slug>>>,
    }
    let mut world = World::<Family>::new();
    let tree = WithChildren(Slug("old"), WithChildren(Slug("middle"), [Slug("young")]));
    let old = world.spawn_tree::<ChildOf>(tree).unwrap();
    let all = world.view::<Line>();
    let found = all.iter().filter_map(|line| {
        let grandparent = line.grandparent?.into_inner();
        Some((world.get::<Slug>(line.me)?.0, grandparent.target(), grandparent.0))
    });
    assert_eq!((all.count(), found.collect::<Vec<_>>()), (3, vec![("young", old, "old")]));
}

#[test]
fn sources_write_what_they_read_of_unlinked_targets_in_the_same_block() {
    #[system]
    fn snap(at: &mut Position, root: Related<ChildOf, &Position, Unlinked<ChildOf>>) {
        *at = Position(at.0 + root.0, root.1);
    }
    for size in SIZES {
        let mut world = World::<Family>::new();
        let all = world.spawn_batch((0..=size as i32).map(|n| Position(n, -n)));
        let all: Vec<_> = all.collect();
        let (&root, young) = all.split_last().unwrap();
        young.iter().for_each(|&child| world.link::<ChildOf>(child, root).unwrap());
        world.run::<snap>().unwrap();
        let n = size as i32;
        let expected = (n..2 * n).chain([n]).map(|x| Position(x, -n));
        assert!(world.view::<&Position>().iter().map(|at| *at).eq(expected));
    }
}

#[test]
fn it_can_ask_whether_the_target_has_changed() {
    #[system]
    fn flinch(me: Entity, _: Related<ChildOf, &Health, Changed<Health>>, mut seen: ResMut<Seen>) {
        seen.0.push(me);
    }
    schedule! { Tick for Family { update: [flinch] } }

    let (mut world, mut tick) = (World::<Family>::new(), Tick::new());
    let parents = [1, 2].map(|n| WithChildren(Health(n), [Lit, Lit]));
    let parents = parents.map(|tree| world.spawn_tree::<ChildOf>(tree).unwrap());
    let mut step = |world: &mut World<Family>| {
        tick.run(world).unwrap();
        take_seen(world)
    };
    assert_eq!(step(&mut world).len(), 4);
    assert_eq!(step(&mut world), []);
    world.get_mut::<Health>(parents[1]).unwrap().0 = 0;
    assert_eq!(step(&mut world), children(&world, parents[1]));
}

#[test]
fn a_budget_passes_over_those_whose_target_has_gone_while_they_waited() {
    #[system]
    fn aim(prey: Related<Targets, &Position>, mut seen: ResMut<Seen>) {
        seen.0.push(prey.target());
    }
    schedule! { Tick for Family { update: [#[budget(items = 1)] aim] } }

    let ((mut world, hunters), mut tick) = (crowd::<5>(), Tick::new());
    let prey = [(); 6].map(|()| world.spawn(Position(0, 0)));
    for (hunter, prey) in hunters.into_iter().zip(prey) {
        world.link::<Targets>(hunter, prey).unwrap();
    }
    tick.run(&mut world).unwrap();
    world.despawn(prey[1]).unwrap();
    world.remove::<Position>(prey[2]).unwrap();
    world.unlink_all::<Targets>(hunters[3]).unwrap();
    world.link::<Targets>(hunters[4], prey[5]).unwrap();
    tick.run(&mut world).unwrap();
    assert_eq!(take_seen(&mut world), [prey[0], prey[5]]);
}

#[test]
fn a_budget_keeps_the_changes_of_targets_until_their_turn() {
    #[system]
    fn flinch(me: Entity, _: Related<ChildOf, (), Changed<Health>>, mut seen: ResMut<Seen>) {
        seen.0.push(me);
    }
    schedule! { Tick for Family { update: [#[budget(items = 1)] flinch] } }

    let (mut world, mut tick) = (World::<Family>::new(), Tick::new());
    let first = world.spawn_tree::<ChildOf>(WithChildren(Health(1), [Lit, Lit, Lit])).unwrap();
    tick.run(&mut world).unwrap();
    let second = world.spawn_tree::<ChildOf>(WithChildren(Health(1), [Lit])).unwrap();
    (0..5).for_each(|_| tick.run(&mut world).unwrap());
    assert_eq!(take_seen(&mut world), [children(&world, first), children(&world, second)].concat());
}

#[test]
fn link_filters_combine_with_others() {
    let (mut world, [child, hunter, lamp, loner]) = crowd();
    world.link::<ChildOf>(child, loner).unwrap();
    world.link::<Needs>(hunter, loner).unwrap();
    world.insert(lamp, Lit).unwrap();
    let any = world.view_filtered::<Entity, Or<(Linked<ChildOf>, Linked<Needs>, With<Lit>)>>();
    assert_eq!((any.count(), sorted(any)), (3, vec![child, hunter, lamp]));
    let none = world.view_filtered::<Entity, (Unlinked<ChildOf>, Unlinked<Needs>, Without<Lit>)>();
    assert_eq!(none.single(), Ok(loner));
}
