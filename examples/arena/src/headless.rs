//! Matches that bots play with no window, to test the game and the netcode.

use std::thread::sleep;
use std::time::Instant;

use crate::game::{Game, Input, Request, TICK};
use crate::net::{self, Peer};
use crate::{Result, bot};

/// Plays `ticks` ticks, and replays each of them several times from snapshots.
pub fn sync_test(mut game: Game, ticks: i32) -> Result {
    let (mut shells, mut particles) = (0, 0);
    net::sync_test(&mut game, ticks, |game, tick| {
        shells = shells.max(game.shells());
        particles = particles.max(game.particles());
        [0, 1].map(|player| input(game, player, tick))
    })?;
    println!("The sync test passed: {ticks} ticks, up to {shells} shells, {particles} particles.");
    Ok(())
}

/// Plays one side of a networked match, and compares the peers' worlds at the agreed tick.
pub fn play(mut game: Game, mut peer: Peer) -> Result {
    while !peer.is_running() {
        peer.poll()?;
        sleep(TICK);
    }
    println!("The match has begun.");

    // The peer plays on past the end, until no late input can change that tick any more.
    let checksum = loop {
        let start = Instant::now();
        let input = input(&game, peer.player(), peer.tick());
        peer.advance(&mut game, input)?;
        if let Some(checksum) = peer.final_checksum() {
            break checksum;
        }
        sleep(TICK.saturating_sub(start.elapsed()));
    };
    peer.finish(checksum)?;
    println!("rollbacks: {}", peer.rollbacks());
    println!("lost packets: {}", peer.lost_packets());
    println!("checksum: {checksum:016x}");
    Ok(())
}

/// The bot's input, with a short pause now and then, so that pausing is tested too.
fn input(game: &Game, player: usize, tick: i32) -> Input {
    let request = match (player, tick % 600) {
        (0, 200) => Request::Pause,
        (1, 210) => Request::Continue,
        _ => Request::Nothing,
    };
    Input { request, ..bot::input(game.world(), player, tick) }
}
