//! One result: the same seed gives the same history on any threads and any kernel.

use ecs::prelude::*;
use ecs::{Error, Kernel, Skipped, Threading};
use glam::Vec2;

use crate::support::{Dice, in_pool};

#[derive(Component, Clone, Copy, Debug)]
struct Position(Vec2);
#[derive(Component, Clone, Copy, Debug)]
struct Velocity(Vec2);
#[derive(Component, Clone, Copy, Debug)]
#[component(toggle)]
struct Heat(f32, f64);
#[derive(Component, Debug)]
#[component(sparse)]
struct Burning(u32);
#[derive(Component, Debug)]
struct Parent(Entity);
/// A sum of floats, which shows the order of its terms.
#[derive(Resource, Default)]
struct Wind(f32);

#[derive(Schema)]
#[schema(components(Position, Velocity, Heat, Burning, Parent, Dice), resources(Wind, Dice))]
struct Sparks;

type Spark = (Position, Velocity, Dice, Option<Heat>);

fn spark(dice: &mut Dice) -> Spark {
    let [x, y, dx, dy] = [(); 4].map(|()| dice.below(2000) as f32 / 97.0 - 10.0);
    let heat = (dice.below(4) != 0).then_some(Heat(x, 0.1));
    (Position(Vec2::new(x, y)), Velocity(Vec2::new(dx, dy)), Dice(dice.below(!0).into()), heat)
}

#[system]
fn steer(velocity: &mut Velocity, position: &Position, wind: Res<Wind>) {
    velocity.0 -= position.0 / (position.0.length() + 0.3) + wind.0 * 1e-4;
    if position.0.x.abs() > 9.0 {
        velocity.0.x = -velocity.0.x;
    }
}

#[system]
fn drift(position: &mut Position, velocity: &Velocity, _: Without<Burning>) {
    position.0 += velocity.0 * 0.016;
}

#[system]
fn leap(position: &mut Position, burning: &mut Burning) {
    burning.0 += 1;
    position.0.y += (burning.0 as f32).sqrt();
}

#[system]
fn cool(heat: &mut Heat) -> Result<(), String> {
    *heat = Heat(heat.0 * 0.93 + 0.01, heat.1.sqrt() + f64::from(heat.0.abs()));
    if heat.0.to_bits().is_multiple_of(401) { Err(format!("{heat:?}")) } else { Ok(()) }
}

#[system]
fn blow(velocity: &Velocity, mut wind: ResMut<Wind>) {
    wind.0 = wind.0 * 0.999 + velocity.0.x;
}

/// It is spread over threads, and its commands clash with those of other rows.
#[system]
fn fate(
    me: Entity,
    dice: &mut Dice,
    parent: Option<&Parent>,
    (mut ignite, mut quench): (Insert<Burning>, Remove<Burning>),
    (mut toggle, mut despawn): (Toggle<Heat>, Despawn),
) -> Result<(), u32> {
    let target = parent.map_or(me, |parent| parent.0);
    match dice.below(40) {
        0 => despawn.despawn(target),
        1..=4 => ignite.insert(target, Burning(dice.below(9))),
        5 => quench.remove(me),
        6 => toggle.set(me, dice.below(2) == 0),
        7 if dice.below(20) == 0 => return Err(dice.below(1000)),
        _ => {}
    }
    Ok(())
}

#[system]
fn scatter(me: Entity, burning: &Burning, mut spawn: Spawn<(Spark, Parent)>) {
    if burning.0.is_multiple_of(6) {
        spawn.spawn((spark(&mut Dice(me.to_bits())), Parent(me)));
    }
}

#[system]
fn rain(mut dice: ResMut<Dice>, mut spawn: Spawn<Spark>) {
    for _ in 0..dice.below(20) {
        spawn.spawn(spark(&mut dice));
    }
}

#[system]
fn follow(mut children: Query<(&mut Velocity, &Parent)>, places: Query<&Position>) {
    children.par_for_each(|(velocity, parent)| {
        velocity.0 += places.get(parent.0).map_or(Vec2::ONE, |place| place.0 * 0.1);
    });
}

#[system]
fn cull(world: &mut World<Sparks>) -> Result<(), Error> {
    let first = world.view_filtered::<Entity, With<Burning>>().iter().next();
    first.map_or(Ok(()), |entity| world.despawn(entity))
}

schedule! {
    Tick for Sparks {
        motion: [steer, parallel[drift, leap], blow, follow, scatter, rain],
        life: [rain, cull, parallel[fate, scatter], steer, cool, rain],
    }
}

#[derive(Debug, PartialEq)]
struct Moment {
    result: Result<(), Error>,
    skipped: Vec<Skipped>,
    /// The resources, and each entity in order. `Debug` prints unequal floats differently.
    state: Vec<String>,
}

fn history(seed: u64, threading: Threading, kernel: Kernel) -> Vec<Moment> {
    let mut world = World::<Sparks>::with_resources(Dice(seed));
    world.set_threading(threading);
    world.set_kernel(kernel);
    let mut dice = Dice(!seed);
    world.spawn_batch((0..600).map(|_| spark(&mut dice)));
    let mut tick = Tick::new();
    let moment = |_| {
        let result = tick.run(&mut world);
        type Extras<'a> = (Option<AnyState<'a, Heat>>, Option<&'a Burning>, Option<&'a Parent>);
        let all = world.view::<(Entity, &Position, &Velocity, &Dice, Extras)>();
        let mut state: Vec<_> = all.iter().map(|row| format!("{row:?}")).collect();
        state.extend(world.view::<(Entity, &Burning)>().iter().map(|row| format!("{row:?}")));
        state.push(format!("{:?} {:?}", world.resource::<Wind>().0, world.resource::<Dice>()));
        Moment { result, skipped: tick.skipped().to_vec(), state }
    };
    (0..10).map(moment).collect()
}

#[test]
fn threads_and_kernels_never_change_the_history() {
    for seed in [1, 2] {
        let expected = history(seed, Threading::Single, Kernel::Portable);
        assert!(expected.iter().any(|moment| moment.result.is_err()));
        assert!(expected.iter().any(|moment| moment.skipped.len() > 1));
        assert!(expected.iter().flat_map(|moment| &moment.state).all(|row| !row.contains("NaN")));

        let forced = [Kernel::Auto, Kernel::Portable].map(|kernel| (Threading::Always, kernel));
        for (threading, kernel) in forced.into_iter().chain([(Threading::Auto, Kernel::Auto)]) {
            for threads in [1, 2, 8] {
                let found = in_pool(threads, || history(seed, threading, kernel));
                let tick = found.iter().zip(&expected).position(|(one, other)| one != other);
                assert_eq!(tick, None, "seed {seed}, {threads} threads, {threading:?}, {kernel:?}");
            }
        }
    }
}
