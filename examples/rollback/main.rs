//! Two peers whose inputs arrive late: `cargo run --example rollback`.
//!
//! Each guesses the other's input and plays on. When a guess proves wrong, it goes back to a
//! snapshot and plays those frames again. Both end on one checksum.

#[path = "../common/cli.rs"]
mod cli;
mod duel;
mod peer;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::process::ExitCode;

use cli::{Flag, Outcome};
use duel::Input;
use ecs::Random;
use peer::{MOST_LAG, Message, Peer};

const FLAGS: [Flag; 3] = [
    Flag { name: "--frames", help: "how long to play", default: 600, range: 1..=1_000_000 },
    Flag {
        name: "--lag",
        help: "the most frames that an input is late by",
        default: 6,
        range: 0..=MOST_LAG as u64,
    },
    Flag {
        name: "--seed",
        help: "picks the inputs and the delays",
        default: 1,
        range: 0..=u64::MAX,
    },
];

fn main() -> ExitCode {
    cli::run("Two peers roll back over late inputs, and end on one checksum.", &FLAGS, report)
}

fn report([frames, lag, seed]: [u64; 3]) -> Outcome {
    let mut random = Random::new(seed);
    let peers = play(&script(frames as usize, &mut random), lag, &mut random)?;
    let checksums = [peers[0].world.checksum()?, peers[1].world.checksum()?];
    for (player, (peer, checksum)) in peers.iter().zip(checksums).enumerate() {
        let (Peer { rollbacks, replayed, .. }, [left, right]) = (peer, duel::score(&peer.world));
        writeln!(
            io::stdout(),
            "peer {player}: {rollbacks} rollbacks, {replayed} frames replayed, score {left}:{right}, checksum {checksum:016x}"
        )?;
    }
    if checksums[0] == checksums[1] { Ok(()) } else { Err("the peers are out of step".into()) }
}

/// What both players press in each frame. They tend to hold their keys.
fn script(frames: usize, random: &mut Random) -> Vec<[Input; 2]> {
    let mut held = [Input::default(); 2];
    let press = |_| {
        if let Some(input) = held.get_mut(random.range(0..12_usize)) {
            *input = Input { steer: random.range(-1..=1), fire: random.chance(0.5) };
        }
        held
    };
    (0..frames).map(press).collect()
}

/// Plays over a network that delays each message by up to `lag` frames, and so reorders them.
fn play(script: &[[Input; 2]], lag: u64, random: &mut Random) -> Result<[Peer; 2], ecs::Error> {
    let mut peers = [Peer::new(), Peer::new()];
    let mut in_flight = Vec::new();
    for (frame, inputs) in script.iter().enumerate() {
        for (player, &input) in inputs.iter().enumerate() {
            let message = Message { frame, player, input };
            peers[player].hear(message);
            in_flight.push((frame + random.range(0..=lag) as usize, message));
        }
        for (_, message) in in_flight.extract_if(.., |(due, _)| *due == frame) {
            peers[1 - message.player].hear(message);
        }
        peers.iter_mut().try_for_each(|peer| peer.play_until(frame + 1))?;
    }
    for (_, message) in in_flight {
        peers[1 - message.player].hear(message);
    }
    peers.iter_mut().try_for_each(|peer| peer.play_until(script.len()))?;
    Ok(peers)
}
