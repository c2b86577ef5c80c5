//! Reading the links that were made and cut.

use ecs::prelude::*;
use ecs::{Error, LinkChange, LinkChanges};

#[derive(Relation, Clone, Default)]
#[relation(data, track, cascade)]
struct WornBy(u32);
#[derive(Relation)]
#[relation(track, many_to_many)]
struct Knows;
#[derive(Resource, Clone, Default)]
struct Log(Vec<String>);

#[derive(Schema)]
#[schema(relations(WornBy, Knows), resources(Log))]
struct Game;

#[system]
fn on_equip(mut worn: LinkChanges<WornBy>, mut log: ResMut<Log>) {
    log.0.extend(worn.read().map(|change| match change {
        LinkChange::Linked { source, target, value } => format!("+{source}>{target}:{}", value.0),
        LinkChange::Unlinked { source, target, value } => format!("-{source}>{target}:{}", value.0),
    }));
}

schedule! { Tick for Game { update: [on_equip] } }

fn start() -> (World<Game>, [Entity; 4]) {
    let mut world = World::new();
    let all = [(); 4].map(|()| world.spawn(()));
    (world, all)
}

fn run<P: ecs::Plan<Schema = Game>>(
    tick: &mut ecs::Schedule<P>,
    world: &mut World<Game>,
) -> String {
    tick.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Log>().0).join(" ").replace("v1", "")
}

#[test]
fn a_first_run_gives_the_links_that_exist() -> Result<(), Error> {
    let ((mut world, [ada, hat, coat, boots]), mut tick) = (start(), Tick::new());
    world.link_with(coat, ada, WornBy(1))?;
    world.link_with(boots, ada, WornBy(2))?;
    world.link_with(hat, ada, WornBy(3))?;
    world.unlink_all::<WornBy>(boots)?;
    assert_eq!(run(&mut tick, &mut world), "+2>0:1 +1>0:3");
    assert_eq!(run(&mut tick, &mut world), "");
    assert_eq!(run(&mut Tick::new(), &mut world), "+2>0:1 +1>0:3");
    Ok(())
}

#[test]
fn every_way_of_cutting_is_told_with_the_last_value() -> Result<(), Error> {
    let ((mut world, [ada, bob, hat, pin]), mut tick) = (start(), Tick::new());
    world.link_with(hat, ada, WornBy(1))?;
    world.link_with(pin, hat, WornBy(2))?;
    run(&mut tick, &mut world);

    world.link_with(hat, ada, WornBy(3))?;
    world.link_at::<WornBy>(hat, ada, 0)?;
    assert_eq!(run(&mut tick, &mut world), "");
    world.link_with(hat, bob, WornBy(4))?;
    assert_eq!(run(&mut tick, &mut world), "-2>0:3 +2>1:4");
    world.link_with(ada, ada, WornBy(5))?;
    world.despawn(ada)?;
    assert_eq!(run(&mut tick, &mut world), "+0>0:5 -0>0:5");
    world.despawn(bob)?;
    assert_eq!(run(&mut tick, &mut world), "-2>1:4 -3>2:2");
    Ok(())
}

#[test]
fn a_budget_leaves_the_rest_for_later_runs() -> Result<(), Error> {
    schedule! { Slow for Game { update: [#[budget(items = 1)] on_equip] } }
    let ((mut world, [ada, hat, coat, _]), mut tick) = (start(), Slow::new());
    run(&mut tick, &mut world);
    world.link_with(hat, ada, WornBy(1))?;
    world.link_with(coat, ada, WornBy(2))?;
    world.despawn(coat)?;
    let told = [(); 4].map(|()| run(&mut tick, &mut world));
    assert_eq!(told, ["+2>0:2", "-2>0:2", "+1>0:1", ""]);
    Ok(())
}

#[test]
fn a_rollback_repeats_the_changes_or_starts_afresh() -> Result<(), Error> {
    let ((mut world, [ada, hat, coat, _]), mut tick) = (start(), Tick::new());
    world.link_with(hat, ada, WornBy(1))?;
    world.link_with(coat, ada, WornBy(2))?;
    run(&mut tick, &mut world);
    world.despawn(hat)?;
    let snapshot = (world.clone(), tick.clone());
    for _ in 0..2 {
        assert_eq!(run(&mut tick, &mut world), "-1>0:1");
        world.clone_from(&snapshot.0);
        tick.clone_from(&snapshot.1);
    }
    run(&mut tick, &mut world);
    world.clone_from(&snapshot.0);
    assert_eq!(run(&mut tick, &mut world), "+2>0:2");
    Ok(())
}

#[test]
fn a_relation_without_data_is_tracked_in_bounded_memory() -> Result<(), Error> {
    #[system]
    fn count(mut changes: LinkChanges<Knows>, mut log: ResMut<Log>) {
        log.0.push(changes.read().count().to_string());
    }
    schedule! { Count for Game { update: [count] } }
    let ((mut world, [a, b, ..]), mut tick) = (start(), Count::new());
    run(&mut tick, &mut world);
    let mut churn = |world: &mut World<Game>| {
        for _ in 0..1000 {
            world.link::<Knows>(a, b).and(world.unlink::<Knows>(a, b))?;
            assert_eq!(run(&mut tick, world), "2");
        }
        Ok::<_, Error>(world.memory().total())
    };
    assert_eq!(churn(&mut world)?, churn(&mut world)?);
    Ok(())
}
