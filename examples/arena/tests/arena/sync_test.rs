//! The sync test passes the arena, and fails a game that deserves it.

use std::sync::atomic::{AtomicU32, Ordering};

use arena::game::Input;
use arena::net::{Simulation, sync_test};
use ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::process::Process;

#[test]
fn the_arena_passes() {
    // Long enough for the countdown, a fight and a pause.
    let outcome = Process::start("--sync-test --ticks 240").finish();
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    assert!(outcome.stdout.starts_with("The sync test passed: 240 ticks"), "{outcome:?}");
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Serial(u32);
#[derive(Schema)]
#[schema(resources(Serial))]
struct Leaky;

/// The mistake: no snapshot holds a static. It is made in one tick only.
#[system]
fn take_a_number(time: Time, mut serial: ResMut<Serial>) {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    if time.ticks() == 30 {
        serial.0 = NEXT.fetch_add(1, Ordering::Relaxed);
    }
}

schedule! { Tick for Leaky { update: [take_a_number] } }

#[derive(Clone)]
struct LeakyGame(World<Leaky>, Tick);

impl Simulation for LeakyGame {
    fn advance(&mut self, _: [Input; 2]) -> Result<(), ecs::Error> {
        self.1.run(&mut self.0)
    }

    fn checksum(&self) -> Result<u64, ecs::Error> {
        self.0.fast_checksum()
    }
}

#[test]
fn state_outside_the_world_fails_even_in_the_last_tick() {
    let run = |ticks| {
        sync_test(&mut LeakyGame(World::new(), Tick::new()), ticks, |_, _| Default::default())
    };
    run(15).unwrap();
    let error = run(30).unwrap_err().to_string();
    assert!(error.starts_with("the sync test failed"), "{error}");
}
