//! Where ggrs meets the world: it asks for saves, loads and ticks, and this carries them out.

use std::net::SocketAddr;

use ggrs::{Frame, GgrsRequest, PredictRepeatLast};

use crate::game::{Game, Input};

/// The most ticks that a peer plays on guesses, and so the longest rollback.
pub const MAX_PREDICTION: usize = 8;

/// What rollback needs of a game. Snapshots are taken and restored with `clone_from`.
pub trait Simulation: Clone {
    fn advance(&mut self, inputs: [Input; 2]) -> Result<(), ecs::Error>;
    fn checksum(&self) -> Result<u64, ecs::Error>;
}

impl Simulation for Game {
    fn advance(&mut self, inputs: [Input; 2]) -> Result<(), ecs::Error> {
        Game::advance(self, inputs)
    }

    fn checksum(&self) -> Result<u64, ecs::Error> {
        self.world().fast_checksum()
    }
}

#[derive(Debug)]
pub struct Config;

impl ggrs::Config for Config {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    /// ggrs would take a new world for each save. `Snapshots` keeps them, and reuses their memory.
    type State = ();
    type Address = SocketAddr;
}

/// The state before each of the latest ticks, in a ring.
pub struct Snapshots<S> {
    ring: [Option<S>; MAX_PREDICTION + 1],
    /// A checksum costs more than a snapshot, so only the frames at this interval get one.
    checksum_interval: Frame,
    pub rollbacks: u32,
}

impl<S: Simulation> Snapshots<S> {
    pub fn new(checksum_interval: Frame) -> Self {
        Self { ring: Default::default(), checksum_interval, rollbacks: 0 }
    }

    pub fn fulfil(&mut self, game: &mut S, request: GgrsRequest<Config>) -> Result<(), ecs::Error> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                match self.slot(frame) {
                    Some(snapshot) => snapshot.clone_from(game),
                    empty => *empty = Some(game.clone()),
                }
                let is_checked = frame % self.checksum_interval == 0;
                let checksum = is_checked.then(|| game.checksum()).transpose()?;
                cell.save(frame, None, checksum.map(u128::from));
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                game.clone_from(self.slot(frame).as_ref().expect("ggrs loads only what it saved"));
                self.rollbacks += 1;
            }
            GgrsRequest::AdvanceFrame { inputs } => game.advance([inputs[0].0, inputs[1].0])?,
        }
        Ok(())
    }

    fn slot(&mut self, frame: Frame) -> &mut Option<S> {
        &mut self.ring[frame as usize % (MAX_PREDICTION + 1)]
    }
}
