use std::collections::HashSet;

use crate::alone::Simulation;
use crate::city::{BLOCK, City, Position};

fn is_crossing(cell: Position) -> bool {
    (cell.x | cell.y).is_multiple_of(BLOCK)
}

#[test]
fn cars_keep_to_the_streets_and_never_meet() {
    for cars in [1, 30, 800] {
        let mut simulation = Simulation::new(cars);
        for _ in 0..300 {
            let all = simulation.cars().unwrap();
            let cells: HashSet<_> = all.iter().map(|(at, _)| (at.x, at.y)).collect();
            assert_eq!(cells.len(), cars as usize);
            assert!(
                all.iter().all(|(at, car)| if car.on_avenue { at.x } else { at.y } % BLOCK == 0)
            );
            simulation.advance().unwrap();
        }
    }
}

#[test]
fn cars_queue_at_red_lights_and_cross_at_green() {
    let mut simulation = Simulation::new(800);
    let (mut crossed, mut held) = (0, 0);
    for _ in 0..200 {
        let before = simulation.cars().unwrap();
        simulation.advance().unwrap();
        let city = *simulation.world.resource::<City>();
        for ((from, car), (to, _)) in before.into_iter().zip(simulation.cars().unwrap()) {
            let ahead = |cells| city.ahead(from, car.on_avenue, cells);
            let is_green = |crossing| city.avenue_has_green(crossing) == car.on_avenue;
            let driven = (0..BLOCK).find(|&cells| ahead(cells) == to).unwrap();
            for crossing in (1..=driven).map(ahead).filter(|&cell| is_crossing(cell)) {
                assert!(is_green(crossing), "car {} ran a red light", car.plate);
                crossed += 1;
            }
            held += u32::from(driven == 0 && is_crossing(ahead(1)) && !is_green(ahead(1)));
        }
    }
    assert!(crossed > 2000 && held > 2000, "{crossed} crossed, and {held} were held");
}

#[cfg(feature = "mpi")]
#[test]
fn a_shard_of_the_whole_city_matches_a_plain_world() {
    let cluster = ecs::mpi::Cluster::alone();
    let (mut plain, mut shard) =
        (Simulation::new(500), crate::ranks::Simulation::new(&cluster, 500).unwrap());
    for _ in 0..50 {
        plain.advance().unwrap();
        shard.advance().unwrap();
    }
    assert_eq!(shard.cars().unwrap(), plain.cars().unwrap());
}
