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
mod focus;
mod kinds;
mod link_data;
mod operations;
mod partial;
mod plain;
mod readers;
mod structure;
mod systems;
mod terms;
mod ties;
mod timing;
mod trial;

use std::cell::{Cell, RefCell};

use ecs::Threading;
use proptest::collection::vec;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::focus::Focus;
use self::operations::operation;
use self::trial::{Trial, Tried};

fn setting(name: &str, default: u64) -> u64 {
    let parse = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} must be a number"));
    std::env::var(name).map_or(default, parse)
}

#[test]
fn the_world_agrees_with_the_model_after_every_operation() {
    let pools = [2, 8, 1]
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    Focus::all().for_each(|focus| run_sequences(focus, &pools));
}

fn run_sequences(focus: Focus, pools: &[rayon::ThreadPool]) {
    let (wanted, first_seed) =
        (setting("ECS_MODEL_OPERATIONS", 5000), setting("ECS_MODEL_SEED", 0));
    let wanted = if focus == Focus::Everything { wanted } else { wanted * 3 / 4 };
    let (done, mut sequences) = (Cell::new(0), 0);
    let tried = RefCell::new(Tried::default());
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
        let sequence = vec(operation(focus), focus.length());
        let outcome = TestRunner::new(config).run(&sequence, |operations| {
            let tried = &mut *tried.borrow_mut();
            pool.install(|| {
                let mut trial = Trial::new(focus, threading, tried);
                operations.iter().for_each(|operation| trial.step(operation));
                trial.finish();
            });
            done.set(done.get() + operations.len() as u64);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| {
            panic!("{focus:?}, sequence {sequences}, {threading:?}: {failure}")
        });
        sequences += 1;
    }
    println!("{focus:?}: {} operations in {sequences} sequences", done.get());
    focus.assert_covered(&tried.into_inner());
}
