use ecs::Random;
use hecs::World;

use super::Streams;
use crate::cell::Cell;
use crate::digest_all;
use crate::schelling::{Group, Happy, Settings};

pub fn run(Settings { side, agents, radius, needed }: Settings, seed: u64, steps: u32) -> World {
    let (side, radius) = (side as usize, radius as usize);
    let cell = |index: usize| Cell([(index % side) as i32, (index / side) as i32]);
    let mut cells = Vec::from_iter(0..side * side);
    Random::new(seed).shuffle(&mut cells);
    let (mut world, mut grid, mut order) = (World::new(), vec![None; side * side], Vec::new());
    world.spawn_batch((0..agents).zip(cells).map(|(nth, index)| {
        let group = if nth < agents / 2 { Group::Orange } else { Group::Blue };
        grid[index] = Some(group);
        (cell(index), group, Happy(false))
    }));

    for step in 0..steps {
        let streams = Streams::new(seed, "schelling", "settle", step);
        streams.shuffle::<&Group>(&mut world, &mut order);
        let mut view = world.view_mut::<(&mut Cell, &Group, &mut Happy)>();
        for &agent in &order {
            let (at, &group, happy) = view.get_mut(agent).unwrap();
            let [x, y] = at.0.map(|it| it as usize);
            let around = |at: usize| at.saturating_sub(radius)..(at + radius + 1).min(side);
            let mut alike = 0;
            for row in around(y) {
                alike += grid[row * side..][around(x)]
                    .iter()
                    .filter(|&&other| other == Some(group))
                    .count();
            }
            happy.0 = alike > needed;
            if !happy.0 {
                let mut random = streams.of(agent);
                let free = std::iter::repeat_with(|| random.range(0..side * side))
                    .find(|&it| grid[it].is_none())
                    .unwrap();
                grid.swap(y * side + x, free);
                *at = cell(free);
            }
        }
    }
    world
}

pub fn digest(world: &mut World) -> u64 {
    let agents = world.query_mut::<(&Cell, &Group, &Happy)>().into_iter();
    digest_all(
        agents.map(|(at, &group, happy)| {
            [at.0[0], at.0[1], group as i32, happy.0.into()].map(f64::from)
        }),
    )
}
