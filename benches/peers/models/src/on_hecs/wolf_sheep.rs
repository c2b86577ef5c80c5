use ecs::Random;
use hecs::{Entity, World};

use super::Streams;
use crate::cell::Cell;
use crate::digest_all;
use crate::wolf_sheep::{Animal, Settings, Sheep, Wolf};

enum Change {
    Birth(Cell, Animal),
    Death(Entity),
}

fn apply<Kind: hecs::Component>(world: &mut World, changes: &mut Vec<Change>, kind: fn() -> Kind) {
    changes.drain(..).for_each(|change| match change {
        Change::Birth(at, animal) => _ = world.spawn((at, animal, kind())),
        Change::Death(entity) => world.despawn(entity).unwrap(),
    });
}

/// Moves to one of the cells around, and returns its index.
#[inline(always)]
fn wander(at: &mut Cell, animal: &mut Animal, side: i32, random: &mut Random) -> usize {
    let [(left, width), (top, height)] =
        at.0.map(|at| ((at - 1).max(0), 1 + i32::from(at > 0) + i32::from(at < side - 1)));
    let nth = random.range(0..width * height - 1);
    let nth = nth + i32::from(nth >= (at.0[1] - top) * width + at.0[0] - left);
    at.0 = [left + nth % width, top + nth / width];
    animal.energy -= 1.0;
    (at.0[1] * side + at.0[0]) as usize
}

#[inline(always)]
fn live(
    me: Entity,
    at: Cell,
    animal: &mut Animal,
    least: f64,
    random: &mut Random,
    changes: &mut Vec<Change>,
) {
    if animal.energy < least {
        changes.push(Change::Death(me));
    } else if random.chance(animal.breeding) {
        animal.energy /= 2.0;
        changes.push(Change::Birth(at, *animal));
    }
}

pub fn run(
    Settings { side, regrowth, counts, breeding }: Settings,
    seed: u64,
    steps: u32,
) -> World {
    const END: u32 = u32::MAX;
    let (mut world, mut random) = (World::new(), Random::new(seed));
    let countdown = |_| if random.chance(0.5_f32) { 0 } else { random.range(1..=regrowth) };
    let mut grass = Vec::from_iter((0..side * side).map(countdown));
    let mut animal = |gain, breeding| {
        let index = random.range(0..side * side);
        (
            Cell([index % side, index / side]),
            Animal { energy: random.range(1.0..=2.0 * gain), breeding, gain },
        )
    };
    world.spawn_batch(
        (0..counts[0]).map(|_| animal(5.0, breeding[0])).map(|(at, it)| (at, it, Sheep)),
    );
    world.spawn_batch(
        (0..counts[1]).map(|_| animal(13.0, breeding[1])).map(|(at, it)| (at, it, Wolf)),
    );

    // The sheep of each cell are a list, which is made anew before the wolves' turn.
    let (mut heads, mut flock) = (vec![END; grass.len()], Vec::<(Entity, u32)>::new());
    let (mut order, mut changes) = (Vec::new(), Vec::new());
    for step in 0..steps {
        let streams = Streams::new(seed, "wolf_sheep", "graze", step);
        streams.shuffle::<&Sheep>(&mut world, &mut order);
        let mut view = world.view_mut::<(&mut Cell, &mut Animal)>();
        for &me in &order {
            let ((at, sheep), mut random) = (view.get_mut(me).unwrap(), streams.of(me));
            let countdown = &mut grass[wander(at, sheep, side, &mut random)];
            if *countdown == 0 {
                (sheep.energy, *countdown) = (sheep.energy + sheep.gain, regrowth);
            }
            live(me, *at, sheep, 1.0, &mut random, &mut changes);
        }
        apply(&mut world, &mut changes, || Sheep);

        heads.fill(END);
        flock.clear();
        for (me, at) in world.query_mut::<(Entity, &Cell)>().with::<&Sheep>() {
            let head = &mut heads[(at.0[1] * side + at.0[0]) as usize];
            flock.push((me, std::mem::replace(head, flock.len() as u32)));
        }
        let streams = Streams::new(seed, "wolf_sheep", "hunt", step);
        streams.shuffle::<&Wolf>(&mut world, &mut order);
        let mut view = world.view_mut::<(&mut Cell, &mut Animal)>();
        for &me in &order {
            let ((at, wolf), mut random) = (view.get_mut(me).unwrap(), streams.of(me));
            let head = &mut heads[wander(at, wolf, side, &mut random)];
            let here =
                std::iter::successors(Some(*head), |&it| flock.get(it as usize).map(|it| it.1));
            let count = here.clone().count() - 1;
            // The list has the latest sheep first.
            if let Some(nth) = count.checked_sub(1 + random.range(0..count)) {
                let before = nth.checked_sub(1).and_then(|nth| here.clone().nth(nth));
                let (prey, next) = flock[here.clone().nth(nth).unwrap() as usize];
                *before.map_or(head, |it| &mut flock[it as usize].1) = next;
                changes.push(Change::Death(prey));
                wolf.energy += wolf.gain;
            }
            live(me, *at, wolf, 0.0, &mut random, &mut changes);
        }
        apply(&mut world, &mut changes, || Wolf);
        grass.iter_mut().for_each(|countdown| *countdown = countdown.saturating_sub(1));
    }
    world
}

pub fn digest(world: &mut World) -> u64 {
    let animals = world.query_mut::<(&Cell, &Animal)>().into_iter();
    digest_all(animals.map(|(at, it)| [at.0[0].into(), at.0[1].into(), it.energy, it.gain]))
}
