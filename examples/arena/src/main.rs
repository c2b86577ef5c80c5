//! `cargo run --release` plays against a bot, and `cargo run --release -- --help` lists the rest.

mod flags;

use std::process::ExitCode;

use arena::game::{Content, Game};
use arena::net::{Link, Peer, Terms, lobby};
use arena::{Result, headless, window};
use clap::Parser;
use flags::Flags;

fn main() -> ExitCode {
    match run(&Flags::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(flags: &Flags) -> Result {
    let content = match &flags.content {
        Some(folder) => Content::from_folder(folder)?,
        None => Content::built_in()?,
    };
    let game = Game::new(content.clone(), flags.seed);
    if let Some(ticks) = flags.ticks.filter(|_| flags.sync_test) {
        return headless::sync_test(game, ticks);
    }
    match connect(flags, &content)? {
        Some(peer) if flags.headless => headless::play(game, peer),
        peer => window::run(game, peer),
    }
}

/// Finds the other player, if the flags ask for one.
fn connect(flags: &Flags, content: &Content) -> Result<Option<Peer>> {
    let terms = Terms { content: content.checksum()?, seed: flags.seed, ticks: flags.ticks };
    let settings = flags.settings();
    let (link, player) = match (flags.host, flags.join) {
        (Some(address), _) => {
            let link = Link::listen(address, terms, settings)?;
            println!("Waiting for a player on {}", link.local_address()?);
            (link, 0)
        }
        (_, Some(host)) => {
            println!("Joining {host}");
            (Link::dial(host, terms, settings)?, 1)
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(Peer::new(lobby::meet(link)?, player)?))
}
