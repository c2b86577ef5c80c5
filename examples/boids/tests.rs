use ecs::Threading;

use crate::flock::{Position, Sky, Velocity};
use crate::simulation::Simulation;

fn flown(boids: usize, ticks: u32, seed: u64, threading: Threading) -> Simulation {
    let mut flock = Simulation::new(boids, seed);
    flock.world.set_threading(threading);
    for _ in 0..ticks {
        flock.advance().unwrap();
    }
    flock
}

#[test]
fn the_checksum_depends_on_the_seed_and_not_on_the_threads() {
    let checksum = |seed, threading| flown(1500, 8, seed, threading).checksum();
    let alone = checksum(1, Threading::Single);
    for threads in [1, 2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| checksum(1, Threading::Always)), alone, "{threads} threads");
    }
    assert_ne!(checksum(2, Threading::Single), alone);
}

#[test]
fn boids_line_up_and_stay_in_the_sky() {
    // The length of the mean heading: near 0 for a swarm, and 1 when all fly the same way.
    let order = |flock: &Simulation| {
        let velocities = flock.world.view::<&Velocity>();
        let sum: glam::Vec2 = velocities.iter().map(|velocity| velocity.0.normalize()).sum();
        sum.length() / velocities.count() as f32
    };
    let [before, after] = [0, 400].map(|ticks| flown(60, ticks, 1, Threading::Single));
    assert!(order(&before) < 0.3 && order(&after) > 0.8, "{} to {}", order(&before), order(&after));

    let size = after.world.resource::<Sky>().size;
    for at in &after.world.view::<&Position>() {
        assert!(at.0.min_element() >= 0.0 && at.0.cmple(size).all());
    }
}
