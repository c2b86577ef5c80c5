//! Random sequences of every operation, compared after each step with a plain model.
//!
//! It is seeded and quick. For a long run, or for other sequences:
//!
//! ```sh
//! ECS_MODEL_OPERATIONS=1000000 ECS_MODEL_SEED=7 \
//!     cargo test --release -p ecs-tests --test simulation model:: -- --nocapture
//! ```

mod bundles;
mod compare;
mod kinds;
mod operations;
mod plain;
mod systems;
mod trial;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::mem::discriminant;

use ecs::Threading;
use proptest::collection::vec;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::operations::operation;
use self::trial::Trial;

const KINDS_OF_OPERATION: usize = 17;
const KINDS_OF_REFUSAL: usize = 7;

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} must be a number"));
    std::env::var(name).map_or(default, parse)
}

#[test]
fn the_world_agrees_with_the_model_after_every_operation() {
    let (wanted, first_seed) =
        (setting("ECS_MODEL_OPERATIONS", 5000), setting("ECS_MODEL_SEED", 0));
    let (done, mut sequences) = (Cell::new(0), 0);
    let seen = RefCell::new((HashSet::new(), BTreeSet::new()));
    let pools = [2, 8, 1]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    while done.get() < wanted {
        let config = Config {
            cases: 1,
            rng_seed: RngSeed::Fixed(first_seed.rotate_left(32) ^ sequences),
            max_shrink_iters: 10_000,
            failure_persistence: None,
            ..Config::default()
        };
        let threading = if sequences % 2 == 1 { Threading::Always } else { Threading::Single };
        let pool = &pools[sequences as usize / 2 % pools.len()];
        let outcome = TestRunner::new(config).run(&vec(operation(), 0..500), |operations| {
            let trial = pool.install(|| {
                let mut trial = Trial::new(threading);
                operations.iter().for_each(|operation| trial.step(operation));
                trial
            });
            done.set(done.get() + operations.len() as u64);
            let (kinds, refusals) = &mut *seen.borrow_mut();
            kinds.extend(operations.iter().map(discriminant));
            refusals.extend(trial.refusals);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("sequence {sequences}, {threading:?}: {failure}"));
        sequences += 1;
    }
    println!("{} operations in {sequences} sequences", done.get());
    let (kinds, refusals) = seen.into_inner();
    let tried = (kinds.len(), refusals.len());
    assert_eq!(tried, (KINDS_OF_OPERATION, KINDS_OF_REFUSAL), "too few to try everything");
}
