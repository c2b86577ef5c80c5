use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use ecs::inspect::{KernelUsed, Profile, Stepper, SystemProfile};
use ecs::prelude::*;
use ecs::{Kernel, Threading};

use super::arena::{self, Arena, Health, Poisoned, Position, creature, manual_clock};

#[derive(Resource, Default)]
struct Wait(Option<Box<dyn Fn(u64) + Send + Sync>>);
#[derive(Component)]
struct Cost(u64);
#[derive(Schema)]
#[schema(components(Cost), resources(Wait))]
struct Works;

#[system]
fn work(cost: &mut Cost, wait: Res<Wait>) {
    wait.0.as_ref().unwrap()(cost.0);
    cost.0 *= 2;
}
#[condition]
fn never() -> bool {
    false
}

schedule! { Working for Works { shift: [work, #[run_if(never)] work] } }

fn works() -> World<Works> {
    let mut world = World::<Works>::new();
    world.resource_mut::<Wait>().0 = Some(Box::new(manual_clock(&mut world)));
    world.set_threading(Threading::Single);
    world.set_kernel(Kernel::Portable);
    world.spawn_batch([Cost(1), Cost(3)]);
    world
}

#[test]
fn time_is_by_the_worlds_clock() {
    let (mut tick, mut world) = (Working::new(), works());
    tick.run(&mut world).unwrap();
    assert_eq!(tick.profile(), Profile::default());
    tick.set_profiling(true);
    (0..2).for_each(|_| tick.run(&mut world).unwrap());
    let table = "\
stage  system  runs    mean  longest   total  commands  entities  kernel    threads
-----  ------  ----  ------  -------  ------  --------  --------  --------  -------
shift  work       2  12.0ms   16.0ms  24.0ms         -         2  portable        1
shift  never      2   0.0ns    0.0ns   0.0ns         -         -  -               1
shift  work       0       -        -       -         -         -  -               -
";
    assert_eq!(tick.profile().to_string(), table);

    tick.set_profiling(true);
    let mut stepper = Stepper::new(tick, world);
    stepper.step().unwrap();
    let first = &stepper.profile().systems[0];
    assert_eq!((first.runs, first.time), (1, Duration::from_millis(32)));
    let (mut tick, _) = stepper.into_parts();
    tick.set_profiling(false);
    assert_eq!(tick.profile(), Profile::default());
}

fn row(profile: Profile, name: &str) -> SystemProfile {
    profile.systems.into_iter().find(|system| system.name == name).unwrap()
}

#[system]
fn survey(_: Query<&Position, With<Poisoned>>, _: Query<&Health, Without<Poisoned>>) {}

schedule! {
    Counting for Arena {
        update: [arena::movement, arena::poison, arena::reap, survey, #[budget(items = 4)] arena::slow],
    }
}

#[test]
fn entities_are_those_that_pass_the_filters() {
    let (mut tick, mut world) = (Counting::new(), World::<Arena>::new());
    world.spawn_batch((0..70).map(creature));
    world.spawn_batch((0..3).map(|_| (creature(4), Poisoned)));
    tick.set_profiling(true);
    tick.run(&mut world).unwrap();
    assert_eq!(row(tick.profile(), "reap").entities, Some(73));
    tick.run(&mut world).unwrap();
    let entities =
        ["movement", "poison", "reap", "survey"].map(|name| row(tick.profile(), name).entities);
    assert_eq!(entities, [73, 3, 3, 70].map(Some));
    let slow = row(tick.profile(), "slow");
    assert_eq!((slow.kernel, slow.entities), (Some(KernelUsed::OneByOne), Some(4)));
    #[cfg(target_arch = "x86_64")]
    assert_eq!(
        row(tick.profile(), "movement").kernel == Some(KernelUsed::Avx2),
        is_x86_feature_detected!("avx2")
    );
}

#[test]
fn commands_are_timed_apart() {
    let (mut tick, mut world) = (arena::Tick::new(), World::<Arena>::new());
    let readings = Mutex::new(0..);
    world.set_clock(move || Duration::from_nanos(readings.lock().unwrap().next().unwrap()));
    tick.set_profiling(true);
    tick.run(&mut world).unwrap();
    assert_eq!(row(tick.profile(), "reap").commands, Duration::from_nanos(1));
    assert_eq!(row(tick.profile(), "poison").commands, Duration::ZERO);
}

/// A world in which no row ends until a second thread has begun one.
fn needing_two_threads() -> World<Works> {
    let (met, arrived) = (Mutex::new(HashSet::<ThreadId>::new()), Condvar::new());
    let mut world = works();
    world.spawn_batch((0..1000).map(|_| Cost(1)));
    world.set_threading(Threading::Always);
    world.resource_mut::<Wait>().0 = Some(Box::new(move |_| {
        let mut met = met.lock().unwrap();
        met.insert(thread::current().id());
        arrived.notify_all();
        drop(arrived.wait_while(met, |met| met.len() < 2));
    }));
    world
}

#[system]
fn share_out(mut costs: Query<&mut Cost>, wait: Res<Wait>) {
    costs.par_for_each(|cost| work(cost, Res::new(&wait)));
}

#[test]
fn threads_are_those_that_took_part() {
    schedule! { Sharing for Works { shift: [share_out] } }
    let (mut spread, mut shared) = (Working::new(), Sharing::new());
    spread.set_profiling(true);
    shared.set_profiling(true);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| spread.run(&mut needing_two_threads())).unwrap();
    pool.install(|| shared.run(&mut needing_two_threads())).unwrap();
    for first in [row(spread.profile(), "work"), row(shared.profile(), "share_out")] {
        assert_eq!((first.threads, first.entities), (2, Some(1002)), "{}", first.name);
    }
}
