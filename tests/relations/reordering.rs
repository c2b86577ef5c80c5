//! The order of a target's sources.

use ecs::Error;
use ecs::prelude::*;

#[derive(Relation)]
#[relation(acyclic)]
struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
struct Listed;

#[derive(Schema)]
#[schema(relations(ChildOf, Listed))]
struct Game;

fn family() -> (World<Game>, Entity, [Entity; 4]) {
    let mut world = World::new();
    let parent = world.spawn_tree::<ChildOf>(WithChildren((), [(); 4])).unwrap();
    let children = Vec::from_iter(world.links::<ChildOf>().sources(parent));
    (world, parent, children.try_into().unwrap())
}

fn children(world: &World<Game>, parent: Entity) -> Vec<Entity> {
    world.links::<ChildOf>().sources(parent).collect()
}

#[test]
fn a_child_goes_to_any_position_from_any_other() -> Result<(), Error> {
    for (from, to) in (0..5).flat_map(|from| [0, 1, 2, 3, 4, usize::MAX].map(|to| (from, to))) {
        let (mut world, parent, all) = family();
        let mut expected = all.to_vec();
        let child = if from < 4 { expected.remove(from) } else { world.spawn(()) };
        expected.insert(to.min(expected.len()), child);
        world.link_at::<ChildOf>(child, parent, to)?;
        assert_eq!(children(&world, parent), expected);
        assert!(world.links::<ChildOf>().descendants(parent).eq(expected));
    }
    Ok(())
}

#[test]
fn the_listed_sources_come_first() -> Result<(), Error> {
    let (mut world, parent, [a, b, c, d]) = family();
    world.reorder_sources::<ChildOf>(parent, &[d, b, d])?;
    assert_eq!(children(&world, parent), [d, b, a, c]);
    Ok(())
}

#[test]
fn a_refused_call_moves_nothing() {
    let (mut world, parent, all @ [a, _, c, d]) = family();
    let refused = world.reorder_sources::<ChildOf>(parent, &[d, parent, c]);
    assert!(matches!(refused, Err(Error::NotLinked { .. })));
    assert!(matches!(world.link_at::<ChildOf>(parent, a, 0), Err(Error::Cycle { .. })));
    assert_eq!(children(&world, parent), all);
}

#[test]
fn a_command_is_refused_whole_as_the_call_on_the_world_is() {
    type Family = (Entity, [Entity; 4]);

    #[system]
    fn by_link(
        In((parent, [a, b, c, d])): In<Family>,
        mut links: Link<ChildOf>,
        mut gone: Despawn,
    ) {
        links.reorder_sources(parent, &[c, b, c]);
        gone.despawn(b);
        links.reorder_sources(parent, &[d, b, a]);
        links.reorder_sources(parent, &[]);
        links.reorder_sources(parent, &[a]);
    }
    #[system]
    fn by_commands(In((parent, [a, b, c, d])): In<Family>, mut commands: ecs::Commands<Game>) {
        commands.reorder_sources::<ChildOf>(parent, &[c, b, c]);
        commands.despawn(b);
        commands.reorder_sources::<ChildOf>(parent, &[d, b, a]);
        commands.reorder_sources::<ChildOf>(parent, &[]);
        commands.reorder_sources::<ChildOf>(parent, &[a]);
    }
    for run in [World::run_with::<by_link>, World::run_with::<by_commands>] {
        let (mut world, parent, all @ [a, b, c, d]) = family();
        run(&mut world, (parent, all));
        let skipped =
            Vec::from_iter(world.skipped().iter().map(|it| (it.entity, it.reason.clone())));
        assert_eq!(
            skipped,
            [(parent, world.reorder_sources::<ChildOf>(parent, &[d, b, a]).unwrap_err())]
        );
        assert_eq!(children(&world, parent), [a, c, d]);
    }
}

#[test]
fn an_order_that_no_making_could_give_survives_shrinking_and_snapshots() -> Result<(), Error> {
    let (mut world, _, [song, tune, mine, yours]) = family();
    for (source, target) in [(song, mine), (song, yours), (tune, yours), (tune, mine)] {
        world.link::<Listed>(source, target)?;
    }
    world.link_at::<Listed>(tune, mine, 0)?;
    world.shrink_to_fit();
    let world = world.clone();
    let links = world.links::<Listed>();
    assert!(links.sources(mine).eq([tune, song]) && links.sources(yours).eq([song, tune]));
    assert!(links.targets(song).eq([mine, yours]) && links.targets(tune).eq([yours, mine]));
    Ok(())
}
