//! A long run in which everything comes and goes. An optimised build runs a million ticks.

use std::time::Duration;

use ecs::prelude::*;
use ecs::{Threading, TimerId};

use crate::{LIVE_BYTES, growth};

const TICKS: u64 = if cfg!(debug_assertions) { 5000 } else { 1_000_000 };
const SNAPSHOT_PERIOD: u64 = 250;

#[derive(Component, Clone, Copy)]
#[component(track, previous)]
struct Position(f32, f32);
/// Never the same twice.
#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(key)]
struct Name(String);
#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(index, sparse)]
struct Cohort(u64);
#[derive(Component, Clone)]
#[component(sparse, track, toggle)]
struct Cargo(Vec<u8>);
#[derive(Relation)]
#[relation(acyclic, cascade)]
struct ChildOf;
#[derive(Relation)]
#[relation(many_to_many)]
struct Knows;
#[derive(Event, Clone)]
struct Expired(Entity);
#[derive(Event, Clone)]
#[event(capacity = 64)]
struct Gossip(String);

/// Shows that the churn took place.
#[derive(Resource, Clone, Default)]
struct Tally {
    births: u64,
    deaths: u64,
    changes: u64,
    gossip: u64,
}

#[derive(Schema)]
#[schema(
    components(Position, Name, Cohort, Cargo),
    relations(ChildOf, Knows),
    resources(Tally),
    events(Expired, Gossip)
)]
struct Town;

#[system]
fn give_birth(
    mut tally: ResMut<Tally>,
    mut parents: Spawn<(Position, Name, Cohort)>,
    mut children: Spawn<(Position, Cargo)>,
    (mut adopt, mut meet): (Link<ChildOf>, Link<Knows>),
    (mut lifespans, mut rumours): (Timers<Expired>, Timers<Gossip>),
    mut far_off: Local<Option<TimerId<Gossip>>>,
    cohorts: Lookup<Cohort>,
) -> Result<(), ecs::Error> {
    tally.births += 1;
    let (n, start) = (tally.births, Position(0.0, 1.0));
    let parent = parents.spawn((start, Name(format!("{n:08}")), Cohort(n / 4)));
    adopt.link(children.spawn((start, Cargo(vec![0; 40]))), parent);
    cohorts.all(&Cohort(n / 4)).for_each(|peer| meet.link(parent, peer));
    lifespans.once(Delay::ticks(1 + n * 7 % 25), Expired(parent))?;
    rumours.repeat(Delay::ticks(8).owned_by(parent), Gossip("often".into()))?;
    let next = rumours.once(Delay::time(Duration::MAX), Gossip("never".into()))?;
    assert!(far_off.replace(next).is_none_or(|last| rumours.cancel(last)));
    Ok(())
}

#[system]
fn bury(
    mut expired: EventReader<Expired>,
    mut tally: ResMut<Tally>,
    mut despawn: Despawn,
    mut too_late: Insert<Cargo>,
    mut gossip: EventWriter<Gossip>,
) {
    for &Expired(entity) in expired.read() {
        tally.deaths += 1;
        despawn.despawn(entity);
        too_late.insert(entity, Cargo(vec![0; 40]));
        gossip.send(Gossip("gone".into()));
    }
}

#[system]
fn wander(
    me: Entity,
    position: &mut Position,
    _: Linked<ChildOf>,
    mut stow: Toggle<Cargo>,
    mut unload: Remove<Cargo>,
    mut name: Insert<Name>,
) {
    position.0 += position.1;
    match position.0 {
        2.0 => stow.set(me, false),
        4.0 => name.insert(me, Name(format!("{:20}", me.to_bits()))),
        6.0 => unload.remove(me),
        _ => {}
    }
}

#[system]
fn watch(mut moves: Changes<Position>, mut cargo: Changes<Cargo>, mut tally: ResMut<Tally>) {
    tally.changes += moves.read().count() as u64;
    let is_whole = |change: &Change<Cargo>| match change {
        Change::Removed { value, .. } => value.0.len() == 40,
        _ => true,
    };
    assert!(cargo.read().all(|change| is_whole(&change)));
}

#[system]
fn lag_behind(_: Changed<Position>, mut tally: ResMut<Tally>) {
    tally.changes += 1;
}

#[system]
fn listen(mut gossip: EventReader<Gossip>, mut tally: ResMut<Tally>) {
    tally.gossip += gossip.read().filter(|gossip| !gossip.0.is_empty()).count() as u64;
}

schedule! {
    Day for Town {
        update: [give_birth, bury, wander],
        #[every(3)] report: [watch, listen, #[budget(items = 2)] lag_behind],
    }
}

/// Runs at least this many ticks, and returns the most bytes that were allocated after any.
fn live_through(ticks: u64, world: &mut World<Town>, day: &mut Day) -> isize {
    let mut peak = 0;
    for _ in 0..ticks.div_ceil(SNAPSHOT_PERIOD) {
        let (inbox, mut visitor) = (world.inbox(2), world.subscribe::<Expired>());
        let snapshot = (world.clone(), day.clone());
        (0..5).for_each(|_| day.run(world).unwrap());
        world.clone_from(&snapshot.0);
        day.clone_from(&snapshot.1);
        for _ in 0..SNAPSHOT_PERIOD {
            inbox.send(Gossip("news".into())).ok().unwrap();
            day.run(world).unwrap();
            world.read(&mut visitor).unwrap().for_each(drop);
            peak = peak.max(LIVE_BYTES.get());
        }
    }
    peak
}

#[test]
fn a_soak_with_churn_holds_memory_flat() {
    let mut peaks = [0; 2];
    let left = growth(|| {
        let (mut world, mut day) = (World::<Town>::new(), Day::new());
        world.set_threading(Threading::Single);
        let _stalled = world.subscribe::<Gossip>();
        let before = LIVE_BYTES.get();
        peaks = [TICKS / 5, TICKS / 5 * 4].map(|n| live_through(n, &mut world, &mut day) - before);

        let Tally { births, deaths, changes, gossip } = *world.resource();
        assert_eq!(births, TICKS);
        assert!(births - deaths <= 25 && changes > TICKS && gossip > 2 * TICKS);
    });
    let [early, late] = peaks;
    println!("{TICKS} ticks: at most {early} bytes in the first fifth, and {late} after it");
    // A hash table may double late. In a million ticks, two bytes a snapshot would be more.
    assert!(late <= early + 4096, "{early} bytes, and then {late}");
    assert_eq!(left, 0);
}
