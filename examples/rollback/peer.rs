//! One machine's view of the duel: its guesses, and its snapshots.

use ecs::prelude::*;

use crate::duel::{self, Duel, Input, Inputs, Tick};

/// How many frames a peer can go back.
pub const MOST_LAG: usize = 15;

#[derive(Clone, Copy)]
pub struct Message {
    pub frame: usize,
    pub player: usize,
    pub input: Input,
}

pub struct Peer {
    pub world: World<Duel>,
    tick: Tick,
    /// The state before each of the latest frames, in a ring.
    snapshots: Vec<(World<Duel>, Tick)>,
    /// For each frame, the inputs that have been heard of.
    heard: Vec<[Option<Input>; 2]>,
    /// For each frame that has been played, the inputs that it was played with.
    played: Vec<[Input; 2]>,
    pub rollbacks: usize,
    pub replayed: usize,
}

impl Peer {
    pub fn new() -> Self {
        let (world, tick) = (duel::start(), Tick::new());
        let snapshots = vec![(world.clone(), tick.clone()); MOST_LAG + 1];
        let (heard, played) = Default::default();
        Self { world, tick, snapshots, heard, played, rollbacks: 0, replayed: 0 }
    }

    pub fn hear(&mut self, Message { frame, player, input }: Message) {
        self.heard.resize(self.heard.len().max(frame + 1), [None; 2]);
        self.heard[frame][player] = Some(input);
    }

    /// Takes back the frames that were played on a wrong guess, and plays up to `end`.
    pub fn play_until(&mut self, end: usize) -> Result<(), ecs::Error> {
        let ring = self.snapshots.len();
        let mut recent = self.played.len().saturating_sub(ring)..self.played.len();
        if let Some(frame) = recent.find(|&frame| self.played[frame] != self.guess(frame)) {
            let (world, tick) = &self.snapshots[frame % ring];
            self.world.clone_from(world);
            self.tick.clone_from(tick);
            self.rollbacks += 1;
            self.replayed += self.played.drain(frame..).len();
        }
        for frame in self.played.len()..end {
            let (world, tick) = &mut self.snapshots[frame % ring];
            world.clone_from(&self.world);
            tick.clone_from(&self.tick);
            let inputs = self.guess(frame);
            self.played.push(inputs);
            self.world.insert_resource(Inputs(inputs));
            self.tick.run(&mut self.world)?;
        }
        Ok(())
    }

    /// A player who hasn't been heard from is taken to hold the same keys.
    fn guess(&self, frame: usize) -> [Input; 2] {
        let latest = |player: usize| self.heard[..=frame].iter().rev().find_map(|all| all[player]);
        [0, 1].map(|player| latest(player).unwrap_or_default())
    }
}
