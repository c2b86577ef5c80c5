//! Links and indices come out the same on any number of threads.

use ecs::Threading;
use ecs::prelude::*;

use super::family::*;
use crate::support::in_pool;

#[system]
fn chase(offset: &mut Offset, prey: Related<Targets, &Position>) {
    *offset = Offset((offset.0 * 3 + prey.0) % 1000, (offset.1 + prey.1) % 1000);
}

#[system]
fn enlist(me: Entity, at: &Position, mut teams: Insert<Team>) {
    teams.insert(me, Team(at.0 as u32 % 97));
}

#[system]
fn pick(
    (me, offset): (Entity, &Offset),
    teams: Lookup<Team>,
    (mut aim, mut adopt): (Link<Targets>, Link<ChildOf>),
    mut dead: Despawn,
) {
    let Some(other) = teams.all(&Team(offset.0 as u32 % 97)).nth(offset.1 as usize % 5) else {
        return;
    };
    match (offset.0 + offset.1) % 200 {
        0 => dead.despawn(me),
        ..40 => adopt.link(me, other),
        _ => aim.link(me, other),
    }
}

schedule! { Tick for Family { update: [place, chase, enlist, pick] } }

fn history(threading: Threading) -> Vec<String> {
    let (mut world, mut tick, mut lines) = (World::<Family>::new(), Tick::new(), Vec::new());
    world.set_threading(threading);
    world.spawn_batch((0..3000).map(|n| (Offset(n, n * 7 % 31), Position(0, 0))));
    for _ in 0..6 {
        tick.run(&mut world).unwrap();
        lines.extend(tick.skipped().iter().map(ToString::to_string));
        for (me, at, team) in &world.view::<(Entity, &Position, &Team)>() {
            let hunters: Vec<_> = world.links::<Targets>().sources(me).collect();
            let captain = world.lookup::<Team>().all(&*team).next();
            lines.push(format!("{me} {at:?} {:?} {hunters:?} {captain:?}", children(&world, me)));
        }
    }
    assert!((500..3000).contains(&world.len()) && world.links::<ChildOf>().len() > 100);
    lines
}

#[test]
fn one_result_on_one_two_and_eight_threads() {
    let expected = history(Threading::Single);
    assert!(expected.iter().any(|line| line.contains("would close a cycle")));
    for threads in [1, 2, 8] {
        assert!(in_pool(threads, || history(Threading::Always)) == expected, "{threads} threads");
    }
}
